"""The property-based vote: weight, confidence and explainability of each class."""

from dataclasses import dataclass

import numpy as np

from xai_engine.arrays import Array
from xai_engine.effectiveness import ratio


@dataclass(frozen=True)
class Tally:
    """Arrays of samples by classes, and each sample's classes from first place to last."""

    weight: Array
    confidence: Array
    explainability: Array
    ranking: Array

    @property
    def winner(self) -> Array:
        return self.ranking[:, 0]


def tally(votes: Array, effectiveness: Array, explainability: Array) -> Tally:
    """Count `votes` (samples by flows), given E (flows by classes) and each flow's X.

    A tie in weight goes to the class with more votes, then to the one that is listed first.
    """
    flows, classes = effectiveness.shape
    chosen = votes[:, :, None] == np.arange(classes)
    cast = effectiveness[np.arange(flows), votes][:, :, None] * chosen
    # Adding in sorted order makes the sums independent of the order of the flows, to the last bit.
    weight = np.sort(cast, axis=1).sum(1)
    explained = np.sort(cast * explainability[:, None], axis=1).sum(1)
    voters = chosen.sum(1)
    # Where every vote has no weight at all, the votes count equally.
    shares = np.where(weight.any(1, keepdims=True), weight, voters)
    unweighted = ratio((chosen * explainability[:, None]).sum(1), voters)
    return Tally(
        weight=weight,
        confidence=ratio(shares, shares.sum(1, keepdims=True)),
        explainability=np.where(weight > 0, ratio(explained, weight), unweighted),
        ranking=np.lexsort((-voters, -weight), axis=1),
    )
