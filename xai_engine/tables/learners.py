"""Tree ensembles, fitted by scikit-learn and kept as plain arrays that outlast its versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from xai_engine.arrays import Array
from xai_engine.compiling import compiled

_BLOCK = 256


@compiled
def _add_leaves(
    rows: Array, roots: Array, outputs: Array, nodes: Array, cuts: Array, leaves: Array, sums: Array
) -> None:
    # A block of rows goes down one tree together, a level at a time and without branching, so
    # that the processor has many to work on while it waits for memory. Unsigned indices spare
    # numba its check for negative ones.
    reached, walking = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    for start in range(0, len(rows), _BLOCK):
        block, block_sums = rows[start : start + _BLOCK], sums[start : start + _BLOCK]
        for tree in range(len(roots)):
            for row in range(len(block)):
                reached[row], walking[row] = roots[tree], row
            count = len(block) if nodes[roots[tree], 0] >= 0 else 0
            while count:
                left = 0
                for place in range(count):
                    walker = walking[place]
                    at = reached[walker]
                    cell = block[walker, np.uint32(nodes[at, 0])]
                    way = np.uint32(1 + (cell > cuts[at]) + 2 * np.isnan(cell))
                    child = np.uint32(nodes[at, way])
                    reached[walker], walking[np.uint32(left)] = child, walker
                    left += nodes[child, 0] >= 0
                count = left
            for offset in range(leaves.shape[1]):
                output = np.uint32(outputs[tree] + offset)
                for row in range(len(block)):
                    block_sums[row, output] += leaves[np.uint32(nodes[reached[row], 1]), offset]


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


@dataclass(frozen=True)
class Trees:
    """Store `vars(trees)`, and restore with `Trees(**arrays)`."""

    roots: Array
    outputs: Array
    """For each tree, the first of the sums that its leaves add to."""
    nodes: Array
    """The column, and the next node if low, high or missing; or -1 and a row of `leaves`."""
    cuts: Array
    leaves: Array
    """One log-odds for boosted trees, and a share for each class in a forest."""
    start: Array
    known: Array
    """Marks the classes that the training rows held."""

    def probabilities(self, rows: Array) -> Array:
        sums = np.tile(self.start, (len(rows), 1))
        rows = np.ascontiguousarray(rows, np.float32)
        _add_leaves(rows, self.roots, self.outputs, self.nodes, self.cuts, self.leaves, sums)
        found = np.zeros((len(rows), len(self.known)))
        found[:, self.known] = softmax(sums) if self.leaves.shape[1] == 1 else sums
        return found

    @classmethod
    def _joined(
        cls, trees: Sequence[tuple[Array, ...]], outputs: Array, start: Array, known: Array
    ) -> Self:
        """Each tree is its nodes' columns, children, cuts, ways for missing cells, and values."""
        sizes = [len(tree[0]) for tree in trees]
        column, low, high, cuts, missing_is_low, values = map(
            np.concatenate, zip(*trees, strict=True)
        )
        roots = np.cumsum([0, *sizes[:-1]])
        nodes = np.stack([column, low, high, np.where(missing_is_low, low, high)], 1).astype("i4")
        nodes[:, 1:] += np.repeat(roots, sizes)[:, None]
        nodes[column < 0, 1] = np.arange((column < 0).sum())
        return cls(roots, outputs, nodes, cuts, values[column < 0].astype("f4"), start, known)

    @classmethod
    def boosted(
        cls, rows: Array, labels: Array, classes: int, weights: Array | None = None, **settings: Any
    ) -> Self:
        """`labels` are class numbers; `settings` are HistGradientBoostingClassifier's."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        fitted = HistGradientBoostingClassifier(**{"random_state": 0} | settings)
        # It cannot bin a column that is wholly missing.
        rows = np.where(np.isnan(rows).all(0), 0, rows).astype(np.float32)
        fitted.fit(rows, labels, sample_weight=weights)
        trees = [
            (
                np.where(n["is_leaf"], -1, n["feature_idx"]),
                *(n[field] for field in ("left", "right", "num_threshold", "missing_go_to_left")),
                n["value"][:, None],
            )
            for step in fitted._predictors
            for n in (predictor.nodes for predictor in step)
        ]
        start = np.ravel(fitted._baseline_prediction)
        # With two classes, the trees give the second's lead over the first.
        outputs = np.arange(len(trees)) % len(start) + (len(start) == 1)
        start = np.append([0.0] * (len(start) == 1), start)
        return cls._joined(trees, outputs, start, np.bincount(labels, minlength=classes) > 0)

    @classmethod
    def forest(
        cls, rows: Array, labels: Array, classes: int, weights: Array | None = None, **settings: Any
    ) -> Self:
        """`labels` are class numbers; `settings` are ExtraTreesClassifier's."""
        from sklearn.ensemble import ExtraTreesClassifier

        fitted = ExtraTreesClassifier(**{"random_state": 0} | settings)
        fitted.fit(rows.astype(np.float32), labels, sample_weight=weights)
        trees = [
            (
                *(t.feature, t.children_left, t.children_right, t.threshold, t.missing_go_to_left),
                t.value[:, 0] / len(fitted.estimators_),
            )
            for t in (estimator.tree_ for estimator in fitted.estimators_)
        ]
        known = np.bincount(labels, minlength=classes) > 0
        return cls._joined(trees, np.zeros(len(trees), int), np.zeros(known.sum()), known)
