"""Finding the table among what people put around it: titles, gaps, repeated headers and totals."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xai_engine.arrays import Mask
from xai_engine.errors import InputError
from xai_engine.tables.names import folded, listed, quoted
from xai_engine.tables.numerals import Readings, mask_of
from xai_engine.tables.sheets import Sheet, joined

SAMPLE_ROWS = 200
FOOTER_ROWS = 20
NUMERAL = re.compile(r"\W*\d[\d\W]*")
TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|average|mean)\W*", re.IGNORECASE)
RULE = r"^[-=+:_ ]{3,}$"


def header_row(rows: Sequence[Sequence[str]]) -> int:
    """The first row that reaches as far to the right as most do, and is mostly filled."""
    filled = {
        number: places
        for number, row in enumerate(rows)
        if (places := [place for place, cell in enumerate(row) if cell.strip()])
    }
    if not filled:
        raise InputError("the file is empty")
    uncommented = [number for number in filled if not re.match(r"#\s|//", rows[number][0])]
    weights: Counter[int] = Counter()
    for number in uncommented or filled:
        weights[filled[number][-1]] += len(filled[number]) ** 2
    [(reach, _)] = weights.most_common(1)
    width = max(len(places) for places in filled.values() if places[-1] == reach)
    wide = [number for number, places in filled.items() if 2 * len(places) > width]
    first = next((n for n in wide if filled[n][-1] >= reach and n in uncommented), wide[0])

    def numerals(number: int) -> int:
        return sum(bool(NUMERAL.fullmatch(cell)) for cell in rows[number])

    # A header may lack its last name, or be written as a comment.
    above = [number for number in wide if number < first]
    return above[-1] if above and numerals(first) > numerals(above[-1]) else first


def names_in(header: Sequence[str], where: str) -> tuple[str, ...]:
    """A column without a name is called what pandas calls it, which a user's model may expect."""
    names = [" ".join(cell.split()) for cell in header]
    while not names[-1]:
        names.pop()
    numerals = [name for name in names if NUMERAL.fullmatch(name)]
    counting = all(map(str.isdecimal, numerals)) and numerals == sorted(set(numerals), key=int)
    if 2 * len(numerals) > len(names) and not counting and not _dates(numerals):
        raise InputError(
            f"{where} holds values, not column names ({listed(names, 3)}); add a header"
        )
    return tuple(name or f"Unnamed: {place}" for place, name in enumerate(names))


def _dates(names: Sequence[str]) -> bool:
    return not Readings.of_numbers(pa.array(names)).readable.any()


def decimal_mark(rows: Sequence[Sequence[str]], separator: str | None) -> str | None:
    """What the rest of a file says about a column in which 1,234 or 1.234 could be either."""
    words = pa.array([cell.strip() for row in rows for cell in row], pa.string())
    readings = Readings.of_numbers(words)
    points, commas = readings.evidence
    if points or commas:
        return "." if points >= commas else ","
    doubtful = "".join(words.filter(readings.doubtful).to_pylist())
    if separator is None:  # numbers typed as text into a workbook
        return None if doubtful else "."
    return None if separator == ";" or ("," in doubtful and separator != ",") else "."


def data_rows(sheets: Iterable[Sheet]) -> Iterator[Sheet]:
    """Each sheet is held back until it is known whether it is the last, which has the footer."""
    held = None
    for sheet in filter(len, map(_without_gaps, sheets)):
        if held is not None and len(sheet) <= FOOTER_ROWS:
            sheet = joined([held, sheet])
        elif held is not None:
            yield _within_header(held)
        held = sheet
    if held is None:
        raise InputError("there are no rows below the header")
    yield _within_header(_without_footer(held))


def _without_gaps(sheet: Sheet) -> Sheet:
    filled = np.sum([mask_of(column.is_valid()) for column in sheet.columns], axis=0)
    keep: Mask = filled > 0
    named = next(p for p, name in enumerate(sheet.names) if name != f"Unnamed: {p}")
    text = sheet.cells(named).text
    suspects = pc.or_(
        pc.ends_with(pc.utf8_lower(text), sheet.names[named].lower()),
        pc.match_substring_regex(text, f"{RULE}|^#"),
    )
    for row in np.flatnonzero(mask_of(suspects)):
        if filled[row] == 1 and len(sheet.names) > 2 and text[row].as_py().startswith("#"):
            keep[row] = False
        else:
            pairs = zip(sheet.names, sheet.columns, strict=False)
            keep[row] = not all(_repeats(name, column[row].as_py()) for name, column in pairs)
    return sheet.where(keep)


def _repeats(name: str, cell: object) -> bool:
    if cell is None:
        return name.startswith("Unnamed: ")
    text = str(cell).lstrip("\N{ZERO WIDTH NO-BREAK SPACE}")
    return folded(text) == folded(name) or bool(re.match(RULE, text))


def _without_footer(sheet: Sheet) -> Sheet:
    end = len(sheet)
    while end > max(1, len(sheet) - FOOTER_ROWS) and _is_footer(sheet, end - 1):
        end -= 1
    if end == len(sheet):
        return sheet
    start = next(cell for column in sheet.columns if (cell := column[end].as_py()) is not None)
    note = f"The footer from {sheet.at(end)} ({quoted(start)}) is left out."
    return replace(sheet.where(np.arange(len(sheet)) < end), notes=(*sheet.notes, note))


def _is_footer(sheet: Sheet, row: int) -> bool:
    (place, first), *others = (
        (place, str(cell))
        for place, column in enumerate(sheet.columns)
        if (cell := column[row].as_py()) is not None
    )
    if first in sheet.cells(place).text[:row].unique().to_pylist():
        return False
    if TOTAL.fullmatch(first):
        return all(NUMERAL.fullmatch(cell) for _, cell in others)
    is_remark = " " in first or first.startswith(("#", "*", "--", "(", "`", "\x1a"))
    return place == 0 and not others and len(sheet.names) > 1 and is_remark


def _within_header(sheet: Sheet) -> Sheet:
    width = len(sheet.names)
    for column in sheet.columns[width:]:
        if column.null_count < len(column):
            raise InputError(
                f"{sheet.at(int(np.argmax(mask_of(column.is_valid()))))} has more cells than the "
                f"header has names ({width}); name every column, and put quotes around a value "
                "that holds the separator"
            )
    return replace(sheet, columns=sheet.columns[:width])
