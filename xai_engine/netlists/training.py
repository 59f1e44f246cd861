"""Fits the flows, and scores every labelled gate with flows that never saw its host."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.errors import InputError
from xai_engine.netlists.distinct import distinct_rows
from xai_engine.netlists.lessons import Lesson
from xai_engine.netlists.properties import LEANINGS, SURROUNDINGS, Flow, View, column_names, places
from xai_engine.spreading import spread
from xai_engine.tables.learners import Trees

FOLDS = 4
_NORMAL_GATES, _WIDE = 16_000, 7
_PRACTICE_WEIGHT, _TROJAN_WEIGHT = 0.5, 1.5


@dataclass(frozen=True)
class Fitted:
    flows: list[Flow]
    values: Array
    """A row for each cell of the labelled designs."""
    log_odds: Array
    """Of those cells, from flows that were fitted without their hosts."""


def fit_flows(
    lessons: Sequence[Lesson],
    views: Sequence[View],
    classic: bool,
    seed: int = 0,
    advance: Callable[[], object] = lambda: None,
) -> Fitted:
    lengths = [len(lesson.sheet.values) for lesson in lessons]
    spans = np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])
    folds = np.repeat(_folds(lessons), lengths)
    labels = np.concatenate([lesson.labels for lesson in lessons])
    labelled = np.repeat([lesson.design is not None for lesson in lessons], lengths)
    values = np.concatenate([lesson.sheet.values for lesson in lessons])
    if classic:
        rows, weights = np.arange(len(labels)), np.where(labels, labels.mean() ** -0.5, 1)
    else:
        rows, weights = _sample(values, labels, folds, labelled, seed)
    log_odds, flows = np.empty((len(labels), len(views)), np.float32), []
    for at, view in enumerate(views):
        if view.name == SURROUNDINGS:
            for lesson, span in zip(lessons, spans, strict=True):
                lesson.sheet.look_around(log_odds[span, :at])
                values[span] = lesson.sheet.values
        columns = places(view.measurements, column_names(classic))
        taught = values[np.ix_(rows, columns)], labels[rows], weights, folds[rows]
        *partial, whole = spread(
            _trees, [*range(folds.max() + 1), None], *taught, view, classic, seed
        )
        for fold, trees in enumerate(partial):
            log_odds[folds == fold, at] = Flow(view, columns, trees).log_odds(values[folds == fold])
        flows.append(Flow(view, columns, whole))
        advance()
    scored = [(lesson, span) for lesson, span in zip(lessons, spans, strict=True) if lesson.design]
    cells = np.concatenate([span[one.sheet.telling_rows(log_odds[span])] for one, span in scored])
    return Fitted(flows, values[cells], log_odds[cells])


def _folds(lessons: Sequence[Lesson]) -> list[int]:
    """Hosts are dealt out in turn, those with the most labelled Trojan gates first."""
    labelled: dict[str, int] = {}
    for lesson in filter(lambda lesson: lesson.design, lessons):
        labelled[lesson.host] = labelled.get(lesson.host, 0) + int(lesson.trojan.sum())
    if sum(count > 0 for count in labelled.values()) < 2:
        raise InputError(
            "training needs Trojans in at least two different host circuits, "
            "because the error rates come from hosts that the flows have not seen"
        )
    hosts = sorted({lesson.host for lesson in lessons}, key=lambda h: (-labelled.get(h, -1), h))
    return [hosts.index(lesson.host) % min(FOLDS, len(labelled)) for lesson in lessons]


def _sample(
    values: Array, labels: Mask, folds: Array, labelled: Mask, seed: int
) -> tuple[Array, Array]:
    """Rows to learn from, and their weights: no copies, and only some of the plainest gates."""
    rows, alike = distinct_rows(np.column_stack([values, labels, folds]).astype(np.float32))
    terms = values[rows, column_names(classic=False).index("terms")]
    interest = np.where(terms >= _WIDE, 16, np.where(terms >= 4, 3, 1))
    kept = np.minimum(1, interest * _NORMAL_GATES / max(interest[~labels[rows]].sum(), 1))
    kept[labels[rows]] = 1
    drawn = np.random.default_rng(seed).random(len(rows)) < kept
    weights = np.where(labelled[rows], 1, _PRACTICE_WEIGHT)
    # The many like stages of one Trojan, such as a ring's inverters, count for more than one gate.
    weights *= np.where(labels[rows], _TROJAN_WEIGHT * np.sqrt(np.bincount(alike)), 1)
    return rows[drawn], (weights / kept)[drawn]


def _trees(
    left_out: int | None,
    seen: Array,
    labels: Mask,
    weights: Array,
    folds: Array,
    view: View,
    classic: bool,
    seed: int,
) -> Trees:
    seen, labels, weights = (part[folds != left_out] for part in (seen, labels, weights))
    if labels.all():
        raise InputError("training needs normal gates in at least two different host circuits")
    first, case = distinct_rows(np.column_stack([seen, labels]))
    cases = seen[first], labels[first].astype(int), 2, np.bincount(case, weights)
    if classic:
        return Trees.forest(*cases, n_estimators=16, min_samples_leaf=2, random_state=seed)
    return Trees.boosted(
        *cases,
        max_iter=60,
        learning_rate=0.2,
        max_leaf_nodes=24,
        max_features=0.4,
        max_bins=128,
        min_samples_leaf=5,
        l2_regularization=5,
        monotonic_cst=[LEANINGS.get(name, 0) for name in view.measurements],
        early_stopping=False,
        random_state=seed,
    )
