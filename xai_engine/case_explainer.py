"""The case-based engine as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted

from xai_engine.arrays import Array
from xai_engine.cases import Cases, flat
from xai_engine.errors import InputError
from xai_engine.explanation import Precedents


def _is_plain(X: Any) -> bool:
    is_numbers = type(X) is np.ndarray and X.dtype.kind in "uif" and X.ndim > 1 and X.size > 0
    return is_numbers and bool(np.isfinite(X).all())


class CaseExplainer(BaseEstimator):  # type: ignore[misc]
    """Explains any classifier's predictions by precedent.

    Identical training samples form one case, and `k` counts cases. Distances are divided by
    `unit`, so `unit=255` measures byte pixels as if they ran from 0 to 1.
    """

    def __init__(self, k: int = 10, unit: float = 1.0) -> None:
        self.k = k
        self.unit = unit

    def fit(self, X: Any, y: Any, ids: Sequence[str] | None = None) -> Self:
        rows = flat(check_array(X, allow_nd=True, copy=True))
        if len(rows) != len(y):
            raise InputError(f"got {len(rows)} samples but {len(y)} labels")
        self._cases = Cases(rows, np.asarray(y), ids, self.unit)
        self._cases.prepare()
        self.classes_, self.balance_ = self._cases.classes, self._cases.balance
        self.n_samples_fit_, self.n_features_in_ = rows.shape
        return self

    def _checked(self, X: Any, k: int | None) -> tuple[Array, int]:
        # scikit-learn's checks take as long as a search, so they get only what may fail them.
        if not (hasattr(self, "_cases") and _is_plain(X)):
            check_is_fitted(self)
            X = check_array(X, allow_nd=True)
        queries, k = flat(X), self.k if k is None else k
        if queries.shape[1] != self.n_features_in_:
            raise InputError(f"expected {self.n_features_in_} features, got {queries.shape[1]}")
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        return queries, k

    def kneighbors(
        self, X: Any, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Array, Array] | Array:
        """Distances and row numbers in the training data, as in scikit-learn: copies count."""
        queries, k = self._checked(X, n_neighbors)
        if k > self.n_samples_fit_:
            raise InputError(f"asked for {k} neighbours among {self.n_samples_fit_} samples")
        distances, rows = self._cases.nearest_rows(queries, k)
        return (distances, rows) if return_distance else rows

    def explain(self, X: Any, predictions: Any, k: int | None = None) -> list[Precedents]:
        """The precedents of each sample. `predictions` are labels, or a classifier to ask."""
        queries, k = self._checked(X, k)
        if hasattr(predictions, "predict"):
            predictions = predictions.predict(X)
        elif callable(predictions):
            predictions = predictions(X)
        predictions = np.asarray(predictions)
        if predictions.shape != (len(X),) or not np.isin(predictions, self.classes_).all():
            raise InputError("expected one predicted label per sample, from the training labels")
        labels = self.classes_[np.searchsorted(self.classes_, predictions)]
        return self._cases.precedents(queries, labels, k)
