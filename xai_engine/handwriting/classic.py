"""The ten published handwriting properties."""

import numpy as np
from scipy import ndimage

from xai_engine.arrays import Mask
from xai_engine.handwriting import hough, measures
from xai_engine.handwriting.ink import Ink, grown, shifted
from xai_engine.properties import Property

_RING_SCORE = 0.3
_LINE_VOTES = 6


def _circle(ink: Ink) -> Mask:
    return hough.circles().best(ink.skeleton, _RING_SCORE)


def _ellipse(ink: Ink) -> Mask:
    return hough.ellipses().best(ink.skeleton, _RING_SCORE)


def _circles_and_ellipses(ink: Ink) -> Mask:
    drawn = np.zeros_like(ink.skeleton)
    for shapes in (hough.ellipses(), hough.circles(), hough.circles()):
        drawn |= shapes.best(ink.skeleton & ~grown(drawn), _RING_SCORE)
    return drawn


def _lines(ink: Ink) -> Mask:
    drawn = np.zeros_like(ink.skeleton)
    for _ in range(4):
        drawn |= hough.lines().best(ink.skeleton & ~grown(drawn), _LINE_VOTES) & ink.mask
    return drawn


def _corners(ink: Ink) -> Mask:
    down, right = ink.gradient
    a, b, c = (
        ndimage.gaussian_filter(product, 1, axes=(1, 2), radius=2)
        for product in (down * down, down * right, right * right)
    )
    harris = a * c - b * b - 0.05 * (a + c) ** 2
    peak = harris > 0.1 * harris.max((1, 2), keepdims=True, initial=1e-6)
    for step in ((0, 1), (1, 0), (1, 1), (1, -1)):
        peak &= (harris > shifted(harris, *step)) & (harris >= shifted(harris, -step[0], -step[1]))
    return np.asarray(peak)


STROKE = Property(
    "stroke",
    lambda ink: ink.skeleton,
    "the path of the pen, thinned to a line one pixel wide",
    measures.stroke,
    explainability=1.0,
    aliases=("skeleton",),
)

CLASSIC = (
    STROKE,
    Property(
        "circle",
        _circle,
        "the circle that fits the pen's path best",
        measures.ring("circle"),
        explainability=1.0,
        effort=0.1,
    ),
    Property(
        "ellipse",
        _ellipse,
        "the oval that fits the pen's path best",
        measures.ring("oval"),
        explainability=1.0,
        effort=0.1,
        aliases=("oval",),
    ),
    Property(
        "circles and ellipses",
        _circles_and_ellipses,
        "up to three circles and ovals that follow the curves",
        measures.extent("curves"),
        explainability=1.0,
        effort=0.1,
        aliases=("circle and ellipse",),
    ),
    Property(
        "crossing",
        lambda ink: ink.crossings,
        "the places where strokes meet or cross",
        measures.spots("crossing"),
        explainability=1.0,
        effort=0.1,
        aliases=("junction", "intersection"),
    ),
    Property(
        "endpoint",
        lambda ink: ink.ends,
        "the places where a stroke ends",
        measures.points("stroke end"),
        explainability=1.0,
        effort=0.15,
        aliases=("end point", "stroke end"),
    ),
    Property(
        "enclosed region",
        lambda ink: ink.holes,
        "the inside of each closed loop",
        measures.loops,
        explainability=1.0,
        effort=0.1,
        aliases=("loop", "hole", "enclosed", "flood fill"),
    ),
    Property(
        "convex hull",
        lambda ink: ink.hull,
        "the shape of a rubber band stretched around the ink",
        measures.extent("shape"),
        explainability=1.0,
        effort=0.25,
        aliases=("hull",),
    ),
    Property(
        "line",
        _lines,
        "up to four straight parts of the strokes",
        measures.extent("straight parts"),
        explainability=1.0,
        effort=0.25,
    ),
    Property(
        "corner",
        _corners,
        "the places where the ink turns sharply or stops",
        measures.points("corner"),
        explainability=1.0,
        effort=0.15,
        aliases=("harris",),
    ),
)
