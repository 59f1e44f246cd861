"""Which column each amount is about: the words near it, its unit and its size all have a say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from assistant.understanding.tables.amounts import Amount, amounts_in, direction
from assistant.understanding.tables.conditions import OPPOSITE, Condition, Test, denial_before, tidy
from assistant.understanding.tables.english import (
    BE,
    DESCRIBES_PEOPLE,
    FUNCTION,
    HAVE,
    SOMEBODY,
    UNITS,
    VAGUE,
)
from assistant.understanding.tables.message import Message, Role, Token
from assistant.understanding.tables.names import Hits, Lexicon
from assistant.understanding.tables.naming import Name, Of
from xai_engine.tables.columns import Kind

# Each word between an amount and a name makes their link weaker by DECAY ** its cost.
_DECAY, _REACH, _FAINT = 0.6, 22, 0.15
_COSTS = {
    **dict.fromkeys(("for", "on", "among", "from"), 0.6),
    **dict.fromkeys((",", "who", "whom", "(", ")"), 1.0),
    **dict.fromkeys(("and", "or", "but", "with", "whose", "where", "when", "if", "N"), 2.5),
    **dict.fromkeys((".", "?", "!", ";", "what", "how", "why"), 5.0),
}
_ENOUGH, _ENOUGH_IF_BARE, _ENOUGH_FOR_AN_EDIT = 0.25, 0.55, 0.12
_SAME_UNIT, _SAME_THRESHOLD, _AS_BEFORE, _OF_A_PERSON = 0.3, 0.4, 0.6, 0.8
_AGED = rf"(?:{SOMEBODY}|they|he|she|you)(?: (?:who|that|,))?(?: {BE}| {HAVE} been)?(?: not| either)?(?: in (?:their|her|his))?"


@dataclass(frozen=True)
class _Link:
    score: float
    name: Name
    places: frozenset[int] = frozenset()


class Binder:
    def __init__(self, message: Message, hits: Sequence[Hits], lexicon: Lexicon) -> None:
        self._message, self._hits = message, hits
        self._names = [name for name in lexicon.column_names.values() if _takes_amounts(name)]
        self._age = min(
            (n for n in self._names if n.is_age), key=lambda n: len(n.words), default=None
        )
        self.amounts = list(amounts_in(message, hits))
        self._owners = {at: a for a in self.amounts for at in range(a.start, a.end)}
        self._bound: dict[int, Name] = {}

    def conditions(self, recent: Name | None) -> Iterator[Condition]:
        """`recent` is the column that the last question put a number to."""
        first = {amount.at: self._link(amount, None) for amount in self.amounts}
        # The surest links claim their words first. An edit's column may stand far off, so it waits.
        for amount in sorted(
            self.amounts, key=lambda a: (a.edits, -link.score if (link := first[a.at]) else 0)
        ):
            if (link := self._link(amount, recent)) and (found := self._condition(amount, link)):
                self._bound[amount.end] = link.name
                self._message.claim(found.places, Role.EDIT if found.edits else Role.FILTER)
                yield found

    def _link(self, amount: Amount, recent: Name | None) -> _Link | None:
        near = self._hits[max(amount.start - _REACH, 0) : amount.end + _REACH]
        named = {name for hits in near for name in hits}
        links = []
        for name in (name for name in self._names if _suits(name, amount)):
            link = self._by_words(amount, name) if name in named else _Link(0, name)
            score = max(link.score, self._implied(amount, name, recent))
            same = amount.unit is not None and amount.unit.measure == name.measure
            if link.score > _FAINT / 2 or (same and self._is_alone(name)):
                score += _SAME_UNIT * same + _SAME_THRESHOLD * bool(name.threshold)
            links.append(_Link(score * _plausibility(name, amount), name, link.places))
        best = max(links, key=lambda link: link.score, default=None)
        bare = amount.bare and amount.unit is None
        enough = _ENOUGH_IF_BARE if bare else _ENOUGH_FOR_AN_EDIT if amount.edits else _ENOUGH
        if amount.bare and amount.edits:
            enough = _ENOUGH
        return best if best and best.score >= enough else None

    def _is_alone(self, name: Name) -> bool:
        rivals = [n for n in self._names if n.measure == name.measure and not n.threshold]
        return (
            rivals == [name]
            or [n for n in rivals if not n.is_age] == [name] != [self._age]
            and name.unit is not None
        )

    def _implied(self, amount: Amount, name: Name, recent: Name | None) -> float:
        """For an amount whose column goes unsaid."""
        message, start = self._message, amount.start
        joint = message.before(start, rf"(?:, )?(?:and|or|but)(?: {BE})?(?: not)?")
        if joint and self._bound.get(start - joint) is name and not self._has_a_noun(amount):
            return _AS_BEFORE
        if name.column.kind is Kind.DATE and not amount.bare and not amount.edits:
            return _ENOUGH * (sum(n.column.kind is Kind.DATE for n in self._names) == 1)
        score = _ENOUGH_IF_BARE * (name is recent and not self._has_a_noun(amount))
        if name is self._age and amount.unit in {None, UNITS["year"], UNITS["decade"]}:
            last = start - 1 - message.before(start, rf"(?:who |that )?{BE}|and|or|but")
            follows_somebody = (
                message.before(start, _AGED)
                or message[last] in DESCRIBES_PEOPLE
                or (last >= 0 and message.roles[last] in {Role.FILTER, Role.ROW})
                or message.after(amount.end, rf"s|{SOMEBODY}")
            )
            if amount.edits or (amount.bare and not amount.unit):
                return max(score, _FAINT * (amount.unit is not None))
            if follows_somebody and not self._has_a_noun(amount):
                return _OF_A_PERSON if message.before(start, _AGED) else _AS_BEFORE - 0.05
            if follows_somebody or not self._has_a_noun(amount, before=True):
                return max(score, _ENOUGH + 0.05)
        return score

    def _has_a_noun(self, amount: Amount, before: bool = False) -> bool:
        """Whether a word beside it says what is counted, as in "more than 3 cats"."""
        message, end = self._message, amount.end
        if before:
            start = amount.start - message.before(amount.start, rf"{BE}|of|{BE} of")
            if message[start - 1] not in {"", "for", "and", "about", "the", "if", ",", "only"}:
                return True
        if not message.is_free(end) or message[end] in FUNCTION or not message[end].isalpha():
            return False
        counted = message[end].endswith("s") and not message.after(end, SOMEBODY)
        return counted and amount.unit is None and len(message[end]) > 1

    def _by_words(self, amount: Amount, name: Name) -> _Link:
        best: dict[int, tuple[float, int]] = {}
        places = []
        for at, closeness in self._around(amount, name):
            for place, hit in (
                self._hits[at].get(name, {}).items() if self._message.is_free(at) else ()
            ):
                best[place] = max(best.get(place, (0, 0)), (hit.strength * closeness, at))
                places.append(at)
        if all(name.is_vague(place) for place in best):
            return _Link(0, name)
        total = sum(name.weights[place] * strength for place, (strength, _) in best.items())
        strongest = max(best.values())[0]
        kept = {at for strength, at in best.values() if strength >= strongest / 4}
        for at in sorted(places) + sorted(places, reverse=True):
            kept |= {at} if {at - 1, at + 1} & kept else set()
        # A name's shared words count for little, but a name that is all there is a sure one.
        whole = sum(name.weights)
        return _Link(total / whole * max(whole, 1) ** 0.3, name, frozenset(kept))

    def _around(self, amount: Amount, name: Name) -> Iterator[tuple[int, float]]:
        yield from ((at, 1.0) for at in range(amount.start, amount.end))
        yield from self._walk(amount, name, amount.start - 1, -1)
        yield from self._walk(amount, name, amount.end, 1)
        if amount.verb is not None and not amount.start <= amount.verb < amount.end:
            yield amount.verb, 1.0
            yield from self._walk(amount, name, amount.verb + 1, 1)
            yield from self._walk(amount, name, amount.verb - 1, -1)

    def _walk(self, amount: Amount, name: Name, at: int, step: int) -> Iterator[tuple[int, float]]:
        message, closeness, passed_a_noun = self._message, 1.0 if step < 0 else 0.95, False
        for here in range(at, at + step * _REACH, step):
            if not 0 <= here < len(message) or closeness < _FAINT / 2:
                return
            word, owner = message[here], self._owners.get(here, amount)
            # In "over 30, weight below 80", the name belongs to the amount that follows it.
            follower = (
                self._owners.get(
                    here
                    + 1
                    + message.after(here + 1, r"(?:levels? |values? )?(?:of|is|are|was|were)"),
                    amount,
                )
                if step > 0 and name in self._hits[here]
                else amount
            )
            if owner is amount:
                yield here, closeness * (0.5 if follower is not amount and not amount.bare else 1)
            if not message.is_free(here):
                cost = 0.1 if amount.edits else 0.3 if message.roles[here] is Role.ROW else 1.0
            elif owner is not amount:
                cost = 1.0
            elif name in self._hits[here]:
                cost = 0.0
            elif word in _COSTS:
                cost = 0.5 if amount.edits and _COSTS[word] < 5 and word != "and" else _COSTS[word]
                cost += 2 * (passed_a_noun and not amount.edits)
            elif word in FUNCTION or word in VAGUE or direction(word):
                cost = 0.25 + 1.5 * (passed_a_noun and word in {"of", "in"})
            elif message.after(here, SOMEBODY):
                cost = 0.5 if amount.edits else 1.0
            else:
                cost = 1.5 if self._hits[here] else 1.0
                passed_a_noun = not word.endswith(("ed", "ing"))
            closeness *= _DECAY**cost

    def _condition(self, amount: Amount, link: _Link) -> Condition | None:
        name, message = link.name, self._message
        places = {*link.places, *range(amount.start, amount.end)}
        places |= set() if amount.verb is None else {amount.verb}
        if amount.edits:
            edit = _edit(name, amount)
            return Condition(name.column.name, [[edit]], places, amount.at, True) if edit else None
        denial = denial_before(message, amount.start) or denial_before(message, min(places))
        tests = [test for op, token in amount.tests for test in _tests(name, op, token, amount)]
        options = [[(OPPOSITE[op], value)] for op, value in tests] if denial else [tests]
        if name.threshold:
            options = [[("==", int(_meets(name.threshold[0], options[0][0][0])))]]
        return Condition(name.column.name, options, {*places, *denial}, amount.at)


def _takes_amounts(name: Name) -> bool:
    return name.of is Of.COLUMN and bool(
        name.column.kind in {Kind.NUMBER, Kind.DATE} or name.threshold
    )


def _period(token: Token) -> tuple[date, date] | None:
    if token.word == "N" and token.number.is_integer() and 1800 < token.number < 2200:
        return date(int(token.number), 1, 1), date(int(token.number) + 1, 1, 1)
    return token.period


def _suits(name: Name, amount: Amount) -> bool:
    op, token = amount.tests[0]
    if name.column.kind is Kind.DATE:
        lasts = op == "add" and amount.unit is not None and amount.unit.measure == "time"
        return lasts or (not amount.unit and all(_period(token) for _, token in amount.tests))
    if name.threshold:
        return (
            op not in {"add", "multiply"}
            and name.converted(token.number, amount.unit) == name.threshold[1]
        )
    return all(token.word == "N" for _, token in amount.tests)


def _plausibility(name: Name, amount: Amount) -> float:
    op, token = amount.tests[0]
    unit, low, high = amount.unit, name.column.low, name.column.high
    relative = amount.edits and op != "set" and unit is UNITS["%"]
    fit = 1.0
    if unit and not relative and unit.measure != name.measure and name.column.kind is not Kind.DATE:
        fit = 0.3 if name.measure or unit.measure in {"time", "money"} else 0.9
    if (
        name.column.kind is not Kind.NUMBER
        or low is None
        or high is None
        or op == "multiply"
        or relative
    ):
        return fit
    number, span = name.converted(token.number, unit), high - low
    if op == "add":
        return fit * (1 if span / 500 <= abs(number) <= span else 0.6)
    return fit * (
        1 if low <= number <= high else 0.85 if low - span / 4 <= number <= high + span else 0.55
    )


def _meets(threshold: str, op: str) -> bool:
    """Whether a comparison with a flag's own threshold is on the flag's side of it."""
    return "=" in threshold if op in {"==", "set"} else op[0] == threshold[0]


def _tests(name: Name, op: str, token: Token, amount: Amount) -> list[Test]:
    if name.column.kind is not Kind.DATE or not (period := _period(token)):
        return [(op, tidy(name.converted(token.number, amount.unit)))]
    first, after = (day.isoformat() for day in period)
    if (period[1] - period[0]).days == 1:
        return [(op, first)]
    if len(amount.tests) > 1:
        op = f"{op[0]}="
    bounds: dict[str, list[Test]] = {
        ">": [(">=", after)],
        "<=": [("<", after)],
        "==": [(">=", first), ("<", after)],
    }
    return bounds.get(op, [(op, first)])


def _edit(name: Name, amount: Amount) -> Test | None:
    op, token = amount.tests[0]
    if name.threshold:
        return op, int(_meets(name.threshold[0], op))
    if op == "set":
        return op, _tests(name, op, token, amount)[0][1]
    if op == "multiply":
        return (op, tidy(token.number**amount.sign)) if token.number or amount.sign > 0 else None
    step = abs(token.number) * amount.sign if amount.sign < 0 else token.number
    if name.column.kind is Kind.DATE and amount.unit:
        return op, int(step * amount.unit.size)
    if amount.unit is UNITS["%"] and name.measure != "percent":
        return "multiply", tidy(1 + step / 100)
    return op, tidy(name.converted(step, amount.unit))
