"""A flow: one property's transform, and one classifier that sees nothing else."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from xai_engine.arrays import Array, Pixels
from xai_engine.errors import InputError
from xai_engine.families.network import Network
from xai_engine.handwriting.ink import SIDE, Ink
from xai_engine.properties import Property
from xai_engine.threads import cores

_BATCH = 512
_WORTH_THREADS = 200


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


@dataclass
class Flow:
    property: Property
    network: Network
    explainability: float


def scores_on(flows: Sequence[Flow], pictures: Iterable[Array]) -> Array:
    """Log-probabilities, as samples x flows x classes, from each flow's own pictures."""
    logits = [flow.network.logits(own) for flow, own in zip(flows, pictures, strict=True)]
    return np.asarray(log_softmax(np.stack(logits, 1), axis=2))


def scores_of(flows: Sequence[Flow], pixels: Pixels) -> Array:
    def score(part: slice) -> Array:
        ink = Ink(pixels[part])
        return scores_on(flows, (pictures_of(flow.property, ink) for flow in flows))

    has_own_threads = any(flow.network.needs_torch for flow in flows)
    with cores(len(pixels) * len(flows) > _WORTH_THREADS and not has_own_threads) as shared:
        return np.concatenate(shared.map(score, len(pixels), _BATCH))
