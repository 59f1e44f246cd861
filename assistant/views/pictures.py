"""Samples and property pictures as images."""

import base64
import io

import numpy as np
from PIL import Image

from xai_engine.arrays import Array

_LAYER_COLOURS = np.array(
    [(235, 100, 20), (0, 125, 200), (0, 160, 110), (190, 80, 170), (230, 180, 0)]
)


def image_of(pixels: Array, zoom: int = 1) -> Image.Image:
    """Dark ink on white, as people write."""
    return Image.fromarray((255 - pixels).repeat(zoom, 0).repeat(zoom, 1))


def layers_over(layers: Array, pixels: Array) -> Image.Image:
    """A property's picture, one colour to a layer, over a faint copy of the sample."""
    canvas = np.repeat(255 - pixels[..., None] * 0.1, 3, axis=2)
    for number, layer in enumerate(layers):
        colour = _LAYER_COLOURS[number % len(_LAYER_COLOURS)]
        canvas += layer[..., None] * (colour - canvas)
    return Image.fromarray(canvas.round().astype(np.uint8))


def data_url(image: Image.Image) -> str:
    image.save(buffer := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def svg_url(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode(errors='replace')).decode()}"
