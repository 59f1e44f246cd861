"""Changes that a person could make to a character, each with its name in everyday words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import dist

import numpy as np
from scipy import ndimage
from skimage.transform import AffineTransform, rotate, warp

from xai_engine.arrays import Array, Pixels
from xai_engine.handwriting.form import Form
from xai_engine.handwriting.ink import SIDE, Ink
from xai_engine.handwriting.pen import drawn

_PLACES = (
    ("top left", "top", "top right"),
    ("left", "middle", "right"),
    ("bottom left", "bottom", "bottom right"),
)


@dataclass(frozen=True)
class Edited:
    """A changed picture, back in the training data's form."""

    pixels: Pixels
    steps: tuple[str, ...] = ()
    """Each reads on from "after ...", as in "after thickening the strokes"."""

    def then(self, step: str, ink: Array, form: Form) -> Edited:
        return Edited(form.placed(ink), (*self.steps, step))

    @property
    def ink(self) -> Array:
        return np.pad(self.pixels / 255, 6)


def turned(start: Edited, clockwise: float, form: Form) -> Edited:
    way = "clockwise" if clockwise >= 0 else "anticlockwise"
    step = f"turning it {abs(clockwise):g} degrees {way}"
    return start.then(step, rotate(start.ink, -clockwise, resize=True, order=3), form)


def mirrored(start: Edited, top_to_bottom: bool, form: Form) -> Edited:
    step = f"mirroring it {'top to bottom' if top_to_bottom else 'left to right'}"
    return start.then(step, np.flip(start.ink, 0 if top_to_bottom else 1), form)


def repenned(start: Edited, thicker: bool, form: Form) -> Edited:
    fine = ndimage.zoom(start.ink, 2, order=1)
    if thicker:
        return start.then("thickening the strokes", ndimage.grey_dilation(fine, 4), form)
    return start.then("thinning the strokes", ndimage.grey_erosion(fine, 3), form)


def slanted(start: Edited, right: float, form: Form) -> Edited:
    ink = np.pad(start.ink, 6)
    lean = AffineTransform(np.array([[1, right, -right * len(ink) / 2], [0, 1, 0], [0, 0, 1]]))
    step = f"leaning it to the {'right' if right > 0 else 'left'}"
    return start.then(step, warp(ink, lean), form)


def small_edits(start: Edited, form: Form) -> Iterator[Edited]:
    """Single changes worth trying, from the mildest kind to the boldest."""
    yield from (repenned(start, thicker, form) for thicker in (True, False))
    yield from (turned(start, way * angle, form) for angle in (10, 20, 30) for way in (1, -1))
    yield from (slanted(start, lean, form) for lean in (0.4, -0.4))
    ink = Ink(start.pixels[None])
    path, grey = np.argwhere(ink.skeleton[0]), ink.grey[0]
    if len(path) < 2:
        return
    inked = np.argwhere(ink.mask[0])
    low, high = inked.min(0), inked.max(0)

    middle, size = (low + high) / 2, np.maximum(high - low, (high - low).max() / 2)

    @cache
    def place(*point: float) -> str:
        row, column = np.clip(((point - middle) / size + 0.5) * 3, 0, 2).astype(int)
        return _PLACES[row][column]

    anchors = _spread_out(np.concatenate([np.argwhere(ink.ends[0]), path]), 3.5)[:14]
    grid = np.indices((SIDE, SIDE)).transpose(1, 2, 0)
    for radius in (2.5, 4, 6):
        for point in anchors:
            kept = grey * np.clip(np.linalg.norm(grid - point, axis=2) - radius, 0, 1)
            if kept.sum() > 0.4 * grey.sum():
                yield start.then(f"rubbing out ink at the {place(*point)}", kept, form)
    rows, columns = np.linspace(low, high, 3).T
    if high[1] - low[1] < 10:
        columns = columns[1] + np.array([-6, 0, 6])
    free = np.array([(row, column) for row in rows for column in columns])
    pairs = [*combinations(anchors, 2), *((anchor, point) for anchor in anchors for point in free)]
    pen = min(float(grey.sum() / len(path)), 1.5 * form.pen)
    for first, second in sorted(pairs, key=lambda pair: dist(*pair)):
        changed = np.maximum(grey, drawn([np.array([first, second])], SIDE, pen))
        if changed.sum() - grey.sum() > 1.5 * pen:
            ends = dict.fromkeys((place(*first), place(*second)))
            where = f"{'from' if len(ends) > 1 else 'at'} the {' to the '.join(ends)}"
            yield start.then(f"adding a stroke {where}", changed, form)


def _spread_out(points: Array, apart: float) -> Array:
    kept = [points[0]]
    for point in points:
        if np.linalg.norm(np.array(kept) - point, axis=1).min() >= apart:
            kept.append(point)
    return np.array(kept)
