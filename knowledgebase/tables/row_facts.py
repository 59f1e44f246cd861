"""Facts about one row."""

from collections import Counter

import numpy as np

from knowledgebase import vote_facts
from knowledgebase.facts import Bars, Fact, Sheet
from knowledgebase.tables import phrasing
from knowledgebase.tables.subjects import Subject
from knowledgebase.wording import Words, listed, percent, some_of
from xai_engine.explanation import AnyExplanation, Explanation, Precedents, WrappedExplanation
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.model import TableModel

_MOST_CELLS = 12


def predicts(model: TableModel, adverb: str = "") -> str:
    return f"I {adverb}predict" if model.votes else f"your model {adverb}predicts"


def strength(e: AnyExplanation) -> str:
    if e.confidence is None:
        return ""
    if isinstance(e, Explanation):
        return f", with {percent(e.confidence)} of the vote"
    return f", with a probability of {percent(e.confidence)}"


def prediction(w: Words, e: AnyExplanation, asked: str | None = None) -> Fact:
    who = "I predict" if isinstance(e, Explanation) else "Your model predicts"
    contrast = f" and not {w.name(asked)}" if asked and asked != e.prediction else ""
    text = f"{who} {w.name(e.prediction)}{contrast} for this row"
    topic = "reading" if isinstance(e, Explanation) else "wrapped"
    return Fact(topic, f"{text}{strength(e)}.", f"{text}.", {"prediction": e.prediction})


def decision(w: Words, e: Explanation) -> Fact:
    turnout, it = vote_facts.turnout(e, e.candidates[0]), w.name(e.prediction)
    weighted = f", which is {percent(e.confidence)} of the vote by weight" * (len(e.candidates) > 1)
    return Fact(
        "decision",
        f"I predict {it} because {turnout} chose it{weighted}.",
        f"Each of my voters looks at some of the columns, and {turnout} said {it}.",
        {"prediction": e.prediction, "confidence": e.confidence},
    )


def strongest_reason(w: Words, subject: Subject, e: Explanation) -> Fact | None:
    voters = subject.model.voters
    clear = [vote for vote in vote_facts.strongest(e, e.prediction) if vote.explainability > 0]
    if not clear:
        return None
    columns = voters.flows[voters.names.index(clear[0].property)].columns
    saw = some_of([phrasing.holding(subject.table, at) for at in columns], 5, "more column")
    return Fact(
        "properties:reasons",
        f"The strongest explainable vote for {w.name(e.prediction)} came from a voter that saw "
        f"only {saw}.",
        f"One voter said {w.name(e.prediction)} from just this: {saw}.",
    )


def probabilities(w: Words, e: WrappedExplanation, label: str | None = None) -> Fact:
    if e.probabilities is None:
        return Fact("probability", "Your model gives only a class, with no probabilities.")
    ranked = sorted(e.probabilities.items(), key=lambda pair: -pair[1])
    named = [pair for at, pair in enumerate(ranked) if at < 2 or pair[0] in {label, e.prediction}]
    parts = listed(f"{percent(share)} for {w.name(name)}" for name, share in named)
    chart = Bars("Your model's probabilities", tuple((c, p, percent(p)) for c, p in ranked[:8]))
    return Fact("probability", f"Your model's own probabilities are {parts}.", None, {}, (chart,))


def chance_of(model: TableModel, e: AnyExplanation, label: str) -> float | None:
    """Known for the answer, and for the other class if there are only two."""
    if e.chance_right is None or e.unfamiliar:
        return None
    if label == e.prediction:
        return e.chance_right
    return 1 - e.chance_right if len(model.classes) == 2 else None


def other_chance(w: Words, subject: Subject, label: str | None) -> Fact | None:
    e = subject.explanation
    if label is None or label == e.prediction:
        return None
    if (chance := chance_of(subject.model, e, label)) is None:
        return None
    return Fact(f"chance:{label}", f"I put the chance of {w.name(label)} at {percent(chance)}.")


def strange(model: TableModel, row: Table, which: str = "This") -> Fact | None:
    if not len(places := np.flatnonzero(model.strange_cells(row)[0])):
        return None
    cells = some_of([phrasing.holding(row, at) for at in places.tolist()], 3)
    return Fact(
        f"unfamiliar:{which}",
        f"{which} row has {cells}, unlike the rows of my table, so do not rely on its prediction.",
    )


def label(w: Words, subject: Subject, judged: bool = False) -> Fact | None:
    labels = subject.table.labels
    if labels is None or not labels[0] or subject.changed is not None:
        text = "This row has no label, so whether its prediction is right is not known."
        return Fact("labels:row", text) if judged else None
    answer = subject.explanation.prediction
    verdict = "is right" if labels[0] == answer else f"of {w.name(answer)} is wrong"
    text = f"Its label is {w.name(labels[0])}, so the prediction {verdict}"
    if subject.is_trained_on:
        text += "; it is a training row, so that is no test"
    return Fact("labels:row", f"{text}.", values={"label": str(labels[0])})


def cells(subject: Subject, names: tuple[str, ...] = ()) -> Fact:
    row = subject.table
    places = [row.names.index(name) for name in names] or range(len(row.columns))
    has = some_of([phrasing.holding(row, at) for at in places], _MOST_CELLS, "more column")
    return Fact("cells", f"This row has {has}.", exhibits=() if names else (cell_sheet(row),))


def cell_sheet(row: Table) -> Sheet:
    pairs = zip(row.columns, row.values[0].tolist(), strict=True)
    lines = tuple((column.name, phrasing.short(column.shown(value))) for column, value in pairs)
    return Sheet("Its values", ("column", "value"), lines)


def in_context(w: Words, subject: Subject, at: int, labels: list[str]) -> Fact | None:
    """One cell, beside that column in the training rows of some classes."""
    training, column = subject.model.training, subject.table.columns[at]
    value, parts = subject.table.values[0, at], []
    is_measured = column.kind in {Kind.NUMBER, Kind.DATE}
    for name in labels:
        theirs = training.values[training.labels == name, at]
        if np.isnan(value) or np.isnan(theirs).all():
            return None
        if is_measured:
            median = phrasing.figure(column, float(np.nanmedian(theirs)))
            parts.append(f"{median} among the training {w.plural(name)}")
        else:
            parts.append(f"{percent((theirs == value).mean())} of the training {w.plural(name)}")
    beside = "; the median is" if is_measured else ", which is so for"
    text = f"This row has {phrasing.holding(subject.table, at)}{beside} {listed(parts)}."
    return Fact(f"shape:{column.name}", text)


def is_own_precedent(subject: Subject) -> Fact | None:
    if not subject.is_trained_on:
        return None
    return Fact(
        "precedents:itself", "This row is a training row, so it is among its own precedents."
    )


def closest(precedents: Precedents) -> Fact:
    copies: Counter[tuple[str, float]] = Counter()
    for case in precedents.neighbours:
        copies[case.id, case.distance] += case.count
    named = [
        f"row {phrasing.short(id)}{f' and {count - 1:,} just like it' * (count > 1)} "
        f"(distance {distance:.2f})"
        for (id, distance), count in list(copies.items())[:3]
    ]
    verb = "are" if copies.total() > 1 else "is"
    return Fact("nearest:rows", f"The very closest {verb} {listed(named)}.")
