"""A table's rows in the form that a user's model was trained on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.tables.cells import ColumnReader
from xai_engine.tables.columns import Column, Kind, Table
from xai_engine.tables.frames import spelled, values_of
from xai_engine.tables.names import MISSING, find, folded, listed, loose, quoted
from xai_engine.tables.sheets import Sheet, texts_of, tidied
from xai_engine.tables.wrapping.adapters import Adapter


class Style(Enum):
    """Departures from what `pandas.read_csv` gives, which users often make before training."""

    CATEGORY_TYPE = auto()
    PARSED_DATES = auto()
    FLAGS_AS_NUMBERS = auto()


@dataclass(frozen=True)
class Input:
    """One column that the model takes."""

    name: str
    source: str | None
    """The table's column, or None for its ids."""
    level: str | None = None
    """For a column made by `pandas.get_dummies`, the category that it marks."""
    vocabulary: tuple[Any, ...] = ()


def inputs_of(adapter: Adapter, table: Table) -> tuple[list[Input], list[str]]:
    """What the model takes, in its order, and the names that it knows but the table lacks."""
    width, names = len(table.columns), adapter.names
    if names is None and adapter.width not in {None, width}:
        aside = f" (the id {quoted(table.id_column)} aside)" if table.id_column else ""
        raise InputError(
            f"the model takes {adapter.width} columns, but the table has {width}{aside}; "
            "train it on a data frame, so that it knows their names"
        )
    is_array = table.names == [f"x{place}" for place in range(width)]
    inputs, lacking = [], []
    for place, name in enumerate(names or table.names):
        known = tuple(adapter.vocabularies.get(name) or adapter.vocabularies.get(place) or ())
        if (at := find(name, table.names)) is not None:
            inputs.append(Input(name, table.names[at], vocabulary=known))
        elif is_array and adapter.width == width:
            inputs.append(Input(name, table.names[place], vocabulary=known))
        elif table.id_column and loose(name) == loose(table.id_column):
            inputs.append(Input(name, None, vocabulary=known))
        elif dummy := _dummy(name, table.columns):
            inputs.append(dummy)
        else:
            lacking.append(name)
    return inputs, lacking


def _dummy(name: str, columns: Sequence[Column]) -> Input | None:
    for column in columns:
        if loose(name).startswith(loose(column.name)):
            for level in column.levels:
                if loose(name) == loose(column.name + level):
                    return Input(name, column.name, level)
    return None


@dataclass(frozen=True)
class Feeder:
    inputs: Sequence[Input]
    container: str
    categorical: bool
    styles: frozenset[Style] = field(default_factory=frozenset)

    def frame(self, table: Table) -> pd.DataFrame:
        places = {name: place for place, name in enumerate(table.names)}
        sources = dict.fromkeys(wanted.source for wanted in self.inputs if wanted.source)
        if lacking := [source for source in sources if source not in places]:
            raise InputError(f"the model needs {listed(lacking)}, which these rows lack")
        by_column, data = np.ascontiguousarray(table.values.T), {}
        for wanted in self.inputs:
            if wanted.source is None:
                data[wanted.name] = _ids(table, wanted)
            else:
                place = places[wanted.source]
                data[wanted.name] = self._cells(wanted, table.columns[place], by_column[place])
        return pd.DataFrame(data, copy=False)

    def _cells(self, wanted: Input, column: Column, values: Array) -> Any:
        known = wanted.vocabulary
        if wanted.level is not None:
            return values == column.number(
                wanted.level if column.kind is Kind.CATEGORY else column.levels.index(wanted.level)
            )
        if known and (column.kind is not Kind.NUMBER or any(isinstance(w, str) for w in known)):
            cells = _in_vocabulary(column, values, known)
        elif column.kind is Kind.DATE and Style.PARSED_DATES not in self.styles:
            codes, days = pd.factorize(values)
            cells = spelled(codes, [column.value(day) for day in days])
        elif column.kind is Kind.FLAG and Style.FLAGS_AS_NUMBERS in self.styles:
            cells = values.copy()
        else:
            cells = values_of(column, values)
        if known and self.categorical:
            codes = pd.Index(known).get_indexer(cells)
            return pd.Categorical.from_codes(codes, list(known))
        if Style.CATEGORY_TYPE in self.styles and cells.dtype == object and column.levels:
            return pd.Categorical(cells)
        # Text with no value at all must not turn into floats, which encoders refuse.
        return pd.Series(cells).infer_objects() if pd.notna(cells).any() else cells

    def call(self, function: Callable[..., Any], frame: pd.DataFrame) -> Any:
        """Each call gets its own copy, since a model may change what it is given."""
        match self.container:
            case "frame":
                return function(frame.copy())
            case "array":
                return function(_array(frame))
            case "tensor":
                import torch

                return function(torch.tensor(_array(frame), dtype=torch.float32))
            case "singles":
                return [function(row[None]) for row in _array(frame)]
            case "dicts":
                return [function(row) for row in frame.to_dict("records")]
            case "vectors":
                return [function(row) for row in _array(frame)]
            case "series":
                return [function(row) for _, row in frame.iterrows()]
            case _:
                return [function(**row) for row in frame.to_dict("records")]


