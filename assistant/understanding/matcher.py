"""The quick reader: sentence vectors and spelling patterns, fitted on the example messages."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file, save
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

import prompts
from assistant.understanding.mentions import masked, mentions_in
from assistant.understanding.spelling import Speller
from index import Embedder, embedder
from xai_engine.arrays import Array
from xai_engine.cache import cache_folder
from xai_engine.progress import progress_bar

_DIGITS = tuple("0123456789")
_MEANING_WEIGHT, _SMOOTHING = 2.0, 0.1
_CHUNK = 256


class Matcher:
    """Fitting takes a while, so its result is kept in the cache folder."""

    def __init__(self, embedder: Embedder) -> None:
        examples = prompts.examples()
        self.kinds = list(examples)
        self.speller = Speller(embedder.words, (t for texts in examples.values() for t in texts))
        self._embedder = embedder
        tidied = [self.speller.tidied(text) for texts in examples.values() for text in texts]
        texts = [masked(text, mentions_in(text, _DIGITS)) for text in tidied]
        self._patterns = make_union(
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
            TfidfVectorizer(token_pattern=r"[\w']+|\?", ngram_range=(1, 2), sublinear_tf=True),
        ).fit(texts)
        labels = np.repeat(range(len(examples)), [len(texts) for texts in examples.values()])
        columns = self._patterns.get_feature_names_out().tolist()
        recipe = (embedder.name, texts, labels.tolist(), columns, _MEANING_WEIGHT, _SMOOTHING)
        path = cache_folder() / f"matcher-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}"
        with FileLock(cache_folder() / "matcher.lock"):
            if not path.exists():
                path.with_suffix(".part").write_bytes(save(self._fitted(texts, labels)))
                path.with_suffix(".part").replace(path)
        fitted = load_file(path)
        self._weights, self._offsets = fitted["weights"], fitted["offsets"]

    def _features(self, texts: Sequence[str], vectors: Array) -> sparse.csr_matrix:
        return sparse.hstack([vectors * _MEANING_WEIGHT, self._patterns.transform(texts)], "csr")

    def _fitted(self, texts: list[str], labels: Array) -> dict[str, Array]:
        # Texts of like length go together, so that little of the work is padding.
        order = np.argsort([len(text) for text in texts], kind="stable")
        texts, parts = [texts[at] for at in order], []
        with progress_bar("Learning to read questions, once", len(texts)) as bar:
            for start in range(0, len(texts), _CHUNK):
                parts.append(self._embedder.embed(texts[start : start + _CHUNK]))
                bar.update(len(parts[-1]))
        fitted = LogisticRegression(alpha=_SMOOTHING, class_weight="balanced", max_iter=300)
        fitted.fit(self._features(texts, np.concatenate(parts)), labels[order])
        return {"weights": np.ascontiguousarray(fitted.coef_.T), "offsets": fitted.intercept_}

    def chances(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each masked text, how likely each kind of message is."""
        scores = self._features(texts, self._embedder.embed(texts)) @ self._weights + self._offsets
        return [dict(zip(self.kinds, row, strict=True)) for row in softmax(scores, 1).tolist()]


@cache
def shared_matcher() -> Matcher:
    return Matcher(embedder())
