"""Sentences as vectors."""

from collections.abc import Sequence
from functools import cache, cached_property
from threading import Lock

from index.hub import model_folder
from xai_engine.arrays import Array

NAME = "sentence-transformers/all-MiniLM-L6-v2"


class Embedder:
    def __init__(self, name: str = NAME) -> None:
        from sentence_transformers import SentenceTransformer  # takes seconds to import

        self.name = name
        self._model = SentenceTransformer(str(model_folder(name)), local_files_only=True)
        self._lock = Lock()

    def embed(self, texts: Sequence[str]) -> Array:
        """One row of length 1 for each text."""
        with self._lock:
            vectors: Array = self._model.encode(
                list(texts), batch_size=64, normalize_embeddings=True, show_progress_bar=False
            )
        return vectors

    @cached_property
    def words(self) -> frozenset[str]:
        """The common English words, as far as the tokenizer knows them whole."""
        return frozenset(filter(str.isalpha, self._model.tokenizer.get_vocab()))


@cache
def embedder() -> Embedder:
    return Embedder()
