"""Drawing strokes. Points are (row, column)."""

from collections.abc import Sequence
from math import comb

import numpy as np
from PIL import Image, ImageDraw

from xai_engine.arrays import Array

_ZOOM = 4


def curve(controls: Sequence[Array] | Array) -> Array:
    """Points along the Bézier curve with these control points."""
    degree, along = len(controls) - 1, np.linspace(0, 1, 6 * len(controls))[:, None]
    terms = [comb(degree, k) * along**k * (1 - along) ** (degree - k) for k in range(degree + 1)]
    return np.asarray(np.hstack(terms) @ np.asarray(controls, float))


def drawn(strokes: Sequence[Array], side: int, pen: float) -> Array:
    """Ink from 0 to 1, with smooth edges and round tips."""
    image = Image.new("L", (side * _ZOOM, side * _ZOOM))
    canvas = ImageDraw.Draw(image)
    for stroke in strokes:
        points = [(x, y) for y, x in ((stroke + 0.5) * _ZOOM).tolist()]
        canvas.line(points, 255, max(1, round(pen * _ZOOM)), joint="curve")
        for tip in (points[0], points[-1]):
            canvas.circle(tip, pen * _ZOOM / 2 - 0.5, 255)
    return np.asarray(image.reduce(_ZOOM), np.float32) / 255
