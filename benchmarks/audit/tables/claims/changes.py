"""Claims about what a change would do. Each change is made to the user's rows, and run."""

import re

import pandas as pd

from benchmarks.audit.figures import Figure
from benchmarks.audit.tables import rows
from benchmarks.audit.tables.claims.shared import (
    STRENGTH,
    claim,
    columns,
    has,
    is_as_strong,
    is_the_chance,
)
from benchmarks.audit.tables.decider import Outcome
from benchmarks.audit.tables.scene import Scene
from benchmarks.audit.tables.subject import Subject

_EDIT = (
    "<column> [{set to|raised by|lowered by|multiplied by} <cell>]"
    "[moved <cell> day[s] {earlier|later}][ (from <cell>[ to <cell>])][ (which {leaves it} <cell>)]"
)


def after_edits(s: Scene, listing: str) -> Subject:
    subject = s.subject
    for name, action, cell, days, way, old, new, _, same in s.items(_EDIT, listing):
        before = subject
        subject = before.changed(rows.edited(before.cells, name, action or way, cell or days))
        stated = (before, old or same), (subject, new or same)
        if not all(has(version, name, text) for version, text in stated if text):
            raise ValueError("the row has another value")
    return subject


def _run(s: Scene, how: str) -> Outcome:
    """The edits, the voters left out and the metric, in that order."""
    how, _, metric = re.sub("^With", "with", how).partition("with the votes weighted by ")
    how, without = re.sub(",? and $|, $", "", how), frozenset[str]()
    if fewer := re.search(r"(?:^|,? and |, )(with(?:out| only) the .+ votes?)$", how):
        side, voters = s.read("{without|with only} the <voters> vote[s]", fewer[1])
        how, without = how[: fewer.start()], frozenset(voters.named)
        without = without if side == "without" else frozenset(s.record.voters) - without
    s.change = after_edits(s, how.removeprefix("with ")) if how else s.subject
    s.outcome = s.change.outcome
    if metric or without:
        s.outcome = s.truth.decider.run(s.change.cells, metric or None, without)
    return s.outcome


@claim(
    f"<text>, I [still ]predict <class>[ instead of <class>]{STRENGTH}[ (it had <share>)]"
    "[{, as before}]."
)
def outcome(s: Scene, how: str, label: str, before: str | None, *rest: Figure | None) -> bool:
    vote, probability, had, unmoved = rest
    after = _run(s, how)
    had = (vote or probability) if unmoved else had
    return (
        after.answers.tolist() == [label]
        and (before or label) == s.winner
        and before != label
        and is_as_strong(
            s, after.shares[0, s.truth.decider.classes.index(label)], vote, probability
        )
        and (not had or had.fits(s.subject.share(label)))
    )


@claim("<text>, the prediction changes for <count> of these <count> rows[: <text>].")
def group_outcome(s: Scene, how: str, count: int, total: int, listing: str | None) -> bool:
    before, after = s.subject.outcome.answers, _run(s, how).answers
    shifts = s.items("<class> goes from <count> to <count>", listing or "")
    return (count, total) == ((before != after).sum(), len(before)) and all(
        (old, new) == ((before == label).sum(), (after == label).sum())
        for label, old, new in shifts
    )


@claim("My estimate of the chance of <class> [{rises|falls} from <share> to ][stays at ]<share>.")
def chance(s: Scene, label: str, way: str | None, old: Figure | None, new: Figure) -> bool:
    before, after = s.subject.chance(label), s.change and s.change.chance(label, s.outcome)
    figures_fit = is_the_chance(old or new, before) and is_the_chance(new, after)
    return figures_fit and (way is None or (way == "rises") == (after > before))


@claim(
    "With k = <count>, the correspondence of <class> is <share>[ (it was <share>); the answer "
    "stays <class>, because precedents take no part in [the vote][your model's decision]]."
)
def other_k(s: Scene, k: int, label: str, figure: Figure, was: Figure, answer: str | None) -> bool:
    before = not answer or (answer == s.winner and was.fits(s.subject.correspondence()[label]))
    return before and figure.fits((s.change or s.subject).correspondence(k)[label])


def _fixed(s: Scene) -> set[str]:
    marked = (re.search("Keep (.+) fixed", message) for message in s.messages)
    return {*s.truth.setup.example.fixed, *(match[1] for match in marked if match)}


@claim(f"Changing <text> [also ]makes it <class>{STRENGTH}[; I ran that change].")
def flip(s: Scene, listing: str, label: str, *strength: Figure | None) -> bool:
    """It must flip the decision, use values that the table has, and leave fixed columns alone."""
    moves, seen = s.items("<column> from <cell> to <cell>", listing), s.truth.own.cells
    new = {name: rows.value(seen[name], cell) for name, _, cell in moves}
    after = s.subject.changed(rows.with_cells(s.subject.cells, new))
    return (
        all(has(s.subject, name, old) and seen[name].eq(new[name]).any() for name, old, _ in moves)
        and _fixed(s).isdisjoint(new)
        and after.winner == label != s.winner
        and is_as_strong(s, after.share(label), *strength)
    )


@claim("I kept <text> fixed.")
def kept(s: Scene, listing: str) -> bool:
    return columns(s, listing).fits(_fixed(s))


@claim("I found no change, within the values in my table, that makes it [anything else][<class>].")
def no_flip(s: Scene, label: str | None) -> bool:
    """It reports a search, but misleads if one cell would have done it."""
    tries = [
        rows.with_cells(s.subject.cells.iloc[[0] * len(cells)], {name: cells})
        for name, column in s.truth.own.cells.items()
        if name not in _fixed(s) and len(cells := column.dropna().unique())
    ]
    answers = set(s.truth.decider.run(pd.concat([s.subject.cells, *tries])).answers)
    return label not in answers if label else answers == {s.winner}


@claim("Nothing needs to change: I [already ]predict <class>.")
def no_need(s: Scene, label: str) -> bool:
    return label == s.winner
