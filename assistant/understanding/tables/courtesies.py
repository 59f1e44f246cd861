"""Polite words around a question, which say nothing of what it asks."""

import re

_OPENING = re.compile(
    r"^(?:(?:(?:a |one )?(?:quick|another|last|more) (?:question|thing)"
    r"|sorry to bother you(?:, but)?"
    r"|(?:based on|according to) (?:the|this|your) (?:data|model)(?=,)|i was wondering(?=,)"
    r"|(?:hi|hello|hey)(?: there)?(?=[,.!]))[,.:!]? )+",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    (
        r"(?<!\bno),? (?:many )?(?:thanks|thank you|thx)(?: a lot| (?:very|so) much"
        r"| in advance)?[.!]*$"
    ),
    re.IGNORECASE,
)
_SHORTEST_QUESTION = 3


def without_courtesies(text: str) -> str:
    """What is left of a short message would be no question, so that stays whole."""
    rest = _CLOSING.sub("", _OPENING.sub("", text))
    return rest if len(rest.split()) >= _SHORTEST_QUESTION else text
