"""How closely the words around an amount tie it to a column's name."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from assistant.understanding.tables.amounts import Amount, direction
from assistant.understanding.tables.english import BE, FUNCTION, SOMEBODY, STATISTIC, UNITS, VAGUE
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.names import Hits
from assistant.understanding.tables.naming import Name

# Each word between an amount and a name makes their link weaker by _DECAY ** its cost.
_DECAY, _REACH, FAINT = 0.6, 22, 0.075
_VAGUELY, _OF_ANY = 0.5, r"numbers?|n|id|index|times?|class"
_HEADLESS, _SAME_WORD = 0.95, 0.8
_ASKED = rf"{STATISTIC}|(?:important|feature|factor|more|less) than(?: the| their)?"
_A_GROUP = rf"{SOMEBODY} (?:with|without|who|whose|that|where)"
_COSTS = {
    **dict.fromkeys(("data", "dataset", "table"), 0.1),
    **dict.fromkeys(("for", "on", "among", "from"), 0.6),
    **dict.fromkeys((",", "who", "whom", "(", ")"), 1.0),
    **dict.fromkeys(("and", "or", "but", "with", "whose", "where", "when", "if"), 2.5),
    **dict.fromkeys((".", "?", "!", ";", "what", "why"), 5.0),
}


@dataclass(frozen=True)
class Link:
    score: float
    name: Name
    places: frozenset[int] = frozenset()


def _could_be_an_age(amount: Amount, name: Name, places: Container[int]) -> bool:
    """ "Donors over 40" is about the donor's age, and "donors with 2" is not."""
    compares = amount.tests[0][0][0] in "<>" and not amount.unit
    in_years = amount.unit in {UNITS["year"], UNITS["decade"]}
    return name.words.index("age") in places or compares or in_years or bool(name.unit)


