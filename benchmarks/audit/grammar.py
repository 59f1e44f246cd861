"""Sentence patterns: `<slot>` captures a value, `{a|b}` captures a choice, `[...]` is optional.

A pattern must match the whole sentence, so an added "not" is never passed over.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from benchmarks.audit.figures import Figure, Rate, Some

type Slots = tuple[tuple[str, str, Callable[[str], Any]], ...]
"""Further slots: the name of each, what it matches, and what reads the match."""

PLURALS = (
    *("zeros", "ones", "twos", "threes", "fours"),
    *("fives", "sixes", "sevens", "eights", "nines"),
)
_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth"),
    *("sixth", "seventh", "eighth", "ninth", "tenth"),
)
_FEATURES = {"closed loop": "loops", "stroke end": "ends", "crossing": "crossings"}
_AND = r"(?:,? (?:and|or) |[,;] )"
_COUNT = r"\d{1,3}(?:,\d{3})+|\d+"
_PERCENT = r"under 0\.1%|over 99\.9%|\d+(?:\.\d+)?%"
_LETTER = r"(?:[Cc]apital [^\W\d_a-z]|[Ll]ower-case [^\W\d_A-Z])"


class UnreadableError(Exception):
    """Part of a sentence has no known form."""


def _count(text: str) -> int:
    words = {"no": 0, "none": 0, "once": 1, "twice": 2}
    return words[text] if text in words else int(re.sub(r"\D", "", text))


def _label(text: str) -> str:
    if quoted := re.search("“(.*)”", text):
        return quoted[1]
    return str(PLURALS.index(text)) if text in PLURALS else text.removesuffix("’s")[-1]


def _has(text: str) -> tuple[str, int]:
    count, noun = text.split(" ", 1)
    return _FEATURES[noun.removesuffix("s")], _count(count)


def _rate(text: str) -> Rate:
    return Rate(tuple(map(Figure, re.findall(_PERCENT, text.replace("a 95% interval", "")))))


def _turnout(text: str) -> tuple[int, int]:
    numbers = [int(number) for number in re.findall(r"\d+", text)] or [1]
    return numbers[0], numbers[-1]


def _ordinal(text: str) -> int:
    return _ORDINALS.index(text) + 1 if text in _ORDINALS else _count(text)


@cache
def _slots(voters: tuple[str, ...]) -> dict[str, tuple[str, Callable[[str], Any]]]:
    names = {"raw pixels" if voter == "raw" else voter: voter for voter in voters}
    # Longest first, or "stroke directions" would be read as "stroke".
    voter = f"(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})"

    def some(text: str) -> Some:
        others = re.search(r"(\d+) others?$", text)
        return Some([names[n] for n in re.findall(voter, text)], int(others[1]) if others else 0)

    interval = f", with a 95% interval of (?:{_PERCENT}) to (?:{_PERCENT})"
    return {
        "text": (".+?", str),
        "count": (f"{_COUNT}|none", _count),
        "times": (f"once|twice|(?:{_COUNT}) times", _count),
        "ordinal": (rf"{'|'.join(_ORDINALS)}|\d+(?:st|nd|rd|th)", _ordinal),
        "share": (f"{_PERCENT}|none", Figure),
        "figure": (r"\d+(?:\.\d+)?", Figure),
        "rate": (f"not known|(?:{_PERCENT})(?:{interval})?", _rate),
        "class": (rf"(?:[Aa]n? |The digit )?(?:\d|{_LETTER})|(?:The class )?“[^”]+”", _label),
        "classes": (f"{'|'.join(PLURALS)}|{_LETTER}’s|“[^”]+” (?:samples|rows|gates)", _label),
        "has": (rf"(?:no|\d+) (?:{'|'.join(_FEATURES)})s?", _has),
        "voter": (voter, names.__getitem__),
        "voters": (rf"{voter}(?:{_AND}{voter})*(?:{_AND}\d+ others?)?", some),
        "turnout": (r"my only voter|all \d+ of my voters|\d+ of my \d+ voters", _turnout),
    }


@cache
def _compiled(
    pattern: str, voters: tuple[str, ...], slots: Slots, ending: str
) -> tuple[re.Pattern[str], list[Callable[[str], Any]]]:
    known = _slots(voters) | {name: (regex, reader) for name, regex, reader in slots}
    source, readers = "", []
    for part in re.split(r"(<\w+>|\{.*?\}|[\[\]])", pattern):
        if part == "<and>":
            source += _AND
        elif part.startswith("<"):
            regex, reader = known[part[1:-1]]
            source += f"({regex})"
            readers.append(reader)
        elif part.startswith("{"):
            source += f"({'|'.join(map(re.escape, part[1:-1].split('|')))})"
            readers.append(str)
        else:
            source += {"[": "(?:", "]": ")?"}.get(part, re.escape(part))
    return re.compile(source + ending), readers


def _values(match: re.Match[str], readers: list[Callable[[str], Any]]) -> list[Any]:
    pairs = zip(readers, match.groups(), strict=True)
    return [None if text is None else read(text) for read, text in pairs]


def read(pattern: str, text: str, voters: tuple[str, ...] = (), slots: Slots = ()) -> list[Any]:
    """The values of the slots and choices, in order; None for each that is left out."""
    regex, readers = _compiled(pattern, voters, slots, "")
    if not (match := regex.fullmatch(text)):
        raise UnreadableError(text)
    return _values(match, readers)


def items(
    pattern: str, text: str, voters: tuple[str, ...] = (), slots: Slots = ()
) -> list[list[Any]]:
    """The values of each item of a list such as "a, b and c"."""
    regex, readers = _compiled(pattern, voters, slots, f"(?:$|{_AND}(?!$))")
    found, at = [], 0
    while at < len(text):
        if not (match := regex.match(text, at)) or match.end() == at:
            raise UnreadableError(text)
        found.append(_values(match, readers))
        at = match.end()
    return found


def sentences(text: str, names: Iterable[str] = ()) -> list[str]:
    """A full stop inside one of the user's `names` ends no sentence."""
    for name in names:
        text = text.replace(name, name.replace(" ", "\0"))
    return [part.replace("\0", " ") for part in re.split(r"(?<=[.?!]) +", text.strip())]
