"""Tables from data frames and arrays, and back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.tables.building import NewRows, row_numbers, stacked
from xai_engine.tables.columns import Column, Kind, Table
from xai_engine.tables.formats import check_size
from xai_engine.tables.kinds import inferred
from xai_engine.tables.names import find
from xai_engine.tables.roles import labels_in
from xai_engine.tables.sheets import Sheet, texts_of, tidied


def table_of(
    X: Any, y: Any = None, like: Table | None = None, classes: Sequence[str] = ()
) -> Table:
    """From a data frame, a list of dicts, or an array, whose columns are taken in order."""
    sheet = _sheet(_frame(X, like))
    labels = None if y is None else _sheet(pd.DataFrame({"y": np.asarray(y, object).ravel()}))
    if labels is not None and len(labels) != len(sheet):
        raise InputError(f"there are {len(sheet):,} rows but {len(labels):,} labels")
    if like is not None:
        rows = NewRows(like, classes)
        table = rows.table(sheet)
        return table if labels is None else replace(table, labels=rows.labels(labels.cells(0)))
    notes: list[str] = []
    for name in sheet.names:
        find(name, sheet.names)  # refuses a name that is used twice
    parts = [inferred(sheet.cells(place), notes) for place in range(len(sheet.names))]
    table = Table(*stacked(parts), row_numbers(0, len(sheet)), notes=tuple(notes))
    if labels is None:
        return table
    title = getattr(y, "name", None)
    target = title if isinstance(title, str) and title not in sheet.names else None
    return replace(table, labels=labels_in(labels.cells(0), list(classes)), target=target)


def frame_of(table: Table) -> pd.DataFrame:
    pairs = zip(table.columns, table.values.T, strict=True)
    return pd.DataFrame({column.name: values_of(column, values) for column, values in pairs})


def values_of(column: Column, values: Array) -> Array:
    """As pandas would hold them: whole numbers as integers unless some are missing."""
    missing = np.isnan(values)
    if column.kind is Kind.DATE:
        moments = (np.nan_to_num(values) * 86_400e3).round().astype("datetime64[ms]")
        return np.where(missing, np.datetime64("NaT", "ms"), moments)
    if column.kind is Kind.NUMBER or (column.kind is Kind.FLAG and column.levels == ("0", "1")):
        whole = column.decimals == 0 and ((values == values.round()) & (abs(values) < 2**53)).all()
        return values.astype(np.int64) if whole else values
    is_boolean = [level.lower() for level in column.levels] == ["false", "true"]
    if is_boolean and not missing.any():
        return values.astype(bool)
    return spelled(values, (False, True) if is_boolean else column.levels)


def spelled(codes: Array, levels: Sequence[object], blank: object = np.nan) -> Array:
    words: Array = np.array([*levels, blank], object)[np.nan_to_num(codes, nan=-1).astype(int)]
    return words


def _frame(X: Any, like: Table | None) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        frame = X
    elif isinstance(X, list) and X and isinstance(X[0], dict):
        frame = pd.DataFrame(X)
    elif (array := np.asarray(X, object if isinstance(X, list) else None)).ndim == 2:
        frame = pd.DataFrame(array)
    else:
        raise InputError(f"rows must be a data frame or an array of 2 dimensions, not {array.ndim}")
    if frame.empty:
        raise InputError("the table has no rows or no columns")
    check_size(*frame.shape)
    width = frame.shape[1]
    if list(frame.columns) != list(range(width)):
        return frame
    if like is not None and width != len(like.columns):
        raise InputError(f"the rows have {width} columns, not {len(like.columns)}")
    return frame.set_axis([f"x{n}" for n in range(width)] if like is None else like.names, axis=1)


def _sheet(frame: pd.DataFrame) -> Sheet:
    series = [frame.iloc[:, place] for place in range(frame.shape[1])]
    return Sheet(
        tuple(map(str, frame.columns)),
        tuple(map(_cells, series)),
        np.arange(len(frame)),
        unit="row",
        categorical=frozenset(str(s.name) for s in series if s.dtype == "category"),
    )


def _cells(series: pd.Series) -> pa.ChunkedArray:
    try:
        return tidied(pa.array(series))
    except pa.ArrowException, OverflowError:  # values of several types
        return tidied(texts_of(series.astype(object).where(series.notna(), None)))
