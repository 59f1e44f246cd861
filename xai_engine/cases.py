"""Case-based explanation: how far the nearest training cases agree with a prediction."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.explanation import Neighbour, Precedents
from xai_engine.neighbours import ExactSearch


def neighbour_weights(distances: Array, counts: Array, balance: Array) -> Array:
    """Each case's share of WN for each class. `counts` has one more axis, for the classes."""
    weights = counts * balance / (distances[..., None] + 1) ** 2
    return np.asarray(weights / weights.sum((-2, -1), keepdims=True))


def _rows(samples: Any) -> Array:
    checked: Array = check_array(samples, allow_nd=True)
    return checked.reshape(len(checked), -1)


class CaseExplainer(BaseEstimator):  # type: ignore[misc]
    """Explains any classifier's predictions by precedent.

    Identical training samples form one case, and `k` counts cases. Distances are divided by
    `unit`, so `unit=255` measures byte pixels as if they ran from 0 to 1.
    """

    def __init__(self, k: int = 10, unit: float = 1.0) -> None:
        self.k = k
        self.unit = unit

    def fit(self, X: Any, y: Any, ids: Sequence[str] | None = None) -> Self:
        rows = _rows(X)
        if len(rows) != len(y):
            raise InputError(f"got {len(rows)} samples but {len(y)} labels")
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        numbers: dict[bytes, int] = {}
        # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
        case_of = np.array([numbers.setdefault((row + 0).tobytes(), len(numbers)) for row in rows])
        self._members = np.argsort(case_of, kind="stable")
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(case_of))])
        self._first = self._members[self._starts[:-1]]
        self._counts = np.zeros((len(numbers), len(self.classes_)), np.int32)
        np.add.at(self._counts, (case_of, labels), 1)
        sizes = self._counts.sum(0)
        self.balance_ = sizes.max() / sizes
        self.n_features_in_ = rows.shape[1]
        self._ids = ids
        self._search = ExactSearch(rows[self._first])
        return self

    def _nearest(self, X: Any, k: int | None, among: Array | None = None) -> tuple[Array, Array]:
        check_is_fitted(self)
        queries, k = _rows(X), self.k if k is None else k
        if queries.shape[1] != self.n_features_in_:
            raise InputError(f"expected {self.n_features_in_} features, got {queries.shape[1]}")
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        distances, cases = self._search.nearest(queries, k, among)
        return distances / self.unit, cases

    def kneighbors(
        self, X: Any, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Array, Array] | Array:
        """Distances and row numbers in the training data, as in scikit-learn: copies count."""
        k = self.k if n_neighbors is None else n_neighbors
        distances, cases = self._nearest(X, k)
        if k > len(self._members):
            raise InputError(f"asked for {k} neighbours among {len(self._members)} samples")
        if len(self._first) < len(self._members):
            nearest = [self._copies(*found, k) for found in zip(distances, cases, strict=True)]
            distances, cases = (np.array(part) for part in zip(*nearest, strict=True))
        return (distances, cases) if return_distance else cases

    def _copies(self, distances: Array, cases: Array, k: int) -> tuple[Array, Array]:
        copies = [self._members[self._starts[case] : self._starts[case + 1]][:k] for case in cases]
        rows, spread = np.concatenate(copies), np.repeat(distances, [len(c) for c in copies])
        best = np.lexsort((rows, spread))[:k]
        return spread[best], rows[best]

    def explain(self, X: Any, predictions: Any, k: int | None = None) -> list[Precedents]:
        """The precedents of each sample. `predictions` are labels, or a classifier to ask."""
        if hasattr(predictions, "predict"):
            predictions = predictions.predict(X)
        elif callable(predictions):
            predictions = predictions(X)
        predictions = np.asarray(predictions)
        if predictions.shape != (len(X),) or not np.isin(predictions, self.classes_).all():
            raise InputError("expected one predicted label per sample, from the training labels")
        labels = [str(self.classes_[at]) for at in np.searchsorted(self.classes_, predictions)]
        return [
            Precedents(prediction=label, neighbours=self._neighbours(distances, cases))
            for label, distances, cases in zip(labels, *self._nearest(X, k), strict=True)
        ]

    def nearest_of(self, sample: Array, label: object) -> Neighbour:
        """The nearest case of one class, however far it is."""
        among = self._counts[:, list(self.classes_).index(label)] > 0
        distances, cases = self._nearest(sample[None], 1, among)
        return next(n for n in self._neighbours(distances[0], cases[0]) if n.label == str(label))

    def _neighbours(self, distances: Array, cases: Array) -> list[Neighbour]:
        counts, rows = self._counts[cases], self._first[cases]
        weights = neighbour_weights(distances, counts, self.balance_)
        return [
            Neighbour(
                id=f"train:{rows[at]}" if self._ids is None else self._ids[rows[at]],
                label=str(self.classes_[label]),
                count=counts[at, label].item(),
                distance=distances[at].item(),
                weight=weights[at, label].item(),
            )
            for at, label in zip(*np.nonzero(counts), strict=True)
        ]
