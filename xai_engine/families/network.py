"""A trained classifier of any family, kept as plain arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from xai_engine.arrays import Array
from xai_engine.families import family_named
from xai_engine.families.folded import FoldedCnn


@dataclass(eq=False)
class Network:
    family: str
    layers: int
    classes: int
    width: int
    weights: Mapping[str, Array]

    @property
    def needs_torch(self) -> bool:
        return self.family != "cnn"

    @cached_property
    def logits(self) -> Callable[[Array], Array]:
        return self.in_torch() if self.needs_torch else FoldedCnn(self.weights).logits

    def in_torch(self) -> Callable[[Array], Array]:
        from xai_engine.families.modules import logits_of, restored

        module = family_named(self.family)(self.layers, self.classes, self.width)
        return partial(logits_of, restored(module, self.weights))
