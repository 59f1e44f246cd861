"""Random variations of training characters: another hand, another pen."""

import math

import torch
from torch.nn import functional

from xai_engine.arrays import Pixels
from xai_engine.handwriting.ink import SIDE


def distorted(pixels: Pixels, generator: torch.Generator, strength: float = 1.0) -> Pixels:
    count = len(pixels)
    amount = strength * torch.rand(count, generator=generator).sqrt()

    def spread(width: float) -> torch.Tensor:
        return (torch.rand(count, generator=generator) * 2 - 1) * width * amount

    turn, slant = spread(math.radians(15)), spread(0.3)
    wide, high = spread(0.3).exp(), spread(0.12).exp()
    cos, sin = turn.cos(), turn.sin()
    rows = [wide * cos, wide * (slant - sin), spread(0.1), high * sin, high * cos, spread(0.1)]
    shape = [count, 1, SIDE, SIDE]
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), shape, align_corners=False)
    wobble = torch.randn(count, 2, 5, 5, generator=generator) * 0.07 * amount.view(-1, 1, 1, 1)
    grid += functional.interpolate(wobble, SIDE, mode="bilinear").permute(0, 2, 3, 1)
    grey = torch.tensor(pixels, dtype=torch.float32)[:, None] / 255
    grey = functional.grid_sample(grey, grid, align_corners=False)

    # Moving the soft rim of a stroke towards ink or paper thickens or thins it.
    pen = spread(0.8).view(-1, 1, 1, 1)
    rim = functional.avg_pool2d(grey, 3, 1, 1)
    grey = torch.where(pen > 0, grey + 1.5 * pen * rim, grey * (1 + pen * (1 - rim)))
    grey /= grey.amax((2, 3), keepdim=True).clamp(0.1, 1)
    return (grey.clamp(0, 1)[:, 0] * 255).round().to(torch.uint8).numpy()
