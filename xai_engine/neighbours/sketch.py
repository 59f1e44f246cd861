"""Rows as short points in single precision that, rounding aside, are never farther apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from xai_engine.arrays import Array
from xai_engine.neighbours import loops

_MOST_COORDINATES = 64


def some_of(rows: Array, count: int) -> Array:
    chosen = np.random.default_rng(0).choice(len(rows), min(count, len(rows)), replace=False)
    return read_only(rows[np.sort(chosen)])


def read_only(array: Array) -> Array:
    """Writable and read-only arrays would each be compiled for."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def squared_lengths(points: Array) -> Array:
    return np.asarray(np.vecdot(points, points))


@dataclass(frozen=True)
class Frame:
    """An origin and a power of two that bring rows to where single precision serves them well."""

    centre: Array
    scale: float

    @classmethod
    def of(cls, rows: Array) -> Self:
        """By medians, so that a wild row costs the others no precision."""
        some = some_of(rows, 101).astype(np.float64)
        centre = np.sort(some, 0)[len(some) // 2]
        spread = np.sort(np.abs(some / 2 - centre / 2).max(1))[len(some) // 2]
        if 1e-6 < spread < 1e6 and np.abs(centre).max() < 8 * spread:
            return cls(np.zeros_like(centre), 1.0)
        return cls(centre, 2.0 ** -int(np.clip(np.frexp(spread)[1], -900, 900)))

    def centred(self, rows: Array, dtype: type = np.float32) -> Array:
        points: Array = np.empty(rows.shape, dtype)
        loops.centre_rows(rows, self.centre, self.scale, points)
        return points


class Sketch:
    """A row's leading principal components, and the length of the rest of it."""

    def __init__(self, rows: Array, frame: Frame) -> None:
        some = frame.centred(some_of(rows, 2048), np.float64)
        some -= some.mean(0)
        # Any orthonormal axes give true bounds, so rough components will do.
        columns = rows.shape[1]
        axes = np.random.default_rng(0).normal(size=(columns, min(columns, _MOST_COORDINATES + 16)))
        for _ in range(3):
            axes = np.linalg.qr(some.T @ (some @ axes)).Q
        turned = some @ axes
        axes = axes @ np.linalg.eigh(turned.T @ turned).eigenvectors[:, ::-1]
        self._has_rest = columns > _MOST_COORDINATES
        self._axes = np.ascontiguousarray(axes[:, : _MOST_COORDINATES - self._has_rest])
        self.frame, self.width = frame, min(columns + -columns % loops.BAND, _MOST_COORDINATES)

    def points(self, rows: Array) -> tuple[Array, Array]:
        """The sketches, padded with zeros to whole bands, and their lengths."""
        centred = self.frame.centred(rows, np.float64)
        squared, kept = squared_lengths(centred), centred @ self._axes
        points = np.zeros((len(rows), self.width), np.float32)
        points[:, : kept.shape[1]] = kept
        if self._has_rest:
            points[:, -1] = np.sqrt(np.maximum(squared - squared_lengths(kept), 0))
        return points, np.sqrt(squared)
