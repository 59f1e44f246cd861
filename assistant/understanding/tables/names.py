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
    GREATER,
    INFLECTING,
    KEYWORDS,
    LESSER,
    NEGATIVE_PREFIX,
    UNITS,
    Sense,
    has_synonyms,
    is_plain,
    senses,
    stem,
    unclipped,
)
from assistant.understanding.tables.message import Message
from assistant.understanding.tables.naming import Name, Of, names_of, words_in
from xai_engine.tables.columns import Column

_FEW_LEVELS, _MANY_LEVELS = 30, 300
_NEARLY, _GUESSED = 0.8, 0.65
_LONGEST_RUN, _MOST_INFLECTED = 4, 1000
_SOMEBODY_WHO_DOES = r"(?!number)[a-z]{3,}(?:er|or|ant|dent|ee|ist)"
_PARTICLES = {"in", "on", "up", "out", "off"}
_LISTED = frozenset(KEYWORDS)
_NO_SLIPS = {*KEYWORDS, *UNITS, "halve", "halved", "halving", "tripled", "waive"}


class Hit(NamedTuple):
    strength: float
    denies: bool = False
    whole: bool = False
    """Whether the word stands for the whole name, with any "no" or threshold in it."""


type Hits = dict[Name, dict[int, Hit]]
"""For each name that a word fits, the places of the name's words that it fits."""


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _undenied(word: str) -> str:
    return re.sub(rf"^(?:un|non)|{NEGATIVE_PREFIX}", "", word)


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
        self._split: dict[str, list[str]] = {}
        self._index(worded)
        self._spellings = [
            *sorted({*self._places, *self._split, *(_squashed(n.text) for n in worded)}),
            *sorted(UNITS),
            *KEYWORDS,
            *self._inflected([*self._places, *INFLECTING]),
        ]
        self._rare: dict[str, list[str]] = defaultdict(list)
        for spelling in sorted(self._whole.keys() - set(self._spellings)):
            self._rare[spelling[:2]].append(spelling)
        self._loose_words = [
            word
            for word, ((name, _), *_) in self._places.items()
            if name.of is not Of.LEVEL or len(name.column.levels) <= _FEW_LEVELS
        ]
        self._hits = lru_cache(maxsize=5_000)(self._hits_of)

    def _index(self, names: Sequence[Name]) -> None:
        for name in names:
            # A "townhouse" among categories is one word, and not every house.
            words = words_in(name.text)
            glued = name.of is not Of.LEVEL
            parts = [part for w in words for part in (self._parts_of(w) if glued else [w])]
            name.read(list(_compounded(parts)))
        rivals = [name for name in names if name.of in {Of.COLUMN, Of.LEVEL}]
        uses = Counter(root for name in rivals for root in set(map(stem, name.words)))
        for name in names:
            name.weigh(
                [uses[stem(word)] if name.of in {Of.COLUMN, Of.LEVEL} else 1 for word in name.words]
            )
            for place, word in enumerate(name.words):
                self._places[word].append((name, place))
            if len(name.words) > 1 and len(name.column.levels) <= _FEW_LEVELS:
                self._by_initials["".join(word[0] for word in name.words)].append(name)
        for word in self._places:
            forms = [word] if self._speller.is_english(word) else [word, unclipped(word)]
            for sense in (
                s for form in dict.fromkeys(forms) for s in senses(form, self._speller.is_english)
            ):
                self._by_sense[sense.key].append((word, sense))

    def _inflected(self, words: Sequence[str]) -> list[str]:
        """So that a slip in "lowering" or "unmarried" is mended like one in its root."""
        forms = (
            form
            for word in words[-_MOST_INFLECTED:]
            if len(word) > 3 and word.isalpha() and word not in FUNCTION
            for root in [word.removesuffix("e")]
            for form in (f"{word}s", f"{root}ed", f"{root}ing", f"{root}ers", f"un{word}")
        )
        return sorted(
            {
                form
                for form in forms
                if self._is_a_word(form.removesuffix("s")) or re.fullmatch(r"un.*ed", form)
            }
        )

    def _parts_of(self, word: str) -> list[str]:
        """In a name, a whole word may also be glued to a clipped one, as in "custscore"."""
        parts = self._unglued(word)
        if len(parts) == 1 and word.isalpha() and not self._is_a_word(word):
            cuts = [(cut, word[cut:]) for cut in (3, 4)] + [(cut, word[:cut]) for cut in (-3, -4)]
            for cut, whole in cuts:
                if (
                    len(whole) > 3
                    and self._is_a_part(whole)
                    and not word.endswith(("ed", "meter", "gram"))
                ) or (whole == "age" and cut > 0):
                    parts = [word[:cut], word[cut:]]
                    break
        if len(parts) > 1:
            self._split |= dict.fromkeys((word, word.removesuffix("s")), parts)
        return parts

    def _unglued(self, word: str, most_parts: int = 4) -> list[str]:
        """Words written as one, such as "hoursperweek", come apart."""
        if len(word) < 6 or len(word) > 40 or self._is_a_word(word) or most_parts < 2:
            return [word]
        for cut in range(len(word) - 3, 1, -1):
            if self._is_a_part(word[:cut]):
                rest = self._unglued(word[cut:], most_parts - 1)
                if all(map(self._is_a_part, rest)):
                    return [word[:cut], *rest]
        return [word]

    def _is_a_word(self, word: str) -> bool:
        """The speller knows few rare words, but often the root of one such as "paperless"."""
        root = re.sub(r"(?:less|ful|ness|(?<=[sxh])es|ed|ing)$", "", word)
        roots = (root, f"{root}e", re.sub(r"(.)\1$", r"\1", root)) if len(root) > 3 else ()
        return word in _LISTED or any(
            map(self._speller.is_english, (word, *roots * (root != word)))
        )

    def _is_a_part(self, word: str) -> bool:
        common = word in FUNCTION or len(list(senses(word, self._speller.is_english))) > 1
        if len(word) > 2 and (word in UNITS or word in _LISTED):
            return True
        return (len(word) > 3 or (common and word != "or")) and self._speller.is_english(word)

    def is_name(self, word: str) -> bool:
        return word in self._places or word in self._whole or word in self._split

    def knows(self, word: str) -> bool:
        return self.is_name(word) or self._speller.is_english(word)

    def mended(self, word: str) -> str:
        """A typo goes to the table's own word before it goes to a common one."""
        if (
            word in self._by_initials
            or self.is_name(word.removesuffix("s"))
            or len(word) > 60
            or word in _NO_SLIPS
        ):
            return word
        # Another form of a word is no slip, and may mean something else.
        if stem(word) in self._by_sense and word.endswith(("e", "s", "ed", "ing")):
            return word
        if (root := _undenied(word)) != word and (
            stem(root) in self._by_sense or self.is_name(root)
        ):
            return word
        if word.endswith(("ches", "shes", "xes", "less")) and self._is_a_word(word):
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
            elif re.fullmatch(_SOMEBODY_WHO_DOES, token.word) and message[start + 1] == "N":
                # "Lender 12" is a row, though the word is near that of a loan.
                found[start] = {
                    name: places
                    for name, places in found[start].items()
                    if token.word in name.words or token.word in GREATER | LESSER
                }
            for end in range(start + 2, min(start + _LONGEST_RUN, len(message)) + 1):
                run = [token.text for token in message.tokens[start:end]]
                is_proper = all(token.typed.istitle() for token in message.tokens[start:end])
                if all(word.isalnum() for word in run):
                    for name, places in self._run_hits(run, is_proper):
                        for at in range(start, end):
                            found[at][name] = places
        return found

    def _run_hits(
        self, run: Sequence[str], is_proper: bool
    ) -> Iterator[tuple[Name, dict[int, Hit]]]:
        """Several words that make one in a name, or that a name gives by their initials."""
        joined, initials = "".join(run), "".join(word[0] for word in run)
        for name in self._whole.get(joined, ()):
            # "Off hours" is only a name with its small word.
            if not name.is_worded or (name.answers and name.words[0] in UNITS):
                yield name, _all_of(name, 1)
        if not any(word in FUNCTION - {"co", "non", "up", "over"} for word in run):
            for name, place in self._places.get(joined, ()):
                yield name, {place: Hit(1)}
        if len(run) == 2 and (run[1] in _PARTICLES or has_synonyms(joined)):
            # As "logged in" does for "login".
            verb = stem(run[0]) + run[1] if run[1] in _PARTICLES else joined
            if run[0] not in FUNCTION and has_synonyms(verb):
                yield from self._hits(verb).items()
        has_of = len(run) == 3 and run[1] == "of"
        spelled = run[::2] if has_of else run
        if not all(map(is_plain, run)) and all(w.isalpha() and w not in FUNCTION for w in spelled):
            for name, place in self._places.get(initials, ()):
                looks_short = initials.upper() in name.text or not self._speller.is_english(
                    initials
                )
                if (looks_short or has_of) and (
                    name.of is Of.COLUMN or (name.of is Of.LEVEL and is_proper)
                ):
                    yield name, {place: Hit(_NEARLY if len(run) > 2 else _GUESSED)}
            for known in self._loose_words if len(run) == 2 else ():
                if _blends(known, *run) and not self._speller.is_english(known):
                    yield from (
                        (name, {place: Hit(_NEARLY)}) for name, place in self._places[known]
                    )

    def _hits_of(self, word: str) -> Hits:
        if (root := _undenied(word)) in self._split and not self.is_name(word):
            return {
                name: {
                    place: hit._replace(denies=place == min(places), whole=False)
                    for place, hit in places.items()
                }
                for name, places in self._hits(root).items()
            }
        found: Hits = defaultdict(dict)
        parts = self._split.get(word) or (
            [word]
            if self.is_name(word) or re.match(r"un|non|.*less$", word)
            else self._unglued(word)
        )
        # A stemmer keeps the "s" of an abbreviation, as in "KPIs".
        singular = [word[:-1]] if word.endswith("is") and word[:-1] in self._places else []
        for part in {word, *parts, *singular}:
            for known, hit in self._like(part):
                for name, place in self._places[known]:
                    if hit > found[name].get(place, Hit(0)):
                        found[name][place] = hit
        # "Employed" is a category, though its stem is also that of the column "employment".
        for level in self._whole.get(word, ()):
            column = self.column_names.get(level.column.name) if level.of is Of.LEVEL else None
            if column and word not in column.words:
                found.pop(column, None)
        # A column that has the very word comes before one that has its synonym.
        exact = [n for n, hits in found.items() if n.takes_amounts and max(hits.values())[0] >= 1]
        for name in (n for n in found if exact and n.takes_amounts and n not in exact):
            found[name] = {
                place: hit._replace(strength=hit.strength * _NEARLY)
                for place, hit in found[name].items()
            }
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
            for known in self._loose_words:
                if strength := self._likeness(word, known):
                    yield known, Hit(strength)

    def _likeness(self, word: str, known: str) -> float:
        """For forms that stemming keeps apart, clipped words and abbreviations."""
        short, long = sorted((word, known), key=len)
        name = self._places[known][0][0]
        is_english = self._speller.is_english(short)
        if short == known and len(short) > 3:
            short = short.removesuffix("s")
        shared = int(Prefix.similarity(short, long))
        if shared >= 6 and shared >= min(len(stem(word)), len(stem(known))) - 1:
            return _NEARLY
        is_a_people = name.of is Of.LEVEL and re.fullmatch(
            r"(?:ese|i?sh|i?ans?|n?s?|i)", word[shared:]
        )
        if is_a_people and shared >= max(4, len(known) - 2) and len(word) > len(known):
            return _NEARLY
        if len(short) > 4 and long.endswith(short) and len(long) > len(short) + 3:
            is_its_head = short == word and name.of is not Of.LEVEL
            return _GUESSED * (is_its_head and not long.startswith(("un", "non")))
        if not 2 < len(short) < len(long) - 1 or is_plain(short) or has_synonyms(short):
            return 0
        if shared == len(short):
            # A category "Art" is a word, and no clipped "artificial".
            is_a_code = name.of is not Of.LEVEL or max(map(len, name.column.levels)) < 5
            return _GUESSED * (not is_english or (long == word and len(short) < 6 and is_a_code))
        # As "hgb" does, a measurement may keep only some consonants from the middle.
        is_a_skeleton = short == known and len(long) > 8 and not re.search("[aeiouy]", short)
        if is_a_skeleton and name.takes_amounts and re.match(".*".join(short), long):
            return _GUESSED
        is_a_word = is_english and bool(re.search("[aeiouy]", short))
        return _GUESSED * (not is_a_word and _contracts(short, long, shared))


