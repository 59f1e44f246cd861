"""A flow of a table: one classifier that sees only a group of columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from xai_engine.arrays import Array
from xai_engine.properties import RAW, Property
from xai_engine.tables.columns import Table
from xai_engine.tables.encoding import Encoding
from xai_engine.tables.learners import Trees, softmax
from xai_engine.voters import Voters

type Blend = Mapping[str, float]
"""Kinds of learner, each with its share of a flow's opinion."""

LINEAR = {"linear": 0.8, "loose linear": 0.1}
"""With the strength of each one's penalty."""
LEARNERS = (*LINEAR, "boosted", "forest")
_REACH = 3
_BATCH = 8192
_MOST_ROWS = {"boosted": 300_000, "forest": 20_000}


@dataclass(frozen=True)
class Linear:
    slopes: Array
    offsets: Array

    def probabilities(self, points: Array) -> Array:
        # In double precision, so that a row's answer does not depend on its batch.
        return softmax(points.clip(-_REACH, _REACH).astype(float) @ self.slopes + self.offsets)

    @classmethod
    def fit(cls, points: Array, labels: Array, classes: int, penalty: float) -> Self:
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(alpha=penalty, max_iter=500)
        fitted.fit(points.clip(-_REACH, _REACH), labels)
        slopes, offsets = np.zeros((points.shape[1], classes)), np.full(classes, -50.0)
        offsets[fitted.classes_] = 0
        # With two classes, it gives the second's lead over the first.
        given = fitted.classes_[-len(fitted.coef_) :]
        slopes[:, given], offsets[given] = fitted.coef_.T, fitted.intercept_
        return cls(slopes, offsets)


@dataclass(frozen=True)
class Encoded:
    encoding: Encoding
    values: Array

    @cached_property
    def points(self) -> Array:
        return self.encoding.points(self.values)

    @cached_property
    def ranked(self) -> Array:
        return self.encoding.ranked(self.values)

    def seen_by(self, learner: str, columns: Sequence[int]) -> Array:
        if learner in LINEAR:
            return np.compress(np.isin(self.encoding.owners, columns), self.points, 1)
        return np.take(self.ranked, columns, 1)


def fit_learner(
    kind: str, columns: Sequence[int], rows: Encoded, labels: Array, classes: int
) -> Linear | Trees:
    """The rows are in random order, so that the first of them are a fair sample."""
    if len(labels) > (most := _MOST_ROWS.get(kind, 100_000)):
        rows, labels = Encoded(rows.encoding, rows.values[:most]), labels[:most]
    seen, size = rows.seen_by(kind, columns), len(labels)
    if kind in LINEAR:
        return Linear.fit(seen, labels, classes, LINEAR[kind])
    if kind == "forest":
        leaves = min(2048, 100_000 // classes)
        return Trees.forest(
            seen,
            labels,
            classes,
            n_estimators=80,
            max_leaf_nodes=leaves if size > leaves else None,
            min_samples_leaf=1 if size < 3000 else 2,
            max_features=max(2, round(len(columns) ** 0.6)),
        )
    is_large = size >= 3000
    return Trees.boosted(
        seen,
        labels,
        classes,
        max_iter=max(25, min(200 if is_large else 60, 600 // classes)),
        learning_rate=0.15 if is_large or classes > 10 else 0.1,
        max_leaf_nodes=31 if is_large else 8,
        min_samples_leaf=int(np.clip(size // 60, 3, 20)),
        l2_regularization=1.0,
        early_stopping=is_large and np.bincount(labels, minlength=classes).min() >= 20,
        tol=1e-4,
    )


@dataclass
class TableFlow:
    property: Property
    explainability: float
    columns: Sequence[int]
    blend: Blend
    learners: Mapping[str, Linear | Trees]

    def probabilities(self, rows: Encoded) -> Array:
        return np.asarray(
            sum(
                share * self.learners[kind].probabilities(rows.seen_by(kind, self.columns))
                for kind, share in self.blend.items()
            )
        )


def flow_of(
    name: str,
    columns: Sequence[int],
    names: Sequence[str],
    blend: Blend,
    learners: Mapping[str, Linear | Trees],
) -> TableFlow:
    """`names` are those of all the table's columns."""
    explainability = 1 - (len(columns) - 1) / max(len(names) - 1, 1)
    description = f"the column{'s' * (len(columns) > 1)} {', '.join(names[at] for at in columns)}"
    if name == RAW:
        explainability, description = 0, "every column at once, which explains nothing"
    property = Property(name, lambda values: values[:, columns], description)
    return TableFlow(property, explainability, columns, blend, learners)


def as_scores(probabilities: Array) -> Array:
    return np.asarray(np.log(probabilities + 1e-3), np.float32)


def scores_of(flows: Sequence[TableFlow], encoding: Encoding, values: Array) -> Array:
    """Samples x flows x classes."""
    parts = (Encoded(encoding, values[at : at + _BATCH]) for at in range(0, len(values), _BATCH))
    return np.concatenate(
        [as_scores(np.stack([flow.probabilities(rows) for flow in flows], 1)) for rows in parts]
    )


def voters_of(
    classes: Array,
    flows: list[TableFlow],
    encoding: Encoding,
    scores: Array,
    truth: Array,
    metric: str,
) -> Voters[TableFlow]:
    def score(rows: Array | Table) -> Array:
        return scores_of(flows, encoding, rows.values if isinstance(rows, Table) else rows)

    return Voters(classes, flows, score, scores, truth, metric)
