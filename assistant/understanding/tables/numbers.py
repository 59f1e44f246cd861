"""Reading the words around each number or date of a message."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from assistant.understanding.tables.amounts import (
    Amount,
    ages,
    direction,
    direction_of_a_verb,
    in_words,
)
from assistant.understanding.tables.comparators import AFTER, BEFORE, LESS, MORE
from assistant.understanding.tables.english import (
    BE,
    DOWN,
    GREATER,
    HAVE,
    LESSER,
    UNITS,
    UP,
)
from assistant.understanding.tables.message import Message
from assistant.understanding.tables.names import Hits

_ROUGHLY = r"(?:(?:about|around|roughly|approximately|just|only|say|a further|an?|the) )*"
_UNCHANGED = r"likely|often|important|prone|accurate|at risk|than N|of an?"
_SETS = (
    r"(?:re)?set|sets|chang\w+|ma[dk]e|go|goes|went|br(?:ing|ought)|mov\w+|switch\w*|adjust\w*|put"
    r"|updat\w+|shift\w*|alter\w*|var[yi]\w*|modif\w+"
)
_LINKS = {"the", "a", "an", "of", "value", "level", "their", "her", "his", "its", "in", "total"}
_A_MEASURE = r"(?:calorie|knot|watt|volt)s?"
_FARTHEST_VERB = 25


def amounts_in(message: Message, hits: Sequence[Hits]) -> Iterator[Amount]:
    used: set[int] = set()
    last = None
    for at, word in enumerate(message.words):
        if at in used or not message.is_free(at) or _is_part_of_a_name(message, hits, at):
            continue
        if message.tokens[at].typed in {"a", "an"} and message.roles[at + 1 : at + 2] != [None]:
            continue
        if word in {"N", "DATE"}:
            amount: Amount | None = _Reading(message, hits, at, used).amount(last)
        else:
            amount = in_words(message, at)
        if amount:
            used.update(range(amount.start, amount.end))
            yield (last := amount)


def keep_digits_in_names(message: Message, hits: Sequence[Hits]) -> None:
    """The 2 of "CO2" is neither an amount nor a row."""
    for at in message.free("N"):
        glued = message[at - 1] + message.tokens[at].typed
        if at and any(
            name.takes_amounts
            and not name.threshold
            and name in hits[at - 1]
            and glued in name.text.lower()
            for name in hits[at]
        ):
            message.words[at] = "NAME"


def _is_part_of_a_name(message: Message, hits: Sequence[Hits], at: int) -> bool:
    """As the 90 is in "calls in 90 days over 5", where that is the column."""
    said = message.before(at, r"lately|per|in|last|past|at|for") or message.after(
        at + 1, r"\w+(?<!s)"
    )
    near = [hits[i] for i in range(max(at - 4, 0), min(at + 3, len(hits))) if message[i].islower()]
    return (
        message[at] == "N"
        and bool(said)
        and any(
            name.takes_amounts
            and not name.threshold
            and any(name in found for found in near)
            and (message[at - 1] == "lately" or any(other != at for other in message.free("N")))
            for name in hits[at]
        )
    )


class _Reading:
    def __init__(self, message: Message, hits: Sequence[Hits], at: int, used: set[int]) -> None:
        self._message, self._hits, self._used = message, hits, used
        self._token = message.tokens[at]
        self._found = Amount(at, at, at + 1)
        if message[at - 1] in {"$", "€", "£"}:
            self._found.start, self._found.unit = at - 1, UNITS["$"]
        self._take_unit()

    def amount(self, last: Amount | None) -> Amount:
        message, found = self._message, self._found
        if message[found.end] == "s" and message[found.at - 1] in {"their", "her", "his"}:
            return ages(found.at, found.end + 1, self._token.number)
        if message[found.end] == "s":
            found.end += 1
            if message.before(found.at, "the") and self._token.number % 10 == 0:
                return replace(ages(found.at, found.end, self._token.number), unit=None)
        if self._range() or self._new_value() or self._comparison() or self._step():
            return found
        if last and self._shares_a_verb(last):
            found.tests, found.sign = [("add", self._token)], last.sign
        else:
            found.tests = [("==", self._token)]
            linked = message.before(
                found.start, rf"(?:{BE}|{HAVE}|with|of|at|in|on|to|than)(?: about| around| an?)?"
            )
            counts = any(n.takes_amounts for h in self._hits[found.end :][:1] for n in h)
            counts = counts or bool(
                message.after(found.end, r"(?:an?|per) (?:day|week|month|year)")
            )
            found.bare = not (linked or counts or found.unit)
        return found

    def _shares_a_verb(self, last: Amount) -> bool:
        """As in "raise the rent 50 and the deposit 20" and "add 2 rooms and 1 bath"."""
        if last.tests[0][0] != "add" or last.verb is None or last.verb > last.at:
            return False
        gap = range(last.end, self._found.start)
        joints = [self._message[at] for at in gap if not self._is_filler(at)]
        return joints in (["and"], [","], [",", "and"]) and self._message[gap[-1]] != "of"

    def _take_unit(self) -> None:
        message, found = self._message, self._found
        if message.after(found.end, r"(?:percentage|percent|%) points?|per cent"):
            found.unit = UNITS["%"] if message[found.end] == "per" else None
            found.end += 2
        elif message[found.end] in UNITS:
            found.unit = UNITS[message[found.end]]
            found.end += 1 + message.after(found.end + 1, "olds?|of age")
        else:
            found.end += message.after(
                found.end, rf"points?|units?|degrees?|occasions?|x(?= or )|{_A_MEASURE}"
            )

    def _is_filler(self, at: int) -> bool:
        if self._message[at] == "per" or (
            self._message.before(at, "per") and self._message[at] in UNITS
        ):
            return True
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

    def _verb(self, way: Callable[[str], int] = direction) -> int | None:
        message, start = self._message, self._found.start
        earlier = range(
            start - 1, max(start - _FARTHEST_VERB, message.sentence_start(start) - 1), -1
        )
        return next(
            (
                at
                for at in earlier
                if at not in self._used
                and not self._is_a_name(at)
                and (way(message[at]) or message.after(at, r"multipl\w+|divid\w+"))
            ),
            None,
        )

    def _range(self) -> bool:
        message, found = self._message, self._found
        opener = next((at for at in self._starts() if message[at - 1] in {"between", "from"}), None)
        between = opener is not None and message[opener - 1] == "between"
        joint = message.after(
            found.end, rf"(?:-|(?:up )?to|through|until{'|and' * between})(?: [$€£])? (?:N|DATE)"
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
        closed = message.after(found.end, r"(?:[a-z]+ ){0,2}(?:[,(] )?inclusive(?: \))?")
        strict = between and not closed and last.word == "N"
        low, high = sorted((self._token, last), key=lambda token: token.number)
        if last.typed.endswith(("k", "thousand", "grand")) and low.number < high.number / 1000:
            low = replace(low, number=low.number * 1000)
        found.tests = [(">" if strict else ">=", low), ("<" if strict else "<=", high)]
        found.end += closed
        return True

    def _is_set(self) -> bool:
        start = self._found.start
        return self._message.has(_SETS, max(start - 10, self._message.sentence_start(start)), start)

    def _new_value(self) -> bool:
        message, found = self._message, self._found
        to = message.before(found.start, r"to(?: be| exactly| just| only)?|(?<=\bset )at")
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
        nouns = message.after(found.end, r"(?:[a-z]{3,} )?[a-z]{2,}s(?= or )")
        for end in (*self._ends(), found.end + nouns):
            for op, words in AFTER.items():
                if length := message.after(end, words):
                    found.end, found.tests = end + length, [(op, self._token)]
                    return True
        for start in self._starts():
            for op, words in BEFORE.items():
                length = message.before(start, rf"(?:{words})(?: about| around)?")
                if message[start - 1] == "after" and message.after(found.end, f"{MORE}|{LESS}"):
                    return False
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
                and (
                    message[end] in GREATER | LESSER
                    or end == found.end
                    or (
                        message[end] == "off"
                        and message.before(found.start, r"t(?:akes?|ook)|knock\w*")
                    )
                    or (message.before(found.start, "an?") and not message[end].endswith("s"))
                )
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
        # What is "run by 2 people" has not changed.
        passive = message.before(found.start - by, rf"{BE} (?!aged)[a-z]+")
        changes = not passive or self._verb() is not None or self._is_set()
        if by and self._token.word == "N" and changes:
            plain = self._verb()
            found.verb = self._verb(direction_of_a_verb) if plain is None else plain
            found.start -= by
        elif before is not None and not (
            after is not None
            and message[after] in GREATER | LESSER
            and message[before] in {"up", "down"}
        ):
            found.verb = before
        elif after is not None:
            found.verb, found.end = after, after + 1
            if not found.unit:
                self._take_unit()
        else:
            return False
        verb = "" if found.verb is None else message[found.verb]
        found.sign = (
            -1 if direction_of_a_verb(verb) < 0 or verb.startswith("divid") or verb == "-" else 1
        )
        scales = verb.startswith(("multipl", "divid")) or message[found.at - 2] == "factor"
        found.tests = [("multiply" if scales else "add", self._token)]
        return True

    def _is_a_verb(self, at: int) -> bool:
        word = self._message[at]
        is_verb = word in UP or word in DOWN or (word == "+" and at == self._found.start - 1)
        if word in {"up", "down", "off", "away"} and at < self._found.start - 1:
            return False
        return is_verb and at not in self._used and not self._is_a_name(at)

    def _is_a_name(self, at: int) -> bool:
        """A column called "gains" or "deductible" says nothing about a change."""
        word, hits = self._message[at], self._hits[at] if at >= 0 else {}
        return any(word.endswith("s") or name.words == [word] for name in hits)
