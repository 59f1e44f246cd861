"""Ways of writing digits that are common in much of the world and rare in American data.

Training adds copies of ones with an upstroke or a foot, of sevens with a bar, and of nines with
a curled tail. The copies teach the flows only: they are never cases, and never held out.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from xai_engine.arrays import Array, Pixels
from xai_engine.handwriting.form import Form
from xai_engine.handwriting.ink import SIDE, Ink
from xai_engine.handwriting.pen import curve, drawn

_SHARE = 0.2
_MARGIN = 10

type Strokes = list[Array]


def _one(path: Array, ends: Array, random: Generator) -> Strokes:
    top, bottom = path[0], path[-1]
    along = bottom - top
    if len(ends) != 2 or len(path) > 1.2 * np.abs(along).max() + 1:
        return []
    strokes, kind = [], random.random()
    if kind < 0.9:
        angle = np.arctan2(along[1], along[0]) - np.radians(random.uniform(25, 55))
        reach = random.uniform(0.25, 0.75) * np.hypot(*along)
        tip = top + reach * np.array([np.cos(angle), np.sin(angle)])
        strokes.append(curve([top, (top + tip) / 2 + random.uniform(-0.3, 1.2, 2), tip]))
    if kind > 0.55:
        half = np.array([random.normal(0, 0.5), random.uniform(3, 6.5)])
        strokes.append(curve([bottom - half, bottom + half * random.uniform(0.8, 1.2)]))
    return strokes


def _seven(path: Array, ends: Array, random: Generator) -> Strokes:
    row = path[0, 0] + random.uniform(0.45, 0.65) * np.ptp(path[:, 0])
    stem = path[np.abs(path[:, 0] - row) <= 1]
    if len(ends) != 2 or not len(stem) or np.ptp(stem[:, 1]) > 3:
        return []
    half = np.array([random.normal(-0.3, 0.6), random.uniform(3, 6.5)])
    return [curve([stem.mean(0) - half, stem.mean(0) + half * random.uniform(0.7, 1.3)])]


def _nine(path: Array, ends: Array, random: Generator) -> Strokes:
    bottom = path[-1]
    if not len(ends) or np.abs(ends[-1] - bottom).max() > 1 or bottom[1] < path[:, 1].mean() - 1:
        return []
    reach = (bottom[1] - path[:, 1].min()) * random.uniform(0.7, 1.25)
    dip, lift = random.uniform(1, 3), random.uniform(-3, 1.5)
    return [
        curve(bottom + np.array([[0, 0], [dip, -0.1 * reach], [dip, -0.7 * reach], [lift, -reach]]))
    ]


_STYLES: dict[str, Callable[[Array, Array, Generator], Strokes]] = {
    "1": _one,
    "7": _seven,
    "9": _nine,
}


def with_other_styles(
    pixels: Pixels, labels: Array, classes: Array, seed: int
) -> tuple[Pixels, Array]:
    """`labels` are class numbers. Nothing is added unless the classes are the ten digits."""
    names = [str(name) for name in classes]
    if names != list("0123456789"):
        return pixels, labels
    random, form = np.random.default_rng(seed), Form.of(pixels)
    added, added_labels = [pixels], [labels]
    for name, style in _STYLES.items():
        rows = random.permutation(np.flatnonzero(labels == names.index(name)))
        ink = Ink(pixels[rows[: len(rows) // 2]])
        copies: list[Pixels] = []
        for grey, skeleton, ends in zip(ink.grey, ink.skeleton, ink.ends, strict=True):
            path = np.argwhere(skeleton) + _MARGIN
            if len(path) > 8 and (strokes := style(path, np.argwhere(ends) + _MARGIN, random)):
                extra = drawn(strokes, SIDE + 2 * _MARGIN, pen=grey.sum() / len(path))
                copies.append(form.placed(np.maximum(np.pad(grey, _MARGIN), extra)))
            if len(copies) >= _SHARE * len(rows):
                break
        added.append(np.array(copies, np.uint8).reshape(-1, SIDE, SIDE))
        added_labels.append(np.full(len(copies), names.index(name)))
    return np.concatenate(added), np.concatenate(added_labels)
