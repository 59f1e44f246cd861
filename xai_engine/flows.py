"""A flow: one property's transform, and one classifier that sees nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from xai_engine.arrays import Array, Pixels
from xai_engine.errors import InputError
from xai_engine.handwriting.ink import SIDE, Ink
from xai_engine.properties import Property

_BATCH = 512


def pictures_of(property: Property, ink: Ink) -> Array:
    """The property's output as samples x layers x 28 x 28."""
    pictures = np.asarray(property.transform(ink))
    if pictures.ndim == 3:
        pictures = pictures[:, None]
    if pictures.ndim != 4 or (len(pictures), *pictures.shape[2:]) != (len(ink), SIDE, SIDE):
        raise InputError(
            f"the property {property.name!r} must give a 28 x 28 picture, or a stack of them, "
            f"for each sample; it gave the shape {pictures.shape} for {len(ink)} samples"
        )
    if pictures.dtype != bool and not (pictures.min() >= 0 and pictures.max() <= 1):
        raise InputError(f"the property {property.name!r} must give values from 0 to 1")
    return pictures


def as_input(pictures: Array) -> Tensor:
    tensor = torch.from_numpy(pictures.astype(np.float32))
    return tensor.contiguous(memory_format=torch.channels_last)


@dataclass
class Flow:
    property: Property
    network: nn.Module
    layers: int
    width: int
    explainability: float

    def scores(self, ink: Ink) -> Array:
        """Log-probabilities of the classes. The flow votes for the highest."""
        with torch.inference_mode():
            logits = self.network(as_input(pictures_of(self.property, ink)))
            return np.asarray(logits.log_softmax(1))


def scores_of(flows: Sequence[Flow], pixels: Pixels) -> Array:
    """Samples x flows x classes."""
    batches = (Ink(pixels[start : start + _BATCH]) for start in range(0, len(pixels), _BATCH))
    return np.concatenate([np.stack([flow.scores(ink) for flow in flows], 1) for ink in batches])
