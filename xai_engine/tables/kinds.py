"""What kind of values a column holds, from its cells alone."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xai_engine.arrays import Array
from xai_engine.tables.cells import (
    WANTED,
    ColumnReader,
    no_value,
    plain_numbers,
    readings_of,
    truths_in,
)
from xai_engine.tables.columns import Column, Kind
from xai_engine.tables.dates import read_dates
from xai_engine.tables.names import NO_AND_YES, TRUTH, folded, quoted
from xai_engine.tables.numerals import Readings, matching, units
from xai_engine.tables.sheets import Cells

CODE = r"^(0\d+|\d{16,})$"
"""Digits that a number would not keep: leading zeros, or more than double precision holds."""
FEW_VALUES = 12


def inferred(cells: Cells, notes: list[str]) -> tuple[Column, Array]:
    """The column's kind and values, from the cells alone."""
    values = plain_numbers(cells)
    declared = cells.name in cells.sheet.categorical
    if values is not None and not declared and not _are_codes(cells, values):
        if np.isin(values[~np.isnan(values)], (0, 1)).all():
            return Column(name=cells.name, kind=Kind.FLAG, levels=("0", "1")), values
        return _measured(cells.name, Kind.NUMBER, values), values
    if levels := _flag_levels(cells):
        column = Column(name=cells.name, kind=Kind.FLAG, levels=levels)
        return column, cells.spread(truths_in(cells))
    if values is None and not declared:
        for kind in (Kind.NUMBER, Kind.DATE):
            readings = readings_of(cells, kind)
            if _mostly(cells, kind, readings, notes):
                reader = ColumnReader(Column(name=cells.name, kind=kind))
                values = cells.spread(reader.settled(cells, readings, notes))
                return _measured(cells.name, kind, values), values
    levels, codes = categories(cells.words.to_pylist(), cells.counts)
    return Column(name=cells.name, kind=Kind.CATEGORY, levels=levels), cells.spread(codes)


def categories(
    words: Sequence[str], counts: Array, key: Callable[[str], object] = folded
) -> tuple[tuple[str, ...], list[int]]:
    """The commonest spelling of each category, sorted, and each word's place among them."""
    keys = list(map(key, words))
    spellings: dict[object, str] = {}
    for place in np.argsort(-counts, kind="stable").tolist():
        spellings.setdefault(keys[place], words[place])
    levels = sorted(spellings, key=lambda k: folded(spellings[k]))
    place_of = {level: place for place, level in enumerate(levels)}
    return tuple(spellings[level] for level in levels), [place_of[k] for k in keys]


def _are_codes(cells: Cells, values: Array) -> bool:
    if pa.types.is_floating(cells.data.type) or (np.abs(values - np.trunc(values)) > 0).any():
        return False
    long_or_zero = pc.or_(pc.starts_with(cells.text, "0"), np.abs(values) >= 1e15)
    return bool(matching(cells.text.filter(long_or_zero).unique(), CODE).any())


def _flag_levels(cells: Cells) -> tuple[str, ...]:
    present = np.flatnonzero(~cells.absent)
    if not 0 < len(present) <= 4 * len(TRUTH):
        return ()
    truths, words = truths_in(cells), cells.words.to_pylist()
    if np.isnan(truths[present]).any() or matching(cells.words, CODE).any():
        return ()
    spellings = [Counter[str](), Counter[str]()]
    for place in present:
        word = words[place] if folded(words[place]) in TRUTH else str(int(truths[place]))
        spellings[int(truths[place])][word] += cells.counts[place]
    seen = [spelling.most_common(1)[0][0] for spelling in spellings if spelling]
    pairs = [pair for pair in NO_AND_YES if all(folded(word) in pair for word in seen)]
    # F and N alone, or F beside Y, are more likely initials.
    if any(len(word) == 1 and word.isalpha() for word in seen) and (len(seen) < 2 or not pairs):
        return ()
    if len(seen) == 2:
        return tuple(seen)
    style = str.upper if seen[0].isupper() else str.title if seen[0].istitle() else str.lower
    return tuple(map(style, pairs[0]))


def _mostly(cells: Cells, kind: Kind, readings: Readings, notes: list[str]) -> bool:
    """Whether the column is of this kind. A few words that spoil it are an error."""
    fits = readings.readable
    if not fits.any() or (kind is Kind.NUMBER and matching(cells.words, CODE).any()):
        return False
    strays = ~fits & ~no_value(cells)
    fitting, straying = cells.counts[fits].sum(), cells.counts[strays].sum()
    if not straying:
        if kind is Kind.NUMBER:
            _check_units(cells, readings)
        return True
    if fitting <= straying or (kind is Kind.NUMBER and read_dates(cells.words).readable.all()):
        return False
    row = cells.first_row(strays)
    is_scale = fits.sum() <= FEW_VALUES and cells.counts[strays].min() > 1  # such as 1, 2, 3+
    if not is_scale and (fitting >= 9 * straying or strays.sum() <= 2):
        raise cells.fault(row, f"{WANTED[kind]}, as most of the column is; correct it or empty it")
    word = quoted(cells.text[row].as_py())
    notes.append(f"{quoted(cells.name)} is read as categories, because {word} {WANTED[kind]}.")
    return False


def _check_units(cells: Cells, readings: Readings) -> None:
    """12% beside 0.12, or dollars beside euros, cannot be put on one scale."""
    if not matching(cells.words, r"[^-+.,\d]").any():
        return
    signs = np.array(units(cells.words))
    counted = readings.readable & (readings.first != 0) & ((signs != "") | ("%" in signs))
    if len(tally := Counter(signs[counted].tolist())) > 1:
        [(usual, _)] = tally.most_common(1)
        problem = f"is not in the unit of the other cells ({usual or 'none'}); use one unit"
        raise cells.fault(cells.first_row(counted & (signs != usual)), problem)


def _measured(name: str, kind: Kind, values: Array) -> Column:
    known = values[~np.isnan(values)]
    low, high = float(known.min()), float(known.max())
    # Six decimals, or six digits where the numbers are tiny.
    most = 6 - min(0, int(np.log10(max(-low, high) or 1)))
    with np.errstate(all="ignore"):
        decimals = next((d for d in range(most) if np.array_equal(known.round(d), known)), most)
    middle = float(np.median(known))
    return Column(name=name, kind=kind, low=low, high=high, middle=middle, decimals=decimals)
