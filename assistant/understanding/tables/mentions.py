"""Runs of words that name a column, a category, a class or a voter."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assistant.understanding.tables.english import (
    DESCRIBES_PEOPLE,
    FUNCTION,
    GREATER,
    LESSER,
    PEOPLE,
    SOMEBODY,
    UNITS,
    VAGUE,
    is_plain,
)
from assistant.understanding.tables.message import Message
from assistant.understanding.tables.names import Hit, Hits
from assistant.understanding.tables.naming import Name, Of

_WIDEST_GAP = 3
_BREAKS = {"and", "but", "who", "whose", "if", "when", "than", "where", "why", "how", "what"}
_FIRST_AMONG_EQUALS = [Of.CLASS, Of.TARGET, Of.COLUMN, Of.LEVEL, Of.VOTER]


@dataclass(frozen=True, eq=False)
class Mention:
    name: Name
    places: tuple[int, ...]
    hits: dict[int, Hit]
    plain: bool
    """Whether all its words might be in any question."""

    @property
    def start(self) -> int:
        return self.places[0]

    @property
    def end(self) -> int:
        return self.places[-1] + 1

    @property
    def span(self) -> range:
        return range(self.start, self.end)

    @cached_property
    def coverage(self) -> float:
        return sum(self.name.weights[place] for place in self.hits) / sum(self.name.weights)

    @property
    def is_whole(self) -> bool:
        return len(self.hits) == len(self.name.weights)

    @property
    def is_exact(self) -> bool:
        return self.is_whole and all(hit.strength >= 1 for hit in self.hits.values())

    @property
    def is_spelled(self) -> bool:
        """Whether the name was given in one piece, with any "no" or threshold in it."""
        return any(hit.whole for hit in self.hits.values())

    @property
    def is_telling(self) -> bool:
        """Whether it holds a word that no other name has."""
        return any(self.name.weights[place] == 1 for place in self.hits)

    @property
    def is_clear(self) -> bool:
        if self.is_whole or (self.is_telling and self.coverage >= 0.45 and not self.plain):
            return True
        return len(self.hits) > 1 and self.coverage >= 0.65

    @property
    def denies(self) -> bool:
        return sum(hit.denies for hit in self.hits.values()) % 2 == 1

    @cached_property
    def score(self) -> float:
        return round(sum(hit.strength for hit in self.hits.values()) * self.coverage, 6)


def candidates(message: Message, hits: Sequence[Hits]) -> Iterator[Mention]:
    """Every name that unclaimed words may stand for."""
    places: dict[Name, list[int]] = defaultdict(list)
    for at, found in enumerate(hits):
        for name in found if message.is_free(at) else ():
            places[name].append(at)
    for name, every in places.items():
        run: list[int] = []
        seen: dict[int, Hit] = {}
        for at in every:
            here = hits[at][name]
            if len(set(name.words)) < len(name.words) and not any(h.whole for h in here.values()):
                # One "month" is not all of "month to month".
                place = min(here.keys() - seen.keys() or here)
                here = {place: here[place]}
            # Several words can make one of the name's, as "co" and "signer" do.
            continues = bool(run) and at == run[-1] + 1 and here is hits[at - 1][name]
            adds = here.keys() - seen.keys() and _bridges(message, run[-1] + 1 if run else at, at)
            if run and not (continues or adds):
                yield _mention(message, name, run, seen)
                run, seen = [], {}
            run.append(at)
            seen |= {place: max(hit, seen.get(place, hit)) for place, hit in here.items()}
        yield _mention(message, name, run, seen)


def _bridges(message: Message, start: int, end: int) -> bool:
    return end - start <= _WIDEST_GAP and all(
        message.is_free(at)
        and message[at] not in _BREAKS
        and not message.after(at, "with no|without")
        and (
            message[at] in FUNCTION or message[at] in VAGUE or message[at] in {"own", "/", "lately"}
        )
        for at in range(start, end)
    )


def _mention(message: Message, name: Name, run: list[int], hits: dict[int, Hit]) -> Mention:
    words = [message[at] for at in run]
    plain = all(
        is_plain(word) or word in UNITS or word in GREATER | LESSER | {"N", "NTH"} or len(word) < 2
        for word in words
    )
    if len(words) == 1 and words[0] in PEOPLE and name.words == [words[0].removesuffix("s")]:
        plain = name.of is Of.TARGET
    if len(words) == 1 and words[0] in DESCRIBES_PEOPLE and words[0].endswith("s"):
        plain = False
    if words[0] in UNITS and len(words[0]) > 1 and message.tokens[run[0]].typed.isupper():
        plain = message[run[0] - 1] == "N"
    # A capital in the middle of a sentence makes a name of a common word.
    typed = message.tokens[run[0]].typed
    stands_out = typed.istitle() and any(token.typed.islower() for token in message.tokens)
    if stands_out and typed != "I" and run[0] > message.sentence_start(run[0]):
        is_a_value = name.of is Of.LEVEL or (name.answers and len(typed) > 1)
        common = len(typed) > 1 and (words[0] in FUNCTION or message.after(run[0], SOMEBODY))
        plain &= bool(common or not is_a_value or words[0] not in name.words)
    # What the model does, as in "how do you fare", is nothing in the table.
    if len(words) == 1 and name.of is Of.LEVEL and message.before(run[0], "(?:do|did) you"):
        plain = True
    return Mention(name, tuple(run), hits, plain)


def likeliest(mentions: Sequence[Mention]) -> list[list[Mention]]:
    """The best reading of each run of words, in their order, with any that fit as well."""
    chosen: dict[int, list[Mention]] = {}
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda m: (-m.score, _FIRST_AMONG_EQUALS.index(m.name.of))):
        if taken.isdisjoint(mention.span):
            taken.update(mention.span)
            chosen[mention.start] = [mention]
        elif (tied := chosen.get(mention.start)) and (tied[0].score, tied[0].places) == (
            mention.score,
            mention.places,
        ):
            tied.append(mention)
    return [chosen[start] for start in sorted(chosen)]
