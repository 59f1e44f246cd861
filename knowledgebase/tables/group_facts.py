"""Facts about a group of rows, or a whole table."""

from collections.abc import Sequence

import numpy as np

from knowledgebase.facts import Bars, Fact, Sheet
from knowledgebase.tables import phrasing
from knowledgebase.tables.row_facts import predicts
from knowledgebase.tables.subjects import Subject
from knowledgebase.wording import Words, amount, capitalised, listed, percent, some_of
from xai_engine.arrays import Array
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.model import TableModel
from xai_engine.tables.selecting import spaced

MOST_SHOWN = 10
_MOST_NAMED, _MOST_RUN = 5, 5000


def _tally(values: Array, first: str | None = None) -> list[tuple[str, int]]:
    """The commonest first, after `first`, which is listed even if it never occurs."""
    names, counts = np.unique(values, return_counts=True)
    found = dict(zip(names.tolist(), counts.tolist(), strict=True))
    found = found | {first: found.get(first, 0)} if first else found
    return sorted(found.items(), key=lambda pair: (pair[0] != first, -pair[1]))


def _shares(tally: Sequence[tuple[str, int]], gaps: int = 0) -> str:
    counted, named = sum(count for _, count in tally), list(tally[:_MOST_NAMED])
    if left := counted - sum(count for _, count in named):
        named.append(("something else", left))
    total = counted + gaps
    words = {0: "none", total: "all of them"}
    return listed(
        f"{name} for {words.get(n) or f'{n:,} ({percent(n / total)})'}" for name, n in named
    )


def _chart(caption: str, tally: Sequence[tuple[str, int]]) -> Bars:
    return Bars(caption, tuple((name, count, f"{count:,}") for name, count in tally[:MOST_SHOWN]))


