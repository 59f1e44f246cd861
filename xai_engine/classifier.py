"""The property-based engine as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from xai_engine.arrays import Array
from xai_engine.effectiveness import DEFAULT_METRIC
from xai_engine.errors import InputError
from xai_engine.handwriting.ink import SIDE, as_pixels
from xai_engine.properties import Property
from xai_engine.tables.columns import Table
from xai_engine.voters import Voters
from xai_engine.voting import Tally


class PropertyClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies by a vote of one flow per property.

    For 28 x 28 characters, light on dark, `properties` is `"all"`, `"classic"`, or a list of those
    words, property names and `Property` objects. For a data frame, or rows of any other width, it
    is `"all"` or a mapping from names to lists of columns. `effectiveness` may change after `fit`.
    """

    def __init__(
        self,
        properties: str | Sequence[str | Property] | Mapping[str, Sequence[str | int]] = "all",
        family: str = "cnn",
        effectiveness: str = DEFAULT_METRIC,
        unexplainable: bool = True,
        epochs: float | None = None,
        random_state: int = 0,
        verbose: bool = False,
    ) -> None:
        self.properties = properties
        self.family = family
        self.effectiveness = effectiveness
        self.unexplainable = unexplainable
        self.epochs = epochs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        labels, shape = np.asarray(y), np.shape(X)
        if labels.shape != shape[:1]:
            raise InputError(f"got {len(X)} samples but labels of the shape {labels.shape}")
        self._like: Table | None = None
        self.voters_: Voters[Any]
        if isinstance(self.properties, Mapping) or (len(shape) == 2 and shape[1] != SIDE**2):
            self._fit_table(X, labels)
        else:
            self._fit_pictures(X, labels, self.properties)
        self.classes_, self.flows_ = self.voters_.classes, self.voters_.flows
        return self

    def _fit_pictures(self, X: Any, labels: Array, wanted: str | Sequence[str | Property]) -> None:
        from xai_engine.handwriting.catalogue import chosen_properties
        from xai_engine.handwriting.fitting import fit_voters
        from xai_engine.handwriting.voters import Recipe

        properties = chosen_properties(wanted, self.unexplainable)
        recipe = Recipe(self.family, self.random_state, self.epochs)
        self.voters_, self.held_out_ = fit_voters(
            as_pixels(X), labels, properties, recipe, self.effectiveness, self.verbose
        )

    def _fit_table(self, X: Any, labels: Array) -> None:
        from xai_engine.tables.fitting import Settings, fit_voters
        from xai_engine.tables.frames import table_of

        table, groups = table_of(X), self.properties
        if not isinstance(groups, Mapping) and groups != "all":
            raise InputError('for a table, properties is "all" or maps names to lists of columns')
        settings = Settings(
            groups if isinstance(groups, Mapping) else None,
            self.unexplainable,
            self.effectiveness,
            self.random_state,
            self.verbose,
        )
        fitted = fit_voters(table, labels, settings)
        self.voters_, self.held_out_, self._like = fitted.voters, fitted.held, table[:0]

    def _tally(self, X: Any) -> Tally:
        check_is_fitted(self)
        if self._like is None:
            samples = as_pixels(X)
        else:
            from xai_engine.tables.frames import table_of

            samples = table_of(X, like=self._like).values
        return self.voters_.panel(self.effectiveness).tally(self.voters_.scores(samples))

    def predict(self, X: Any) -> Array:
        winner = self._tally(X).winner
        return np.asarray(self.classes_[winner])

    def decision_function(self, X: Any) -> Array:
        """Each class's share of the vote; for two classes, the second's lead over the first."""
        shares = self._tally(X).confidence
        return np.asarray(shares[:, 1] - shares[:, 0]) if len(self.classes_) == 2 else shares
