"""What kind of values a column holds, and each cell as a number."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xai_engine.arrays import Array, Mask
from xai_engine.tables.columns import Column, Kind
from xai_engine.tables.dates import read_dates
from xai_engine.tables.names import NO_AND_YES, TRUTH, folded, listed, meaning, places, quoted
from xai_engine.tables.numerals import Readings, mask_of, matching, units
from xai_engine.tables.sheets import Cells

CODE = r"^(0\d+|\d{16,})$"
"""Digits that a number would not keep: leading zeros, or more than double precision holds."""
FEW_VALUES = 12
WAYS = {
    Kind.NUMBER: ("a decimal point", "a decimal comma"),
    Kind.DATE: ("the day first", "the month first"),
}
WANTED = {
    Kind.NUMBER: "is not a number",
    Kind.DATE: "is not a date",
    Kind.FLAG: "is neither yes nor no",
}


def inferred(cells: Cells, notes: list[str]) -> tuple[Column, Array]:
    """The column's kind and values, from the cells alone."""
    values = _plain_numbers(cells)
    declared = cells.name in cells.sheet.categorical
    if values is not None and not declared and not _are_codes(cells, values):
        if np.isin(values[~np.isnan(values)], (0, 1)).all():
            return Column(name=cells.name, kind=Kind.FLAG, levels=("0", "1")), values
        return _measured(cells.name, Kind.NUMBER, values), values
    if levels := _flag_levels(cells):
        column = Column(name=cells.name, kind=Kind.FLAG, levels=levels)
        return column, cells.spread(_truths(cells))
    if values is None and not declared:
        for kind in (Kind.NUMBER, Kind.DATE):
            readings = _readings(cells, kind)
            if _mostly(cells, kind, readings, notes):
                values = cells.spread(
                    ColumnReader(Column(name=cells.name, kind=kind)).settled(cells, readings, notes)
                )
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


@dataclass
class ColumnReader:
    """Reads batch after batch of a column whose kind is known, all by one convention."""

    column: Column
    whole: Callable[[], Iterable[Cells]] = tuple
    """Every batch of the column, for when this one leaves the convention open."""
    way: int | None = None
    unseen: dict[str, str] = field(default_factory=dict)

    def read(self, cells: Cells, notes: list[str]) -> tuple[Column, Array, Mask]:
        """The column with any new categories, the values, and the rows that cannot be read."""
        kind = self.column.kind
        if kind is Kind.CATEGORY:
            return *self._categories(cells, notes), np.zeros(len(cells.sheet), bool)
        if kind is Kind.NUMBER and (values := _plain_numbers(cells)) is not None:
            return self.column, values, np.zeros(len(values), bool)
        if kind is Kind.FLAG:
            per_word = _truths(cells)
        else:
            per_word = self.settled(cells, _readings(cells, kind), notes)
        bad = np.isnan(per_word) & ~_no_value(cells)
        return self.column, cells.spread(per_word), cells.spread(bad, False)

    def _categories(self, cells: Cells, notes: list[str]) -> tuple[Column, Array]:
        words, known = cells.words.to_pylist(), self.column.levels
        found = places(words, known)
        new = [word for word, place in zip(words, found, strict=True) if place is None]
        if fresh := [word for word in new if folded(word) not in self.unseen]:
            notes.append(f"{quoted(cells.name)} was never {listed(fresh, 3)} in training.")
        for word in new:
            self.unseen.setdefault(folded(word), word)
        after = {key: len(known) + place for place, key in enumerate(self.unseen)}
        codes = [after[folded(w)] if p is None else p for w, p in zip(words, found, strict=True)]
        levels = (*known, *self.unseen.values())
        return self.column.model_copy(update={"levels": levels}), cells.spread(codes)

    def settled(self, cells: Cells, readings: Readings, notes: list[str]) -> Array:
        """Each word's value, by the one convention that the column follows."""
        kind, both = self.column.kind, (readings.first, readings.second)
        way = self.way if self.way is not None else _way_shown(readings)
        if way is None and readings.doubtful.any():
            shown = (_way_shown(_readings(batch, kind)) for batch in self.whole())
            way = next((way for way in shown if way is not None), None)
            way = self._presumed(cells, readings, notes) if way is None else way
        self.way = way
        values = both[way or 0]
        if (other := np.isnan(values) & readings.readable).any():
            wanted, found = WAYS[kind][way or 0], WAYS[kind][not way]
            problem = f"has {found}, but other cells have {wanted}; write them all one way"
            raise cells.fault(cells.first_row(other), problem)
        return values

    def _presumed(self, cells: Cells, readings: Readings, notes: list[str]) -> int:
        row = cells.first_row(readings.doubtful)
        options = [float(way[cells.codes[row]]) for way in (readings.first, readings.second)]
        first, second = map(self.column.shown, options)
        if self.column.kind is Kind.DATE:
            raise cells.fault(row, f"could be {first} or {second}; write dates as year-month-day")
        low, high = self.column.low, self.column.high
        if low is not None and high is not None:
            seen = [low - (high - low) / 2 <= option <= high * 2 for option in options]
            seen = [
                fits and (self.column.decimals > 0 or option % 1 == 0)
                for fits, option in zip(seen, options, strict=True)
            ]
            if sum(seen) == 1 and cells.sheet.point is None:
                return seen.index(True)
        if cells.sheet.point is None:
            raise cells.fault(
                row,
                f"could be {first} or {second}; write it without a thousands mark, or with 2 or 4 decimals",
            )
        way = ".,".index(cells.sheet.point)
        if abs(options[way]) > abs(options[not way]):
            word = quoted(cells.text[row].as_py())
            notes.append(f"In {quoted(cells.name)}, {word} is read as {(first, second)[way]}.")
        return way


def _way_shown(readings: Readings) -> int | None:
    first, second = readings.evidence
    return int(second > first) if first or second else None


def _readings(cells: Cells, kind: Kind) -> Readings:
    return read_dates(cells.words) if kind is Kind.DATE else Readings.of_numbers(cells.words)


def _plain_numbers(cells: Cells) -> Array | None:
    """The quick way, for cells that are all numbers as a program writes them."""
    with suppress(pa.ArrowInvalid):
        cells.data[:100].cast(pa.float64(), safe=False)  # failing on every cell is slow
        values: Array = cells.data.cast(pa.float64(), safe=False).to_numpy()
        if not np.isinf(values).any() and (
            cells.sheet.point == "." or not pc.any(pc.match_substring(cells.text, ".")).as_py()
        ):
            return values
    return None


def _are_codes(cells: Cells, values: Array) -> bool:
    if pa.types.is_floating(cells.data.type) or (np.abs(values - np.trunc(values)) > 0).any():
        return False
    long_or_zero = pc.or_(pc.starts_with(cells.text, "0"), np.abs(values) >= 1e15)
    return bool(matching(cells.text.filter(long_or_zero).unique(), CODE).any())


def _no_value(cells: Cells) -> Mask:
    """Among yes and no, "unknown" is a third answer; among numbers and dates it is none."""
    return cells.absent | mask_of(pc.equal(pc.utf8_lower(cells.words), "unknown"))


def _truths(cells: Cells) -> Array:
    meanings = map(meaning, cells.words.to_pylist())
    return np.array([float(truth) if truth in {0, 1} else np.nan for truth in meanings])


def _flag_levels(cells: Cells) -> tuple[str, ...]:
    present = np.flatnonzero(~cells.absent)
    if not 0 < len(present) <= 4 * len(TRUTH):
        return ()
    truths, words = _truths(cells), cells.words.to_pylist()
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
    strays = ~fits & ~_no_value(cells)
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
