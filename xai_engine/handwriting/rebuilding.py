"""Measuring X. A transform from which the picture can be rebuilt explains little.

X = min(1, error of a decoder that reads the transform / error of one that reads the skeleton).
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from xai_engine.arrays import Pixels
from xai_engine.families.cnn import convolution
from xai_engine.families.modules import as_input
from xai_engine.flows import pictures_of
from xai_engine.handwriting.classic import STROKE
from xai_engine.handwriting.ink import Ink
from xai_engine.handwriting.training import Learner, seeded
from xai_engine.hardware import one_job_per_core
from xai_engine.progress import progress_bar
from xai_engine.properties import Property

_STEPS, _BATCH = 200, 24


class _Decoder(nn.Module):
    def __init__(self, layers: int) -> None:
        super().__init__()
        self.near = convolution(layers, 16, stride=2, size=5)
        self.far = nn.Sequential(
            convolution(16, 32, stride=2), convolution(32, 64), nn.PixelShuffle(2)
        )
        self.draw = nn.Sequential(
            convolution(16, 16), nn.Conv2d(16, 4, 3, 1, 1), nn.PixelShuffle(2)
        )

    def forward(self, pictures: Tensor) -> Tensor:
        near = self.near(pictures)
        return torch.sigmoid(self.draw(near + self.far(near)))


def rebuild_errors(
    properties: Sequence[Property], training: Pixels, held_out: Pixels, shown: bool = False
) -> list[float]:
    """For each property, the decoder's mean squared error on held-out pictures."""
    random = np.random.default_rng(0)
    taught = Ink(training[random.integers(len(training), size=_STEPS * _BATCH)])
    tested = Ink(held_out[random.permutation(len(held_out))[:750]])

    def error(property: Property) -> float:
        inputs = as_input(pictures_of(property, taught))
        decoder = seeded(0, partial(_Decoder, inputs.shape[1]))
        learner = Learner(decoder, _STEPS, nn.functional.mse_loss, rate=2e-2)
        learner.learn(inputs, as_input(taught.grey[:, None]), _BATCH)
        learner.finish()
        with torch.inference_mode():
            rebuilt = decoder(as_input(pictures_of(property, tested)))[:, 0].numpy()
        bar.update()
        return float(np.mean((rebuilt - tested.grey) ** 2))

    with one_job_per_core() as pool, progress_bar("Measuring X", len(properties), shown) as bar:
        return list(pool.map(error, properties))


def explainabilities(
    properties: Sequence[Property], training: Pixels, held_out: Pixels, shown: bool = False
) -> list[float]:
    """X for each property: as it states, or else as measured, to two decimals and rounded down."""
    unstated = [property for property in properties if property.explainability is None]
    measured = {}
    if unstated:
        skeleton, *errors = rebuild_errors([STROKE, *unstated], training, held_out, shown)
        for property, error in zip(unstated, errors, strict=True):
            measured[property.name] = min(1.0, int(100 * error / max(skeleton, 1e-9)) / 100)
    return [measured.get(p.name, p.explainability or 0.0) for p in properties]
