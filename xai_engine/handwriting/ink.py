"""A batch of characters, with the steps that several properties share computed once."""

from functools import cached_property

import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from xai_engine.arrays import Array, Mask, Pixels
from xai_engine.errors import InputError

SIDE = 28
INK_LEVEL = 100

# Neighbourhoods within one picture of a batch, never across pictures.
_FOUR_WAYS = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))


def as_pixels(samples: Array) -> Pixels:
    """Samples as N x 28 x 28 bytes, from rows of 784 or squares, in 0..255 or in 0..1."""
    samples = np.asarray(samples)
    if samples.shape[1:] not in {(SIDE * SIDE,), (SIDE, SIDE), (1, SIDE, SIDE), (SIDE, SIDE, 1)}:
        raise InputError(f"expected pictures of 28 x 28 pixels, got the shape {samples.shape}")
    if samples.dtype != np.uint8 and samples.size:
        if not (samples.min() >= 0 and samples.max() <= 255):
            raise InputError("pixel values must be numbers from 0 to 255, or from 0 to 1")
        samples = np.rint(samples * (255.0 if samples.max() <= 1 else 1.0))
    return samples.astype(np.uint8, copy=False).reshape(-1, SIDE, SIDE)


def shifted(pictures: Array, down: int, right: int) -> Array:
    """Each picture moved by whole pixels, with background coming in."""
    moved = np.zeros_like(pictures)
    rows, columns = pictures.shape[-2:]
    moved[..., max(down, 0) : rows + min(down, 0), max(right, 0) : columns + min(right, 0)] = (
        pictures[..., max(-down, 0) : rows - max(down, 0), max(-right, 0) : columns - max(right, 0)]
    )
    return moved


def around(points: Mask) -> Pixels:
    """How many points lie in the 3 x 3 square about each pixel."""
    counts = points.astype(np.uint8)
    counts = counts + shifted(counts, 0, 1) + shifted(counts, 0, -1)
    return np.asarray(counts + shifted(counts, 1, 0) + shifted(counts, -1, 0))


def grown(points: Mask) -> Mask:
    return around(points) > 0


def shadows(mask: Mask) -> tuple[Mask, Mask, Mask, Mask]:
    """For each pixel: is there ink above it, below it, to its left, to its right?"""
    sweep = np.logical_or.accumulate
    return (
        sweep(mask, axis=1),
        sweep(mask[:, ::-1], axis=1)[:, ::-1],
        sweep(mask, axis=2),
        sweep(mask[:, :, ::-1], axis=2)[:, :, ::-1],
    )


class Ink:
    """Characters as light ink on black. Every array is N x 28 x 28."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels

    def __len__(self) -> int:
        return len(self.pixels)

    @cached_property
    def grey(self) -> Array:
        """Ink strength from 0 to 1."""
        return self.pixels.astype(np.float32) / 255

    @cached_property
    def mask(self) -> Mask:
        return self.pixels > INK_LEVEL

    @cached_property
    def skeleton(self) -> Mask:
        # One tall picture, with blank rows between the characters, thins in a single call.
        column = np.pad(self.mask, ((0, 0), (0, 2), (0, 0))).reshape(-1, SIDE)
        return np.ascontiguousarray(skeletonize(column).reshape(-1, SIDE + 2, SIDE)[:, :SIDE])

    @cached_property
    def _neighbours(self) -> Pixels:
        return around(self.skeleton) - self.skeleton

    @cached_property
    def ends(self) -> Mask:
        return np.asarray(self.skeleton & (self._neighbours == 1))

    @cached_property
    def crossings(self) -> Mask:
        return self.skeleton & (self._neighbours > 2)

    @cached_property
    def holes(self) -> Mask:
        """Background that ink closes in completely."""
        paper = np.pad(~self.mask, ((0, 0), (1, 1), (1, 1)), constant_values=True)
        regions, _ = ndimage.label(paper, _FOUR_WAYS)
        return np.asarray((paper & (regions != regions[:, :1, :1]))[:, 1:-1, 1:-1])

    @cached_property
    def shadows(self) -> tuple[Mask, Mask, Mask, Mask]:
        return shadows(self.mask)

    @cached_property
    def gradient(self) -> tuple[Array, Array]:
        """How fast the ink gets stronger downwards and rightwards (Sobel, at most 1)."""
        grey = self.grey
        down = shifted(grey, -1, 0) - shifted(grey, 1, 0)
        right = shifted(grey, 0, -1) - shifted(grey, 0, 1)
        return (
            (2 * down + shifted(down, 0, 1) + shifted(down, 0, -1)) / 4,
            (2 * right + shifted(right, 1, 0) + shifted(right, -1, 0)) / 4,
        )

    @cached_property
    def hull(self) -> Mask:
        """The convex hull: each row's ink span, widened to the hull of all rows' spans."""
        columns = np.arange(SIDE, dtype=np.float32)
        left = np.where(self.mask, columns, np.inf).min(2)
        right = np.where(self.mask, columns, -np.inf).max(2)
        above, below, _, _ = self.shadows
        inked_rows = above.any(2) & below.any(2)
        return (
            (columns >= _convex_floor(left)[..., None] - 0.5)
            & (columns <= 0.5 - _convex_floor(-right)[..., None])
            & inked_rows[..., None]
        )


# At 28 pixels, a hull's sides are within half a pixel of one of these slopes.
_RISES = np.tan(np.radians(np.arange(-84, 85, 6))).astype(np.float32)[:, None] * np.arange(SIDE)


def _convex_floor(heights: Array) -> Array:
    """The highest convex curve under each row of `heights`, from its tangents."""
    offsets = (heights[:, None, :] - _RISES).min(2, keepdims=True)
    return np.asarray((offsets + _RISES).max(1))
