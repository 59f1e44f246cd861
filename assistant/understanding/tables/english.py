"""What English words mean, as far as questions about a table need it."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from Stemmer import Stemmer
from text_to_num import alpha2digit

_SOURCE = tomllib.loads((files(__package__) / "english.toml").read_text("utf-8"))
_ALIKE, _DERIVED = 0.9, 0.95
_SHORTEST_ROOT = 4
# As in "illiterate" and "dissatisfied", but not "income" or "discount".
NEGATIVE_PREFIX = r"^(?:il(?=l)|ir(?=r)|im(?=[mp])|in|dis)(?=\w{4,}(?:te|al|ar|ve|nt|ied|le|re)$)"
_PAST_FORMS, _OTHER_FORMS = (
    dict(pair.split(":") for pair in pairs.split()) for pairs in _SOURCE["irregular"].values()
)
_IRREGULAR = _PAST_FORMS | _OTHER_FORMS


def _american(word: str) -> str:
    word = re.sub(r"(?<=\w{3})ou(?=r)", "o", word.replace("inium", "inum"))
    return re.sub(r"(?<=\w{4}i)s(?=e[drs]?$|ation|ing$)", "z", word)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    # The stemmer leaves the plural of an abbreviation, such as "pmts", alone.
    word = re.sub(r"^([^\Waeiouy]{3,})s$", r"\1", word)
    # A stemmer must not be shared between threads, and costs little to make.
    return str(Stemmer("english", 0).stemWord(_american(word)))


@lru_cache(maxsize=20_000)
def in_digits(words: str) -> str:
    return str(alpha2digit(words, "en", 0))


class Words:
    """A list of words that also holds their inflections."""

    def __init__(self, words: str) -> None:
        self.pattern = f"(?:{'|'.join(words.split())})"
        self._stems = set(map(stem, words.split()))

    def __contains__(self, word: str) -> bool:
        return stem(word) in self._stems


class Nouns(Words):
    """Only plurals count: a "driver" is somebody, and "drive" is not."""

    def __init__(self, words: str) -> None:
        singular = words.split()
        plural = [f"{word[:-1]}ies" if word.endswith("ry") else f"{word}s" for word in singular]
        self.pattern = f"(?:{'|'.join(singular + plural)})"
        self._forms = {*singular, *plural}

    def __contains__(self, word: str) -> bool:
        return word in self._forms


_WORDS = _SOURCE["words"]
FUNCTION = frozenset(_WORDS["function"].split())
GREATER, LESSER = (frozenset(_WORDS[name].split()) for name in ("greater", "lesser"))
VAGUE, ASKING, UP, DOWN = (Words(_WORDS[name]) for name in ("vague", "asking", "up", "down"))
THINGS, _NOT_ASKING = (frozenset(_WORDS[name].split()) for name in ("things", "not_asking"))
PEOPLE, ROWS = Nouns(_WORDS["people"]), Nouns(_WORDS["rows"])
KEYWORDS = sorted(
    {*" ".join([*_SOURCE["alike"], *map(" ".join, _SOURCE["opposites"]), *_WORDS.values()]).split()}
)
STATES = {pair[:2]: pair[3:].replace("_", " ") for pair in _SOURCE["codes"]["states"].split()}
INFLECTING = f"{_WORDS['up']} {_WORDS['down']} exclude".split()
MEASURES = {measure: Words(words) for measure, words in _SOURCE["measures"].items()}
SOMEBODY = rf"(?:{PEOPLE.pattern}|{ROWS.pattern}|those|these|ones)"
BE = r"(?:is|are|was|were|be|been|being)"
PAST = rf"(?:were|was|had|did|got|[a-z]{{2,}}(?<!ag)(?<!e)ed|{'|'.join(_PAST_FORMS)})"
HAVE = r"(?:has|have|had|having)"
STATISTIC = (
    r"(?:average|mean|median|typical|highest|lowest|maximum|minimum|max|min|how"
    r"|(?:range|spread|distribution|deviation|values) of)(?: the| their| her| his)?"
)
DESCRIBES_PEOPLE = Words(" ".join(side for pair in _SOURCE["opposites"][:2] for side in pair))


@dataclass(frozen=True)
class Unit:
    measure: str
    size: float


UNITS = {
    spelling: Unit(measure, size)
    for measure, units in _SOURCE["units"].items()
    for words, size in units.items()
    for word in words.split()
    for spelling in (word, f"{word}s")
}


def is_plain(word: str) -> bool:
    """Whether any question might hold the word, whatever the table."""
    asks = word in ASKING and word not in _NOT_ASKING
    return asks or word in FUNCTION or word in PEOPLE or word in ROWS


class Sense(NamedTuple):
    """Two words match where they share a `key`; one denies the other if `denies` differs."""

    key: str
    strength: float
    denies: bool


def _listed_senses() -> dict[str, list[Sense]]:
    senses = defaultdict(list)
    for words in _SOURCE["alike"]:
        for word in words.split():
            senses[stem(word)].append(Sense(words, _ALIKE, False))
    for sides in _SOURCE["opposites"]:
        for denies, words in enumerate(sides):
            for word in words.split():
                senses[stem(word)].append(Sense(sides[0], _ALIKE, bool(denies)))
    return dict(senses)


_SENSES = _listed_senses()


def unclipped(word: str) -> str:
    """A word with listed synonyms, as "vehicle" is for "veh", if only one begins so."""
    longer: list[str] = [
        full for words in _SOURCE["alike"] for full in words.split() if full.startswith(word)
    ]
    is_clear = len(word) > 2 and len({_SENSES[stem(full)][0] for full in longer}) == 1
    return longer[0] if is_clear else word


def has_synonyms(word: str) -> bool:
    return stem(word) in _SENSES


def senses(word: str, is_english: Callable[[str], bool]) -> Iterator[Sense]:
    """The word's own stem, its root's as in "jobless" or "owner", and those of their synonyms."""
    roots = [(word, 1.0, False)]
    for root, denies in (
        (word.removeprefix("un"), True),
        (word.removeprefix("non"), True),
        (re.sub(NEGATIVE_PREFIX, "", word), True),
        (word.removesuffix("free"), True),
        (word.removesuffix("less"), True),
        (word.removesuffix("s").removesuffix("er"), False),
        (word[:-2] if word.endswith("ers") else word, False),
        (re.sub(r"(?<=\w{4})(?:y|ies)$", "", word), False),
        (word.removesuffix("s")[:-1] if word.endswith(("an", "ans")) else word, False),
        (re.sub(r"([dgnt])\1y$", r"\1", word), False),
        (re.sub(r"(?<=th|st)ern$", "", word), False),
        (_IRREGULAR.get(word, word), False),
        (re.sub(r"missions?$", "mit", word), False),
        (word[:-1] if word.endswith(("ven", "ken", "own")) else word, False),
    ):
        long_enough = (
            len(root) >= _SHORTEST_ROOT
            or root in _SENSES
            or word in _IRREGULAR
            or word == f"{root}{root[-1:]}y"
        )
        if (
            root != word
            and long_enough
            and (is_english(root) or root.endswith("ed"))
            and word not in FUNCTION
            and not (word.endswith(("y", "ies")) and is_plain(root) and not denies)
        ):
            roots.append((root, _DERIVED, denies))
    for root, strength, denies in roots:
        yield Sense(stem(root), strength, denies)
        for sense in _SENSES.get(stem(root), ()):
            yield Sense(sense.key, sense.strength * strength, sense.denies != denies)
