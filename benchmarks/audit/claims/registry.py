"""Sentence patterns, each with the function that says whether such a sentence is true."""

from collections.abc import Callable, Collection, Mapping

type Check = Callable[..., object]


class Claims(dict[str, Check]):
    def claim(self, *patterns: str) -> Callable[[Check], Check]:
        """The check gets the scene and then the pattern's values. A claim's wordings share it."""

        def register(check: Check) -> Check:
            self.update(dict.fromkeys(patterns, check))
            return check

        return register

    def adopt(self, checks: Collection[Check], words: Mapping[str, str]) -> None:
        """Claims about handwriting that another kind of data makes too, in its own `words`."""
        for pattern, check in CLAIMS.items():
            if check in checks:
                for old, new in words.items():
                    pattern = pattern.replace(old, new)
                self[pattern] = check


CLAIMS = Claims()
claim = CLAIMS.claim
