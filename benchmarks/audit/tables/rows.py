"""The user's files as pandas reads them, and the picking and changing of their rows."""

import operator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from benchmarks.audit.tables.examples import Example
from xai_engine.arrays import Array, Mask

COMPARISONS = {
    "is not": operator.ne,
    "is under": operator.lt,
    "is before": operator.lt,
    "is at most": operator.le,
    "is on or before": operator.le,
    "is over": operator.gt,
    "is after": operator.gt,
    "is at least": operator.ge,
    "is on or after": operator.ge,
    "is": operator.eq,
}
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class File:
    """`cells` are floats, dates or words, indexed by id. A row without a label has ""."""

    path: Path
    cells: pd.DataFrame
    labels: Array

    @classmethod
    def read(cls, path: Path, example: Example) -> Self:
        frame = pd.read_csv(path, dtype=object, keep_default_na=False, na_values=[""])
        frame.index = frame.pop(example.id) if example.id else frame.index.astype(str)
        labels = frame.pop(example.target) if example.target in frame else [""] * len(frame)
        cells = frame[[name for name in example.frame if name in frame]]
        for name in cells:
            if name in example.dates:
                cells[name] = pd.to_datetime(cells[name])
            elif example.frame[name].dtype.kind in "if":
                cells[name] = cells[name].astype(float)
        return cls(path, cells, pd.Series(labels).fillna("").to_numpy(str))


def as_numbers(cells: pd.DataFrame) -> Array:
    """Dates count in days."""
    days = {
        name: (column - pd.Timestamp(0)) / _DAY
        for name, column in cells.items()
        if column.dtype.kind == "M"
    }
    return (cells.assign(**days) if days else cells).to_numpy(float)


def value(column: pd.Series, text: str) -> Any:
    """What a cell stands for, as an answer spells it."""
    if text == "missing":
        return pd.NaT if column.dtype.kind == "M" else np.nan
    return {"M": pd.Timestamp, "f": float}.get(column.dtype.kind, str)(text.strip("“”"))


def is_same(one: Any, other: Any) -> bool:
    if pd.isna(one) or pd.isna(other):
        return bool(pd.isna(one) and pd.isna(other))
    return bool(np.isclose(one, other, 1e-11, 0) if isinstance(one, float) else one == other)


def meets(cells: pd.DataFrame, name: str, comparison: str, text: str) -> Mask:
    column = cells[name]
    if pd.isna(wanted := value(column, text)):
        return column.isna().to_numpy() == (comparison == "is")
    return (COMPARISONS[comparison](column, wanted) & column.notna()).to_numpy()


def with_cells(cells: pd.DataFrame, new: dict[str, Any]) -> pd.DataFrame:
    changed = cells.copy()
    for name, column in new.items():
        changed[name] = pd.Series(column, cells.index, cells[name].dtype)
    return changed


def edited(cells: pd.DataFrame, name: str, action: str, text: str) -> pd.DataFrame:
    column = cells[name]
    if action == "set to":
        return with_cells(cells, {name: value(column, text)})
    size = float(text) * (-1 if action in {"lowered by", "earlier"} else 1)
    if column.dtype.kind == "M":
        return with_cells(cells, {name: column + size * _DAY})
    result = column * size if action == "multiplied by" else column + size
    return with_cells(cells, {name: result.round(10)})


def keys(cells: pd.DataFrame) -> Array:
    """Equal for rows that are equal."""
    return pd.util.hash_pandas_object(cells, index=False).to_numpy()
