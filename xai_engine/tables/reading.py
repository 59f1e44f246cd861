"""Tables from CSV, TSV, Excel and Parquet files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from xai_engine.errors import InputError, naming
from xai_engine.tables.building import NewRows, OnError, training_table
from xai_engine.tables.columns import Table
from xai_engine.tables.files import sheets_in
from xai_engine.tables.formats import is_table
from xai_engine.tables.roles import likely_targets
from xai_engine.tables.sheets import joined

__all__ = ["column_choices", "is_table", "read_all", "read_rows", "read_table"]


def read_table(path: Path | str, target: str | None, id_column: str | None = None) -> Table:
    """The labelled rows of a file, with each column's kind worked out from its cells."""
    with naming(path):
        return training_table(joined(list(sheets_in(Path(path)))), target, id_column)


def column_choices(path: Path | str) -> list[str]:
    """The columns that could be a target, the likeliest first."""
    with naming(path):
        return likely_targets(joined(list(sheets_in(Path(path)))))


def read_rows(
    path: Path | str, like: Table, classes: Sequence[str] = (), on_error: OnError | None = None
) -> Iterator[Table]:
    """New rows in batches, with the columns of `like` and labels spelled as in `classes`.

    Given `on_error`, a row with a bad cell is reported to it and left out.
    """

    def report(error: InputError) -> None:
        if on_error is not None:
            on_error(InputError(f"{path}: {error}"))

    rows = NewRows(like, classes, on_error and report, lambda: sheets_in(Path(path)))
    with naming(path):
        yield from filter(len, map(rows.table, sheets_in(Path(path))))


def read_all(
    path: Path | str, like: Table, classes: Sequence[str] = (), on_error: OnError | None = None
) -> Table:
    tables = list(read_rows(path, like, classes, on_error))
    if not tables:
        raise InputError(f"{path}: no row could be read")
    labels = [table.labels for table in tables if table.labels is not None]
    return replace(
        tables[-1],  # its categories include those of the others
        values=np.concatenate([table.values for table in tables]),
        ids=np.concatenate([table.ids for table in tables]),
        labels=np.concatenate(labels) if labels else None,
        notes=tuple(note for table in tables for note in table.notes),
    )
