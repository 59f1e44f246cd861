"""A message as a row of tokens, each of which is claimed by the first rule that explains it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum, auto
from functools import cache

_REACH = 10


@dataclass(frozen=True)
class Token:
    word: str
    """In lower case and mended, or else N, NTH, DATE, ID, or NAME for one spelled exactly."""
    typed: str
    number: float = 0
    period: tuple[date, date] | None = None
    """A date's first day, and the day after its last."""

    @property
    def text(self) -> str:
        if self.word in {"N", "NTH"}:
            return f"{self.number:g}"
        return self.typed.lower() if self.word.isupper() else self.word


class Role(StrEnum):
    ROW = auto()
    FILTER = auto()
    EDIT = auto()
    TYPED = auto()
    COLUMN = auto()
    CLASS = auto()
    TARGET = auto()
    COUNT = auto()
    NOTHING = auto()


@cache
def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})$")


@cache
def _opening(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})(?!\S)")


class Message:
    """Patterns see only the few words beside a place, so that no message makes them slow."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.words = [token.word for token in tokens]
        self.roles: list[Role | None] = [None] * len(tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self) else ""

    def before(self, at: int, pattern: str) -> int:
        """How many words the pattern matches, ending just before `at`."""
        match = _ending(pattern).search(" ".join(self.words[max(at - _REACH, 0) : max(at, 0)]))
        return len(match[0].split()) if match else 0

    def after(self, at: int, pattern: str) -> int:
        """How many words the pattern matches, starting at `at`."""
        match = _opening(pattern).match(" ".join(self.words[at : at + _REACH]))
        return len(match[0].split()) if match else 0

    def has(self, pattern: str, start: int = 0, end: int | None = None) -> bool:
        return bool(re.search(rf"(?<!\S)(?:{pattern})(?!\S)", " ".join(self.words[start:end])))

    def sentence_start(self, at: int) -> int:
        return next((i + 1 for i in range(at - 1, -1, -1) if self[i] in {".", "?", "!"}), 0)

    def is_free(self, at: int) -> bool:
        return 0 <= at < len(self) and self.roles[at] is None

    def free(self, *words: str) -> Iterable[int]:
        """The places of these words, each as long as it is still unclaimed."""
        return (at for at, word in enumerate(self.words) if word in words and self.is_free(at))

    def claim(self, places: Iterable[int], role: Role) -> None:
        for at in places:
            self.roles[at] = role

    def quoted(self, start: int, end: int) -> str:
        return " ".join(filter(None, (token.typed for token in self.tokens[start:end])))
