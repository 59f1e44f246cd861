"""The kinds of classifier that a flow can use. Each ends up as a torch module of plain arrays."""

from collections.abc import Callable

from torch import nn

from xai_engine.errors import InputError
from xai_engine.families.cnn import cnn
from xai_engine.families.mlp import mlp
from xai_engine.families.resnet import resnet50
from xai_engine.families.svm import SupportVectors

type Builder = Callable[[int, int, int], nn.Module]
"""From the number of picture layers, the number of classes and a width."""

FAMILIES: dict[str, Builder] = {"cnn": cnn, "mlp": mlp, "svm": SupportVectors, "resnet50": resnet50}


def family_named(name: str) -> Builder:
    if name not in FAMILIES:
        raise InputError(f"unknown family {name!r}; choose from {', '.join(FAMILIES)}")
    return FAMILIES[name]
