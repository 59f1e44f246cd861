"""A number or date with its unit, and whether it compares or changes something."""

import re
from dataclasses import dataclass, field

from assistant.understanding.tables.english import DOWN, GREATER, HAVE, LESSER, UNITS, UP, Unit
from assistant.understanding.tables.message import Message, Token

_FACTORS = {
    "doubl": 2.0,
    "twice": 2.0,
    "tripl": 3.0,
    "quadrupl": 4.0,
    "halv": 0.5,
    "twofold": 2.0,
    "threefold": 3.0,
    "tenfold": 10.0,
    "half": 0.5,
}
DECADES = ("twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties")


@dataclass
class Amount:
    at: int
    start: int
    end: int
    tests: list[tuple[str, Token]] = field(default_factory=list)
    """Comparisons; or for an edit, one of set, add and multiply."""
    unit: Unit | None = None
    sign: int = 1
    verb: int | None = None
    """Where an edit's verb stands, which may be far from its number."""
    bare: bool = False
    """Whether no word says what to do with it."""

    @property
    def edits(self) -> bool:
        return self.tests[0][0] in {"set", "add", "multiply"}


def direction(word: str) -> int:
    return (word in UP or word in GREATER) - (word in DOWN or word in LESSER)


def direction_of_a_verb(word: str) -> int:
    """Also of one such as "slowed" or "widen", going by its comparative."""
    return (
        direction(word)
        or -(word == "back")
        or direction(re.sub(r"(?:en)?(?:ed|ing|s)?$", "er", word, count=1))
    )


def ages(at: int, end: int, first: float, after: float | None = None) -> Amount:
    tests = [(">=", Token("N", "", first)), ("<", Token("N", "", after or first + 10))]
    return Amount(at, at, end, tests, UNITS["year"])


def in_words(message: Message, at: int) -> Amount | None:
    word = message[at]
    if word in {"teens", "teenager", "teenagers"}:
        return ages(at, at + 1, 13, 20)
    if word in DECADES:
        return ages(at, at + 1, 20 + 10 * DECADES.index(word))
    if word in {"positive", "negative"}:
        test = ">" if word == "positive" else "<", Token("N", word, 0)
        return Amount(at, at, at + 1, [test], bare=True)
    if word in {"additional", "extra", "another"} and message.before(
        at, rf"{HAVE}(?: an)?|(?:with|and|got|would|gets?|if) an"
    ):
        one = Amount(at, at, at + 1, [("add", Token("N", word, 1))], bare=True)
        return None if message.after(at + 1, r"(?:\$ )?N") else one
    factor = next((f for root, f in _FACTORS.items() if word.startswith(root)), None)
    if factor is None or message.after(at + 1, r"check\w*|as likely|of (?:them|the (?:time|rows))"):
        return None
    return Amount(at, at, at + 1, [("multiply", Token("N", word, factor))], bare=True)