def _compounded(words: Sequence[str]) -> Iterator[str]:
    """Two words that have synonyms only together, as "part time" has, are one."""
    rest = list(words)
    while rest:
        joined = "".join(rest[:2])
        length = 2 if joined in _LISTED and has_synonyms(joined) and len(joined) > 7 else 1
        yield "".join(rest[:length])
        del rest[:length]


def _contracts(short: str, long: str, shared: int) -> bool:
    """As "mgr" and "matl" do: the word's opening, then some of its consonants up to the last."""
    rest = short[shared:]
    if not shared or re.search("[aeiou]", rest):
        return False
    pattern = rf"{'.*'.join(rest)}[aeiouy]*$"
    return any(re.search(pattern, form[shared:]) for form in (long, stem(long)))


def _blends(known: str, first: str, second: str) -> bool:
    """As "sqft" and "custtype" do: the opening of one word, then the next or its short form."""
    for cut in range(2, min(int(Prefix.similarity(known, first)), len(known) - 2) + 1):
        shared = int(Prefix.similarity(rest := known[cut:], second))
        if shared == len(rest) or _contracts(rest, second, shared):
            return True
    return False


def _all_of(name: Name, strength: float, spelled: bool = True) -> dict[int, Hit]:
    return dict.fromkeys(range(len(name.weights)), Hit(strength, whole=spelled))
