"""Claims about the conversation itself."""

import re
from contextlib import suppress

from benchmarks.audit.claims.registry import claim
from benchmarks.audit.grammar import PLURALS, UnreadableError, read
from benchmarks.audit.scene import Scene

_ABOUT = "This is about the <ordinal> picture."


@claim(_ABOUT)
def about(s: Scene, number: int) -> bool:
    s.number = number
    return 1 <= number <= len(s.subjects)


@claim("This picture is unlike the samples I was trained on, so do not rely on my reading of it.")
def unfamiliar(s: Scene) -> bool:
    # The warning comes first, and the next sentence may say which picture is meant.
    with suppress(UnreadableError, IndexError):
        (s.number,) = read(_ABOUT, s.ahead[0])
    return s.subject.explanation.unfamiliar


@claim(
    "I have no picture to talk about yet.", "I have only <count> picture[s] in this conversation."
)
def pictures(s: Scene, count: int = 0) -> bool:
    return count == len(s.subjects)


@claim("I have no class for <class>.")
def no_class(s: Scene, label: str) -> bool:
    return label not in s.record.classes


@claim("I have no separate class for <class>, so this is about <class>.")
def other_case(s: Scene, asked: str, label: str) -> bool:
    return asked not in s.record.classes and label == asked.swapcase() in s.record.classes


@claim("I have no voter for <text>.")
def no_voter(s: Scene, names: str) -> bool:
    names = names.replace("raw pixels", "raw")
    return {names, *re.split(r",? and |, ", names)}.isdisjoint(s.record.voters)


@claim("I have recorded that you [dispute it][say it is <class>].")
def recorded(s: Scene, label: str | None) -> bool:
    """The user must have named that class. Whether it reached the store is not checked here."""
    s.disputed |= {s.subject}
    if label is None:
        return True
    word = PLURALS[int(label)][:3] if label.isdecimal() and len(label) == 1 else label
    named = re.compile(rf"\b(?:{re.escape(label)}\b|{re.escape(word)})", re.IGNORECASE)
    return any(map(named.search, s.messages))


@claim("I have dropped your earlier correction.")
def dropped(s: Scene) -> bool:
    return s.subject in s.disputed


@claim("Are you asking “<text>?” or “<text>?”")
def asks_back(s: Scene, *questions: str) -> bool:
    return True
