"""Cells as they stand in a file, before anything is known about what they mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xai_engine.arrays import Array, Mask
from xai_engine.errors import InputError
from xai_engine.tables.names import MISSING, quoted
from xai_engine.tables.numerals import mask_of


@dataclass(frozen=True, eq=False)
class Sheet:
    """Some rows of a file. A column holds trimmed text, or numbers if the file stores numbers."""

    names: tuple[str, ...]
    columns: tuple[pa.ChunkedArray, ...]
    lines: Array
    """Where each row is in the file, as an editor or a spreadsheet would count."""
    unit: str = "line"
    point: str | None = "."
    """The decimal mark that the file as a whole uses, if it shows."""
    categorical: frozenset[str] = frozenset()
    """Columns that the source declares to be categories."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, keep: Mask) -> Self:
        if keep.all():
            return self
        columns = tuple(column.filter(keep) for column in self.columns)
        return replace(self, columns=columns, lines=self.lines[keep])

    def cells(self, place: int) -> Cells:
        return Cells(self, self.names[place], self.columns[place])

    def at(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"


def joined(sheets: Sequence[Sheet]) -> Sheet:
    tables = [
        pa.table({str(place): column for place, column in enumerate(sheet.columns)})
        for sheet in sheets
    ]
    return replace(
        sheets[0],
        columns=tuple(pa.concat_tables(tables, promote_options="default").columns),
        lines=np.concatenate([sheet.lines for sheet in sheets]),
        notes=tuple(note for sheet in sheets for note in sheet.notes),
    )


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. Its different words are read once each, and then spread over the rows."""

    sheet: Sheet
    name: str
    data: pa.ChunkedArray

    @cached_property
    def text(self) -> pa.ChunkedArray:
        return self.data.cast(pa.string())

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self.text.dictionary_encode().combine_chunks()

    @property
    def words(self) -> pa.Array:
        return self._encoded.dictionary

    @cached_property
    def codes(self) -> Array:
        """Each row's place in `words`, or -1 if it is blank."""
        return np.asarray(self._encoded.indices.fill_null(-1))

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.words) + 1)[1:]

    @cached_property
    def absent(self) -> Mask:
        """The words that stand for a missing value, unless the column holds categories."""
        return mask_of(pc.is_in(pc.utf8_lower(self.words), pa.array(MISSING)))

    def spread(self, per_word: Sequence[object] | Array, blank: object = np.nan) -> Array:
        spread: Array = np.append(np.asarray(per_word), np.asarray([blank]))[self.codes]
        return spread

    def first_row(self, words: Mask) -> int:
        return int(np.argmax(self.spread(words, False)))

    def fault(self, row: int, problem: str) -> InputError:
        cell = self.text[row].as_py()
        value = "an empty cell" if cell is None else quoted(cell)
        return InputError(f"{self.sheet.at(row)}, column {quoted(self.name)}: {value} {problem}")


def tidied(column: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """Any Arrow column as a sheet keeps it, with null for a blank."""
    column = column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_integer(column.type):
        return column
    if pa.types.is_floating(column.type):
        # Through text, 0.1 in single precision stays 0.1.
        exact = column if column.type == pa.float64() else column.cast(pa.string())
        column = exact.cast(pa.float64())
        return pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "True", "False")
    if pa.types.is_timestamp(column.type):
        text = column.cast(pa.timestamp(column.type.unit)).cast(pa.string())
        return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
    text = pc.utf8_trim_whitespace(column.cast(pa.string()))
    blank = pc.equal(text, "")
    return pc.if_else(blank, None, text) if pc.any(blank).as_py() else text


def texts_of(values: Iterable[object]) -> pa.Array:
    return pa.array([text_of(value) for value in values], pa.string())


def text_of(value: object) -> str:
    """A spreadsheet's or a program's value, as a CSV file would have it."""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)
