"""The share of noise, scribbles and photos that a model marks unfamiliar, and of real samples."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.handwriting.pictures import brightness, read_picture
from xai_engine.model import Model
from xai_engine.storage import load_model

_PHOTOS = {
    "skimage.data": "astronaut.png brick.png camera.png chelsea.png coffee.png coins.png grass.png "
    "gravel.png hubble_deep_field.jpg ihc.png moon.png motorcycle_left.png retina.jpg rocket.jpg",
    "sklearn.datasets.images": "china.jpg flower.jpg",
}


def noise(random: Generator) -> Array:
    """Uniform, Gaussian, black-and-white or cloudy, from 28 to 300 pixels a side."""
    shape = (28, 28) if random.random() < 0.3 else tuple(random.integers(29, 300, 2))
    values: Array = random.random(shape)
    match random.integers(4):
        case 1:
            values = random.normal(0.5, random.uniform(0.1, 0.3), shape).clip(0, 1)
        case 2:
            values = values < random.uniform(0.1, 0.9)
        case 3:
            frequency = np.hypot(*np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij"))
            values = np.fft.ifft2(np.fft.fft2(values - 0.5) / (frequency + 0.01)).real
            values = (values - values.min()) / np.ptp(values)
    return np.asarray(values, np.float32)


def scribble(random: Generator) -> Array:
    """A tangle, a swinging pen or a hatching, dark on light."""
    time = np.linspace(0, 1, 400)
    match random.integers(3):
        case 0:
            knots = random.random((random.integers(8, 20), 2))
            points = CubicSpline(np.linspace(0, 1, len(knots)), knots)(time)
        case 1:
            turns, phases = random.uniform(1, 6, (3, 2, 1)), random.random((3, 2, 1))
            points = np.sin(2 * np.pi * (turns * time + phases)).sum(0).T
        case _:
            steps = np.arange(random.integers(7, 16))
            points = np.stack([steps / len(steps), steps % 2], 1)
            points += random.normal(0, 0.12, points.shape)
            points = points[:, :: random.choice([1, -1])]
    points = (points - points.min(0)) / np.ptp(points, axis=0) * random.uniform(140, 220, 2) + 30
    sheet = Image.new("L", (280, 280), 255)
    ImageDraw.Draw(sheet).line(points.ravel().tolist(), 0, int(random.integers(2, 13)), "curve")
    return brightness(sheet)


@cache
def _photos() -> list[Array]:
    return [
        read_picture(Path(str(files(package) / name)))
        for package, names in _PHOTOS.items()
        for name in names.split()
    ]


def photo(random: Generator) -> Array:
    """At least half the width and height of a photograph that ships with a library."""
    whole = _photos()[random.integers(len(_photos()))]
    height, width = (np.array(whole.shape) * random.uniform(0.5, 1, 2)).astype(int)
    top, left = random.integers(np.subtract(whole.shape, (height, width)) + 1)
    return whole[top : top + height, left : left + width]


def outcomes(model: Model, pictures: Iterable[Array]) -> Counter[str]:
    """How many pictures were `refused`, marked `unfamiliar`, or `read` as a character."""
    counts: Counter[str] = Counter()
    for picture in pictures:
        try:
            seen = model.see(picture)
        except InputError:
            counts["refused"] += 1
        else:
            marked = seen.cluttered or model.familiarity.is_unfamiliar(seen.pixels[None])[0]
            counts["unfamiliar" if marked else "read"] += 1
    return counts


def _report(name: str, counts: Counter[str], target: str) -> None:
    print(
        f"{name:<18}{1 - counts['read'] / counts.total():7.1%} of {counts.total():,} "
        f"({counts['unfamiliar']} unfamiliar, {counts['refused']} refused); target: {target}"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="MODEL", type=Path)
    parser.add_argument("data", metavar="DATA")
    parser.add_argument("--count", type=int, default=200, help="pictures of each made-up kind")
    parser.add_argument("--samples", type=int, default=10_000, help="real samples, at most")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        model = load_model(options.model)
        data = load_dataset(options.data, model.form, to_score=True)
    except InputError as error:
        parser.exit(2, f"{error}\n")
    for name, make in {"noise": noise, "scribbles": scribble, "photos": photo}.items():
        random = np.random.default_rng(options.seed)
        _report(name, outcomes(model, (make(random) for _ in range(options.count))), "95%")
    if real := data.test or data.train:
        pixels = real.subset(options.samples, options.seed).values
        counts = outcomes(model, pixels.astype(np.float32) / 255)
        _report("real test samples" if data.test else "real samples", counts, "under 2%")
    if not data.test:
        print("DATA has no test split, so the model may have been trained on these samples.")


if __name__ == "__main__":
    main()
