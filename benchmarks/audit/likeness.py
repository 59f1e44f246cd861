"""Whether a changed picture shows the change that the sentence names."""

import numpy as np
from scipy import ndimage
from skimage.transform import resize

from benchmarks.audit.grammar import items
from xai_engine.arrays import Array, Pixels

_STEP = (
    "[then ][turning it <figure> degrees {clockwise|anticlockwise}]"
    "[mirroring it {left to right|top to bottom}][{thickening|thinning} the strokes]"
    "[{leaning it to the|rubbing out ink at the|adding a stroke at the|adding a stroke from the} "
    "<text>]"
)
_ALIKE = 0.8


def _outline(ink: Array) -> Array:
    """Cropped and blurred, because a changed picture is scaled and centred again."""
    rows, columns = np.nonzero(ink > ink.max() / 3)
    box = ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    height, width = (max(box.shape) - side for side in box.shape)
    square = np.pad(box, [(gap // 2 + 2, gap - gap // 2 + 2) for gap in (height, width)])
    return np.asarray(ndimage.gaussian_filter(resize(square, (16, 16)), 1.2)).ravel()


def shows(steps: str, before: Pixels, after: Pixels) -> bool:
    """Turns and mirrors are redone here. Other steps give no exact place or amount to redo."""
    ink, is_exact = np.pad(before.astype(float), 6), True
    for degrees, way, mirror, pen, other, _ in items(_STEP, steps[0].lower() + steps[1:]):
        if degrees:
            angle = float(degrees.text) * (-1 if way == "clockwise" else 1)
            ink = ndimage.rotate(ink, angle, order=1)
        if mirror:
            ink = np.fliplr(ink) if mirror == "left to right" else np.flipud(ink)
        is_exact = is_exact and not (pen or other)
    if not is_exact:
        return not np.array_equal(before, after)
    return bool(np.corrcoef(_outline(ink), _outline(after.astype(float)))[0, 1] > _ALIKE)
