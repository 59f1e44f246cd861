"""Cutting a message where a second question may start, and telling questions from remarks."""

import re
from dataclasses import dataclass

_ASKS = (
    r"(?:why|what|which|who|whose|when|where|how|is|are|was|were|do|does|did|can|could|would|will"
    r"|should|have|has|had|any|anything|show|tell|give|gimme|list|explain|name|find|compare|rank"
    r"|define|describe|let me see|let's see|walk me|talk me|remind me|count|pull up|read|on what"
    r"|isn't|wasn't|aren't|don't you|didn't|doesn't|wouldn't|suppose|try|rotate|turn|drop|remove)"
)
_JOINT = r"(?:and|also|then|plus|btw|oh and|next|second(?:ly)?|while you're at it)"
_FILLER = rf"(?:(?:{_JOINT}|so|but|now|ok|okay|oh|well|please|just|anyway|right|if so)\W+)*"
_QUESTION = re.compile(rf"\W*{_FILLER}{_ASKS}(?:'\w+)?\b", re.IGNORECASE)
_BREAK = re.compile(
    rf"(?<=[?!;])\s+|(?<=[^\s.]\.)\s+|(?:,\s*|(?<!\band)\s+(?={_JOINT}\b))(?={_FILLER}{_ASKS}\b)",
    re.IGNORECASE,
)
_BARE_JOINT = re.compile(r",? (?:and|\+|&|plus) (?!not\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    text: str
    asks: bool
    """Whether it has the form of a question or a request."""
    stands_apart: bool
    """Whether the wording sets it off from the part before, as a question of its own."""
    doubtful: bool = False
    """Whether it was cut at a bare "and", which may as well join two words."""


def parts_of(text: str) -> list[Part]:
    pieces = [piece for piece in _BREAK.split(text) if re.search(r"\w", piece)]
    if len(pieces) < 2:
        halves = _BARE_JOINT.split(text)
        return [Part(half, True, True, True) for half in halves] if len(halves) == 2 else []
    joined = [bool(re.match(rf"{_JOINT}\b", piece, re.IGNORECASE)) for piece in pieces]
    parts = []
    for at, piece in enumerate(pieces):
        opens = bool(_QUESTION.match(piece))
        runs_on = (
            joined[at + 1 : at + 2] == [True]
            and piece[-1] not in ".!"
            and len(piece.split()) < 8
            and piece[:2] not in {"I ", "I'"}
        )
        after_a_question = at > 0 and pieces[at - 1].endswith("?") and len(piece.split()) > 2
        asks = opens or runs_on or piece.endswith("?")
        parts.append(Part(piece, asks, joined[at] or (opens and after_a_question)))
    return parts