def tried(subject: Subject) -> tuple[Array, str]:
    """The places of the rows that there is time to run again, and those rows in words."""
    count = len(subject.rows)
    places = spaced(count, min(_MOST_RUN, subject.model.effort // 2))
    if len(places) == count:
        return places, f"these {count:,} rows"
    return places, f"{len(places):,} of these rows, drawn at random"


def listing(subject: Subject, most: int = MOST_SHOWN) -> Sheet:
    rows = subject.table[:most]
    answers = subject.model.voters.classes[subject.model.classify(rows)[0]].tolist()
    labels = {} if rows.labels is None else {"label": rows.labels.tolist()}
    caption = "These rows" if len(rows) == len(subject.rows) else f"The first {most} of them"
    return phrasing.sheet(caption, rows, predicted=answers, **labels)


def predictions(w: Words, subject: Subject, label: str | None = None) -> Fact:
    model = subject.model
    answers, scope = subject.source.answers[subject.rows], f"these {len(subject.rows):,} rows"
    if subject.changed is not None:
        places, scope = tried(subject)
        answers, _ = model.classify(subject.changed[places])
    tally = _tally(model.voters.classes[answers], label)
    parts = _shares([(w.name(name), count) for name, count in tally])
    return Fact(
        "predictions",
        f"Among {scope}, {predicts(model)} {parts}.",
        values=dict(tally),
        exhibits=(_chart("Predictions", tally), listing(subject, 5)),
    )


def strength(subject: Subject) -> Fact | None:
    """How much of the vote, or what probability, the predicted class gets on average."""
    model, (places, scope) = subject.model, tried(subject)
    if model.measure == "answer":
        return None
    rows = subject.table[places]
    mean = percent(model.shares(rows)[np.arange(len(rows)), model.classify(rows)[0]].mean())
    gets = f"{mean} of the vote" if model.votes else f"a probability of {mean}"
    text = f"Among {scope}, the predicted class gets {gets} on average."
    return Fact("votes:mean" if model.votes else "probability:mean", text)


def labels(w: Words, subject: Subject, first: str | None = None) -> Fact | None:
    given = subject.source.table.labels
    if given is None or not len(given := given[subject.rows][given[subject.rows] != ""]):
        return None
    tally = _tally(given, first)
    parts = _shares([(w.name(name), count) for name, count in tally])
    scope = "these rows" if len(given) == len(subject.rows) else f"the {len(given):,} that have one"
    if subject.is_whole and subject.source.is_own:
        scope = "the rows of my table"
    text = f"The true labels of {scope} are {parts}."
    return Fact("labels", text, values=dict(tally), exhibits=(_chart("True labels", tally),))


def count(subject: Subject, shown: int = 0) -> Fact:
    size, whole = len(subject.rows), len(subject.source.table)
    text = (
        f"There {'is' if size == 1 else 'are'} {amount(size, 'such row')}, {percent(size / whole)} "
        "of the table."
    )
    if subject.is_whole:
        text = f"That table has {amount(size, 'row')}."
    return Fact("count", text, None, {"count": size}, (listing(subject, shown),) if shown else ())


def statistic(subject: Subject, name: str, aspect: str | None) -> Fact:
    at = subject.source.table.names.index(name)
    column, cells = subject.source.table.columns[at], subject.source.table.values[subject.rows, at]
    present = cells[~np.isnan(cells)]
    if not len(present):
        return Fact(f"statistic:{name}", f"None of these rows has a value for {name}.")
    gaps = f"; it is missing in {amount(len(cells) - len(present), 'row')}" * (
        len(present) < len(cells)
    )
    if column.kind in {Kind.FLAG, Kind.CATEGORY}:
        tally = [(phrasing.cell(column, float(code)), n) for code, n in _tally(present)]
        text = f"In these rows, {name} is {_shares(tally, len(cells) - len(present))}{gaps}."
        return Fact(f"statistic:{name}", text, exhibits=(_chart(name, tally),))
    low, high = (column.shown(float(end)) for end in (present.min(), present.max()))
    figures = {
        "mean": f"a mean of {phrasing.figure(column, present.mean())}",
        "median": f"a median of {phrasing.figure(column, float(np.median(present)))}",
        "min": f"a minimum of {low}",
        "max": f"a maximum of {high}",
    }
    if aspect == "spread" and column.kind is Kind.NUMBER and len(present) > 1:
        figures["spread"] = (
            f"a standard deviation of {phrasing.figure(column, present.std(ddof=1))}"
        )
    parts = listed(figures[key] for key in sorted(figures, key=lambda key: key != aspect))
    return Fact(f"statistic:{name}", f"In these rows, {name} has {parts}{gaps}.")


def _summary(table: Table) -> Sheet:
    lines = []
    for column in table.columns:
        values = some_of([phrasing.short(level) for level in column.levels[:1000]] or [""], 4)
        if len(column.levels) > 1000:
            values = f"{len(column.levels):,} different ones"
        if column.kind in {Kind.NUMBER, Kind.DATE} and None not in (column.low, column.high):
            values = f"{column.shown(column.low or 0)} to {column.shown(column.high or 0)}"
        lines.append(
            (column.name, "yes or no" if column.kind is Kind.FLAG else column.kind, values)
        )
    return Sheet("The columns", ("column", "kind", "values"), tuple(lines))


def overview(model: TableModel) -> Fact:
    table, held = model.table, len(model.held_out)
    return Fact(
        "data",
        f"My table has {len(table):,} rows and {amount(len(table.columns), 'column')}, from which "
        f"{predicts(model)} {table.target or 'the class'}; {len(model.training):,} are training "
        f"rows, and {f'{held:,}' if held else 'none'} {'was' if held < 2 else 'were'} held out "
        "for measuring.",
        exhibits=(_summary(table),),
    )


def columns(model: TableModel) -> Fact:
    table = model.table
    noun = "columns are" if table.columns[1:] else "column is"
    return Fact(
        "data:columns", f"The {noun} {some_of(table.names, 30)}.", exhibits=(_summary(table),)
    )


def notes(table: Table) -> list[Fact]:
    """What was noticed on reading the table, such as an id or a leak."""
    return [Fact(f"data:note:{at}", capitalised(note)) for at, note in enumerate(table.notes[:8])]


def strange_rows(count: int) -> Fact | None:
    if not count:
        return None
    text = (
        f"{count:,} of them {'has' if count == 1 else 'have'} values unlike those in my table, so "
        f"do not rely on {'its prediction' if count == 1 else 'their predictions'}."
    )
    return Fact("unfamiliar:rows", text)
