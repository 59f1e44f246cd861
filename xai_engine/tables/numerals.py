"""Numbers as people write them: 1,234.5 and 1.234,5, $12, 12 %, (12)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xai_engine.arrays import Array, Mask

UNIT = r"%|(?:US|[RAC])?\p{Sc}|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD"
GAP = r"[\pZ'’]"


def matching(words: pa.Array, pattern: str) -> Mask:
    return mask_of(pc.match_substring_regex(words, pattern))


def mask_of(truths: pa.Array) -> Mask:
    return np.asarray(truths.fill_null(False), dtype=bool)


@dataclass(frozen=True)
class Readings:
    """Each word read in the two ways that a convention allows; NaN where one does not work."""

    first: Array
    second: Array

    @property
    def readable(self) -> Mask:
        readable: Mask = ~(np.isnan(self.first) & np.isnan(self.second))
        return readable

    @property
    def doubtful(self) -> Mask:
        doubtful: Mask = np.abs(self.first - self.second) > 0
        return doubtful

    @property
    def evidence(self) -> tuple[int, int]:
        """How many words can only be read in the first way, and how many in the second."""
        first, second = np.isnan(self.first), np.isnan(self.second)
        return int((second & ~first).sum()), int((first & ~second).sum())

    @classmethod
    def of_numbers(cls, words: pa.Array) -> Self:
        """With a decimal point, and with a decimal comma."""
        if matching(words, r"[^0-9.,eE+-]|-$").any():
            words = _undressed(words)
        return cls(_read(words, ".", ","), _read(words, ",", "."))


def units(words: pa.Array) -> list[str]:
    """The currency or percent sign of each word, or an empty string."""
    found = pc.extract_regex(words, f"(?P<unit>{UNIT})")
    signs: list[str] = pc.struct_field(found, "unit").fill_null("").to_pylist()
    return signs


def _undressed(words: pa.Array) -> pa.Array:
    for pattern, replacement in (
        ("^['=]", ""),  # how spreadsheets are told to keep a cell as it is
        ("[\N{MINUS SIGN}\N{EN DASH}]", "-"),
        (rf"^([-+(]?)\pZ*(?:{UNIT})\pZ*|\pZ*(?:{UNIT})(\)?)$", r"\1\2"),
        (r"^\((.+)\)$|^([0-9].*)-$", r"-\1\2"),
        (GAP, " "),
    ):
        words = pc.replace_substring_regex(words, pattern, replacement)
    return words


def _read(words: pa.Array, point: str, group: str) -> Array:
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+" for mark in (group, " ")) + (
        r"|[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    )  # lakhs and crores
    pattern = rf"^[-+]?(?:(?:\d+|{grouped})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?$"
    fits = matching(words, pattern)
    plain = words.filter(fits)
    for mark, replacement in ((group, ""), (" ", ""), (",", ".")):
        plain = pc.replace_substring(plain, mark, replacement)
    numbers = np.full(len(words), np.nan)
    numbers[fits] = np.asarray(plain.cast(pa.float64()))
    numbers[np.isinf(numbers)] = np.nan
    return numbers
