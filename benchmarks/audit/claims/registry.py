"""Sentence patterns, each with the function that says whether such a sentence is true."""

from collections.abc import Callable

type Check = Callable[..., object]

CLAIMS: dict[str, Check] = {}


def claim(*patterns: str) -> Callable[[Check], Check]:
    """The check gets the scene and then the pattern's values. Wordings of one claim share it."""

    def register(check: Check) -> Check:
        CLAIMS.update(dict.fromkeys(patterns, check))
        return check

    return register
