"""What a user's model returns, as the table's classes and their probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.tables.names import listed, meaning, places, quoted
from xai_engine.tables.sheets import text_of

ROUNDING = 0.01


class Scale(Enum):
    PROBABILITIES = auto()
    LOGITS = auto()
    RANKS = auto()
    """Scores that pick a class, but do not say how likely it is."""


def as_array(output: Any, rows: int) -> Array:
    """One value for each row, or one row of scores for each."""
    array = np.asarray(_plain(output))
    if array.ndim == 0 and rows == 1:
        array = array[None]
    if array.ndim == 0 or len(array) != rows:
        raise InputError(f"the model does not give one answer for each of {rows} rows")
    array = array.reshape(rows, -1)
    if array.dtype == object and all(isinstance(value, float) for value in array.flat):
        array = array.astype(float)
    if pd.isna(array).any():
        raise InputError("the model gives no answer (NaN) for a row, perhaps for a missing value")
    return array[:, 0] if array.shape[1] == 1 else array


def _plain(output: Any) -> Any:
    if isinstance(output, list):
        return [_plain(part) for part in output]
    if hasattr(output, "detach"):
        tensor = output.detach().cpu()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    return output


def scale_of(scores: Array) -> Scale:
    if scores.min() < 0 or scores.max() > 1 + 1e-6:
        return Scale.LOGITS
    adds_up = scores.ndim == 1 or np.allclose(scores.sum(axis=1), 1, atol=ROUNDING)
    return Scale.PROBABILITIES if adds_up else Scale.RANKS


def probabilities_of(scores: Array, scale: Scale) -> Array:
    """A single score is that of the second class."""
    scores = scores.astype(float)
    if scale is Scale.LOGITS:
        scores = expit(scores) if scores.ndim == 1 else softmax(scores, axis=1)
    elif scale is Scale.PROBABILITIES and scale_of(scores) is not scale:
        raise InputError("the model's scores looked like probabilities, but now they are not")
    return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores


def natural_order(classes: Sequence[str]) -> list[int]:
    """The order in which a label encoder numbers them."""
    keys: list[Any] = [meaning(name) for name in classes]
    if any(isinstance(key, str) for key in keys):
        keys = list(classes)
    return sorted(range(len(classes)), key=keys.__getitem__)


@dataclass(frozen=True)
class Naming:
    """How the model's labels become class numbers: by name, or as places in the natural order."""

    classes: Sequence[str]
    encoded: bool

    def numbers(self, labels: Sequence[Any] | Array) -> Array:
        codes, different = pd.factorize(np.asarray(labels))
        words = [text_of(label).strip() for label in different]
        count = len(self.classes)
        found = places(words, list(map(str, range(count))) if self.encoded else self.classes)
        if None in found:
            raise InputError(
                f"the model answers {quoted(words[found.index(None)])}, "
                f"which is none of the table's classes ({listed(self.classes)})"
            )
        numbers: Array = np.array(found)[codes]
        return np.array(natural_order(self.classes))[numbers] if self.encoded else numbers

    def described(self) -> str:
        order = natural_order(self.classes)
        pairs = [f"{n} as {quoted(self.classes[place])}" for n, place in enumerate(order[:4])]
        return ", ".join(pairs) + (" and so on" if len(order) > 4 else "")

    @property
    def is_guess(self) -> bool:
        """Whether the numbers could as well stand for the classes in another order."""
        if not self.encoded:
            return False
        return [meaning(self.classes[p]) for p in natural_order(self.classes)] != list(
            range(len(self.classes))
        )


def namings(labels: Sequence[Any] | Array, classes: Sequence[str], complete: bool) -> list[Naming]:
    """Those that fit the labels, which are all that the model has if `complete`."""
    fitting, errors = [], []
    for naming in (Naming(classes, encoded=False), Naming(classes, encoded=True)):
        try:
            numbers = naming.numbers(labels)
        except InputError as error:
            errors.append(error)
            continue
        if not complete:
            fitting.append(naming)
        elif len(set(numbers)) == len(labels) and not (
            naming.encoded and len(labels) < len(classes)
        ):
            return [naming]
    if fitting:
        return fitting
    if not complete:
        raise errors[0]
    raise InputError(
        f"the model's classes ({listed([text_of(label) for label in labels])}) "
        f"cannot be matched to the table's ({listed(classes)})"
    )


def recalls(truth: Array, predicted: Array, count: int) -> tuple[Array, float]:
    """The share of each class that gets each answer, and the error of a sum of such shares."""
    confusion = np.zeros((count, count))
    np.add.at(confusion, (truth[truth >= 0], predicted[truth >= 0]), 1)
    sizes = confusion.sum(axis=1, keepdims=True)
    return confusion / np.maximum(sizes, 1), float(np.sqrt((1 / sizes[sizes > 0]).sum()))


def check_order(naming: Naming, truth: Array, predicted: Array) -> None:
    """Refuses a guessed order if the labels clearly favour another."""
    from scipy.optimize import linear_sum_assignment

    shares, error = recalls(truth, predicted, len(naming.classes))
    best = shares[linear_sum_assignment(shares, maximize=True)].sum()
    if best - shares.trace() > 2.5 * error:
        raise InputError(
            f"the model numbers its classes, and reading {naming.described()} does not fit the "
            "labels; wrap it in a function `predict` that returns the table's own labels"
        )
