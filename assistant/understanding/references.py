"""Which of a conversation's samples a message points at."""

import re

from assistant.understanding.reading import Setting
from knowledgebase.wording import ORDINALS

_PICTURE = r"(?:picture|pic|image|upload|drawing|photo|file|scan)"
_THING = rf"(?:{_PICTURE}|one|sample|digit|letter|character|try|attempt)"
_ORDINAL = rf"(?:{'|'.join(ORDINALS)}|\d{{1,4}}(?:st|nd|rd|th))"
_REFERENCE = re.compile(
    rf"\b(?:the|my) (?P<ordinal>{_ORDINAL})(?: {_THING}\b|(?= *(?:[,.?!]|$|and\b|with\b|to\b"
    r"|vs\b)))"
    rf"|\b(?P<ordinal2>{_ORDINAL}) {_THING}\b"
    rf"|\b{_PICTURE} (?:number |#)?(?P<number>\d{{1,4}})\b"
    rf"|(?P<earlier>\b(?:previous|earlier|other|prior|older|last) {_THING}\b|\bthe one before\b)"
    rf"|(?P<newest>\b(?:latest|newest|new|current|most recent) {_THING}\b)"
)


def referred_to(text: str, setting: Setting, comparing: bool = False) -> list[int]:
    """Sample numbers, counted from 1, in the order in which they are named."""
    count, numbers = len(setting.predictions), []
    for match in _REFERENCE.finditer(text.lower()):
        # With one sample, "the second one" is more likely a neighbour or a runner-up.
        if count < 2 and not comparing and not (match["ordinal"] and re.search(_PICTURE, match[0])):
            continue
        if word := match["ordinal"] or match["ordinal2"]:
            numbers.append(ORDINALS.index(word) + 1 if word in ORDINALS else int(word[:-2]))
        elif match["number"]:
            numbers.append(int(match["number"]))
        elif match["newest"] or (setting.focus and re.match("last|other", match[0])):
            numbers.append(count)
        else:
            numbers.append(max((setting.focus or count) - 1, 1))
    return numbers


def sample_meant(text: str, setting: Setting) -> int | None:
    named = referred_to(text, setting)
    return named[-1] if named else setting.focus


def without_references(text: str) -> str:
    return _REFERENCE.sub("", text.lower())


def compared(text: str, setting: Setting, surely: bool) -> tuple[int, int] | None:
    """The two samples to compare. Unless that is `surely` asked for, one must be named."""
    count = len(setting.predictions)
    named, current = referred_to(text, setting, surely), setting.focus or count
    if not surely and not (named and re.search(r"\b(?:it|this|compare)\b", text.lower())):
        return None
    if len(set(named)) > 1:
        return named[0], named[-1]
    others = [number for number in named if number != current]
    return current, others[0] if others else current - 1 or count
