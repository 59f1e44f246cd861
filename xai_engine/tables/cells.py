"""Each cell as a number, in a column whose kind is known."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xai_engine.arrays import Array, Mask
from xai_engine.tables.columns import Column, Kind
from xai_engine.tables.dates import read_dates
from xai_engine.tables.names import folded, listed, meaning, places, quoted
from xai_engine.tables.numerals import Readings, mask_of
from xai_engine.tables.sheets import Cells

WAYS = {
    Kind.NUMBER: ("a decimal point", "a decimal comma"),
    Kind.DATE: ("the day first", "the month first"),
}
WANTED = {
    Kind.NUMBER: "is not a number",
    Kind.DATE: "is not a date",
    Kind.FLAG: "is neither yes nor no",
}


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
        # A count may have been only 0 or 1 in training.
        is_counted = kind is Kind.NUMBER or self.column.levels == ("0", "1")
        if is_counted and (values := plain_numbers(cells)) is not None:
            return self.column, values, np.zeros(len(values), bool)
        if kind is Kind.FLAG:
            per_word = truths_in(cells)
        else:
            per_word = self.settled(cells, readings_of(cells, kind), notes)
        bad = np.isnan(per_word) & ~no_value(cells)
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
            shown = (_way_shown(readings_of(batch, kind)) for batch in self.whole())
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
        if cells.sheet.point is not None:
            way = ".,".index(cells.sheet.point)
        elif sum(familiar := [_is_familiar(option, self.column) for option in options]) == 1:
            way = familiar.index(True)
        else:
            fix = "drop the mark, or write a fourth decimal"
            raise cells.fault(row, f"could be {first} or {second}; {fix}")
        if abs(options[way]) > abs(options[not way]):
            word = quoted(cells.text[row].as_py())
            notes.append(f"In {quoted(cells.name)}, {word} is read as {(first, second)[way]}.")
        return way


def _is_familiar(number: float, column: Column) -> bool:
    """Whether it is of the size and the precision seen in training."""
    if column.low is None or column.high is None:
        return False
    is_near = min(column.low / 2, column.low * 2) <= number <= max(column.high / 2, column.high * 2)
    return is_near and round(number, column.decimals) == number


def _way_shown(readings: Readings) -> int | None:
    first, second = readings.evidence
    return int(second > first) if first or second else None


def readings_of(cells: Cells, kind: Kind) -> Readings:
    return read_dates(cells.words) if kind is Kind.DATE else Readings.of_numbers(cells.words)


def plain_numbers(cells: Cells) -> Array | None:
    """The quick way, for cells that are all numbers as a program writes them."""
    with suppress(pa.ArrowInvalid):
        cells.data[:100].cast(pa.float64(), safe=False)  # failing on every cell is slow
        values: Array = cells.data.cast(pa.float64(), safe=False).to_numpy()
        if not np.isinf(values).any() and (
            cells.sheet.point == "." or not pc.any(pc.match_substring(cells.text, ".")).as_py()
        ):
            return values
    return None


def no_value(cells: Cells) -> Mask:
    """Among yes and no, "unknown" is a third answer; among numbers and dates it is none."""
    return cells.absent | mask_of(pc.equal(pc.utf8_lower(cells.words), "unknown"))


def truths_in(cells: Cells) -> Array:
    meanings = map(meaning, cells.words.to_pylist())
    return np.array([float(truth) if truth in {0, 1} else np.nan for truth in meanings])
