"""Tables from CSV, TSV, Excel and Parquet files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from xai_engine.errors import InputError, naming
from xai_engine.tables.building import NewRows, Refusal, training_table
from xai_engine.tables.columns import Table
from xai_engine.tables.files import sheets_in
from xai_engine.tables.roles import likely_targets
from xai_engine.tables.sheets import joined


def read_table(path: Path | str, target: str | None, id_column: str | None = None) -> Table:
    """The labelled rows of a file, with each column's kind worked out from its cells."""
    with naming(path):
        return training_table(joined(list(sheets_in(Path(path)))), target, id_column)


def column_choices(path: Path | str) -> list[str]:
    """The columns that could be a target, the likeliest first."""
    with naming(path):
        return likely_targets(joined(list(sheets_in(Path(path)))))


def read_in_order(
    path: Path | str, like: Table, classes: Sequence[str] = ()
) -> Iterator[Table | Refusal]:
    """New rows in batches, with the columns of `like` and labels spelled as in `classes`.

    A row with a bad cell comes in its place among them, as a refusal.
    """
    rows = NewRows(like, classes, lambda: sheets_in(Path(path)))
    with naming(path):
        for sheet in sheets_in(Path(path)):
            yield from rows.parts(sheet)


def read_rows(path: Path | str, like: Table, classes: Sequence[str] = ()) -> Iterator[Table]:
    """The same, but a bad cell is an error."""
    for part in read_in_order(path, like, classes):
        if isinstance(part, Refusal):
            raise InputError(f"{path}: {part.cause}")
        yield part


def read_all(
    path: Path | str, like: Table, classes: Sequence[str] = (), most: int | None = None
) -> Table:
    tables = []
    for table in read_rows(path, like, classes):
        tables.append(table)
        if most and sum(map(len, tables)) > most:
            raise InputError(f"{path}: holds over {most:,} rows; tellwhy explain takes any number")
    if not tables:
        raise InputError(f"{path}: no row could be read")
    labels = [table.labels for table in tables if table.labels is not None]
    return replace(
        tables[-1],  # its categories include those of the others
        values=np.concatenate([table.values for table in tables]),
        ids=np.concatenate([table.ids for table in tables]),
        labels=np.concatenate(labels) if labels else None,
        notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
    )
