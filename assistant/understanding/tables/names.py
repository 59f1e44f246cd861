"""A table's names for things, and which of them each word of a message may belong to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from assistant.understanding.spelling import Speller
from assistant.understanding.tables.english import (
    FUNCTION,
    KEYWORDS,
    Sense,
    has_synonyms,
    is_plain,
    senses,
    stem,
)
from assistant.understanding.tables.message import Message
from assistant.understanding.tables.naming import Name, Of, names_of, words_in
from xai_engine.tables.columns import Column

_MANY_LEVELS = 300
_NEARLY, _GUESSED = 0.8, 0.65
_LONGEST_RUN = 4


class Hit(NamedTuple):
    strength: float
    denies: bool = False
    whole: bool = False
    """Whether the word stands for the whole name, with any "no" or threshold in it."""


type Hits = dict[Name, dict[int, Hit]]
"""For each name that a word fits, the places of the name's words that it fits."""


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


class Lexicon:
    def __init__(
        self,
        speller: Speller,
        columns: Sequence[Column],
        classes: Sequence[str],
        target: str,
        voters: Sequence[str],
    ) -> None:
        self._speller, self.columns, self.classes = speller, columns, classes
        every = list(names_of(columns, classes, target, voters))
        self.column_names = {name.column.name: name for name in every if name.of is Of.COLUMN}
        self._whole: dict[str, list[Name]] = defaultdict(list)
        self.exact: dict[str, list[Name]] = defaultdict(list)
        for name in every:
            self._whole[_squashed(name.text)].append(name)
            if re.search(r"[^a-z ]", name.text.lower()):
                self.exact[name.text.lower()].append(name)
        # Among very many categories, some would fit any word: those must be spelled out whole.
        worded = [n for n in every if n.of is not Of.LEVEL or len(n.column.levels) <= _MANY_LEVELS]
        self._places: dict[str, list[tuple[Name, int]]] = defaultdict(list)
        self._by_sense: dict[str, list[tuple[str, Sense]]] = defaultdict(list)
        self._by_initials: dict[str, list[Name]] = defaultdict(list)
        self._index(worded)
        self._spellings = [
            *sorted({*self._places, *(_squashed(n.text) for n in worded)}),
            *KEYWORDS,
        ]
        self._rare: dict[str, list[str]] = defaultdict(list)
        for spelling in sorted(self._whole.keys() - set(self._spellings)):
            self._rare[spelling[:2]].append(spelling)
        self._columns_words = [
            word for word, places in self._places.items() if places[0][0].of is not Of.LEVEL
        ]
        self._hits = lru_cache(maxsize=5_000)(self._hits_of)

    def _index(self, names: Sequence[Name]) -> None:
        for name in names:
            name.read([part for word in words_in(name.text) for part in self._unglued(word)])
        rivals = [name for name in names if name.of in {Of.COLUMN, Of.LEVEL}]
        uses = Counter(root for name in rivals for root in set(map(stem, name.words)))
        for name in names:
            name.weigh(
                [uses[stem(word)] if name.of in {Of.COLUMN, Of.LEVEL} else 1 for word in name.words]
            )
            for place, word in enumerate(name.words):
                self._places[word].append((name, place))
            if len(name.words) > 1 and name.of is not Of.LEVEL:
                self._by_initials["".join(word[0] for word in name.words)].append(name)
        for word in self._places:
            for sense in senses(word, self._speller.is_english):
                self._by_sense[sense.key].append((word, sense))

    def _unglued(self, word: str, most_parts: int = 4) -> list[str]:
        """Words written as one, such as "hoursperweek", come apart."""
        if len(word) < 7 or len(word) > 40 or self._speller.is_english(word) or most_parts < 2:
            return [word]
        for cut in range(len(word) - 3, 1, -1):
            if self._is_a_part(word[:cut]):
                rest = self._unglued(word[cut:], most_parts - 1)
                if all(map(self._is_a_part, rest)):
                    return [word[:cut], *rest]
        return [word]

    def _is_a_part(self, word: str) -> bool:
        common = word in FUNCTION or len(list(senses(word, self._speller.is_english))) > 1
        return (len(word) > 3 or (common and word != "or")) and self._speller.is_english(word)

    def is_name(self, word: str) -> bool:
        return word in self._places or word in self._whole

    def knows(self, word: str) -> bool:
        return self.is_name(word) or self._speller.is_english(word)

    def mended(self, word: str) -> str:
        """A typo goes to the table's own word before it goes to a common one."""
        if word in self._by_initials or len(word) > 60:
            return word
        # Another form of a word is no slip, and may mean something else.
        if stem(word) in self._by_sense and word.endswith(("e", "s", "ed", "ing")):
            return word
        if len(word) > 3 and not any(map(self._speller.is_english, (word, word.removesuffix("s")))):
            slips = 2 if len(word) > 7 else 1
            near = process.extract(
                word,
                self._spellings + self._rare.get(word[:2], []),
                scorer=OSA.distance,
                score_cutoff=slips,
            )
            usual = self._speller.mended(word)
            # A slip is rarely in the first letter.
            choices = [found[0] for found in near] + [usual] * (usual != word)
            if choices and not (self._hits(word) and not near):
                return str(min(choices, key=lambda c: (OSA.distance(word, c), c[0] != word[0])))
        if not self._speller.is_english(word) and self._hits(word):
            return word
        return self._speller.mended(word)

    def hits(self, message: Message, synonyms: Mapping[str, Name]) -> list[Hits]:
        found = [dict(self._hits(token.text)) for token in message.tokens]
        for start, token in enumerate(message.tokens):
            if token.word in synonyms:
                found[start] = {
                    synonyms[token.word]: _all_of(synonyms[token.word], _GUESSED, False)
                }
            elif token.word == "NAME":
                found[start] = {name: _all_of(name, 1.1) for name in self.exact[token.text]}
            for end in range(start + 2, min(start + _LONGEST_RUN, len(message)) + 1):
                run = [token.text for token in message.tokens[start:end]]
                if all(word.isalnum() for word in run):
                    for name, places in self._run_hits(run):
                        for at in range(start, end):
                            found[at][name] = places
        return found

    def _run_hits(self, run: Sequence[str]) -> Iterator[tuple[Name, dict[int, Hit]]]:
        """Several words that make one in a name, or that a name gives by their initials."""
        joined, initials = "".join(run), "".join(word[0] for word in run)
        for name in self._whole.get(joined, ()):
            if not name.is_worded:
                yield name, _all_of(name, 1)
        if not any(word in FUNCTION - {"co", "non", "up", "over"} for word in run):
            for name, place in self._places.get(joined, ()):
                yield name, {place: Hit(1)}
        if not all(map(is_plain, run)) and all(w.isalpha() and w not in FUNCTION for w in run):
            for name, place in self._places.get(initials, ()):
                looks_short = initials.upper() in name.text or not self._speller.is_english(
                    initials
                )
                if name.of is Of.COLUMN and looks_short:
                    yield name, {place: Hit(_NEARLY if len(run) > 2 else _GUESSED)}

    def _hits_of(self, word: str) -> Hits:
        found: Hits = defaultdict(dict)
        parts = (
            [word]
            if self.is_name(word) or re.match(r"un|non|.*less$", word)
            else self._unglued(word)
        )
        for part in {word, *parts}:
            for known, hit in self._like(part):
                for name, place in self._places[known]:
                    if hit > found[name].get(place, Hit(0)):
                        found[name][place] = hit
        if word not in FUNCTION and not is_plain(word):
            for name in self._by_initials.get(word, ()):
                if not re.search("[aeiou]", word) or not self._speller.is_english(word):
                    found[name] = _all_of(name, _NEARLY)
        for spelling in (word, word.removesuffix("s")):
            for name in self._whole.get(spelling, ()):
                if word.isalpha() and (name.words != [spelling] or not name.is_worded):
                    found[name] = _all_of(name, 1)
        return dict(found)

    def _like(self, word: str) -> Iterator[tuple[str, Hit]]:
        if word in FUNCTION or not word.isalpha():
            yield from [(word, Hit(1))] if word in self._places else []
            return
        for sense in senses(word, self._speller.is_english):
            for known, other in self._by_sense.get(sense.key, ()):
                denies = sense.denies != other.denies
                yield known, Hit(sense.strength * other.strength * (0.9 if denies else 1), denies)
        if not is_plain(word):
            for known in self._columns_words:
                if strength := self._likeness(word, known):
                    yield known, Hit(strength)

    def _likeness(self, word: str, known: str) -> float:
        """For forms that stemming keeps apart, clipped words and abbreviations."""
        short, long = sorted((word, known), key=len)
        shared = int(Prefix.similarity(word, known))
        if shared >= 6 and shared >= min(len(stem(word)), len(stem(known))) - 1:
            return _NEARLY
        if len(short) > 4 and long.endswith(short) and len(long) > len(short) + 3:
            return _GUESSED if short == word and not long.startswith(("un", "non")) else 0
        is_clipped = len(short) > 2 and (len(short) < 5 or not self._speller.is_english(short))
        if (
            is_clipped
            and not (is_plain(short) or has_synonyms(short))
            and len(long) > len(short) + 1
        ):
            if shared == len(short):
                return _GUESSED if short == known or not self._speller.is_english(short) else 0
            if shared and short[1:] == re.sub("[aeiou]", "", stem(long)[1:]):
                return _GUESSED
        return 0


def _all_of(name: Name, strength: float, spelled: bool = True) -> dict[int, Hit]:
    return dict.fromkeys(range(len(name.weights)), Hit(strength, whole=spelled))