class Closeness:
    def __init__(self, message: Message, hits: Sequence[Hits], amounts: Sequence[Amount]) -> None:
        self._message, self._hits = message, hits
        self._owners = {at: amount for amount in amounts for at in range(amount.start, amount.end)}

    def links(self, amount: Amount) -> dict[Name, Link]:
        near = self._hits[max(amount.start - _REACH, 0) : amount.end + _REACH]
        names = dict.fromkeys(name for hits in near for name in hits if name.takes_amounts)
        return {name: self._link(amount, name) for name in names}

    def _link(self, amount: Amount, name: Name) -> Link:
        message = self._message
        found = [
            (hit.strength * closeness, place, at)
            for at, closeness in self._around(amount, name)
            for place, hit in self._hits[at].get(name, {}).items()
            if message.is_free(at) and not hit.denies and (at != amount.at or message[at] != "N")
        ]
        strengths = {place: strength for strength, place, _ in sorted(found)}
        telling = [(strength, at) for strength, place, at in found if not name.is_vague(place)]
        counts = message[amount.end] == "times"
        if name.is_age and (counts or not _could_be_an_age(amount, name, strengths)):
            return Link(0, name)
        if not telling:
            return self._by_a_vague_word(amount, name)
        # In "the average age of those over 30", the name is also what is asked about.
        least = max(telling)[0] / 4
        kept = {at for near, at in telling if near >= least and not message.before(at, _ASKED)}
        kept -= {at for at in kept if at != max(telling)[1] and self._is_lacked(at, kept)}
        kept -= {at for at in kept if at != max(telling)[1] and self._is_beyond(amount, at)}
        for _, _, at in sorted(found, reverse=True):
            kept |= {at} if {at - 2, at - 1, at + 1} & kept else set()
        # A long name that is all there is surer than a short one.
        total = sum(name.weights[place] * strength for place, strength in strengths.items())
        whole = sum(name.weights)
        # A "price" is a list price sooner than a price cut.
        total *= 1 if len(name.words) - 1 in strengths or name.is_vague(-1) else _HEADLESS
        return Link(total / whole * max(whole, 1) ** 0.3, name, frozenset(kept))

    def _is_beyond(self, amount: Amount, at: int) -> bool:
        """Whether another amount stands between, which may need the word."""
        between = range(min(at, amount.at), max(at, amount.at))
        return any(self._owners.get(place, amount) is not amount for place in between)

    def _is_lacked(self, at: int, naming: set[int]) -> bool:
        """In "those with no bonus got a bonus of 50", the first is a condition of its own."""
        again = any(self._message[other] == self._message[at] for other in naming - {at})
        return again and bool(self._message.before(at, r"no|without(?: an?| any)?"))

    def _by_a_vague_word(self, amount: Amount, name: Name) -> Link:
        """A bare "score over 5" will do where one column has the word, but no "pain score"."""
        message = self._message
        at = amount.start - 1 - message.before(amount.start, rf"{BE}|of")
        if amount.edits and message[amount.end] in UNITS:
            at = amount.end
        found = self._hits[at] if at >= 0 else {}
        rivals = [
            n for n in found if n.takes_amounts and max(found[n].values()).strength > _SAME_WORD
        ]
        alone = (
            at in {0, amount.end}
            or message[at - 1] in FUNCTION
            or message.before(at, rf"{SOMEBODY}|\w+thing|N s")
        )
        if rivals == [name] and alone and message.is_free(at) and not message.after(at, _OF_ANY):
            return Link(_VAGUELY, name, frozenset({at}))
        return Link(0, name)

    def _around(self, amount: Amount, name: Name) -> Iterator[tuple[int, float]]:
        for at in range(amount.start, amount.end):
            yield at, self._inside(at)
        yield from self._walk(amount, name, amount.start - 1, -1)
        yield from self._walk(amount, name, amount.end, 1)
        if amount.verb is not None and not amount.start <= amount.verb < amount.end:
            yield amount.verb, 1.0
            yield from self._walk(amount, name, amount.verb + 1, 1)
            yield from self._walk(amount, name, amount.verb - 1, -1)

    def _inside(self, at: int) -> float:
        """A wait can be "shorter" too, so the word says little for a column "duration"."""
        return _VAGUELY if self._message[at] in {"shorter", "longer", "bigger", "larger"} else 1.0

    def _walk(self, amount: Amount, name: Name, at: int, step: int) -> Iterator[tuple[int, float]]:
        message, closeness, passed_a_noun = self._message, 1.0 if step < 0 else 0.95, False
        for here in range(at, at + step * _REACH, step):
            if not 0 <= here < len(message) or closeness < FAINT:
                return
            is_its_own = self._owners.get(here, amount) is amount
            if is_its_own and name in self._hits[here] and message.is_free(here):
                yields = step > 0 and not amount.bare and self._leads_another(amount, here)
                yields = yields or (step < 0 and self._trails_another(amount, here))
                yield here, closeness / (2 if yields else 1)
                continue
            if not message.is_free(here):
                cost = 0.1 if amount.edits else 0.3 if message.roles[here] is Role.ROW else 1.0
            elif not is_its_own:
                cost = 1.0
            elif message[here] in name.small_words:
                cost = 0
            elif here >= amount.end and step > 0 and message.before(here + 1, _A_GROUP):
                cost = _COSTS["with"]
            elif (cost := self._linking_cost(here, amount.edits, passed_a_noun)) < 0:
                cost = 1.5 if self._hits[here] else 1.0
                passed_a_noun = not message[here].endswith(("ed", "ing"))
            closeness *= _DECAY**cost

    def _leads_another(self, amount: Amount, at: int) -> bool:
        """In "over 30, weight below 80", the name belongs to the amount that follows it."""
        link = self._message.after(at + 1, r"(?:levels? |values? )?(?:of|is|are|was|were)")
        return self._owners.get(at + 1 + link, amount) is not amount

    def _trails_another(self, amount: Amount, at: int) -> bool:
        """In "3 rooms 2 floors" each name follows its number, unlike in "rooms 3 floors 2"."""
        if at != amount.start - 1 or not any(self._hits[amount.end : amount.end + 1]):
            return False
        while other := self._owners.get(at - 1):
            at = other.start - 1
            if at < 0 or not self._hits[at]:
                return True
        return False

    def _linking_cost(self, at: int, edits: bool, passed_a_noun: bool) -> float:
        """Below 0 for a word that names something, and so may be what the amount is about."""
        word = self._message[at]
        if word in _COSTS and edits:
            return _COSTS[word] if word == "and" or _COSTS[word] > 3 else min(_COSTS[word], 0.5)
        if word in _COSTS:
            return _COSTS[word] + 2 * passed_a_noun
        if word in FUNCTION or word in VAGUE or direction(word):
            return 0.25 + 1.5 * (passed_a_noun and word in {"of", "in"})
        if self._message.after(at, SOMEBODY):
            return 0.5 if edits else 1.0
        return -1
