"""Which column each amount is about: the words near it, its unit and its size all have a say."""

import re
from collections.abc import Iterator, Sequence

from assistant.understanding.tables import measuring
from assistant.understanding.tables.amounts import DECADES, Amount
from assistant.understanding.tables.closeness import FAINT, Closeness, Link
from assistant.understanding.tables.conditions import Condition
from assistant.understanding.tables.english import (
    BE,
    DESCRIBES_PEOPLE,
    DOWN,
    FUNCTION,
    HAVE,
    SOMEBODY,
    UNITS,
    UP,
    stem,
)
from assistant.understanding.tables.mentions import candidates, likeliest
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.names import Hits, Lexicon
from assistant.understanding.tables.naming import Name
from assistant.understanding.tables.numbers import amounts_in
from xai_engine.tables.columns import Kind

_ENOUGH, _ENOUGH_IF_BARE, _ENOUGH_FOR_AN_EDIT = 0.25, 0.55, 0.12
_SAME_UNIT, _SAME_THRESHOLD = 0.3, 0.4
_SURELY, _OF_A_PERSON, _AS_BEFORE, _FOR_WANT_OF_ANOTHER = 1.2, 0.8, 0.6, 0.3
_AGED = (
    rf"(?:{SOMEBODY}|they|he|she|you)(?: (?:in|of|from) (?:the|this) (?:data|dataset))?"
    rf"(?: (?:who|that|,))?(?: {BE}| {HAVE} been)?(?: not| either| in)*(?: their| her| his)?"
)
_A_PLURAL = (
    r"(?:for|on|about|among|that|whether|are|many|do|will|would|if|when)(?: the| all)?(?: [a-z]+)?"
    r" [a-z]+(?:ers|ors|ists|ants|ents|ees|ians|ates|icts|ons|ects)(?<!tions)(?<!ments)"
)
_A_GROUP = rf"{SOMEBODY}|{_A_PLURAL}|\w*m[ae]n|\w*males"
_REFERS_BACK = r"(?:they had|(?:it|that) (?:were|was))(?: only| just)?"
_OPENS_A_LIST = (
    rf"(?:if|where|whose|when|both|set|,|{UP.pattern}d?|{DOWN.pattern}d?)(?: her| his| their| the"
    r"| its)?"
)
_SIDES = "over|under|above|below"
_A_VERB = (
    rf"(?:who|that|{HAVE}|{BE})(?: an?)? [a-z]+(?: for)?|{SOMEBODY} [a-z]+(?:ed|ing|t|e)(?: for)?"
)


def _if_alone(names: Sequence[Name], score: float) -> list[tuple[Name, float]]:
    return [(names[0], score)] if len(names) == 1 else []


