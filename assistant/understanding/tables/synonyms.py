"""A last resort for words that fit no name: the column whose sentence vector is nearest."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from assistant.understanding.tables.english import has_synonyms, is_plain
from assistant.understanding.tables.naming import Name
from index.embedder import embedder
from xai_engine.arrays import Array

_ALIKE = 0.55
_MOST_WORDS, _MOST_NAMES = 6, 300


def _gist(name: Name) -> str:
    return " ".join(word for place, word in enumerate(name.words) if not name.is_vague(place))


class Synonyms:
    def __init__(self, names: Iterable[Name]) -> None:
        self._names = [name for name in names if name.words][:_MOST_NAMES]

    @cached_property
    def _vectors(self) -> Array:
        return embedder().embed([_gist(name) for name in self._names])

    def of(self, words: Sequence[str]) -> dict[str, Name]:
        """Words with listed synonyms are left out: vectors put "width" close to "length"."""
        rare = [word for word in words if not (is_plain(word) or has_synonyms(word))][:_MOST_WORDS]
        if not rare or not self._names:
            return {}
        likeness = embedder().embed(rare) @ self._vectors.T
        return {
            word: self._names[row.argmax()]
            for word, row in zip(rare, likeness, strict=True)
            if row.max() >= _ALIKE
        }
