"""What a property is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from xai_engine.arrays import Array

RAW = "raw"


@dataclass(frozen=True)
class Property:
    """Something about a sample that a person can name and see.

    `transform` takes a batch and keeps only that property. For handwriting the batch is an `Ink`,
    and the result is one picture, or one stack of pictures, per sample, with values from 0 to 1.
    `measure` says in everyday words what one such result shows.
    `explainability` is X; leave it out to have it measured in training.
    `effort` is the share of a full training run that the flow needs.
    """

    name: str
    transform: Callable[[Any], Array]
    description: str = ""
    measure: Callable[[Array], str] | None = None
    explainability: float | None = None
    effort: float = 1.0
    aliases: tuple[str, ...] = ()
