"""The quick reader: sentence vectors and spelling patterns, fitted on the example messages."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import batched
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
# A sentence vector is most of the work of a turn, and half of the questions on pictures need none.
_SURE_BY_SPELLING = {"handwriting": 0.9}
_PATTERNS = {
    "letters": {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 2, "sublinear_tf": True},
    "words": {"token_pattern": r"[\w']+|\?", "ngram_range": (1, 2), "sublinear_tf": True},
}


def _recipe(examples: Mapping[str, list[str]]) -> str:
    """Changes whenever the examples do, or the code that turns them into weights."""
    code = [
        Path(str(file)).read_bytes() for file in (__file__, mentions.__file__, spelling.__file__)
    ]
    return hashlib.sha256(repr((examples, code)).encode()).hexdigest()[:16]


def _save(path: Path, arrays: Mapping[str, Array]) -> None:
    np.savez(part := path.with_suffix(".part.npz"), allow_pickle=False, **arrays)
    part.replace(path)


@cache
def _embedder() -> Embedder:
    return Embedder(_EMBEDDER)


def _example_vectors(texts: Sequence[str]) -> Array:
    """Sets share many lines, so each line's vector is kept in the cache folder."""
    path = cache_folder() / f"examples-{_EMBEDDER.replace('/', '-')}.npz"
    known: dict[str, Array] = {}
    if path.exists():
        with np.load(path) as kept:
            known = dict(zip(kept["texts"].tolist(), kept["vectors"], strict=True))
    # Texts of like length go together, so that little of the work is padding.
    if new := sorted(dict.fromkeys(text for text in texts if text not in known), key=len):
        with progress_bar("Learning to read questions, once", sum(map(len, new))) as bar:
            for chunk in batched(new, _CHUNK, strict=False):
                vectors = _embedder().embed_many([_PREFIX + text for text in chunk])
                known.update(zip(chunk, vectors, strict=True))
                bar.update(sum(map(len, chunk)))
        _save(path, {"texts": np.array(list(known)), "vectors": np.array(list(known.values()))})
    return np.array([known[text] for text in texts])


def _with_meaning(spelled: sparse.csr_matrix, vectors: Array) -> sparse.csr_matrix:
    return sparse.hstack([vectors * _MEANING_WEIGHT, spelled], "csr")


def _regression(features: sparse.csr_matrix, labels: Sequence[int]) -> tuple[Array, Array]:
    reader = LogisticRegression(alpha=_SMOOTHING, class_weight="balanced", max_iter=300)
    reader.fit(features, labels)
    return np.ascontiguousarray(reader.coef_.T), reader.intercept_


class Matcher:
    """Fitting takes a minute, so its result is kept in the cache folder."""

    def __init__(self, name: str) -> None:
        examples = prompts.examples(name)
        self._kinds, self._sure = list(examples), _SURE_BY_SPELLING.get(name)
        every = (text for texts in examples.values() for text in texts)
        self.speller = spelling.Speller(_embedder().words, every)
        path = cache_folder() / f"matcher-{_recipe(examples)}.npz"
        with FileLock(cache_folder() / "matcher.lock"):
            if not path.exists():
                _save(path, self._fitted(examples))
        with np.load(path) as fitted:
            self._weights, self._offsets = fitted["weights"], fitted["offsets"]
            if self._sure:
                self._by_spelling = fitted["spelling_weights"], fitted["spelling_offsets"]
            self._patterns = []
            for unit, settings in _PATTERNS.items():
                patterns = TfidfVectorizer(vocabulary=fitted[unit].tolist(), **settings)
                patterns.idf_ = fitted[f"{unit}_idf"]
                self._patterns.append(patterns)

    def _spelling(self, texts: Sequence[str]) -> sparse.csr_matrix:
        return sparse.hstack([pattern.transform(texts) for pattern in self._patterns], "csr")

    def _fitted(self, examples: Mapping[str, list[str]]) -> dict[str, Array]:
        labelled = [
            (mentions.masked(text, mentions.mentions_in(text, "0123456789")), kind)
            for kind, texts in enumerate(examples.values())
            for text in map(self.speller.tidied, texts)
        ]
        texts, labels = zip(*labelled, strict=True)
        self._patterns = [TfidfVectorizer(**settings).fit(texts) for settings in _PATTERNS.values()]
        spelled, arrays = self._spelling(texts), {}
        features = _with_meaning(spelled, _example_vectors(texts))
        arrays["weights"], arrays["offsets"] = _regression(features, labels)
        if self._sure:
            arrays["spelling_weights"], arrays["spelling_offsets"] = _regression(spelled, labels)
        for name, patterns in zip(_PATTERNS, self._patterns, strict=True):
            arrays[name] = patterns.get_feature_names_out().astype(str)
            arrays[f"{name}_idf"] = patterns.idf_
        return arrays

    def chances(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each masked text, how likely each kind of message is."""
        spelled, chances = self._spelling(texts), np.zeros((len(texts), len(self._kinds)))
        unsure = np.arange(len(texts))
        if self._sure:
            weights, offsets = self._by_spelling
            chances = softmax(spelled @ weights + offsets, 1)
            unsure = np.flatnonzero(chances.max(1) < self._sure)
        if len(unsure):
            vectors = _embedder().embed([_PREFIX + texts[at] for at in unsure.tolist()])
            scores = _with_meaning(spelled[unsure], vectors) @ self._weights + self._offsets
            chances[unsure] = softmax(scores, 1)
        return [dict(zip(self._kinds, row, strict=True)) for row in chances.tolist()]


@cache
def shared_matcher(name: str = "handwriting") -> Matcher:
    """`name` is a folder of `prompts/examples`."""
    return Matcher(name)
