"""The handwriting properties as one would first write them: scikit-image, a picture at a time.

Each is scikit-image's own form of the property, so the pictures are alike and not equal.
"""

import numpy as np
from scipy import ndimage
from skimage import draw, feature, filters, measure, morphology, transform

from xai_engine.arrays import Array, Mask, Pixels
from xai_engine.handwriting.ink import INK_LEVEL, shifted

_SQUARE = np.ones((3, 3), bool)


def _drawn(points: tuple[Array, Array]) -> Mask:
    picture = np.zeros((28, 28), bool)
    picture[np.clip(points[0], 0, 27), np.clip(points[1], 0, 27)] = True
    return picture


def _circle(points: Mask) -> Mask:
    radii = np.arange(2, 10)
    votes = transform.hough_circle(points, radii)
    radius, row, column = np.unravel_index(votes.argmax(), votes.shape)
    return _drawn(draw.circle_perimeter(row, column, radii[radius]))


def _ellipse(points: Mask) -> Mask:
    found = transform.hough_ellipse(points, min_size=4, max_size=10)
    if not len(found):
        return np.zeros_like(points)
    _, *place, turn = found[found["accumulator"].argmax()]
    return _drawn(draw.ellipse_perimeter(*(round(value) for value in place), turn))


def _lines(points: Mask) -> Mask:
    found = transform.probabilistic_hough_line(points, 6, line_length=4, line_gap=1, rng=0)
    return np.any([_drawn(draw.line(*a[::-1], *b[::-1])) for a, b in found[:4]], 0)


def _shadows(mask: Mask) -> list[Mask]:
    turned = [np.logical_or.accumulate(np.rot90(mask, turns)) for turns in range(4)]
    return [np.rot90(shadow, -turns) for turns, shadow in enumerate(turned)]


def _directions(down: Array, right: Array) -> list[Mask]:
    quarter = np.rint(np.arctan2(down, right) / (np.pi / 4)) % 4
    return [(quarter == number) & (np.hypot(down, right) > 0.5) for number in range(4)]


def plain_transforms(pixels: Pixels) -> dict[str, object]:
    grey, mask = pixels / 255, pixels > INK_LEVEL
    skeleton, hull = morphology.skeletonize(mask), morphology.convex_hull_image(mask)
    neighbours = ndimage.convolve(skeleton.astype(int), _SQUARE, mode="constant") - 1
    holes = ndimage.binary_fill_holes(mask) & ~mask
    ellipse = curves = _ellipse(skeleton)
    for _ in range(2):
        curves = curves | _circle(skeleton & ~morphology.dilation(curves, _SQUARE))
    walls, shelters = _shadows(mask), _shadows(skeleton)
    gradient = filters.sobel_h(grey), filters.sobel_v(grey)
    closed_sides = np.sum(walls, 0)
    return {
        "stroke": skeleton,
        "circle": _circle(skeleton),
        "ellipse": ellipse,
        "circles and ellipses": curves,
        "crossing": skeleton & (neighbours > 2),
        "endpoint": skeleton & (neighbours == 1),
        "enclosed region": holes,
        "convex hull": hull,
        "line": _lines(skeleton),
        "corner": feature.corner_peaks(feature.corner_harris(grey), threshold_rel=0.1),
        "openings": [(closed_sides == 3) & ~wall & ~mask for wall in walls],
        "nooks": [shelters[at] & shelters[at - 1] & ~skeleton for at in range(4)],
        "sides": [mask & ~shifted(mask, *way) for way in ((0, 1), (0, -1), (1, 0), (-1, 0))],
        "edges": _directions(*gradient),
        "stroke directions": _directions(*(measure.block_reduce(g, 2, np.mean) for g in gradient)),
        "envelope": closed_sides == 4,
        "loop position": [holes, hull & ~morphology.erosion(hull, _SQUARE)],
    }
