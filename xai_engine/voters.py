"""The flows of one model, whatever they look at, with their scores on held-out samples."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from xai_engine.arrays import Array
from xai_engine.effectiveness import DEFAULT_METRIC, metric_named
from xai_engine.errors import InputError
from xai_engine.panel import Panel
from xai_engine.properties import Property


class Voter(Protocol):
    property: Property
    explainability: float


@dataclass
class Voters[F: Voter]:
    classes: Array
    """Sorted."""
    flows: Sequence[F]
    scores: Callable[[Any], Array]
    """From samples to log-probabilities, as samples x flows x classes."""
    held_out_scores: Array
    held_out_truth: Array
    metric: str = DEFAULT_METRIC
    _panels: dict[str, Panel] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [flow.property.name for flow in self.flows]

    @property
    def opaque(self) -> list[str]:
        """Those that "explainable flows alone" leaves out."""
        return [flow.property.name for flow in self.flows if flow.explainability == 0]

    def panel(self, metric: str | None = None, without: Collection[str] = ()) -> Panel:
        """The vote under another metric, or without the flows of some properties."""
        members = [at for at, name in enumerate(self.names) if name not in without]
        if not members:
            raise InputError("no flow is left to vote")
        metric = metric_named(metric or self.metric)
        if without or (panel := self._panels.get(metric)) is None:
            explainability = np.array([flow.explainability for flow in self.flows])
            panel = Panel(
                self.held_out_scores, self.held_out_truth, explainability, metric, members
            )
            if not without:
                self._panels[metric] = panel
        return panel

    def predict(self, samples: Any) -> Array:
        return np.asarray(self.classes[self.panel().tally(self.scores(samples)).winner])

    def shares(self, samples: Any) -> Array:
        """Each class's share of the vote."""
        return self.panel().tally(self.scores(samples)).confidence
