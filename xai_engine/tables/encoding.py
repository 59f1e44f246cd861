"""Cells in units that are fair to every column, for distances and for the flows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from xai_engine.arrays import Array
from xai_engine.tables.columns import Kind, Table

_MOST_DIMENSIONS = 24
_FARTHEST = 1e6
_APART = 0.5**0.5
"""The length of a category's vector, which puts two categories at a distance of 1."""


@dataclass(frozen=True)
class Encoding:
    """A number is measured in two standard deviations; another category, or yes for no, is 1.

    Store `vars(encoding)`. The categories of all columns stand one after another in `vectors` and
    `ranks`, each column's followed by a row for unseen ones and a row for a missing one.
    """

    centre: Array
    scale: Array
    levels: Array
    """How many each column has; -1 unless it is of categories."""
    widths: Array
    """How many dimensions each column takes. A number takes a second if it can be missing."""
    vectors: Array
    ranks: Array

    @classmethod
    def fit(cls, table: Table, labels: Array) -> Self:
        """`labels` are class numbers."""
        count = len(table.columns)
        centre, scale = np.zeros(count), np.ones(count)
        levels, widths = np.full(count, -1), np.ones(count, int)
        vectors, ranks = [np.zeros((0, _MOST_DIMENSIONS), np.float32)], [np.zeros(0)]
        for at, column in enumerate(table.columns):
            cells = table.values[:, at]
            if column.kind is Kind.CATEGORY:
                levels[at] = len(column.levels)
                widths[at] = min(levels[at] + np.isnan(cells).any(), _MOST_DIMENSIONS)
                vectors.append(_vectors(levels[at], bool(np.isnan(cells).any()), seed=at))
                ranks.append(_ranks(_slots(cells, levels[at]), labels, levels[at] + 2))
                continue
            present = cells[~np.isnan(cells)]
            widths[at] += len(present) < len(cells)
            if len(present) and column.kind is Kind.FLAG:
                centre[at] = present.mean()
            elif len(present):
                # One wild value should not flatten the rest of its column.
                tamed = np.clip(present, *np.quantile(present, [0.005, 0.995]))
                spread = tamed.std() if np.ptp(tamed) else present.std() * (np.ptp(present) > 0)
                centre[at], scale[at] = tamed.mean(), 2 * spread or 1
        return cls(centre, scale, levels, widths, np.concatenate(vectors), np.concatenate(ranks))

    @cached_property
    def owners(self) -> Array:
        """The column behind each dimension of `points`."""
        return np.repeat(np.arange(len(self.widths)), self.widths)

    def _categories(self, values: Array) -> dict[int, Array]:
        """By column, each cell's row in `vectors` and `ranks`."""
        places = np.flatnonzero(self.levels >= 0).tolist()
        starts = np.cumsum([0, *(self.levels[places] + 2)])
        return {
            at: start + _slots(values[:, at], self.levels[at])
            for at, start in zip(places, starts, strict=False)
        }

    def _scaled(self, values: Array) -> Array:
        scaled = ((values - self.centre) / self.scale).clip(-_FARTHEST, _FARTHEST)
        return np.asarray(scaled, np.float32)

    def ranked(self, values: Array) -> Array:
        """One number to a cell, for trees. Categories with like classes lie close together."""
        scaled = self._scaled(values)
        for at, rows in self._categories(values).items():
            scaled[:, at] = self.ranks[rows]
        return scaled

    def points(self, values: Array) -> Array:
        """For distances and linear models. A missing number stands at its column's centre."""
        scaled, firsts = self._scaled(values), np.cumsum(self.widths) - self.widths
        missing = np.isnan(scaled)
        scaled[missing] = 0
        points = np.take(scaled, self.owners, 1)
        gappy = np.flatnonzero((self.levels < 0) & (self.widths == 2))
        points[:, firsts[gappy] + 1] = missing[:, gappy] * _APART
        for at, rows in self._categories(values).items():
            width = self.widths[at]
            points[:, firsts[at] : firsts[at] + width] = self.vectors[rows, :width]
        return points


def _slots(cells: Array, levels: int) -> Array:
    return np.where(np.isnan(cells), levels + 1, np.minimum(cells, levels)).astype(np.intp)


def _vectors(levels: int, has_gaps: bool, seed: int) -> Array:
    """Too many categories for a dimension each get random directions, about as far apart."""
    count = levels + has_gaps
    directions: Array = np.eye(min(count, _MOST_DIMENSIONS), _MOST_DIMENSIONS)
    if count > _MOST_DIMENSIONS:
        signs = np.random.default_rng(seed).choice([-1.0, 1.0], (count, _MOST_DIMENSIONS))
        directions = signs / _MOST_DIMENSIONS**0.5
    vectors = np.zeros((levels + 2, _MOST_DIMENSIONS), np.float32)
    vectors[[*range(levels), levels + 1][:count]] = directions * _APART
    return vectors


def _ranks(slots: Array, labels: Array, count: int) -> Array:
    """Each category's place along the direction in which the classes' shares differ most."""
    labels = np.minimum(np.argsort(np.argsort(-np.bincount(labels)))[labels], 15)
    classes = labels.max() + 1
    tally = np.bincount(slots * classes + labels, minlength=count * classes).reshape(count, classes)
    sizes, usual = tally.sum(1, keepdims=True), tally.sum(0) / len(labels)
    # A rare category's place would only give away the classes of its few rows.
    is_rare = (sizes < 20) & (count > _MOST_DIMENSIONS)
    lean = np.where(is_rare, 0, (tally - sizes * usual) / (sizes + 10))
    along = lean @ np.linalg.eigh(lean.T @ (lean * sizes))[1][:, -1]
    # Categories that lean alike on their own may still differ together with another column.
    return np.asarray(along + np.where(is_rare[:, 0], 0, np.arange(count) * 1e-4 / count))
