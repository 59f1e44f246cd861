"""The flows that look at pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from xai_engine.arrays import Array
from xai_engine.flows import Flow, scores_of
from xai_engine.voters import Voters


@dataclass(frozen=True)
class Recipe:
    family: str = "cnn"
    seed: int = 0
    epochs: float | None = None


class PictureVoters(Voters[Flow]):
    def __init__(
        self, classes: Array, flows: Sequence[Flow], scores: Array, truth: Array, metric: str
    ) -> None:
        super().__init__(classes, flows, partial(scores_of, flows), scores, truth, metric)

    @property
    def opaque(self) -> list[str]:
        """An X below 1 means that the picture can partly be rebuilt from what the flow sees."""
        return [flow.property.name for flow in self.flows if flow.explainability < 1]
