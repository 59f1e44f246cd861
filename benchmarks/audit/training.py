"""What the training samples say: class sizes, shapes and precedents by brute force."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from xai_engine.arrays import Array, Pixels
from xai_engine.handwriting.ink import Ink
from xai_engine.handwriting.shapes import shapes_of
from xai_engine.samples import Samples

_BATCH = 256


def shapes(pictures: Pixels) -> Iterator[dict[str, int]]:
    """As an Explanation's `shape` is measured."""
    for start in range(0, len(pictures), _BATCH):
        yield from shapes_of(Ink(pictures[start : start + _BATCH]))


def _centred(pictures: Pixels) -> Array:
    # Around 128, a dot product stays below 2 ** 24, so float32 holds it exactly.
    return pictures.reshape(len(pictures), -1).astype(np.float32) - 128


class Training:
    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self.sizes = Counter(samples.labels.tolist())
        cases: dict[bytes, list[str]] = defaultdict(list)
        for pixels, label in zip(samples.values, samples.labels.tolist(), strict=True):
            cases[pixels.tobytes()].append(label)
        self._labels = list(cases.values())
        self._rows = _centred(np.frombuffer(b"".join(cases), np.uint8).reshape(len(cases), -1))
        self._lengths = np.einsum("ij,ij->i", self._rows, self._rows).astype(float)

    @cached_property
    def _shapes(self) -> dict[tuple[str, str], Counter[int]]:
        counts: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        for label, shape in zip(self._samples.labels, shapes(self._samples.values), strict=True):
            for feature, value in shape.items():
                counts[label, feature][value] += 1
        return dict(counts)

    def share_with(self, label: str, feature: str, value: int) -> float:
        return self._shapes[label, feature][value] / self.sizes[label]

    def usual(self, label: str, feature: str) -> list[int]:
        """The commonest count, or all that tie for it."""
        counts = self._shapes[label, feature]
        return sorted(value for value, n in counts.items() if n == max(counts.values()))

    def distances(self, pictures: Pixels) -> Iterator[Array]:
        """From each picture to every case, with pixels from 0 to 1."""
        for start in range(0, len(pictures), _BATCH):
            batch = _centred(pictures[start : start + _BATCH])
            for row, dots in zip(batch, batch @ self._rows.T, strict=True):
                yield np.sqrt(self._lengths + float(row @ row) - 2 * dots.astype(float)) / 255

    def closest(self, distances: Array, k: int) -> list[tuple[str, float]]:
        """The class and distance of each sample in the `k` nearest cases."""
        k = min(k, len(distances))
        near = np.flatnonzero(distances <= np.partition(distances, k - 1)[k - 1])
        cases = near[np.argsort(distances[near], kind="stable")][:k]
        return [(label, distances[case].item()) for case in cases for label in self._labels[case]]

    def distance_to(self, distances: Array, label: str) -> float:
        return float(distances[[label in labels for labels in self._labels]].min())

    def correspondence(self, distances: Array, k: int) -> dict[str, float]:
        weights, largest = dict.fromkeys(self.sizes, 0.0), max(self.sizes.values())
        for label, distance in self.closest(distances, k):
            weights[label] += largest / self.sizes[label] / (distance + 1) ** 2
        total = sum(weights.values())
        return {label: weight / total for label, weight in weights.items()}
