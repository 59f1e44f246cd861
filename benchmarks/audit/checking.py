"""A verdict on each sentence of an answer."""

from dataclasses import dataclass
from enum import StrEnum

from benchmarks.audit.claims import CLAIMS, fixed_sentences
from benchmarks.audit.grammar import UnreadableError, read, sentences
from benchmarks.audit.scene import Scene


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


def verdicts(text: str, scene: Scene) -> list[Verdict]:
    """Reading moves the scene on, so pass a copy to keep it."""
    found, scene.ahead = [], sentences(text)
    while scene.ahead:
        found.append(_verdict(scene.ahead.pop(0), scene))
    return found


def _verdict(sentence: str, scene: Scene) -> Verdict:
    if sentence in fixed_sentences():
        return Verdict(sentence, Status.FIXED)
    for pattern, holds in CLAIMS.items():
        try:
            is_true = holds(scene, *read(pattern, sentence, scene.record.voters))
        except UnreadableError:
            continue
        except LookupError, ValueError, ZeroDivisionError:
            # It speaks of a class, a picture or a change that is not there.
            is_true = False
        return Verdict(sentence, Status.TRUE if is_true else Status.FALSE, pattern)
    return Verdict(sentence, Status.UNKNOWN)
