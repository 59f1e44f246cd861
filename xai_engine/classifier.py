"""The property-based engine as a scikit-learn estimator."""

from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from xai_engine.arrays import Array
from xai_engine.effectiveness import DEFAULT_METRIC, metric_named
from xai_engine.errors import InputError
from xai_engine.families import family_named
from xai_engine.flows import Flow, scores_of
from xai_engine.handwriting.catalogue import chosen_properties
from xai_engine.handwriting.ink import as_pixels
from xai_engine.handwriting.styles import with_other_styles
from xai_engine.panel import Panel
from xai_engine.properties import Property
from xai_engine.rebuilding import explainabilities
from xai_engine.splitting import held_out_rows
from xai_engine.training import Plan, train_flows


class PropertyClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies 28 x 28 characters, light on dark, by a vote of one flow per property.

    `properties` is `"all"`, `"classic"`, or a list of those words, property names and `Property`
    objects. `effectiveness` may be changed after `fit`.
    """

    def __init__(
        self,
        properties: str | Sequence[str | Property] = "all",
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
        properties = chosen_properties(self.properties, self.unexplainable)
        build, _ = family_named(self.family), metric_named(self.effectiveness)
        pixels, y = as_pixels(X), np.asarray(y)
        if y.shape != (len(pixels),):
            raise InputError(f"got {len(pixels)} samples but labels of the shape {y.shape}")
        self.held_out_ = held = held_out_rows(pixels, y, self.random_state)
        classes, labels = np.unique(y, return_inverse=True)
        measured = explainabilities(properties, pixels[~held], pixels[held], self.verbose)
        flows = train_flows(
            properties,
            build,
            *with_other_styles(pixels[~held], labels[~held], classes, self.random_state),
            Plan.for_size(int((~held).sum()), self.epochs),
            self.random_state,
            "Training the flows" if self.verbose else None,
        )
        for flow, explainability in zip(flows, measured, strict=True):
            flow.explainability = explainability
        return self.restored(classes, flows, scores_of(flows, pixels[held]), labels[held])

    def restored(self, classes: Array, flows: list[Flow], scores: Array, truth: Array) -> Self:
        """Take fitted flows, with their scores on held-out samples and those samples' classes."""
        self.classes_, self.flows_ = classes, flows
        self.held_out_scores_, self.held_out_truth_ = scores, truth
        self._panels: dict[tuple[str, tuple[int, ...]], Panel] = {}
        return self

    @property
    def opaque_(self) -> list[str]:
        """The properties whose X is below 1. "Explainable flows alone" leaves these out."""
        return [flow.property.name for flow in self.flows_ if flow.explainability < 1]

    def panel(self, metric: str | None = None, without: Collection[str] = ()) -> Panel:
        """The vote under another metric, or without the flows of some properties."""
        check_is_fitted(self)
        members = tuple(at for at, f in enumerate(self.flows_) if f.property.name not in without)
        if not members:
            raise InputError("no flow is left to vote")
        key = metric_named(metric or self.effectiveness), members
        if (panel := self._panels.get(key)) is None:
            explainability = np.array([flow.explainability for flow in self.flows_])
            panel = Panel(self.held_out_scores_, self.held_out_truth_, explainability, *key)
            if not without:
                self._panels[key] = panel
        return panel

    def flow_scores(self, X: Any) -> Array:
        """Log-probabilities, as samples x flows x classes."""
        check_is_fitted(self)
        return scores_of(self.flows_, as_pixels(X))

    def predict(self, X: Any) -> Array:
        winner = self.panel().decide(self.flow_scores(X)).tally.winner
        return np.asarray(self.classes_[winner])

    def decision_function(self, X: Any) -> Array:
        """Each class's share of the vote; for two classes, the second's lead over the first."""
        shares = self.panel().decide(self.flow_scores(X)).tally.confidence
        return np.asarray(shares[:, 1] - shares[:, 0]) if len(self.classes_) == 2 else shares
