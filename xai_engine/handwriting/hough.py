"""Hough transforms of a whole batch: each skeleton point votes for the shapes through it."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from skimage.draw import circle_perimeter, ellipse_perimeter

from xai_engine.arrays import Array, Mask
from xai_engine.handwriting.ink import SIDE

_CENTRES = slice(6, 22)
_ELLIPSE_RADII = ((4, 2), (5, 3), (7, 3), (7, 5), (9, 4), (9, 6), (10, 7))


@dataclass(frozen=True)
class Shapes:
    """Candidate shapes: their outlines, the pixels that vote for each, and what a vote counts."""

    outlines: Mask
    voters: Array
    worth: Array

    @classmethod
    def of(cls, outlines: Mask, worth: Array) -> Self:
        flat = outlines.reshape(len(outlines), -1)
        return cls(flat, np.ascontiguousarray(flat.T, dtype=np.uint8), worth.astype(np.float32))

    def best(self, points: Mask, least: float) -> Mask:
        """The outline with the highest score in each picture; blank if it is under `least`."""
        votes = sparse.csr_array(points.reshape(len(points), -1).view(np.uint8)) @ self.voters
        scores = votes * self.worth
        found = scores.max(1, keepdims=True) >= least
        return np.asarray((self.outlines[scores.argmax(1)] & found).reshape(points.shape))


def _rings(perimeters: list[tuple[Array, Array]]) -> Shapes:
    placed = []
    for rows, columns in perimeters:
        canvas = np.zeros((2 * SIDE - 1, 2 * SIDE - 1), bool)
        canvas[rows + SIDE - 1, columns + SIDE - 1] = True
        windows = sliding_window_view(canvas, (SIDE, SIDE))[_CENTRES, _CENTRES]
        placed.append(windows.reshape(-1, SIDE, SIDE))
    outlines = np.concatenate(placed)
    # The score is the inked share of a ring. The added 8 keeps tiny rings from fitting anything.
    return Shapes.of(outlines, 1 / (outlines.sum((1, 2)) + 8))


@cache
def circles() -> Shapes:
    return _rings([circle_perimeter(0, 0, radius) for radius in range(2, 10)])


@cache
def ellipses() -> Shapes:
    turns = np.radians([0, 30, 60, 90, 135])
    return _rings([ellipse_perimeter(0, 0, *r, turn) for r in _ELLIPSE_RADII for turn in turns])


@cache
def lines() -> Shapes:
    rows, columns = np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2
    angles = np.radians(np.arange(0, 180, 7.5))[:, None, None, None]
    offsets = np.arange(-13.5, 14)[None, :, None, None]
    distance = np.abs(rows * np.sin(angles) + columns * np.cos(angles) - offsets)
    outlines = (distance <= 0.6).reshape(-1, SIDE, SIDE)
    return Shapes.of(outlines, np.ones(len(outlines)))
