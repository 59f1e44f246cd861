"""A check beside the vote: is this one character of the kind seen in training at all?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.special import logsumexp

from xai_engine.arrays import Array, Mask, Pixels
from xai_engine.flows import Flow, scores_of
from xai_engine.handwriting import impostors, measures
from xai_engine.handwriting.catalogue import RAW_PIXELS
from xai_engine.handwriting.form import Form
from xai_engine.handwriting.ink import INK_LEVEL

if TYPE_CHECKING:
    from xai_engine.handwriting.training import Plan

KINDS = _CHARACTER, _JUNK, _SEVERAL = range(3)
_HELD_OUT_MARKED = 0.005


@dataclass(frozen=True)
class Familiarity:
    """A small network that tells training characters from made-up impostors. It never votes."""

    flow: Flow
    threshold: float

    @classmethod
    def fit(
        cls, training: Pixels, held_out: Pixels, form: Form, plan: Plan, seed: int, shown: bool
    ) -> Self:
        from xai_engine.handwriting.training import Plan, train_flows  # imports torch

        random = np.random.default_rng(seed)
        count = min(4 * len(training), plan.rounds * plan.batch * 2, 20_000)
        kinds = (
            training,
            impostors.junk(training, form, count, random),
            impostors.runs(training, form, count // 3 + 1, random),
        )
        labels = np.repeat(KINDS, [len(kind) for kind in kinds])
        shorter = Plan(min(plan.rounds, 150), plan.batch, plan.width)
        title = "Learning what is unfamiliar" if shown else None
        (flow,) = train_flows(
            [RAW_PIXELS], "cnn", np.concatenate(kinds), labels, shorter, seed, title
        )
        strangeness = cls(flow, 0).strangeness(held_out)
        return cls(flow, max(0.0, float(np.quantile(strangeness, 1 - _HELD_OUT_MARKED))))

    def strangeness(self, pixels: Pixels) -> Array:
        """The log-odds of being an impostor."""
        scores = scores_of([self.flow], pixels)[:, 0]
        return np.asarray(logsumexp(scores[:, _JUNK:], axis=1) - scores[:, _CHARACTER])

    def is_unfamiliar(self, pixels: Pixels) -> Mask:
        return self.strangeness(pixels) > self.threshold

    def holds_several(self, pixels: Pixels) -> bool:
        """For characters that touch, which no gap gives away."""
        height, width = measures.size(pixels > INK_LEVEL)
        chance = np.exp(scores_of([self.flow], pixels[None])[0, 0, _SEVERAL])
        is_long = width >= 0.9 * height or (height >= 1.5 * width and width >= 7)
        return bool(is_long and chance > 0.8 and self.is_unfamiliar(pixels[None])[0])
