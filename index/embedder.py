"""Sentences as vectors."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from threading import Lock
from typing import Any

import numpy as np

from index.encoder import Encoder
from index.hub import model_folder, quiet_transformers
from xai_engine.arrays import Array

NAME = "sentence-transformers/all-MiniLM-L6-v2"
_REMEMBERED = 1024


class Embedder:
    """Thousands of texts go through sentence-transformers; for fewer, its import takes longer."""

    def __init__(self, name: str = NAME) -> None:
        self.name, self._folder, self._lock = name, model_folder(name), Lock()
        # Suggested questions come again and again, and one message may be searched for twice.
        self._vector = lru_cache(_REMEMBERED)(lambda text: self._encoder.vector(text))

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._folder)

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer  # takes ten seconds to import

        quiet_transformers()
        return SentenceTransformer(str(self._folder), local_files_only=True)

    def embed(self, texts: Sequence[str]) -> Array:
        """One row of length 1 for each text."""
        return np.array([self._vector(text) for text in texts])

    def embed_many(self, texts: Sequence[str]) -> Array:
        """The same, in batches."""
        with self._lock:
            vectors: Array = self._model.encode(
                list(texts), batch_size=64, normalize_embeddings=True, show_progress_bar=False
            )
        return vectors

    @cached_property
    def words(self) -> frozenset[str]:
        """The common English words, as far as the tokenizer knows them whole."""
        return frozenset(filter(str.isalpha, self._encoder.tokenizer.get_vocab()))


@cache
def embedder() -> Embedder:
    return Embedder()
