"""What one name says: its words and their weights, and any denial, threshold or unit in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from itertools import takewhile

from assistant.understanding.tables.english import (
    FUNCTION,
    MEASURES,
    PEOPLE,
    STATES,
    UNITS,
    VAGUE,
    Unit,
    in_digits,
)
from xai_engine.tables.columns import Column, Kind

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+(?:\.\d+)?|[<>]=?|\+")
_EQUAL = r"(?: or)? equals?(?: to| than)?"
_THRESHOLDS = {
    ">=": rf"(?:greater|more|higher)(?: than)?{_EQUAL}|at least|geq?|gte|min|>=",
    "<=": rf"(?:less|lower|fewer)(?: than)?{_EQUAL}|at most|up to|leq?|lte|max|<=",
    ">": r"(?:greater|more|higher|older|longer)(?: than)?|over|above|exceeds|gt|>",
    "<": r"(?:less|lower|fewer|younger|shorter)(?: than)?|under|below|lt|<",
}
_VAGUE_WEIGHT = 0.3
# In a question these would as often be something else.
_UNITS_IN_NAMES = {"min": "minute", "nights": "day", "s": "second", "l": "litre"}
_YEAR, _MONTH, _DAY = UNITS["year"], UNITS["month"], UNITS["day"]
# A span with no unit in its name is told by its greatest value: no contract lasts 72 years.
_MOST_YEARS, _MOST_MONTHS = 40, 480
_NO_COLUMN = Column(name="", kind=Kind.CATEGORY)


class Of(StrEnum):
    COLUMN = auto()
    CLASS = auto()
    TARGET = auto()
    LEVEL = auto()
    VOTER = auto()


def words_in(text: str) -> list[str]:
    words = (word.lower() for word in _WORD.findall(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)))
    return [
        in_digits(word).rstrip("stndrh") if len(word) > 2 and in_digits(word) != word else word
        for word in words
    ]


@dataclass(eq=False)
class Name:
    of: Of
    text: str
    column: Column = _NO_COLUMN
    words: list[str] = field(default_factory=list)
    weights: Sequence[float] = (1.0,)
    denies: bool = False
    """Whether a flag's name holds a "no"."""
    threshold: tuple[str, float] | None = None
    """The comparison in a flag's name."""
    unit: Unit | None = None

    def read(self, words: Sequence[str]) -> None:
        text = " ".join(words)
        if self.of is Of.COLUMN and self.column.kind is Kind.FLAG:
            text = self._without_threshold(text)
            self.denies = bool(re.search(r"\b(?:no|not|non|never|without)\b", text))
        if self.of is Of.COLUMN:
            spelled = [_UNITS_IN_NAMES.get(word, word) for word in words[1:]]
            # What is counted "per week" is no number of weeks.
            counted = takewhile("per".__ne__, (*words, *spelled))
            self.unit = next((UNITS[word] for word in counted if word in UNITS), None)
        elif self.of is Of.LEVEL and set(map(str.lower, self.column.levels[:5])) >= {"m", "f"}:
            text = {"m": "male", "f": "female"}.get(text, text)
        elif self.of is Of.LEVEL and STATES.keys() >= {*self.column.levels[:5]}:
            text = STATES.get(self.text, text)
        # A category such as "No service" is another one than "Service".
        kept = {"no", "not", "non"} if self.of in {Of.LEVEL, Of.CLASS} else set()
        self.words = [
            w for w in text.split() if w in kept or (w not in FUNCTION and w[0].isalnum())
        ]
        if self.of is Of.TARGET:
            self.words = [word for word in self.words if word not in PEOPLE]
        self.words = self.words or text.split()

    def _without_threshold(self, text: str) -> str:
        patterns = [
            (op, rf"(?<!\S)(?:{words}) ([\d.]+)( k\b)?") for op, words in _THRESHOLDS.items()
        ]
        for op, pattern in [*patterns, (">=", r"([\d.]+)( k)? (?:plus|\+|or more|or over)")]:
            if match := re.search(pattern, text):
                self.threshold = op, float(match[1]) * (1000 if match[2] else 1)
                return text.replace(match[0], "")
        return text

    def weigh(self, uses: Sequence[int]) -> None:
        """A word counts for less the more names use it."""
        self.weights = [
            (_VAGUE_WEIGHT if self.is_vague(place) else 1) / count**0.5
            for place, count in enumerate(uses)
        ] or [1.0]

    def is_vague(self, place: int) -> bool:
        vague = [w in VAGUE or w in UNITS or (self.is_age and w in PEOPLE) for w in self.words]
        # The window in "calls last 30 days" is seldom said.
        if window := re.search(r"(?<= )(?:last|past) \d+ [a-z]+$", " ".join(self.words)):
            vague[-3:] = [True] * len(window[0].split())
        return self.of is not Of.LEVEL and self.is_worded and vague[place] and not all(vague)

    @property
    def is_worded(self) -> bool:
        return bool(self.words)

    @cached_property
    def small_words(self) -> frozenset[str]:
        """Those left out of `words`, as in "up to date"."""
        return FUNCTION.intersection(words_in(self.text))

    @property
    def takes_amounts(self) -> bool:
        counts = self.column.kind in {Kind.NUMBER, Kind.DATE}
        return self.of is Of.COLUMN and (counts or self.threshold is not None)

    @property
    def is_age(self) -> bool:
        return "age" in self.words and self.column.kind is Kind.NUMBER

    @property
    def is_a_year(self) -> bool:
        return (
            1800 < (self.column.low or 0) <= (self.column.high or 0) < 2100 and self.unit == _YEAR
        )

    @property
    def is_an_hour(self) -> bool:
        """Of the day."""
        return bool({"hour", "hr", "time"} & {*self.words}) and 12 < (self.column.high or 0) <= 24

    @property
    def is_recency(self) -> bool:
        last = "last" in self.words and self.measure == "time" and not re.search(r"\d", self.text)
        return last or bool({"since", "recency", "ago"} & {*self.words})

    @cached_property
    def measure(self) -> str | None:
        if self.unit:
            return self.unit.measure
        found = (
            m for word in reversed(self.words) for m, words in MEASURES.items() if word in words
        )
        return next(found, None)

    @property
    def answers(self) -> tuple[int | str, int | str] | None:
        """The values for no and yes, if the column is a question that they answer."""
        if self.of is not Of.COLUMN or len(self.column.levels) > 5:
            return None
        spelled = {level.lower(): level for level in self.column.levels}
        if self.column.kind is Kind.FLAG:
            return 0, 1
        return (spelled["no"], spelled["yes"]) if spelled.keys() >= {"no", "yes"} else None

    def converted(self, number: float, unit: Unit | None) -> float:
        """From the unit of the question to that of the column."""
        own = self.unit or (_YEAR if self.is_age else None)
        if own is None and self.measure == "time" and unit in {_YEAR, _MONTH, UNITS["decade"]}:
            high = self.column.high or 0
            in_months = high > _MOST_YEARS or (
                high % 12 == 0 and self.column.middle in {6, 12, 18, 24}
            )
            own = _DAY if high > _MOST_MONTHS else _MONTH if in_months else None
        if unit is None or own is None or unit.measure != own.measure:
            return number
        exact = number * unit.size / own.size
        return int(exact) if own == _DAY and unit.size > own.size else round(exact, 6)


def names_of(
    columns: Sequence[Column], classes: Sequence[str], target: str, voters: Sequence[str]
) -> Iterator[Name]:
    yield from (Name(Of.COLUMN, column.name, column) for column in columns)
    yield from (Name(Of.CLASS, label) for label in classes)
    yield Name(Of.TARGET, target)
    taken = {column.name for column in columns}
    yield from (Name(Of.VOTER, voter) for voter in voters if voter not in taken)
    for column in columns:
        if column.kind is Kind.CATEGORY:
            yield from (Name(Of.LEVEL, level, column) for level in column.levels)
