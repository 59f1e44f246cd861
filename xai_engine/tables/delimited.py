"""CSV and its relatives, a block at a time."""

import csv
import gzip
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.tables import layout
from xai_engine.tables.formats import MAX_BYTES, check_size, within
from xai_engine.tables.layout import FOOTER_ROWS, SAMPLE_ROWS
from xai_engine.tables.numerals import mask_of
from xai_engine.tables.sheets import Sheet, tidied

SEPARATORS = "\t;|,"
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
HEAD_BYTES = 1 << 20
BLOCK = 4 << 20
"""Characters read at a time, and so the longest that a row may be."""
END_MARK = "\x04"


def delimited_sheets(path: Path) -> Iterator[Sheet]:
    within(path.stat().st_size, MAX_BYTES, "bytes")
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        encoding = _encoding(head)
        file.seek(0)
        sample = list(islice(io.StringIO(head.decode(encoding, "ignore"), None), SAMPLE_ROWS))
        separator = _separator(sample)
        rows, ends = _rows(sample, separator)
        header = layout.header_row(rows)
        names = layout.names_in(rows[header], f"line {ends[header]}")
        check_size(0, len(names))
        point = layout.decimal_mark(rows[header + 1 :], separator)
        text = io.TextIOWrapper(file, encoding)
        for _ in range(ends[header]):
            text.readline(HEAD_BYTES)
        padded = f"{separator} " in sample[ends[header] - 1]
        for columns, lines in _blocks(text, separator, len(names), ends[header] + 1, padded):
            notes = _short_rows(columns[: len(names)], lines)
            yield Sheet(names, tuple(map(tidied, columns)), lines, point=point, notes=notes)


def _encoding(head: bytes) -> str:
    if len(head) == HEAD_BYTES:  # so as not to end in the middle of a character
        head = head[: next((end for end in range(len(head) - 4, 0, -4) if head[end] < 128), 0)]
    fitting = from_bytes(
        head, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Left to judge by looks, the library takes UTF-8 with rare signs for Windows text.
    found = min(fitting, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if found is None or "\0\0" in str(found):
        raise InputError("this is not a text file; save it as CSV in UTF-8")
    return "utf_8_sig" if found.encoding == "utf_8" else found.encoding


def _separator(sample: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', "".join(sample[:1]), re.IGNORECASE):
        return declared[1]

    def agreement(separator: str) -> tuple[bool, int]:
        rows, _ = _rows(sample, separator)
        widths = [len(row) for row in rows if len(row) > 1]
        # Decimal commas cut every line but the header.
        has_header = any(len(row) > 1 and not re.search(r"\d$", row[0]) for row in rows)
        agreeing = max(Counter(widths).values(), default=0)
        return 2 * len(widths) >= sum(map(bool, rows)) - FOOTER_ROWS, agreeing + has_header

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best)[1] else ","


def _rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each ends."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):  # a cell too long for this reader ends the sample
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends


def _blocks(
    text: TextIO, separator: str, names: int, line: int, padded: bool
) -> Iterator[tuple[list[pa.ChunkedArray], Array]]:
    """Columns of text, and the line on which each row starts."""
    unfinished, size, width = "", 0, names + 1
    while block := text.read(BLOCK):
        rest = text.readline(BLOCK)
        within(max(len(rest) + 1, len(unfinished)), BLOCK, "characters in a row")
        size += len(block)
        block = unfinished + (block + rest).removesuffix("\n") + "\n"
        check_size(line + block.count("\n"), names, size)
        if padded:
            block = block.replace(f'{separator} "', f'{separator}"')
        # The mark comes out as a row of its own unless the block ends inside quotes.
        table = _parsed(block + END_MARK, separator, width)
        width = table.num_columns
        starts = np.arange(len(table))
        if len(table) != block.count("\n") + 1:
            breaks = sum(
                np.asarray(pc.count_substring(c, "\n").fill_null(0)) for c in table.columns
            )
            starts[1:] += np.cumsum(breaks)[:-1]
        closed = table.column(0)[-1].as_py() == END_MARK
        unfinished = "" if closed else block.split("\n", starts[-1])[-1]
        yield table[:-1].columns, line + starts[:-1]
        line += int(starts[-1])
    if unfinished:
        raise InputError(f"line {line} opens a quote that is never closed")


def _parsed(block: str, separator: str, width: int) -> pa.Table:
    """Rows are padded with nulls to the longest of them."""
    widest = width

    def note_width(row: pyarrow.csv.InvalidRow) -> str:
        nonlocal widest
        widest = row.actual_columns
        return "error"

    names = list(map(str, range(width)))
    data = block.encode()
    check_size(block.count("\n"), width - 1)
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                pad_short_rows=True,
                invalid_row_handler=note_width,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        if widest == width:
            raise
        return _parsed(block, separator, max(widest, width * 5 // 4))


def _short_rows(columns: list[pa.ChunkedArray], lines: Array) -> tuple[str, ...]:
    """Lines with one cell are blank or remarks, which are dealt with later."""
    if len(columns) < 3 or not columns[-1].null_count:
        return ()
    short = lines[mask_of(pc.and_(columns[-1].is_null(), columns[1].is_valid()))]
    note = "Line {} has fewer cells than the header; the last cells of such lines count as missing."
    return tuple(note.format(line) for line in short[:1])
