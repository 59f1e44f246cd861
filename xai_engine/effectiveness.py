"""How well a flow recognises each class, from its one-against-the-rest confusion counts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from xai_engine.arrays import Array
from xai_engine.errors import InputError

DEFAULT_METRIC = "E_PARS"


def ratio(above: Array, below: Array) -> Array:
    """`above / below`, and 0 where nothing is under the line: no evidence earns no weight."""
    shape = np.broadcast_shapes(np.shape(above), np.shape(below))
    return np.divide(above, below, out=np.zeros(shape), where=below != 0)


def confusion_matrix(truth: Array, answers: Array, classes: int) -> Array:
    """Counts by true class (rows) and answer (columns), from class numbers."""
    cells = truth.astype(np.int64) * classes + answers
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


@dataclass(frozen=True)
class Counts:
    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @classmethod
    def of(cls, confusion: Array) -> Self:
        """From one confusion matrix, or a stack of them."""
        confusion = confusion.astype(np.float64)
        tp = np.diagonal(confusion, axis1=-2, axis2=-1)
        fp, fn = confusion.sum(-2) - tp, confusion.sum(-1) - tp
        return cls(tp, fp, fn, confusion.sum((-2, -1))[..., None] - tp - fp - fn)

    @property
    def precision(self) -> Array:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Array:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> Array:
        return ratio(self.tn, self.tn + self.fp)

    @property
    def accuracy(self) -> Array:
        return ratio(self.tp + self.tn, self.tp + self.fp + self.fn + self.tn)


def _kappa(c: Counts) -> Array:
    chance = (c.tp + c.fp) * (c.fp + c.tn) + (c.tp + c.fn) * (c.fn + c.tn)
    return ratio(2 * (c.tp * c.tn - c.fp * c.fn), chance)


def _mcc(c: Counts) -> Array:
    margins = (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(margins))


def _balanced_accuracy(c: Counts) -> Array:
    return np.asarray((c.recall + c.specificity) / 2)


METRICS: dict[str, Callable[[Counts], Array]] = {
    "E_PARS": lambda c: c.precision * c.accuracy * c.recall * c.specificity,
    "PRS": lambda c: c.precision * c.recall * c.specificity,
    "PR": lambda c: c.precision * c.recall,
    "PS": lambda c: c.precision * c.specificity,
    "SR": lambda c: c.specificity * c.recall,
    "precision": lambda c: c.precision,
    "recall": lambda c: c.recall,
    "specificity": lambda c: c.specificity,
    "accuracy": lambda c: c.accuracy,
    "balanced accuracy": _balanced_accuracy,
    "F1": lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn),
    "kappa": _kappa,
    "MCC": _mcc,
    # Hard votes give a ROC curve of one point, and the area under it is the balanced accuracy.
    "AUC": _balanced_accuracy,
}


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


_SPELLINGS = {_plain(name): name for name in METRICS} | {
    "pars": "E_PARS",
    "rs": "SR",
    "p": "precision",
    "r": "recall",
    "s": "specificity",
    "f1score": "F1",
    "cohenskappa": "kappa",
    "cohenkappa": "kappa",
    "rocauc": "AUC",
}


def metric_named(name: str) -> str:
    """The metric's own name, from any spelling of it, such as `e-pars` or `P·R·S`."""
    if found := _SPELLINGS.get(_plain(name)):
        return found
    raise InputError(f"unknown effectiveness metric {name!r}; choose from {', '.join(METRICS)}")


def effectiveness(confusion: Array, metric: str = DEFAULT_METRIC) -> Array:
    """E for each class. Kappa and MCC fall below 0 for a flow worse than chance; that is 0."""
    return np.clip(METRICS[metric_named(metric)](Counts.of(confusion)), 0, 1)
