"""Which rows a question is about."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import numpy as np

from knowledgebase.facts import Fact
from knowledgebase.queries import Intent, Query
from knowledgebase.questions import Context, UnanswerableError
from knowledgebase.tables import phrasing
from knowledgebase.wording import listed, some_of
from xai_engine.arrays import Array, Mask
from xai_engine.explanation import AnyExplanation
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.model import TableModel
from xai_engine.tables.selecting import edited, matching
from xai_engine.tables.training import unseen_rows

_ONE_BY_ONE = 3
_ON_THE_RECORD = {Intent.PERFORMANCE, Intent.MISTAKES}


@dataclass(frozen=True, eq=False)
class Rows:
    """A table with the model's answers: the model's own, a file of new rows, or a typed row."""

    name: str
    table: Table
    answers: Array
    tested: Mask
    """The rows that have a label and that the model was not trained on."""
    is_own: bool = False

    @classmethod
    def own(cls, model: TableModel) -> Self:
        held = np.arange(len(model.table)) >= len(model.training)
        return cls(model.source, model.table, model.answers, held, is_own=True)

    @classmethod
    def new(cls, model: TableModel, name: str, table: Table) -> Self:
        parts = (table[at : at + 20_000] for at in range(0, len(table), 20_000))
        answers = np.concatenate([model.classify(part)[0] for part in parts])
        tested = np.zeros(len(table), bool)
        if table.labels is not None:
            tested = np.isin(table.labels, model.classes)
            tested &= unseen_rows(model.training.values, table.values)
        return cls(name, table, answers, tested)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {id: row for row, id in reversed(list(enumerate(self.table.ids.tolist())))}

    @property
    def title(self) -> str:
        return "my table" if self.is_own else f"“{phrasing.short(self.name)}”"


@dataclass(frozen=True, eq=False)
class Subject:
    """Some rows of a source. `opening` says how the question was read."""

    model: TableModel
    source: Rows
    rows: Array
    opening: str
    is_whole: bool = False
    changed: Table | None = None
    """The rows after the question's edits, where it is about those."""

    @cached_property
    def table(self) -> Table:
        return self.source.table[self.rows] if self.changed is None else self.changed

    @property
    def is_row(self) -> bool:
        return len(self.rows) == 1

    @property
    def is_trained_on(self) -> bool:
        """In a file of new rows, a labelled row that is no test is a copy of a training row."""
        labels = self.table.labels
        is_labelled = labels is not None and labels[0] in self.model.classes
        return is_labelled and self.changed is None and not self.source.tested[self.rows[0]]

    @cached_property
    def explanation(self) -> AnyExplanation:
        return self.model.explain(self.table)[0]

    @property
    def content(self) -> bytes:
        cells = zip(self.table.columns, self.table.values[0].tolist(), strict=True)
        shown = {c.name: "" if np.isnan(value) else c.shown(value) for c, value in cells}
        return json.dumps(shown).encode()


