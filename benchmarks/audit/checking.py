"""A verdict on each sentence of an answer."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from benchmarks.audit.claims import CLAIMS, fixed_sentences
from benchmarks.audit.claims.registry import Check
from benchmarks.audit.grammar import UnreadableError


class Status(StrEnum):
    TRUE = "recomputed and true"
    FIXED = "fixed wording"
    FALSE = "false"
    UNKNOWN = "not recognised"


@dataclass(frozen=True)
class Verdict:
    sentence: str
    status: Status
    pattern: str = ""

    @property
    def failed(self) -> bool:
        """What cannot be checked is not given the benefit of the doubt."""
        return self.status in {Status.FALSE, Status.UNKNOWN}


class Readable(Protocol):
    """What any kind of data's scene has."""

    ahead: list[str]

    def sentences(self, text: str) -> list[str]: ...

    def read(self, pattern: str, text: str) -> list[Any]: ...


@dataclass(frozen=True)
class Checker:
    claims: Mapping[str, Check]
    fixed: Container[str]
    """The sentences that pass by their exact text."""

    def verdicts(self, text: str, scene: Readable) -> list[Verdict]:
        """Reading moves the scene on, so pass a copy to keep it."""
        found, scene.ahead = [], scene.sentences(text)
        while scene.ahead:
            found.append(self._verdict(scene.ahead.pop(0), scene))
        return found

    def _verdict(self, sentence: str, scene: Readable) -> Verdict:
        if sentence in self.fixed:
            return Verdict(sentence, Status.FIXED)
        for pattern, holds in self.claims.items():
            try:
                is_true = holds(scene, *scene.read(pattern, sentence))
            except UnreadableError:
                continue
            except LookupError, ValueError, ZeroDivisionError:
                # It speaks of a class, a picture or a change that is not there.
                is_true = False
            return Verdict(sentence, Status.TRUE if is_true else Status.FALSE, pattern)
        return Verdict(sentence, Status.UNKNOWN)


HANDWRITING = Checker(CLAIMS, fixed_sentences())
verdicts = HANDWRITING.verdicts
