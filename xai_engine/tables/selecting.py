"""Picking rows by their cells, and changing those cells."""

import operator
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.tables.columns import Kind, Table, Value

type Filter = tuple[str, Literal["==", "!=", "<", "<=", ">", ">="], Value]
type Edit = tuple[str, Literal["set", "add", "multiply"], Value]

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _meets(table: Table, name: str, comparison: str, value: Value) -> Mask:
    at = table.names.index(name)
    column, cells = table.columns[at], table.values[:, at]
    if value is None:
        return np.isnan(cells) if comparison == "==" else ~np.isnan(cells)
    number = column.number(value)
    if column.kind is Kind.DATE and number == int(number):
        cells = np.floor(cells)  # a day takes in all its hours
    return np.asarray(_COMPARISONS[comparison](cells, number) & ~np.isnan(cells))


def matching(table: Table, any_of: Iterable[Iterable[Filter]]) -> Mask:
    """The rows that meet every filter of at least one alternative. A missing cell meets none."""
    found = np.zeros(len(table), bool)
    for filters in any_of:
        found |= np.logical_and.reduce(
            [np.ones(len(table), bool), *(_meets(table, *one) for one in filters)]
        )
    return found


def edited(table: Table, edits: Iterable[Edit]) -> Table:
    columns, values = list(table.columns), table.values.copy()
    for name, action, value in edits:
        column = columns[at := table.names.index(name)]
        if action != "set":
            cells, amount = values[:, at], float(value or 0)
            cells = cells + amount if action == "add" else cells * amount
            # Twelve figures, so that 33.6 less 10 is 23.6 and no neighbour of it.
            distinct, places = np.unique(cells, return_inverse=True)
            values[:, at] = np.array([float(f"{number:.12g}") for number in distinct])[places]
            continue
        if column.kind is Kind.CATEGORY and column.number(value) < 0:
            columns[at] = column.model_copy(update={"levels": (*column.levels, str(value))})
        values[:, at] = columns[at].number(value)
    return replace(table, columns=tuple(columns), values=values)


def variants(table: Table, values: Array) -> Table:
    """Other values under the id of the table's first row."""
    return replace(table, values=values, ids=np.repeat(table.ids[:1], len(values)), labels=None)


def spaced(count: int, most: int) -> Array:
    """The places of at most `most` out of `count`, drawn at random, but alike every time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
