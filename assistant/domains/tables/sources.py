"""Rows from a file or from a data frame."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xai_engine.errors import InputError
from xai_engine.tables.columns import Table
from xai_engine.tables.names import find, listed, quoted
from xai_engine.tables.reading import read_all, read_table


def _taken_from(frame: Any, name: str | None) -> tuple[Any, Any]:
    """The frame without a column, and that column."""
    names = list(map(str, frame.columns))
    if name is None or (at := find(name, names)) is None:
        raise InputError(f"the data frame has no column {quoted(name)}; it has {listed(names)}")
    return frame.drop(columns=frame.columns[at]), frame.iloc[:, at]


def _of_frame(frame: Any, target: str | None, id: str | None, like: Table | None = None) -> Table:
    from xai_engine.tables.frames import table_of  # imports pandas

    if not hasattr(frame, "columns"):
        raise InputError("data must be a path or a pandas data frame")
    frame, labels = _taken_from(frame, target)
    frame, ids = _taken_from(frame, id) if id else (frame, None)
    classes = [] if like is None or like.labels is None else np.unique(like.labels).tolist()
    table = replace(table_of(frame, labels, like, classes), target=str(labels.name))
    if ids is not None:
        if ids.isna().any() or ids.duplicated().any():
            raise InputError(f"the column {quoted(id)} must give each row an id of its own")
        table = replace(table, ids=ids.to_numpy().astype(str), id_column=str(ids.name))
    return table[np.asarray(table.labels != "")]


def training_rows(data: Any, target: str | None, id: str | None) -> tuple[str, Table]:
    """With a name for them."""
    if isinstance(data, str | Path):
        return Path(data).name, read_table(data, target, id)
    return "your data frame", _of_frame(data, target, id)


def new_rows(data: Any, like: Table) -> Table:
    if isinstance(data, str | Path):
        return read_all(data, like)
    return _of_frame(data, like.target, like.id_column, like)
