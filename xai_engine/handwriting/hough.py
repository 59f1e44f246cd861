"""Hough transforms of a whole batch: each skeleton point votes for the shapes through it."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from skimage.draw import circle_perimeter, ellipse_perimeter

from xai_engine.arrays import Array, Mask
from xai_engine.compiling import compiled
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
        flat = np.ascontiguousarray(points).reshape(len(points), SIDE * SIDE)
        winners, scores = np.empty(len(flat), np.intp), np.empty(len(flat), np.float32)
        tally = np.empty(len(self.worth), np.uint8), np.empty_like(self.worth)
        _elect(flat, self.voters, self.worth, *tally, winners, scores)
        return np.asarray(
            (self.outlines[winners] & (scores >= least)[:, None]).reshape(points.shape)
        )


@compiled
def _elect(
    points: Mask,
    voters: Array,
    worth: Array,
    votes: Array,
    scores: Array,
    winners: Array,
    winning_scores: Array,
) -> None:
    # The bits of positive floats sort as the floats do, and their maximum is far quicker to find.
    bits = scores.view(np.int32)
    for picture in range(len(points)):
        for shape in range(len(votes)):
            votes[shape] = 0
        for pixel in range(len(voters)):
            if points[picture, pixel]:
                for shape in range(len(votes)):
                    votes[shape] += voters[pixel, shape]
        for shape in range(len(votes)):
            scores[shape] = votes[shape] * worth[shape]
        highest, winner = np.int32(0), 0
        for shape in range(len(votes)):
            highest = max(highest, bits[shape])
        while bits[winner] != highest:
            winner += 1
        winners[picture], winning_scores[picture] = winner, scores[winner]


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
