"""What a property's picture shows, in everyday words. Each takes one stack of 28 x 28 layers."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import ndimage

from xai_engine.arrays import Array, Mask
from xai_engine.handwriting.ink import SIDE

type Measure = Callable[[Array], str]

_EIGHT_WAYS = np.ones((3, 3))


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' * (count > 1)}"


def count_spots(picture: Mask) -> int:
    return int(ndimage.label(picture, _EIGHT_WAYS)[1])


def count_holes(picture: Mask) -> int:
    return int(ndimage.label(picture)[1])


def size(picture: Mask) -> tuple[int, int]:
    """Height and width of what is drawn."""
    rows, columns = np.nonzero(picture)
    return (int(np.ptp(rows)) + 1, int(np.ptp(columns)) + 1) if len(rows) else (0, 0)


def level(picture: Mask) -> str:
    """Where the middle of what is drawn sits in the frame."""
    offset = np.nonzero(picture)[0].mean() - SIDE / 2
    return "high up" if offset < -2 else "low down" if offset > 2 else "in the middle"


def _drawn(layers: Array) -> Mask:
    return np.asarray((layers > 0.5).any(0))


def stroke(layers: Array) -> str:
    path = _drawn(layers)
    return f"a path of {counted(int(path.sum()), 'pixel')} in {counted(count_spots(path), 'piece')}"


def loops(layers: Array) -> str:
    holes = _drawn(layers)
    count = count_holes(holes)
    return counted(count, "closed loop") + (f", {level(holes)}" if count == 1 else "")


def points(noun: str) -> Measure:
    return lambda layers: counted(int(_drawn(layers).sum()), noun)


def spots(noun: str) -> Measure:
    return lambda layers: counted(count_spots(_drawn(layers)), noun)


def ring(noun: str) -> Measure:
    def measure(layers: Array) -> str:
        drawn = _drawn(layers)
        if not drawn.any():
            return f"no {noun} fits"
        return f"one {noun}, {size(drawn)[1]} pixels wide, {level(drawn)}"

    return measure


def extent(noun: str) -> Measure:
    def measure(layers: Array) -> str:
        height, width = size(_drawn(layers))
        return f"{noun} {height} pixels high and {width} wide" if height else f"no {noun}"

    return measure


def largest(names: Sequence[str], wording: str, nothing: str) -> Measure:
    """Names the layer that covers the most pixels, and each layer that ties with it."""

    def measure(layers: Array) -> str:
        areas = (layers[: len(names)] > 0.5).sum((1, 2))
        most = [name for name, area in zip(names, areas, strict=True) if area == areas.max()]
        return wording.format(" and ".join(most)) if areas.any() else nothing

    return measure
