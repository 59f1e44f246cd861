"""Fits the flows, and scores every labelled gate with flows that never saw its host."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.effectiveness import confusion_matrix, effectiveness
from xai_engine.errors import InputError
from xai_engine.netlists.lessons import Lesson
from xai_engine.netlists.properties import SURROUNDINGS, Flow, View, column_names, places
from xai_engine.netlists.sheets import distinct_rows
from xai_engine.spreading import spread
from xai_engine.tables.learners import Trees
from xai_engine.voting import tally

FOLDS = 4
_PLAIN_GATES, _WIDE = 6000, 6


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
    metric: str,
    seed: int = 0,
    advance: Callable[[], object] = lambda: None,
) -> Fitted:
    lengths = [len(lesson.sheet.values) for lesson in lessons]
    spans = np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])
    folds = np.repeat(_folds(lessons), lengths)
    labels = np.concatenate([lesson.labels for lesson in lessons])
    labelled = np.repeat([lesson.design is not None for lesson in lessons], lengths)
    values = np.concatenate([lesson.sheet.values for lesson in lessons])
    rows, weights = (np.arange(len(labels)), np.ones(len(labels)))
    if not classic:
        rows, weights = _sample(values, labels, folds, labelled, seed)
    log_odds, flows = np.empty((len(labels), len(views)), np.float32), []
    for at, view in enumerate(views):
        if view.name == SURROUNDINGS:
            for lesson, span in zip(lessons, spans, strict=True):
                lesson.sheet.look_around(log_odds[span, :at])
                values[span] = lesson.sheet.values
        columns = places(view.measurements, column_names(classic))
        taught = values[np.ix_(rows, columns)], labels[rows], weights, folds[rows]
        *partial, whole = spread(_trees, [*range(folds.max() + 1), None], *taught, classic, seed)
        for fold, trees in enumerate(partial):
            log_odds[folds == fold, at] = Flow(view, columns, trees).log_odds(values[folds == fold])
        flows.append(Flow(view, columns, whole))
        advance()
    scored = [(lesson, span) for lesson, span in zip(lessons, spans, strict=True) if lesson.design]
    cells = np.concatenate([span[one.sheet.telling_rows(log_odds[span])] for one, span in scored])
    for flow, threshold in zip(
        flows, _thresholds(log_odds[cells], labels[cells], metric), strict=True
    ):
        flow.threshold = threshold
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
    rows, _ = distinct_rows(np.column_stack([values, labels, folds]).astype(np.float32))
    terms = values[rows, column_names(classic=False).index("terms")]
    interest = np.where(terms >= _WIDE, 8, np.where(terms >= 4, 3, 1))
    kept = np.minimum(1, interest * _PLAIN_GATES / interest[~labels[rows]].sum() * 2)
    kept[labels[rows]] = 1
    drawn = np.random.default_rng(seed).random(len(rows)) < kept
    return rows[drawn], (np.where(labelled[rows], 1, 0.5) / np.sqrt(kept))[drawn]


def _trees(
    left_out: int | None,
    seen: Array,
    labels: Mask,
    weights: Array,
    folds: Array,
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
        max_leaf_nodes=16,
        max_features=0.4,
        max_bins=32,
        min_samples_leaf=5,
        l2_regularization=1,
        early_stopping=False,
        random_state=seed,
    )


def _f1(answers: Array, truth: Mask) -> float:
    return float(2 * (answers & truth).sum() / (answers.sum() + truth.sum()))


def _thresholds(log_odds: Array, truth: Mask, metric: str) -> list[float]:
    """Each flow's threshold is its own best, moved by the one shift that suits the vote best."""
    grid = np.arange(-6, 8, 0.25)
    own = np.array([max(grid, key=lambda t: _f1(flow > t, truth)) for flow in log_odds.T])

    def vote_f1(shift: float) -> float:
        votes = (log_odds > own + shift).astype(int)
        confusions = np.stack([confusion_matrix(truth, cast, 2) for cast in votes.T])
        live = votes.any(1)
        counted = tally(votes[live], effectiveness(confusions, metric), np.zeros(len(own)))
        answers = np.zeros(len(truth), bool)
        answers[live] = counted.winner
        return _f1(answers, truth)

    return list((own + max(np.arange(-3, 1.1, 0.25), key=vote_f1)).tolist())