class Binder:
    def __init__(self, message: Message, hits: Sequence[Hits], lexicon: Lexicon) -> None:
        self._message, self._hits = message, hits
        self._names = [name for name in lexicon.column_names.values() if name.takes_amounts]
        ages = [name for name in self._names if name.is_age]
        self._age = min(ages, key=lambda name: len(name.words), default=None)
        self._dates = [name for name in self._names if name.column.kind is Kind.DATE]
        self.amounts = list(amounts_in(message, hits))
        self._closeness = Closeness(message, hits, self.amounts)
        self._bound: dict[int, Name] = {}
        self._bound_from: dict[int, Name] = {}

    def conditions(self, recent: Name | None) -> Iterator[Condition]:
        """`recent` is the column that the last question put a number to."""
        for amount in self.amounts:
            if lead := self._message.before(amount.at, r"(?:instead of|rather than)(?: \$)?"):
                self._message.claim(range(amount.at - lead, amount.end), Role.NOTHING)
            elif self._message.after(amount.at, r"N % (?:sure|certain|confident|accurate|right)"):
                self._message.claim([amount.at], Role.COUNT)
        first = {amount.at: self._best(amount, None) for amount in self.amounts}
        # The surest links claim their words first. An edit's column may stand far off, so it waits.
        order = sorted(
            self.amounts, key=lambda a: (a.edits, -link.score if (link := first[a.at]) else 0)
        )
        # An amount with no name may yet take that of one which was bound after it.
        for amount in (*order, *order):
            link = self._best(amount, recent) if self._message.is_free(amount.at) else None
            found = link and measuring.condition_of(self._message, amount, link.name, link.places)
            if link and found:
                self._bound[found.end] = self._bound_from[found.start] = link.name
                self._message.claim(found.places, Role.EDIT if found.edits else Role.FILTER)
                yield found
                yield from self._shared(amount, found)

    def _shared(self, amount: Amount, found: Condition) -> Iterator[Condition]:
        """As in "raise rent and tax by 5" and "where rent and tax are both 0"."""
        message, start = self._message, found.start
        plural = message.has("both|each", start, found.end + 1)
        if not (amount.edits or plural or message.has("were|are", start, amount.at)):
            return
        start = min((at for at in found.places if self._hits[at]), default=amount.at)
        named = likeliest([m for m in candidates(message, self._hits) if m.is_clear])
        for mention, *_ in reversed(named if start < amount.start else []):
            joint = message.before(start, r"(?:and|,)(?: her| his| their| the| its)?")
            listed = joint and mention.end == start - joint and mention.name.takes_amounts
            if listed and message.before(mention.start, _OPENS_A_LIST) + (
                mention.start - 1 == amount.verb
            ):
                other = measuring.condition_of(message, amount, mention.name, mention.span)
                if other and measuring.fit(mention.name, amount) and other.column != found.column:
                    message.claim(mention.span, Role.EDIT if other.edits else Role.FILTER)
                    start = mention.start
                    yield other

    def _best(self, amount: Amount, recent: Name | None) -> Link | None:
        # A comparison whose direction is not known is better reported than taken for "equals".
        if self._message[amount.start - 1] == "than" and amount.tests[0][0] == "==":
            return None
        worded = self._closeness.links(amount)
        implied = dict(sorted(self._implied(amount, recent), key=lambda pair: pair[1]))
        links = []
        for name in (name for name in self._names if name in worded or name in implied):
            link = worded.get(name, Link(0, name))
            score = max(link.score, implied.get(name, 0))
            if self._message[amount.start] == "lately" and not name.is_recency:
                continue
            if link.score > FAINT:
                score += _SAME_UNIT * bool(amount.unit and amount.unit.measure == name.measure)
                score += _SAME_THRESHOLD * measuring.is_its_threshold(name, amount)
            places = link.places if link.score > _ENOUGH_FOR_AN_EDIT / 2 else frozenset()
            links.append(Link(score * measuring.fit(name, amount), name, places))
        exact = {
            stem(w)
            for link in links
            if not link.name.threshold and link.score > FAINT
            for w in link.name.words
        }
        links = [
            link
            for link in links
            if not link.name.threshold
            or measuring.is_its_threshold(link.name, amount)
            or not exact >= set(map(stem, link.name.words))
        ]
        best = max(links, key=lambda link: link.score, default=None)
        # A flag about another threshold cannot answer this, and no weaker link should in its place.
        if not best or (best.name.threshold and not measuring.is_its_threshold(best.name, amount)):
            return None
        if amount.edits:
            return best if best.score >= (_ENOUGH if amount.bare else _ENOUGH_FOR_AN_EDIT) else None
        return best if best.score >= (_ENOUGH_IF_BARE if amount.bare else _ENOUGH) else None

    def _implied(self, amount: Amount, recent: Name | None) -> Iterator[tuple[Name, float]]:
        """The columns that an amount may be about unsaid."""
        message, start = self._message, amount.start
        counts_something = self._counts_something(amount)
        nameless = not counts_something and not self._follows_a_noun(amount)
        refers = message.before(start, _REFERS_BACK) * (amount.tests[0][0] == "==")
        refers = refers or message.before(
            start, rf"who (?:currently |now )?(?:{HAVE}|gets?)|(?:where|when) it (?:is|was)"
        )
        earlier = [end for end in self._bound if end <= start]
        if (amount.edits or refers) and nameless and earlier:
            yield self._bound[max(earlier)], _ENOUGH if refers else _ENOUGH_FOR_AN_EDIT
        yield from self._by_its_form(amount, nameless)
        if not counts_something:
            yield from self._by_its_unit(amount, nameless)
        if self._age and not counts_something and (score := self._as_an_age(amount, self._age)):
            yield self._age, score
        if recent and nameless:
            yield recent, _OF_A_PERSON
        joint = message.before(start, rf"(?:, )?(?:and|or|but)(?: {BE})?(?: not| no)?")
        if joint and not counts_something and (name := self._bound.get(start - joint)):
            fits = measuring.fit(name, amount) > measuring.OUT_OF_RANGE
            # Those who "have 2 or are over 30" are spoken of anew.
            anew = message.before(start, "are") and self._age and self._as_an_age(amount, self._age)
            if (fits or name is not self._age) and not anew:
                yield name, _AS_BEFORE
        joint = message.after(amount.end, r"(?:, )?(?:and|or|but)")
        if joint and (name := self._bound_from.get(amount.end + joint)):
            listed = message.after(amount.end, r"(?:, )?or N")
            listed = listed or message.after(amount.end, "but")
            yield name, _AS_BEFORE if listed else _FOR_WANT_OF_ANOTHER * nameless

    def _by_its_form(self, amount: Amount, nameless: bool) -> Iterator[tuple[Name, float]]:
        """A date, a year, a rate, an hour or a sum goes to the one column that holds such."""
        message, typed = self._message, self._message.tokens[amount.at].typed.lower()
        fitting = [name for name in self._names if measuring.fit(name, amount) == 1]
        if not (amount.bare or amount.edits):
            yield from _if_alone(self._dates, _ENOUGH)
        if not (amount.unit or amount.edits or message.before(amount.start, "why is|why|explain")):
            yield from _if_alone([name for name in fitting if name.is_a_year], _AS_BEFORE)
        if not amount.unit and (length := message.after(amount.end, r"(?:times )?per \w+")):
            period = stem(message[amount.end + length - 1])
            rates = [name for name in self._names if "per" in name.small_words]
            yield from _if_alone([n for n in rates if stem(n.words[-1]) == period], _ENOUGH_IF_BARE)
        if re.search(r"(?:\b[ap]m|noon|midday)$", typed):
            yield from ((name, _OF_A_PERSON) for name in self._names if name.is_an_hour)
        if nameless and not amount.bare and typed.endswith(" k"):
            yield from _if_alone([n for n in fitting if n.measure == "money"], _FOR_WANT_OF_ANOTHER)

    def _by_its_unit(self, amount: Amount, nameless: bool) -> Iterator[tuple[Name, float]]:
        if not (unit := amount.unit):
            return
        alike = [name for name in self._names if name.measure == unit.measure and not name.is_age]
        if len(alike) > 1:
            fitting = [name for name in alike if not name.unit and measuring.fit(name, amount) == 1]
            alike = [name for name in alike if name.unit == unit] or fitting
        unnamed = nameless or self._message.before(amount.start, rf"{_A_VERB}|\w+ing")
        if unit.measure in {"mass", "length"}:
            yield from _if_alone(alike, _ENOUGH_IF_BARE)
        elif unnamed or unit.measure == "percent":
            yield from _if_alone(alike, _FOR_WANT_OF_ANOTHER)

    def _as_an_age(self, amount: Amount, age: Name) -> float:
        message, start = self._message, amount.start
        units = {None, age.unit, UNITS["year"], UNITS["decade"]}
        if amount.unit not in units or message[start] in {"before", "after", "since", "until"}:
            return 0
        if amount.edits:
            return 2 * FAINT * (amount.unit is not None)
        if amount.bare or measuring.fit(age, amount) <= measuring.OUT_OF_RANGE:
            return 0
        if message[amount.end - 1] in {"s", *DECADES}:
            return _SURELY
        if self._describes_a_group(amount):
            # What follows "people over 60" is mostly said of them, unless it is a whole name.
            following = (m for m in candidates(message, self._hits) if m.start == amount.end)
            if not any(mention.is_whole for mention in following):
                return _SURELY
        if message.before(start, _AGED) or message.after(start, r"teen\w+"):
            return _OF_A_PERSON
        last = start - 1 - message.before(start, rf"(?:(?:who|that|and|or|but) )?{BE}|and|or|but")
        described = last >= 0 and message.roles[last] in {Role.FILTER, Role.ROW}
        described &= not message.before(last + 1, r"the \S+ (?:of|for)(?: \S+)? (?:N|ID)")
        # Such a plural is a word for the people, as in "for dancers under 25".
        described |= amount.tests[0][0] != "==" and bool(message.before(last + 1, _A_PLURAL))
        described |= bool(message.has(SOMEBODY, 0, start) and message.before(start, r"\w+ed are"))
        if described or message[last] in DESCRIBES_PEOPLE:
            return _ENOUGH_IF_BARE
        compares = amount.tests[0][0] != "==" and not amount.unit
        refers = message.before(start, rf"it {BE}")
        return _FOR_WANT_OF_ANOTHER * (compares and not refers and not self._follows_a_noun(amount))

    def _describes_a_group(self, amount: Amount) -> bool:
        """As in "someone over 30"."""
        message, start = self._message, amount.start
        return bool(message.before(start, _A_GROUP) and message.after(start, _SIDES))

    def _follows_a_noun(self, amount: Amount) -> bool:
        """As in "shoe size over 9", which is not about whichever column goes unsaid."""
        message = self._message
        start = amount.start - message.before(
            amount.start, rf"{BE}|of|for|{BE} of|{HAVE} been with \S+ for"
        )
        word = message[start - 1]
        somebody = message.before(start, f"model|{SOMEBODY}") or start - 1 == amount.verb
        return message.is_free(start - 1) and word.isalpha() and not (word in FUNCTION or somebody)

    def _counts_something(self, amount: Amount) -> bool:
        """As in "more than 3 cats"."""
        message, word = self._message, self._message[amount.end]
        plural = word.endswith("s") and len(word) > 2 and word not in FUNCTION
        return (
            plural
            and message.is_free(amount.end)
            and not amount.unit
            and not (message.after(amount.end, SOMEBODY) and message[amount.start - 1] != "with")
            and not self._describes_a_group(amount)
        )
