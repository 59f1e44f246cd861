"""Cutting a message where a second question may start, and telling questions from remarks."""

import re

_ASKS = (
    r"(?:why|what|which|who|whose|when|where|how|is|are|was|were|do|does|did|can|could|would|will"
    r"|should|have|has|had|any|anything|show|tell|give|gimme|list|explain|name|find|compare|rank"
    r"|define|describe|let me see|let's see|walk me|talk me|remind me|count|pull up|read|on what"
    r"|isn't|wasn't|aren't|don't you|didn't|doesn't|wouldn't|suppose|try|rotate|turn|drop|remove)"
)
_FILLER = r"(?:(?:and|also|so|but|then|plus|now|ok|okay|oh|well|please|btw|just|anyway|right)\W+)*"
_QUESTION = re.compile(rf"\W*{_FILLER}{_ASKS}(?:'\w+)?\b", re.IGNORECASE)
_BREAK = re.compile(
    rf"(?<=[?!;])\s+|(?<=[^\s.]\.)\s+|(?:,\s*|\s+(?=(?:and|also|then|plus)\b))(?={_FILLER}{_ASKS}\b)",
    re.IGNORECASE,
)
_BARE_JOINT = re.compile(r",? (?:and|\+|&|plus) ", re.IGNORECASE)


def is_question(clause: str) -> bool:
    return clause.endswith("?") or bool(_QUESTION.match(clause))


def clauses_of(text: str) -> list[str]:
    return [clause for clause in _BREAK.split(text) if re.search(r"\w", clause)]


def halves_of(text: str) -> list[str]:
    """The two sides of a lone "and", as in "accuracy and training set size"."""
    halves = _BARE_JOINT.split(text)
    return halves if len(halves) == 2 and all(len(half.split()) > 1 for half in halves) else []
