"""Labelled samples, and a data set as a training part with an optional test part."""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Self

import numpy as np

from xai_engine.arrays import Array


def case_numbers(values: Array) -> Array:
    """Equal samples get one number. The numbers rise in the order of first appearance."""
    numbers: dict[bytes, int] = {}
    # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
    digests = (blake2b((row + 0).tobytes(), digest_size=16).digest() for row in values)
    return np.fromiter((numbers.setdefault(d, len(numbers)) for d in digests), int, len(values))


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
