"""Case-based explanation: how far the nearest training cases agree with a prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xai_engine.arrays import Array
from xai_engine.explanation import Neighbour, Precedents
from xai_engine.samples import case_numbers
from xai_engine.shards import Search

_BATCH = 8192


def neighbour_weights(distances: Array, counts: Array, balance: Array) -> Array:
    """Each case's share of WN for each class. `counts` has one more axis, for the classes."""
    weights = counts * balance / (distances[..., None] + 1) ** 2
    return np.asarray(weights / weights.sum((-2, -1), keepdims=True))


def flat(samples: Array) -> Array:
    return samples.reshape(len(samples), int(np.prod(samples.shape[1:])))


class Cases:
    """Identical training samples form one case. Distances are divided by `unit`."""

    def __init__(
        self, samples: Array, labels: Array, ids: Sequence[str] | Array | None, unit: float = 1
    ) -> None:
        rows, self._ids, self._unit = flat(samples), ids, unit
        self.classes, numbers = np.unique(labels, return_inverse=True)
        case_of = case_numbers(rows)
        self._members = np.argsort(case_of, kind="stable")
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(case_of))])
        self._first = self._members[self._starts[:-1]]
        self._counts = np.zeros((len(self._first), len(self.classes)), np.int32)
        np.add.at(self._counts, (case_of, numbers), 1)
        sizes = self._counts.sum(0)
        self.balance = sizes.max() / sizes
        self._search = Search(rows if len(self._first) == len(rows) else rows[self._first])

    def prepare(self) -> None:
        """Get ready for many searches now, and not once they have come."""
        self._search.prepare()

    def _nearest(self, samples: Array, k: int, among: Array | None = None) -> tuple[Array, Array]:
        distances, cases = self._search.nearest(flat(samples), k, among)
        return distances / self._unit, cases

    def nearest_rows(self, samples: Array, k: int) -> tuple[Array, Array]:
        """Distances and row numbers in the training data, where copies count one by one."""
        distances, cases = self._nearest(samples, k)
        if len(self._first) == len(self._members):
            return distances, cases
        starts = self._starts[cases]
        copies = np.minimum(self._starts[cases + 1] - starts, k)
        before = copies.cumsum().reshape(copies.shape) - copies
        which = np.arange(cases.size).repeat(copies.ravel())
        rows = self._members[(starts - before).take(which) + np.arange(len(which))]
        spread = distances.take(which)
        best = np.lexsort((rows, spread, which // cases.shape[1]))[before[:, :1] + np.arange(k)]
        return spread[best], rows[best]

    def support(self, samples: Array, k: int) -> tuple[Array, Array]:
        """Each class's correspondence, as samples x classes, and each sample's least distance."""
        shares, least = np.empty((len(samples), len(self.classes))), np.empty(len(samples))
        for start in range(0, len(samples), _BATCH):
            distances, cases = self._nearest(samples[(part := slice(start, start + _BATCH))], k)
            weights = neighbour_weights(distances, self._counts[cases], self.balance).sum(1)
            shares[part], least[part] = weights / weights.sum(1, keepdims=True), distances[:, 0]
        return shares, least

    def precedents(self, samples: Array, answers: Any, k: int) -> list[Precedents]:
        return [
            Precedents(prediction=str(answer), neighbours=self._neighbours(distances, cases))
            for answer, distances, cases in zip(answers, *self._nearest(samples, k), strict=True)
        ]

    def nearest_of(self, sample: Array, label: object, k: int = 1) -> list[Neighbour]:
        """The nearest cases of one class, however far they are."""
        among = self._counts[:, list(self.classes).index(label)] > 0
        distances, cases = self._nearest(sample[None], k, among)
        return [n for n in self._neighbours(distances[0], cases[0]) if n.label == str(label)]

    def _neighbours(self, distances: Array, cases: Array) -> list[Neighbour]:
        counts, rows = self._counts[cases], self._first[cases].tolist()
        weights = neighbour_weights(distances, counts, self.balance)
        return [
            Neighbour(
                id=f"train:{rows[at]}" if self._ids is None else str(self._ids[rows[at]]),
                label=str(self.classes[label]),
                count=counts[at, label].item(),
                distance=distances[at].item(),
                weight=weights[at, label].item(),
            )
            for at, label in zip(*np.nonzero(counts), strict=True)
        ]
