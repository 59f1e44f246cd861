"""The form of the training data (size, centring, pen width), and bringing a picture to it."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from PIL import Image
from pydantic import BaseModel
from scipy import ndimage
from skimage.morphology import skeletonize

from xai_engine.arrays import Array, Pixels
from xai_engine.handwriting.ink import SIDE, Ink
from xai_engine.handwriting.marks import character_in
from xai_engine.handwriting.paper import ink_of

_ZOOM = 5


@dataclass(frozen=True)
class Seen:
    """What the model is given. `cluttered` says that it did not come from plain paper."""

    pixels: Pixels
    cluttered: bool = False


def _boxes(mask: Array) -> tuple[Array, Array]:
    """The first and last inked row and column of each picture."""
    inked = np.stack([mask.any(2), mask.any(1)], 1)
    return inked.argmax(2), SIDE - 1 - inked[..., ::-1].argmax(2)


def _centres(pixels: Array, by: str) -> Array:
    if by == "box":
        return np.asarray(sum(_boxes(pixels > 50)) / 2)
    profiles = np.stack([pixels.sum(2), pixels.sum(1)], 1).astype(float)
    return np.asarray(profiles @ np.arange(SIDE) / np.maximum(profiles.sum(2), 1e-9))


def _sizes(pixels: Array) -> Array:
    first, last = _boxes(pixels > 50)
    return np.asarray((last - first + 1).max(1))


class Form(BaseModel, frozen=True):
    """The defaults are MNIST's."""

    size: int = 20
    centring: Literal["mass", "box"] = "mass"
    centre: float = 14.0
    pen: float = 2.7

    @classmethod
    def of(cls, pixels: Pixels) -> Self:
        some = pixels[:: 1 + len(pixels) // 2000]
        by_mass, by_box = _centres(some, "mass"), _centres(some, "box")
        mass = by_mass.std() <= by_box.std()
        ink = Ink(some)
        return cls(
            size=int(np.median(_sizes(some))),
            centring="mass" if mass else "box",
            centre=float((by_mass if mass else by_box).mean()),
            pen=float(np.median(ink.grey.sum((1, 2)) / np.maximum(ink.skeleton.sum((1, 2)), 1))),
        )

    def see(self, grey: Array) -> Seen:
        """Bring a picture's brightness values to this form."""
        for already in (grey, 1 - grey) if grey.shape == (SIDE, SIDE) else ():
            if self._holds(pixels := np.rint(already * 255).astype(np.uint8)):
                return Seen(pixels)
        ink, plain = ink_of(grey)
        character = character_in(ink) if plain else None
        if character is None:
            return Seen(self.placed(ink), cluttered=True)
        return Seen(self.placed(self._redrawn(ink * character)))

    def _holds(self, pixels: Pixels) -> bool:
        return bool(
            pixels.max() > 240
            and np.mean(pixels < 8) > 0.4
            and abs(_sizes(pixels[None])[0] - self.size) <= 1
            and np.abs(_centres(pixels[None], self.centring) - self.centre).max() <= 0.8
        )

    def _redrawn(self, ink: Array) -> Array:
        """Enlarged, with faint and dark strokes alike, and a pen about as wide as in training."""
        side = self.size * _ZOOM
        ink = np.pad(_scaled(_cropped(ink, 0.1), side, Image.Resampling.BICUBIC), 4 * _ZOOM)
        local_peak = ndimage.gaussian_filter(ndimage.maximum_filter(ink, side // 8), side / 40)
        mask = ink > 0.55 * np.maximum(local_peak, 0.45 * ink.max())
        pen = mask.sum() / max(skeletonize(mask).sum(), 1)
        if (missing := 0.9 * self.pen * _ZOOM - pen) > 0:
            mask = ndimage.distance_transform_edt(~mask) <= missing / 2
        elif (excess := pen - 1.5 * self.pen * _ZOOM) > 0 and pen < side / 2:
            core = ndimage.distance_transform_edt(~skeletonize(mask)) <= self.pen * _ZOOM / 2
            mask = (ndimage.distance_transform_edt(mask) > excess / 2) | (core & mask)
        return np.asarray(mask, dtype=np.float32)

    def placed(self, ink: Array) -> Pixels:
        """Ink from 0 to 1 at any size, cropped, scaled and centred in the frame."""
        small = _scaled(_cropped(ink, 0.2), self.size, Image.Resampling.LANCZOS)
        height, width = small.shape
        frame = np.zeros((SIDE, SIDE), np.uint8)
        frame[:height, :width] = pixels = np.rint(small / max(small.max(), 1e-6) * 255)
        down, right = map(round, (self.centre - _centres(frame[None], self.centring)[0]).tolist())
        top, left = min(max(down, 0), SIDE - height), min(max(right, 0), SIDE - width)
        frame[:] = 0
        frame[top : top + height, left : left + width] = pixels
        return frame


def _cropped(ink: Array, level: float) -> Array:
    boxes = ndimage.find_objects((ink > level * ink.max()).view(np.uint8))
    return np.asarray(ink[boxes[0]]) if boxes else ink


def _scaled(ink: Array, side: int, method: Image.Resampling) -> Array:
    height, width = (max(1, round(length * side / max(ink.shape))) for length in ink.shape)
    image = Image.fromarray(np.ascontiguousarray(ink, dtype=np.float32))
    return np.asarray(image.resize((width, height), method)).clip(0, 1)