@dataclass
class TableContext(Context[Rows]):
    @property
    def model(self) -> TableModel:
        return cast(TableModel, self.kb.model)

    @property
    def has_record(self) -> bool:
        return len(self.model.held_out) > 0

    @property
    def tested_upload(self) -> Rows | None:
        """The newest file that can test the model."""
        return next((rows for rows in reversed(self.samples) if rows.tested.any()), None)

    def subjects(self, query: Query) -> list[Subject]:
        """A few named rows are answered one by one; more of them make a group."""
        _check_columns(self.model.table, query)
        if query.typed:
            return [self._typed(query)]
        if not query.rows:
            return [self._group(query)]
        named = list(self._named(query))
        is_mixed = len({subject.source.is_own for subject in named}) > 1
        if len(named) <= _ONE_BY_ONE or is_mixed:
            return named[: 2 * _ONE_BY_ONE]
        source, rows = named[0].source, np.concatenate([subject.rows for subject in named])
        opening = f"the {len(rows):,} rows of {source.title} that you named"
        return [Subject(self.model, source, rows, opening)]

    def _named(self, query: Query) -> Iterator[Subject]:
        model, own = self.model, Rows.own(self.model)
        sources = [*((rows, rows.row_of) for rows in self.samples[-1:]), (own, model.row_of)]
        for id in dict.fromkeys(map(str, query.rows)):
            for source, row_of in sources:
                if (row := _find(id, source, row_of)) is not None:
                    where = f" of {source.title}" if self.samples else ""
                    name = phrasing.short(source.table.ids[row])
                    yield Subject(model, source, np.array([row]), f"row {name}{where}")
                    break
            else:
                where = listed((source.title for source, _ in sources), "or")
                text = f"There is no row {phrasing.short(id)} in {where}."
                raise UnanswerableError(Fact("help:row", text), _how_rows_are_named(model))

    def _typed(self, query: Query) -> Subject:
        like, given = self.model.like, dict(query.typed)
        blank = np.full((1, len(like.columns)), np.nan)
        row = replace(like, values=blank, ids=np.array(["typed"]), labels=None)
        row = edited(row, [(name, "set", value) for name, value in given.items()])
        has = listed(phrasing.holding(row, row.names.index(name)) for name in given)
        lacking = [name for name in row.names if name not in given]
        lacks = f"; it has no value for {some_of(lacking, 12)}" if lacking else ""
        if (
            lacking
            and not self.model.votes
            and self.model.strange_cells(row)[np.isnan(row.values)].any()
        ):
            text = f"Your model needs a value for {some_of(lacking, 30)} as well."
            raise UnanswerableError(Fact("help:typed", text))
        source = Rows.new(self.model, "the row you typed", row)
        return Subject(self.model, source, np.array([0]), f"the row you typed: {has}{lacks}")

    def _source(self, query: Query) -> Rows:
        """The newest file, unless the question is one that only the model's table can answer."""
        if not self.samples:
            return Rows.own(self.model)
        upload, is_narrowed = self.samples[-1], bool(query.filters or query.predicted)
        if query.intent in _ON_THE_RECORD and not self.has_record:
            return self.tested_upload or Rows.own(self.model)
        if query.intent in _ON_THE_RECORD:
            is_meant = is_narrowed and len(upload.table) > 1 and upload is self.tested_upload
        elif len(upload.table) == 1 and is_narrowed:
            is_meant = False
        elif query.intent is Intent.DATA:
            is_meant = query.aspect not in {"source", "balance", "columns"}
        else:
            is_meant = True
        return upload if is_meant else Rows.own(self.model)

    def _group(self, query: Query) -> Subject:
        model, source, w = self.model, self._source(query), self.kb.words
        table, any_of = source.table, query.any_of or (query.filters,)
        chosen, phrases = matching(table, any_of), []
        if query.predicted:
            chosen &= source.answers == model.classes.index(query.predicted)
            phrases.append(f"predicted as {w.name(query.predicted)}")
        is_of_a_class = query.intent is Intent.DATA and (query.columns or query.aspect == "show")
        if is_of_a_class and query.label and table.labels is not None:
            chosen &= table.labels == query.label
            phrases.append(f"labelled {w.name(query.label)}")
        if query.filters:
            phrases.append(f"where {phrasing.conditions(table, any_of)}")
        rows = np.flatnonzero(chosen)
        if source.is_own:
            rows = model.in_file_order[chosen[model.in_file_order]]
        total, which = f"{len(table):,}", " ".join(phrases)
        if not len(rows):
            text = f"That group is empty: {source.title} has no rows {which}."
            raise UnanswerableError(Fact("count:empty", text))
        if not phrases:
            every = "the only row" if len(table) == 1 else f"all {total} rows"
            return Subject(model, source, rows, f"{every} of {source.title}", is_whole=True)
        head = f"the {len(rows):,} rows"
        if len(rows) == 1:
            head = f"row {phrasing.short(table.ids[rows[0]])}, the only one"
        return Subject(model, source, rows, f"{head} {which}, out of {total} in {source.title}")


def _find(id: str, source: Rows, row_of: dict[str, int]) -> int | None:
    """As typed, or else in another letter case or with leading zeros, if one row fits."""
    if id in row_of or source.table.id_column is None:
        return row_of.get(id)
    wanted = id.casefold().lstrip("0")
    alike = [row for other, row in row_of.items() if other.casefold().lstrip("0") == wanted]
    return alike[0] if len(alike) == 1 else None


def example_id(model: TableModel) -> str:
    return phrasing.short(model.table.ids[model.in_file_order[0]])


def _how_rows_are_named(model: TableModel) -> Fact:
    text = "Rows are numbered from 0, in the order of the file."
    if column := model.table.id_column:
        text = f"Rows are named by {column}, such as {example_id(model)}."
    return Fact("help:ids", text)


def _check_columns(table: Table, query: Query) -> None:
    """Refuses sums and rankings of what has no size."""
    ranked = [(name, "rank") for name, way, _ in query.filters if way not in {"==", "!="}]
    for name, action in [*ranked, *(edit[:2] for edit in query.edits if edit[1] != "set")]:
        column, text = phrasing.column_named(table, name), None
        is_yes_or_no = column.kind is Kind.FLAG and column.levels != ("0", "1")
        if column.kind is Kind.CATEGORY or (is_yes_or_no and action != "rank"):
            text = f"The column {name} holds categories, which are not higher or lower."
        if column.kind is Kind.DATE and action == "multiply":
            text = f"The column {name} holds dates, which can be moved but not multiplied."
        if text:
            raise UnanswerableError(Fact("help:column", text))
