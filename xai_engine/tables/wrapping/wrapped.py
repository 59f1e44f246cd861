"""Asking a user's model about a table's rows."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from xai_engine.arrays import Array
from xai_engine.errors import InputError, naming
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.names import listed, places
from xai_engine.tables.wrapping import outputs
from xai_engine.tables.wrapping.adapters import Adapter, adapt
from xai_engine.tables.wrapping.feeding import Feeder, feeders, inputs_of
from xai_engine.tables.wrapping.loading import load, users_code
from xai_engine.tables.wrapping.outputs import Naming, Scale, as_array

SAMPLE_ROWS = 1000
FAILS = "the model fails on these rows"


@dataclass(frozen=True, eq=False)
class Wrapped:
    adapter: Adapter
    feeder: Feeder
    naming: Naming
    scale: Scale | None
    """What the model's `predict` gives, if not labels."""

    @classmethod
    def of(cls, source: Any, table: Table, classes: Sequence[str]) -> Self:
        """Works out on some rows of `table` what the model takes, and what its answers mean."""
        if isinstance(source, str | Path):
            with naming(source):
                return cls.of(load(Path(source)), table, classes)
        with users_code("the model cannot be used"):
            adapter = adapt(source)
        sample, classes = _sample(table), [str(name) for name in classes]
        feeder, answers = _accepted(adapter, sample)
        scale = _scale(adapter, feeder, sample, answers, classes)
        if adapter.classes is not None:
            options = outputs.namings(adapter.classes, classes, complete=True)
        elif scale is None:
            options = outputs.namings(answers, classes, complete=False)
        else:
            options = [Naming(classes, encoded=True)]
        return cls._likeliest([cls(adapter, feeder, option, scale) for option in options], sample)

    @classmethod
    def _likeliest(cls, options: list[Self], sample: Table) -> Self:
        """With classes 1 to 3, answers of 1 and 2 may be those classes or places from 0."""
        classes = options[0].naming.classes
        labels = [] if sample.labels is None else places(sample.labels.tolist(), classes)
        truth = np.array([-1 if label is None else label for label in labels] or [-1] * len(sample))
        answers = [option.predict(sample)[0] for option in options]
        (first, error), *others = (outputs.recalls(truth, a, len(classes)) for a in answers)
        best = int(bool(others) and others[0][0].trace() - first.trace() > error)
        if options[best].naming.is_guess:
            outputs.check_order(options[best].naming, truth, answers[best])
        return options[best]

    @property
    def kind(self) -> str:
        return self.adapter.kind

    @property
    def columns(self) -> tuple[str, ...]:
        """The table's columns that the model is given: all of them, unless it names some."""
        return tuple(dict.fromkeys(i.source for i in self.feeder.inputs if i.source is not None))

    @property
    def has_probabilities(self) -> bool:
        scored = self.scale in {Scale.PROBABILITIES, Scale.LOGITS}
        return scored or self.adapter.probabilities is not None

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed about the model, one sentence each."""
        note = f"The model numbers its classes, and they are read {self.naming.described()}."
        return (note,) if self.naming.is_guess else ()

    def predict(self, table: Table) -> tuple[Array, Array | None]:
        """The model's own decision for each row, and its probabilities in the classes' order."""
        adapter, count = self.adapter, len(self.naming.classes)
        if not len(table):
            return np.zeros(0, int), np.zeros((0, count)) if self.has_probabilities else None
        frame, shares = self.feeder.frame(table), None
        with users_code(FAILS):
            answers = as_array(self.feeder.call(adapter.predict, frame), len(table))
            if adapter.probabilities is not None:
                shares = as_array(self.feeder.call(adapter.probabilities, frame), len(table))
                if outputs.scale_of(shares) is not Scale.PROBABILITIES:
                    raise InputError("the model's `predict_proba` does not give probabilities")
                shares = outputs.probabilities_of(shares, Scale.PROBABILITIES)
            scores = self.scale and outputs.probabilities_of(answers, self.scale)
        if scores is None:
            decisions = self.naming.numbers(answers)
        else:
            decisions = self._order(scores)[scores.argmax(axis=1)]
            shares = scores if shares is None and self.has_probabilities else shares
        if shares is None:
            return decisions, None
        probabilities = np.zeros((len(table), count))
        probabilities[:, self._order(shares)] = shares
        return decisions, probabilities

    def _order(self, scores: Array) -> Array:
        """The class that each column of scores is for."""
        own, classes = self.adapter.classes, self.naming.classes
        order = (
            np.array(outputs.natural_order(classes)) if own is None else self.naming.numbers(own)
        )
        if scores.shape[1] != len(order):
            raise InputError(
                f"the model gives scores for {scores.shape[1]} classes, "
                f"but the table has {len(classes)} ({listed(classes)})"
            )
        return order


def _sample(table: Table) -> Table:
    if not len(table):
        raise InputError("there are no rows to try the model on")
    rows = np.random.default_rng(0).permutation(len(table))[:SAMPLE_ROWS]
    # A function of one row could pass for one of many, if there were as many rows as columns.
    while len(rows) in {1, len(table.columns)}:
        rows = np.append(rows, rows[0])
    return table[rows]


def _accepted(adapter: Adapter, sample: Table) -> tuple[Feeder, Array]:
    """The first form of the rows that the model answers."""
    inputs, lacking = inputs_of(adapter, sample)
    errors = []
    for feeder in feeders(adapter, inputs, sample) if inputs else ():
        frame = feeder.frame(sample)
        try:
            with users_code(FAILS), warnings.catch_warnings(action="ignore"):
                return feeder, as_array(feeder.call(adapter.predict, frame), len(sample))
        except InputError as error:
            errors.append(error)
    if lacking:
        raise InputError(
            f"the model needs {listed(lacking)}, which the table lacks or leaves out as an id"
        )
    words = [c.name for c in sample.columns if c.kind in {Kind.CATEGORY, Kind.DATE}]
    if words and any(
        sign in str(errors[0]) for sign in ("to float", "numpy.object_", "must be int")
    ):
        raise InputError(
            f"the model takes only numbers, but {listed(words)} must be encoded first; "
            "wrap it with its encoder, in a pipeline or a function"
        )
    raise errors[0]


def _scale(
    adapter: Adapter, feeder: Feeder, sample: Table, answers: Array, classes: Sequence[str]
) -> Scale | None:
    if answers.ndim == 1:
        if adapter.classes is not None or answers.dtype.kind != "f":
            return None
        is_label = None not in places(map(str, np.unique(answers)), classes)
        if not adapter.scores and (is_label or (answers == answers.round()).all()):
            return None
        if not adapter.scores and answers.min() >= 0 and answers.max() > 1 + 1e-6:
            raise InputError(
                f"the model answers {answers.max():.6g}, which is neither a probability "
                f"nor one of the table's classes ({listed(classes)})"
            )
    elif answers.dtype.kind not in "fiub":
        raise InputError("the model gives several labels for each row, not one")
    scale = outputs.scale_of(answers)
    if adapter.network and scale is not Scale.LOGITS:
        # A network's logits may happen to lie between 0 and 1, but not for far-off rows too.
        frame = feeder.frame(sample).astype(float)
        far = (frame + 1) * np.random.default_rng(0).normal(0, 100, frame.shape)
        with suppress(InputError), users_code(FAILS):
            scores = as_array(feeder.call(adapter.predict, far), len(far))
            return Scale.LOGITS if outputs.scale_of(scores) is Scale.LOGITS else scale
    return scale