def feeders(adapter: Adapter, inputs: list[Input], table: Table) -> Iterator[Feeder]:
    """The forms to try, the likeliest first."""
    kinds = {column.kind for column in table.columns if column.levels != ("0", "1")}
    options: list[frozenset[Style]] = [frozenset()]
    for style, applies in (
        (Style.CATEGORY_TYPE, kinds & {Kind.CATEGORY, Kind.FLAG} and adapter.open_to_categories),
        (Style.PARSED_DATES, Kind.DATE in kinds),
        (Style.FLAGS_AS_NUMBERS, Kind.FLAG in kinds),
    ):
        options += [styles | {style} for styles in options if applies]
    without_id = [wanted for wanted in inputs if wanted.source is not None]
    choices = [without_id, inputs] if len(without_id) < len(inputs) else [inputs]
    for chosen in choices:
        for container in ("frame",) if adapter.names else adapter.containers:
            for styles in options:
                yield Feeder(chosen, container, adapter.categorical, styles)


def _array(frame: pd.DataFrame) -> Array:
    rows: Array = frame.to_numpy(copy=True)
    if all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        return rows.astype(float, order="C")
    return rows


def _ids(table: Table, wanted: Input) -> Any:
    if table.id_column is None or len(table.ids) != len(table):
        raise InputError(f"the model needs the id {quoted(wanted.name)}, which these rows lack")
    is_text = any(isinstance(word, str) for word in wanted.vocabulary)
    return table.ids.astype(object if is_text or not np.char.isdecimal(table.ids).all() else int)


def _in_vocabulary(column: Column, values: Array, known: tuple[Any, ...]) -> Array:
    """In the model's own spelling, as an encoder may take another for an unseen category."""
    words, blank = _translation(column, known)
    codes, numbers = pd.factorize(values)
    translated = []
    for number in numbers:
        word = column.shown(number)
        # pandas reads "NA" and "None" as missing, so the model has never met them.
        translated.append(words.get(number, blank if folded(word) in MISSING else word))
    return spelled(codes, translated, blank)


@lru_cache(maxsize=1024, typed=True)
def _translation(column: Column, known: tuple[Any, ...]) -> tuple[dict[float, Any], Any]:
    """The model's word for each of the column's numbers, and for a missing value."""
    sheet = Sheet(
        (column.name,), (tidied(texts_of(known)),), np.arange(len(known)), unit="category"
    )
    _, numbers, bad = ColumnReader(column).read(sheet.cells(0), [])
    words: dict[float, Any] = {}
    blank = np.nan
    for number, word, is_bad in zip(numbers.tolist(), known, bad, strict=True):
        if np.isnan(number):
            blank = blank if is_bad else word
        elif number not in words or word in column.levels:
            words[number] = word
    return words, blank
