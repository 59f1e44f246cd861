"""Running the model again with something changed."""

from dataclasses import replace

import numpy as np

from knowledgebase import precedent_facts
from knowledgebase.facts import Bars, Fact, Finding, Sheet
from knowledgebase.queries import Change, Query
from knowledgebase.questions import voters
from knowledgebase.tables import group_facts, phrasing, row_facts
from knowledgebase.tables.decision import one_row, vote_of
from knowledgebase.tables.subjects import Subject, TableContext
from knowledgebase.wording import Words, capitalised, listed, percent, some_of
from xai_engine.explanation import AnyExplanation
from xai_engine.panel import Panel
from xai_engine.tables.columns import Table
from xai_engine.tables.counterfactuals import find_flips
from xai_engine.tables.selecting import edited

_WHICH_CHANGE = Fact(
    "help:what_if",
    "I did not find a change there that I can run. Name a column and a new value for it, or how "
    "much higher or lower it should be.",
)
_NOT_A_CAUSE = Fact(
    "meaning:change", "That shows how the model responds, not what would happen in the world."
)


def what_if(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, model, change = context.kb, context.model, query.change or Change()
    if change == Change() and not query.edits:
        return Finding([_WHICH_CHANGE])
    if (change.without or change.metric) and not model.votes:
        vote_of(model.explain(subject.table[:1])[0])
    overall, phrases = voters.accuracy_with(kb, change), voters.vote_changes(kb, change)
    if query.edits:
        described = phrasing.changes_to if subject.is_row else phrasing.changes
        phrases.insert(0, f"with {described(subject.table, query.edits)}")
    how, panel = listed(phrases or [""]), model.voters.panel(change.metric, change.without)
    if not subject.is_row:
        if not how:
            one_row(subject)
        return Finding(
            _for_a_group(kb.words, subject, query, how, panel), [overall], [_NOT_A_CAUSE]
        )
    before, row = subject.explanation, edited(subject.table, query.edits)
    (after,) = model.explain(row, panel, change.k)
    lead: list[Fact | None] = []
    if how:
        lead += [_outcome(kb.words, subject, how, after)]
        lead += [row_facts.strange(model, row, "The changed") if query.edits else None]
    if change.k is not None:
        lead.append(voters.other_neighbours(kb, change.k, before, after, alone=not how))
        return Finding(lead, [] if how else [precedent_facts.neighbours(kb, after)])
    chance = _chance_moves(kb.words, subject, after, query.label or before.prediction)
    return Finding(lead, [chance, overall], [_NOT_A_CAUSE if query.edits else None])


def _outcome(w: Words, subject: Subject, how: str, after: AnyExplanation) -> Fact:
    before, model = subject.explanation, subject.model
    verdict = (
        f"{row_facts.predicts(model)} {w.name(after.prediction)} instead of "
        f"{w.name(before.prediction)}"
    )
    shares = row_facts.strength(after)
    if after.prediction == before.prediction:
        verdict = f"{row_facts.predicts(model, 'still ')} {w.name(after.prediction)}"
        if before.confidence is not None:
            is_same = shares == row_facts.strength(before)
            shares += ", as before" if is_same else f" (it had {percent(before.confidence)})"
    return Fact(
        f"outcome:{how}",
        f"{capitalised(how)}, {verdict}{shares}.",
        f"{capitalised(how)}, {verdict}.",
        {"prediction": after.prediction, "confidence": after.confidence},
    )


def _chance_moves(w: Words, subject: Subject, after: AnyExplanation, label: str) -> Fact | None:
    model = subject.model
    old, new = (row_facts.chance_of(model, e, label) for e in (subject.explanation, after))
    if old is None or new is None or model.measure == "answer":
        return None
    figures = [percent(chance, fine=abs(new - old) < 0.02) for chance in (old, new)]
    goes = f"{'rises' if new > old else 'falls'} from {figures[0]} to {figures[1]}"
    goes = f"stays at {figures[0]}" if figures[0] == figures[1] else goes
    return Fact("chance:changed", f"My estimate of the chance of {w.name(label)} {goes}.")


def _for_a_group(
    w: Words, subject: Subject, query: Query, how: str, panel: Panel
) -> list[Fact | None]:
    model, (places, scope) = subject.model, group_facts.tried(subject)
    rows = edited(subject.source.table[subject.rows[places]], query.edits)
    before, (after, _) = subject.source.answers[subject.rows[places]], model.classify(rows, panel)
    old, new = (np.bincount(answers, minlength=len(model.classes)) for answers in (before, after))
    changed = int((before != after).sum())
    text = (
        f"{capitalised(how)}, the prediction changes for {f'{changed:,}' if changed else 'none'} "
        f"of {scope}"
    )
    shifts = [int(at) for at in np.argsort(-abs(new - old), kind="stable") if new[at] != old[at]]
    parts = [f"{w.name(model.classes[at])} goes from {old[at]:,} to {new[at]:,}" for at in shifts]
    bars = tuple(
        (f"{model.classes[at]}, {when}", int(counts[at]), f"{counts[at]:,}")
        for at in (shifts or np.flatnonzero(old))[:5]
        for when, counts in (("before", old), ("after", new))
    )
    text += f": {listed(parts[:4])}." if parts else "."
    outcome = Fact(f"outcome:{how}", text, exhibits=(Bars("Rows by prediction", bars),))
    return [outcome, group_facts.strange_rows(int(model.strange_cells(rows).any(1).sum()))]


def how_to_change(context: TableContext, query: Query, subject: Subject) -> Finding:
    w, model, e, target = context.kb.words, context.model, one_row(subject), query.label
    if target == e.prediction:
        text = f"Nothing needs to change: {row_facts.predicts(model, 'already ')} {w.name(target)}."
        return Finding([Fact("change:none", text)])
    marked = (name for earlier in (*context.history, query) for name in earlier.fixed)
    fixed = list(dict.fromkeys([*model.fixed, *marked]))
    held = Fact("case:fixed", f"I kept {some_of(fixed, 12)} fixed.") if fixed else None
    if not (versions := find_flips(model, subject.table, target, fixed)):
        wanted = w.name(target) if target else "anything else"
        text = f"I found no change, within the values in my table, that makes it {wanted}."
        return Finding([Fact(f"change:{target}", text), held])
    first, *others = (_flip(w, subject, row, number) for number, row in enumerate(versions))
    return Finding(
        [replace(first, exhibits=(_compared(subject, versions),)), held], others, [_NOT_A_CAUSE]
    )


def _flip(w: Words, subject: Subject, row: Table, number: int) -> Fact:
    (after,) = subject.model.explain(row)
    opening = f"Changing {listed(phrasing.moves(subject.table, row))}"
    opening += f" {'also ' * (number > 0)}makes it {w.name(after.prediction)}"
    pairs = zip(row.columns, subject.table.values[0].tolist(), row.values[0].tolist(), strict=True)
    edits = {c.name: c.value(new) for c, old, new in pairs if c.value(old) != c.value(new)}
    return Fact(
        f"change:{number}",
        f"{opening}{row_facts.strength(after)}{'; I ran that change' * (number == 0)}.",
        f"{opening}.",
        {"prediction": after.prediction, "edits": edits},
    )


def _compared(subject: Subject, versions: list[Table]) -> Sheet:
    lines = []
    for at, column in enumerate(subject.table.columns):
        now, *then = (
            phrasing.short(column.shown(t.values[0, at])) for t in (subject.table, *versions)
        )
        if any(cell != now for cell in then):
            lines.append((column.name, now, *("" if cell == now else cell for cell in then)))
    header = ("column", "now", *("changed", "or")[: len(versions)])
    return Sheet("Changes that were run", header, tuple(lines))
