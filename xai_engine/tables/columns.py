"""A table as one matrix of numbers, with what it takes to give each back in the user's words."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import Self

from pydantic import BaseModel

from xai_engine.arrays import Array

type Value = int | float | str | None
"""As in a query: a number, 1 or 0 for yes or no, a category, an ISO date, or None if missing."""

EPOCH = datetime(1970, 1, 1)


class Kind(StrEnum):
    NUMBER = auto()
    FLAG = auto()
    CATEGORY = auto()
    DATE = auto()


class Column(BaseModel, frozen=True):
    """A cell is kept as its number, 1 or 0, its place in `levels`, or days since 1970; or NaN."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    """The categories; for a flag, how no and yes are spelled."""
    low: float | None = None
    high: float | None = None
    middle: float | None = None
    """The least, greatest and median number or date."""
    decimals: int = 0

    def number(self, value: Value) -> float:
        """A category that the column lacks is -1, which no cell equals."""
        if value is None:
            return math.nan
        if self.kind is Kind.CATEGORY:
            return self.levels.index(str(value)) if str(value) in self.levels else -1
        if self.kind is Kind.DATE and isinstance(value, str):
            return (datetime.fromisoformat(value) - EPOCH) / timedelta(days=1)
        return float(value)

    def value(self, number: float) -> Value:
        if math.isnan(number):
            return None
        if self.kind is Kind.CATEGORY:
            return self.levels[int(number)]
        if self.kind is Kind.DATE:
            moment = EPOCH + timedelta(seconds=round(number * 86_400))
            return moment.isoformat(" ").removesuffix(" 00:00:00")
        return int(number) if number == int(number) and abs(number) < 1e15 else float(number)

    def shown(self, number: float) -> str:
        if (value := self.value(number)) is None:
            return "missing"
        if self.kind is Kind.FLAG and value in {0, 1}:
            return self.levels[int(value)]
        return f"{value:.12g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True, eq=False)
class Table:
    """`columns` are those that a model may use: the target and the id stand apart."""

    columns: tuple[Column, ...]
    values: Array
    """Rows by columns, in double precision."""
    ids: Array
    """Strings: the id column's cells, or else the row numbers from 0."""
    labels: Array | None = None
    """Strings, spelled as in the file; empty where a row has none."""
    target: str | None = None
    id_column: str | None = None
    notes: tuple[str, ...] = ()
    """What the user should know about how the file was read, one sentence each."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Array | slice) -> Self:
        labels = None if self.labels is None else self.labels[rows]
        return replace(self, values=self.values[rows], ids=self.ids[rows], labels=labels)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]
