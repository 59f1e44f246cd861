"""From cells to a table: working out the columns, or reading by those of an earlier table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.tables import roles
from xai_engine.tables.cells import WANTED, ColumnReader
from xai_engine.tables.columns import Column, Table
from xai_engine.tables.formats import MAX_CLASSES
from xai_engine.tables.kinds import inferred
from xai_engine.tables.names import find, listed, quoted
from xai_engine.tables.sheets import Cells, Sheet


class Refusal(NamedTuple):
    id: str
    cause: str


def row_numbers(start: int, count: int) -> Array:
    return np.arange(start, start + count).astype(f"U{len(str(start + count))}")


def training_table(sheet: Sheet, target: str | None, id_column: str | None) -> Table:
    target_place = _target_place(sheet, target)
    id_place = None if id_column is None else find(id_column, sheet.names)
    if id_column is not None and id_place is None:
        raise InputError(f"there is no id column {quoted(id_column)} among {listed(sheet.names)}")
    if id_place == target_place:
        raise InputError(f"{quoted(target)} cannot be both the target and the id")
    target, notes = sheet.names[target_place], list(sheet.notes[:3])
    labels = roles.training_labels(sheet.cells(target_place))
    ids, labelled = row_numbers(0, len(sheet)), labels != ""
    if not labelled.all():
        count, first = int((~labelled).sum()), sheet.at(int(np.argmin(labelled)))
        which = f"{count:,} rows are left out, first {first}, as they have"
        which = which if count > 1 else f"The row in {first} is left out, as it has"
        notes.append(f"{which} no {quoted(target)}.")
        sheet, ids, labels = sheet.where(labelled), ids[labelled], labels[labelled]

    wanted = [place for place in range(len(sheet.names)) if place not in {target_place, id_place}]
    wanted.sort(key=lambda place: not roles.is_named_like_id(sheet.names[place]))
    kept: dict[int, tuple[Column, Array]] = {}
    for place in wanted:
        cells, name = sheet.cells(place), quoted(sheet.names[place])
        if cells.data.null_count == len(sheet):
            if not cells.name.startswith("Unnamed: "):
                notes.append(f"{name} is left out, as it is empty.")
            continue
        find(cells.name, sheet.names)  # refuses a name that is used twice
        column, values = inferred(cells, notes)
        if not roles.tells_rows_apart(column, values):
            kept[place] = column, values
        elif id_place is None and roles.can_be_id(column, cells):
            id_place = place
            notes.append(f"{name} looks like an id, so it names the rows and is not learned from.")
        else:
            notes.append(f"{name} is left out: like an id, it differs in nearly every row.")
    if not kept:
        raise InputError(
            f"no column is left to learn {quoted(target)} from. {' '.join(notes)}".strip(". ")
        )
    if id_place is not None:
        ids, id_column = roles.ids_in(sheet.cells(id_place)), sheet.names[id_place]
    columns, values = stacked([kept.pop(place) for place in sorted(kept)])
    return Table(columns, values, ids, labels, target, id_column, tuple(notes))


def stacked(parts: Sequence[tuple[Column, Array]]) -> tuple[tuple[Column, ...], Array]:
    values = np.empty((len(parts[0][1]), len(parts)))
    for start in range(0, len(values), step := 4096):  # in pieces that fit the processor's cache
        values[start : start + step] = np.transpose([v[start : start + step] for _, v in parts])
    return tuple(column for column, _ in parts), values


def _target_place(sheet: Sheet, target: str | None) -> int:
    if len(sheet.names) == 1:
        raise InputError("there is only one column; separate columns by commas, semicolons or tabs")
    if target is not None and (place := find(target, sheet.names)) is not None:
        return place
    problem = "name the column to predict" if target is None else f"no column is {quoted(target)}"
    if likely := roles.likely_targets(sheet):
        raise InputError(f"{problem}; the likely targets are {listed(likely)}")
    raise InputError(f"{problem}; none of {listed(sheet.names)} has 2 to {MAX_CLASSES} classes")


@dataclass
class NewRows:
    """Turns one batch after another into tables with the columns of `like`."""

    like: Table
    classes: Sequence[str] = ()
    whole: Callable[[], Iterable[Sheet]] = tuple
    done: int = 0
    readers: list[tuple[int, ColumnReader]] = field(default_factory=list)

    def table(self, sheet: Sheet) -> Table:
        table, faults = self._read(sheet)
        if faults:
            raise faults[min(faults)]
        return table

    def parts(self, sheet: Sheet) -> Iterator[Table | Refusal]:
        """The runs of good rows, and between them each row that has a bad cell."""
        (table, faults), start = self._read(sheet), 0
        for row in [*sorted(faults), len(table)]:
            if row > start:
                yield table[start:row]
            if row in faults:
                yield Refusal(str(table.ids[row]), str(faults[row]))
            start = row + 1

    def _read(self, sheet: Sheet) -> tuple[Table, dict[int, InputError]]:
        like, notes = self.like, list(sheet.notes)
        self.readers = self.readers or self._readers(sheet)
        parts = []
        faults: dict[int, InputError] = {}
        for place, reader in self.readers:
            cells = sheet.cells(place)
            column, values, bad = reader.read(cells, notes)
            parts.append((column, values))
            for row in np.flatnonzero(bad).tolist():
                faults.setdefault(row, cells.fault(row, WANTED[column.kind]))

        ids, id_column, labels = row_numbers(self.done, len(sheet)), None, None
        self.done += len(sheet)
        if like.id_column and (at := find(like.id_column, sheet.names)) is not None:
            given = roles.texts_in(sheet.cells(at))
            ids, id_column = np.where(given == "", ids, given), like.id_column
        if like.target and (at := find(like.target, sheet.names)) is not None:
            labels = self.labels(sheet.cells(at))
        return Table(*stacked(parts), ids, labels, like.target, id_column, tuple(notes)), faults

    def labels(self, cells: Cells) -> Array:
        if not len(self.classes) and self.like.labels is not None:
            self.classes = sorted(set(self.like.labels.tolist()) - {""})
        return roles.labels_in(cells, list(self.classes))

    def _readers(self, sheet: Sheet) -> list[tuple[int, ColumnReader]]:
        found = {name: find(name, sheet.names) for name in self.like.names}
        # Of "a b" and "ab", only one may claim a column of the file.
        exact = {place for name, place in found.items() if name in sheet.names}
        places = {
            name: place
            for name, place in found.items()
            if place is not None and (name in sheet.names or place not in exact)
        }
        if missing := [name for name in found if name not in places]:
            subject = "columns {} are" if len(missing) > 1 else "column {} is"
            raise InputError(f"the {subject.format(listed(missing))} missing")
        return [
            (place, ColumnReader(column, partial(self._column, place)))
            for column, place in zip(self.like.columns, places.values(), strict=True)
        ]

    def _column(self, place: int) -> Iterable[Cells]:
        return (sheet.cells(place) for sheet in self.whole())
