"""Made-up pictures that are not one character, for teaching a model what is unfamiliar."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from xai_engine.arrays import Array, Pixels
from xai_engine.handwriting.form import Form
from xai_engine.handwriting.pen import curve, drawn

_CANVAS = 32


def _pen(random: Generator) -> float:
    return random.uniform(2.4, 4.6)


def _curves(characters: Pixels, random: Generator) -> Array:
    count = int(random.integers(1, 5))
    lengths = random.integers(max(2, 8 - 2 * count), 14 - count, count)
    middle = _CANVAS / 2
    strokes = [curve(random.normal(middle, 2.2 * np.sqrt(n) + 4, (n, 2))) for n in lengths]
    return _fitted(strokes, random)


def _zigzags(characters: Pixels, random: Generator) -> Array:
    count = int(random.integers(1, 4))
    lengths = random.integers(max(2, 8 - 3 * count), 16 // count, count)
    return _fitted([random.random((n, 2)) for n in lengths], random)


def _wandering(characters: Pixels, random: Generator) -> Array:
    turns = random.normal(
        random.choice([0, 0.25]), random.uniform(0.4, 1.2), random.integers(40, 160)
    )
    heading = np.cumsum(ndimage.gaussian_filter1d(turns, 1)) + random.uniform(0, 7)
    return _fitted([np.cumsum(np.stack([np.sin(heading), np.cos(heading)], 1), 0)], random)


def _fitted(strokes: list[Array], random: Generator) -> Array:
    points = np.concatenate(strokes)
    scale = (_CANVAS - 6) / np.ptp(points, axis=0).max()
    return drawn([(s - points.min(0)) * scale + 3 for s in strokes], _CANVAS, _pen(random))


def _texture(characters: Pixels, random: Generator) -> Array:
    shape = random.integers(20, 40, 2).tolist()
    field = ndimage.gaussian_filter(random.normal(size=shape), random.uniform(0, 3.5, 2))
    field = (field - field.min()) / np.ptp(field)
    if random.random() < 0.5:
        return np.asarray(field ** random.uniform(1, 3))
    return np.asarray(field > np.quantile(field, random.uniform(0.2, 0.8)), np.float32)


def _overlay(characters: Pixels, random: Generator) -> Array:
    first, second = characters[random.integers(len(characters), size=2)]
    return np.asarray(np.maximum(first, np.rot90(second, random.choice([1, 3]))) / 255)


def _turned(characters: Pixels, random: Generator) -> Array:
    character = characters[random.integers(len(characters))]
    return np.asarray(
        np.rot90(character, random.choice([1, 3]))[:, :: random.choice([1, -1])] / 255
    )


def _in_a_row(characters: Pixels, random: Generator) -> Array:
    row, right = np.zeros((34, 90)), 6
    for character in characters:
        cropped = character[:, (character > 50).any(0)] / 255
        top, left = random.integers(1, 6), right + random.integers(-3, 2)
        right = left + cropped.shape[1]
        place = row[top : top + len(cropped), max(left, 0) : right]
        np.maximum(place, cropped[:, : place.shape[1]], out=place)
    return np.asarray(ndimage.grey_dilation(row, 2) if random.random() < 0.6 else row)


def _side_by_side(characters: Pixels, random: Generator) -> Array:
    chosen = random.integers(len(characters), size=random.choice([2, 2, 3]))
    return _in_a_row(characters[chosen], random)


def _stacked(characters: Pixels, random: Generator) -> Array:
    some = characters[random.integers(len(characters), size=12)]
    # Two thin strokes above each other are just one stroke.
    wide = some[np.argsort((some > 50).any(1).sum(1) < 9, kind="stable")[:2]]
    return _in_a_row(wide.transpose(0, 2, 1), random).T


_JUNK = (_curves, _curves, _zigzags, _zigzags, _wandering, _wandering, _texture, _overlay, _turned)


def junk(characters: Pixels, form: Form, count: int, random: Generator) -> Pixels:
    """Scribbles, textures, and characters on top of each other or on their side."""
    return np.stack([form.placed(_JUNK[n % len(_JUNK)](characters, random)) for n in range(count)])


def runs(characters: Pixels, form: Form, count: int, random: Generator) -> Pixels:
    """Two or three characters that touch or nearly touch."""
    ways = (_side_by_side, _side_by_side, _stacked)
    return np.stack([form.placed(ways[n % 3](characters, random)) for n in range(count)])
