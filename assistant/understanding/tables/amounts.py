"""Each number or date of a message with its unit, and whether it compares or changes something."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from assistant.understanding.tables.comparators import AFTER, BEFORE, LESS, MORE
from assistant.understanding.tables.english import (
    BE,
    DOWN,
    GREATER,
    HAVE,
    LESSER,
    UNITS,
    UP,
    Unit,
)
from assistant.understanding.tables.message import Message, Token
from assistant.understanding.tables.names import Hits

_ROUGHLY = r"(?:(?:about|around|roughly|approximately|just|only|say|a further|an?|the) )*"
_UNCHANGED = r"likely|often|important|prone|accurate|at risk|than N|of an?"
_SETS = (
    r"set|sets|chang\w+|ma[dk]e|go|goes|went|br(?:ing|ought)|mov\w+|switch\w*|adjust\w*|put"
    r"|updat\w+"
)
_FACTORS = {"doubl": 2.0, "twice": 2.0, "tripl": 3.0, "quadrupl": 4.0, "halv": 0.5, "half": 0.5}
_DECADES = ("twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties")
_LINKS = {"the", "a", "an", "of", "value", "level", "their", "her", "his", "its", "in", "total"}
_FARTHEST_VERB = 25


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


def amounts_in(message: Message, hits: Sequence[Hits]) -> Iterator[Amount]:
    used: set[int] = set()
    for at, word in enumerate(message.words):
        if at in used or not message.is_free(at):
            continue
        if word in {"N", "DATE"}:
            amount: Amount | None = _Reading(message, hits, at, used).amount()
        else:
            amount = _in_words(message, at)
        if amount:
            used.update(range(amount.start, amount.end))
            yield amount


def _decade(at: int, end: int, first: float) -> Amount:
    tests = [(">=", Token("N", "", first)), ("<", Token("N", "", first + 10))]
    return Amount(at, at, end, tests, UNITS["year"])


def _in_words(message: Message, at: int) -> Amount | None:
    word = message[at]
    if word in _DECADES:
        return _decade(at, at + 1, 20 + 10 * _DECADES.index(word))
    if word in {"positive", "negative"}:
        test = ">" if word == "positive" else "<", Token("N", word, 0)
        return Amount(at, at, at + 1, [test], bare=True)
    if word in {"additional", "extra", "another"} and message.before(at, "had(?: an)?"):
        one = Amount(at, at, at + 1, [("add", Token("N", word, 1))], bare=True)
        return None if message.after(at + 1, r"(?:\$ )?N") else one
    factor = next((f for root, f in _FACTORS.items() if word.startswith(root)), None)
    if factor is None or message.after(at + 1, r"check\w*|as likely|of (?:them|the (?:time|rows))"):
        return None
    return Amount(at, at, at + 1, [("multiply", Token("N", word, factor))], bare=True)


class _Reading:
    def __init__(self, message: Message, hits: Sequence[Hits], at: int, used: set[int]) -> None:
        self._message, self._hits, self._used = message, hits, used
        self._token = message.tokens[at]
        self._found = Amount(at, at, at + 1)
        if message[at - 1] in {"$", "€", "£"}:
            self._found.start, self._found.unit = at - 1, UNITS["$"]
        self._take_unit()

    def amount(self) -> Amount:
        message, found = self._message, self._found
        if message[found.end] == "s" and message[found.at - 1] in {"their", "her", "his"}:
            return _decade(found.at, found.end + 1, self._token.number)
        if not (self._range() or self._new_value() or self._comparison() or self._step()):
            found.tests = [("==", self._token)]
            linked = message.before(
                found.start, rf"(?:{BE}|{HAVE}|with|of|at|in|on|to)(?: about| around| an?)?"
            )
            counts = message[found.end].endswith("s") and self._hits[found.end]
            found.bare = not (linked or counts or found.unit)
        return found

    def _take_unit(self) -> None:
        message, found = self._message, self._found
        if message.after(found.end, r"(?:percentage|percent|%) points?|per cent"):
            found.unit = UNITS["%"] if message[found.end] == "per" else None
            found.end += 2
        elif message[found.end] in UNITS:
            found.unit = UNITS[message[found.end]]
            found.end += 1 + message.after(found.end + 1, "olds?|of age")
        else:
            found.end += message.after(found.end, "points?|units?")

    def _is_filler(self, at: int) -> bool:
        free = self._message.is_free(at) and at not in self._used and self._message[at] != "N"
        return free and (self._message[at] in _LINKS or bool(self._hits[at]))

    def _starts(self) -> Iterator[int]:
        """Where a word about the number may end, as in "over 25" and "over the age of 25"."""
        yield (start := self._found.start)
        while start > self._found.start - 5 and self._is_filler(start := start - 1):
            yield start

    def _ends(self) -> Iterator[int]:
        yield (end := self._found.end)
        while end < self._found.end + 3 and self._is_filler(end):
            yield (end := end + 1)

    def _verb(self) -> int | None:
        message, start = self._message, self._found.start
        earlier = range(
            start - 1, max(start - _FARTHEST_VERB, message.sentence_start(start) - 1), -1
        )
        return next(
            (
                at
                for at in earlier
                if at not in self._used
                and (direction(message[at]) or message.after(at, r"multipl\w+|divid\w+"))
            ),
            None,
        )

    def _range(self) -> bool:
        message, found = self._message, self._found
        opener = next((at for at in self._starts() if message[at - 1] in {"between", "from"}), None)
        between = opener is not None and message[opener - 1] == "between"
        joint = message.after(
            found.end, rf"(?:-|to|through|until{'|and' * between})(?: [$€£])? (?:N|DATE)"
        )
        if not joint or not message.is_free(found.end + joint - 1):
            return False
        last = message.tokens[found.end + joint - 1]
        changes = opener is not None and not between and not message.before(opener, r"rang\w+ from")
        changes = changes and (self._verb() is not None or self._is_set())
        if not (changes or between) and last.number < self._token.number:
            return False
        found.start, found.end = found.start if opener is None else opener - 1, found.end + joint
        self._take_unit()
        if changes:
            found.tests, found.verb = [("set", last)], self._verb()
            return True
        closed = message.after(found.end, r"(?:[,(] )?inclusive(?: \))?")
        strict = between and not closed and last.word == "N"
        low, high = sorted((self._token, last), key=lambda token: token.number)
        found.tests = [(">" if strict else ">=", low), ("<" if strict else "<=", high)]
        found.end += closed
        return True

    def _is_set(self) -> bool:
        start = self._found.start
        return self._message.has(_SETS, max(start - 10, self._message.sentence_start(start)), start)

    def _new_value(self) -> bool:
        message, found = self._message, self._found
        to = message.before(found.start, r"to(?: be| exactly| just| only)?")
        if not to or message.before(found.start - to, rf"equals?|equivalent|prior|{MORE}"):
            return False
        if message[found.start - to - 1] == "up" and not message.has(
            rf"{_SETS}|rais\w+|increas\w+|bump\w*", max(found.start - 7, 0), found.start
        ):
            return False
        found.verb = self._verb()
        if found.verb is None and not self._is_set():
            return False
        found.start -= to
        found.tests = [("set", self._token)]
        return True

    def _comparison(self) -> bool:
        message, found = self._message, self._found
        for end in self._ends():
            for op, words in AFTER.items():
                if length := message.after(end, words):
                    found.end, found.tests = end + length, [(op, self._token)]
                    return True
        for start in self._starts():
            for op, words in BEFORE.items():
                length = message.before(start, rf"(?:{words})(?: about| around)?")
                if length and (start == found.start or op not in {"==", "!="}):
                    found.start, found.tests = start - length, [(op, self._token)]
                    return True
        for op, words in ((">", MORE), ("<", LESS)):
            if length := message.before(found.start, rf"(?:{words})(?: [a-z]+){{1,3}} than"):
                found.start, found.tests = found.start - length, [(op, self._token)]
                return True
        return False

    def _step(self) -> bool:
        """As in "raised by 5", "5 lower", "a 5 point drop" and "lost 5"."""
        message, found = self._message, self._found
        by = message.before(
            found.start, rf"by {_ROUGHLY}(?:another|additional|extra|factor of)|by(?: \w+)??"
        )
        after = next(
            (
                end
                for end in self._ends()
                if direction(message[end])
                and not message.after(end + 1, _UNCHANGED)
                and not message.after(end + 1, r"(?:[a-z]+ ){0,6}by N")
                and (message[end] in GREATER | LESSER or end == found.end)
                and not message.after(end, r"\w+ed|another|plus")
            ),
            None,
        )
        before = next(
            (at - 1 for at in self._starts() if self._is_a_verb(at - 1)),
            None,
        )
        if message.after(found.end, r"(?:times|x) (?:as|higher|larger|bigger|more|greater|the)"):
            found.tests, found.end = [("multiply", self._token)], found.end + 2
            return True
        if by and self._token.word == "N":
            found.verb, found.start = self._verb(), found.start - by
        elif before is not None and not (
            after is not None
            and message[after] in GREATER | LESSER
            and message[before] in {"up", "down"}
        ):
            found.verb = before
        elif after is not None:
            found.verb, found.end = after, after + 1
        else:
            return False
        verb = "" if found.verb is None else message[found.verb]
        found.sign = -1 if direction(verb) < 0 or verb.startswith("divid") or verb == "-" else 1
        scales = verb.startswith(("multipl", "divid")) or message[found.at - 2] == "factor"
        found.tests = [("multiply" if scales else "add", self._token)]
        return True

    def _is_a_verb(self, at: int) -> bool:
        word = self._message[at]
        is_verb = word in UP or word in DOWN or (word == "+" and at == self._found.start - 1)
        if word in {"up", "down", "off", "away"} and at < self._found.start - 1:
            return False
        return is_verb and at not in self._used and not (self._hits[at] and word.endswith("s"))
