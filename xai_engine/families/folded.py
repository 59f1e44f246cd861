"""Runs a trained `cnn` in NumPy: torch takes seconds to import, and is slow on one picture."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xai_engine.arrays import Array
from xai_engine.handwriting.ink import SIDE
from xai_engine.threads import one_blas_thread

CONVOLUTIONS = ((1, 2, 5), (2, 2, 3), (2, 1, 3), (4, 2, 3))
"""Of each: its channels as a multiple of the width, its stride and its size."""
NORM_EPSILON = 1e-5
_AT_ONCE = 64


@cache
def _patches(side: int, stride: int, size: int) -> Array:
    """The pixels under each place of a kernel. -1 is the blank pixel that follows a picture."""
    numbers = np.pad(np.arange(side * side).reshape(side, side), size // 2, constant_values=-1)
    return sliding_window_view(numbers, (size, size))[::stride, ::stride].reshape(-1, size * size)


class FoldedCnn:
    """Each batch normalisation is folded into its convolution.

    Each picture has its own matrix products, so no bit of its result depends on its batch.
    """

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._steps, side = [], SIDE
        for at, (_, stride, size) in enumerate(CONVOLUTIONS):
            gain = weights[f"{at}.1.weight"] / np.sqrt(
                weights[f"{at}.1.running_var"] + NORM_EPSILON
            )
            bias = weights[f"{at}.1.bias"] - gain * weights[f"{at}.1.running_mean"]
            kernel = np.ascontiguousarray(weights[f"{at}.0.weight"].transpose(2, 3, 1, 0) * gain)
            self._steps.append((_patches(side, stride, size), kernel.reshape(-1, len(gain)), bias))
            side = -(-side // stride)
        last = len(CONVOLUTIONS) + 1
        self._bias = weights[f"{last}.bias"]
        linear = weights[f"{last}.weight"].reshape(len(self._bias), -1, side * side)
        self._linear = linear.T.reshape(-1, len(self._bias))

    def logits(self, pictures: Array) -> Array:
        parts = (pictures[start : start + _AT_ONCE] for start in range(0, len(pictures), _AT_ONCE))
        with one_blas_thread:  # more would round differently, and gain nothing at this size
            return np.concatenate([self._logits(part) for part in parts])

    def _logits(self, pictures: Array) -> Array:
        count, layers, height, width = pictures.shape
        pixels = np.zeros((count, height * width + 1, layers), np.float32)
        pixels[:, :-1] = pictures.reshape(count, layers, -1).mT
        for patches, kernel, bias in self._steps:
            sums = pixels.take(patches, 1).reshape(count, len(patches), -1) @ kernel
            sums += bias
            pixels = np.zeros((count, len(patches) + 1, len(bias)), np.float32)
            np.maximum(sums, 0, out=pixels[:, :-1])
        return np.asarray((pixels[:, :-1].reshape(count, 1, -1) @ self._linear)[:, 0] + self._bias)
