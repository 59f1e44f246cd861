"""Labelled samples, and a data set as a training part with an optional test part."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from xai_engine.arrays import Array


def case_numbers(values: Array) -> Array:
    """Equal samples get one number. The numbers rise in the order of first appearance."""
    first, second = _fingerprints(values).T
    order = np.lexsort((first, second))
    is_new = np.ones(len(order), bool)
    is_new[1:] = (np.diff(first[order]) | np.diff(second[order])) != 0
    earliest = np.empty_like(order)
    earliest[order] = order[is_new][is_new.cumsum() - 1]
    return np.asarray((earliest == np.arange(len(order))).cumsum()[earliest] - 1)


def _fingerprints(values: Array) -> Array:
    """Two random sums of a sample's words. Unequal samples share both once in 2 ** 64 at most."""
    size = values[:1].nbytes
    factors = np.random.default_rng(0).integers(2**64, size=(2, -(-size // 4)), dtype=np.uint64)
    sums, step = np.empty((len(values), 2), np.uint64), 1 + 2**18 // max(size, 1)
    for start in range(0, len(values), step):
        # Adding zero turns -0.0 into 0.0, so that equal samples have equal bytes.
        some = np.add(values[start : start + step], values.dtype.type(0), order="C")
        words = np.zeros((len(some), factors.shape[1]), np.uint32)
        words.view(np.uint8)[:, :size] = some.reshape(len(some), -1).view(np.uint8)
        sums[start : start + step] = np.inner(words, factors)
    return sums


@dataclass(frozen=True)
class Samples:
    values: Array
    labels: Array
    ids: Array

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(self.values[rows], self.labels[rows], self.ids[rows])

    @classmethod
    def numbered(cls, values: Array, labels: Array, split: str) -> Self:
        ids = np.array([f"{split}:{row}" for row in range(len(values))])
        return cls(values, np.asarray(labels).astype(str), ids)

    def subset(self, size: int | None, seed: int = 0) -> Self:
        """At most `size` of the samples, drawn at random and kept in order."""
        return self[np.sort(np.random.default_rng(seed).permutation(len(self))[:size])]


@dataclass(frozen=True)
class Dataset:
    name: str
    train: Samples | None
    test: Samples | None = None
    skipped: list[str] = field(default_factory=list)
    """One line for each file that could not be read."""
    from_pictures: bool = False
    """Whether the samples were brought to a form on reading, and did not come in one."""
