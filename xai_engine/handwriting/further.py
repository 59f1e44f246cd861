"""Properties beyond the published ten. Their X is measured in training."""

from collections.abc import Callable

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.handwriting import measures
from xai_engine.handwriting.ink import Ink, grown, shadows, shifted
from xai_engine.properties import Property

_DIRECTIONS = ("upright", "rising", "level", "falling")


def _openings(ink: Ink) -> Mask:
    above, below, left, right = ink.shadows
    open_to = [
        ~above & below & left & right,
        above & ~below & left & right,
        above & below & ~left & right,
        above & below & left & ~right,
        above & below & left & right,
    ]
    return np.asarray(np.stack(open_to, 1) & ~ink.mask[:, None])


def _edge(down: int, right: int) -> Callable[[Ink], Mask]:
    return lambda ink: ink.mask & ~shifted(ink.mask, down, right)


def _direction(down: Array, right: Array, cell: int = 1) -> Array:
    """Which of the four directions the edges run in, for each square of `cell` pixels."""
    across, aslant = (_pooled(part, cell) for part in (right**2 - down**2, 2 * right * down))
    straight = np.abs(across) >= np.abs(aslant)
    return np.where(straight, np.where(across >= 0, 0, 2), np.where(aslant > 0, 1, 3))


def _pooled(pictures: Array, cell: int) -> Array:
    parts = [pictures[:, row::cell, column::cell] for row in range(cell) for column in range(cell)]
    return np.asarray(sum(parts) / cell**2)


def _stroke_directions(ink: Ink) -> Mask:
    direction, inked = _direction(*ink.gradient, cell=2), _pooled(ink.grey, 2) > 0.4
    cells = np.stack([inked & (direction == number) for number in range(4)], 1)
    return cells.repeat(2, 2).repeat(2, 3)


def _edges_running(*directions: str) -> Callable[[Ink], Mask]:
    def transform(ink: Ink) -> Mask:
        down, right = ink.gradient
        direction, steep = _direction(down, right), down**2 + right**2 > 0.3
        return np.stack([steep & (direction == _DIRECTIONS.index(name)) for name in directions], 1)

    return transform


def _envelope(ink: Ink) -> Mask:
    return np.asarray(np.all(ink.shadows, 0))


def _nooks(ink: Ink) -> Mask:
    above, below, left, right = shadows(ink.skeleton)
    corners = [above & left, above & right, below & left, below & right]
    return np.asarray(np.stack(corners, 1) & ~ink.skeleton[:, None])


def _loop_position(ink: Ink) -> Mask:
    return np.stack([ink.holes, ink.hull & grown(~ink.hull)], 1)


def _where_the_loop_sits(layers: Array) -> str:
    loop, outline = (np.nonzero(layer)[0] for layer in layers)
    if not len(loop) or not len(outline):
        return "no closed loop"
    if (count := measures.count_holes(layers[0])) > 1:
        return measures.counted(count, "closed loop")
    height = (loop.mean() - outline.min()) / max(np.ptp(outline), 1)
    return f"a loop in the {'top' if height < 0.4 else 'bottom' if height > 0.6 else 'middle'} part"


def _side(name: str, down: int, right: int) -> Property:
    return Property(
        f"{name} edges",
        _edge(down, right),
        f"the {name} side of every stroke",
        measures.spots("edge"),
        aliases=(f"{name} side", f"{name} edge"),
    )


FURTHER = (
    Property(
        "openings",
        _openings,
        "the paper that ink closes in on three or four sides, by the way it opens",
        measures.largest(
            ("upwards", "downwards", "to the left", "to the right"),
            "opens mostly {}",
            "no opening",
        ),
        aliases=("gap", "concavity", "concavities"),
    ),
    Property(
        "nooks",
        _nooks,
        "the paper that the pen's path shelters on two neighbouring sides",
        measures.largest(
            ("lower right", "lower left", "upper right", "upper left"),
            "most shelter to the {} of the strokes",
            "no nook",
        ),
    ),
    _side("left", 0, 1),
    _side("right", 0, -1),
    _side("top", 1, 0),
    _side("bottom", -1, 0),
    Property(
        "slanted edges",
        _edges_running("rising", "falling"),
        "the edges that rise or fall diagonally",
        measures.largest(("rising", "falling"), "mostly {} to the right", "no slanted edge"),
        aliases=("slant", "diagonal"),
    ),
    Property(
        "upright and level edges",
        _edges_running("upright", "level"),
        "the edges that run straight up or straight across",
        measures.largest(("upright", "level"), "mostly {}", "no upright or level edge"),
        aliases=("upright edge", "level edge", "vertical edge", "horizontal edge"),
    ),
    Property(
        "stroke directions",
        _stroke_directions,
        "which way the pen was moving in each small square",
        measures.largest(_DIRECTIONS, "mostly {} strokes", "no stroke"),
        aliases=("direction",),
    ),
    Property(
        "envelope",
        _envelope,
        "the silhouette, with every loop and closed-in space filled",
        measures.extent("shape"),
        aliases=("silhouette", "outline"),
    ),
    Property(
        "loop position",
        _loop_position,
        "where the closed loops sit within the outer shape",
        _where_the_loop_sits,
        effort=0.2,
    ),
)
