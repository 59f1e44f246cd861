"""Which files are tables, and how large they may be."""

from pathlib import Path

from xai_engine.errors import InputError

TEXT = (".csv", ".tsv", ".tab", ".txt", ".csv.gz", ".tsv.gz", ".tab.gz", ".txt.gz")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")

MAX_COLUMNS = 5_000
MAX_ROWS = 20_000_000
MAX_CELLS = 250_000_000
MAX_BYTES = 4_000_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_CLASSES = 500


def is_table(path: Path | str) -> bool:
    return Path(path).name.lower().endswith(TEXT + WORKBOOKS + PARQUET)


def within(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"the table is over the limit of {limit:,} {things}")


def check_size(rows: int, columns: int, size: int = 0) -> None:
    within(columns, MAX_COLUMNS, "columns")
    within(rows, MAX_ROWS, "rows")
    within(rows * columns, MAX_CELLS, "cells")
    within(size, MAX_BYTES, "bytes")
