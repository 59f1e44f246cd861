"""The kinds of classifier that a flow can use. Each ends up as a torch module of plain arrays."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from xai_engine.errors import InputError

if TYPE_CHECKING:
    from torch import nn

type Builder = Callable[[int, int, int], nn.Module]
"""From the number of picture layers, the number of classes and a width."""

# By name, because they import torch.
FAMILIES = {
    "cnn": "cnn:cnn",
    "mlp": "mlp:mlp",
    "svm": "svm:SupportVectors",
    "resnet50": "resnet:resnet50",
}


def family_named(name: str) -> Builder:
    if name not in FAMILIES:
        raise InputError(f"unknown family {name!r}; choose from {', '.join(FAMILIES)}")
    build: Builder = resolve_name(f"{__name__}.{FAMILIES[name]}")
    return build
