"""CSV files that are safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TextIO

FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def write_csv(
    file: Path | str | TextIO, header: Iterable[object], rows: Iterable[Iterable[object]]
) -> None:
    """None is an empty cell. Text that a spreadsheet would run gets an apostrophe in front."""
    if isinstance(file, Path | str):
        with Path(file).open("w", encoding="utf-8", newline="") as opened:
            return write_csv(opened, header, rows)
    csv.writer(file).writerows(map(_inert, row) for row in chain([header], rows))


def _inert(cell: object) -> str:
    text = "" if cell is None else str(cell)
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text
