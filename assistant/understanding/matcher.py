"""The quick reader: sentence vectors and spelling patterns, fitted on the example messages."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from filelock import FileLock
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import prompts
from assistant.understanding import mentions, spelling
from index import Embedder
from xai_engine.arrays import Array
from xai_engine.cache import cache_folder
from xai_engine.progress import progress_bar

# It tells kinds of question apart better than the vector store's model, which is made for topics.
_EMBEDDER, _PREFIX = "intfloat/e5-small-v2", "query: "
_MEANING_WEIGHT, _SMOOTHING = 3.0, 0.1
_CHUNK = 512
_PATTERNS = {
    "letters": {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 2, "sublinear_tf": True},
    "words": {"token_pattern": r"[\w']+|\?", "ngram_range": (1, 2), "sublinear_tf": True},
}


def _recipe() -> str:
    """Changes whenever the examples do, or the code that turns them into weights."""
    code = [
        Path(str(file)).read_bytes() for file in (__file__, mentions.__file__, spelling.__file__)
    ]
    return hashlib.sha256(repr((prompts.examples(), code)).encode()).hexdigest()[:16]


class Matcher:
    """Fitting takes a minute, so its result is kept in the cache folder."""

    def __init__(self) -> None:
        examples = prompts.examples()
        self._kinds, self._embedder = list(examples), Embedder(_EMBEDDER)
        every = (text for texts in examples.values() for text in texts)
        self.speller = spelling.Speller(self._embedder.words, every)
        path = cache_folder() / f"matcher-{_recipe()}.npz"
        with FileLock(cache_folder() / "matcher.lock"):
            if not path.exists():
                np.savez(
                    part := path.with_name("matcher.part.npz"),
                    allow_pickle=False,
                    **self._fitted(examples),
                )
                part.replace(path)
        with np.load(path) as fitted:
            self._weights, self._offsets = fitted["weights"], fitted["offsets"]
            self._patterns = []
            for name, settings in _PATTERNS.items():
                patterns = TfidfVectorizer(vocabulary=fitted[name].tolist(), **settings)
                patterns.idf_ = fitted[f"{name}_idf"]
                self._patterns.append(patterns)

    def _vectors(self, texts: Sequence[str]) -> Array:
        return self._embedder.embed([_PREFIX + text for text in texts]) * _MEANING_WEIGHT

    def _features(self, texts: Sequence[str], vectors: Array) -> sparse.csr_matrix:
        return sparse.hstack([vectors, *(p.transform(texts) for p in self._patterns)], "csr")

    def _fitted(self, examples: Mapping[str, list[str]]) -> dict[str, Array]:
        labelled = [
            (mentions.masked(text, mentions.mentions_in(text, "0123456789")), kind)
            for kind, texts in enumerate(examples.values())
            for text in map(self.speller.tidied, texts)
        ]
        # Texts of like length go together, so that little of the work is padding.
        texts, labels = zip(*sorted(labelled, key=lambda pair: len(pair[0])), strict=True)
        parts = []
        with progress_bar("Learning to read questions, once", sum(map(len, texts))) as bar:
            for start in range(0, len(texts), _CHUNK):
                parts.append(self._vectors(chunk := texts[start : start + _CHUNK]))
                bar.update(sum(map(len, chunk)))
        self._patterns = [TfidfVectorizer(**settings).fit(texts) for settings in _PATTERNS.values()]
        reader = LogisticRegression(alpha=_SMOOTHING, class_weight="balanced", max_iter=300)
        reader.fit(self._features(texts, np.concatenate(parts)), labels)
        arrays = {"weights": np.ascontiguousarray(reader.coef_.T), "offsets": reader.intercept_}
        for name, patterns in zip(_PATTERNS, self._patterns, strict=True):
            arrays[name] = patterns.get_feature_names_out().astype(str)
            arrays[f"{name}_idf"] = patterns.idf_
        return arrays

    def chances(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each masked text, how likely each kind of message is."""
        scores = self._features(texts, self._vectors(texts)) @ self._weights + self._offsets
        return [dict(zip(self._kinds, row, strict=True)) for row in softmax(scores, 1).tolist()]


@cache
def shared_matcher() -> Matcher:
    return Matcher()
