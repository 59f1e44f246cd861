"""Scoring a model on labelled samples."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from xai_engine.arrays import Array
from xai_engine.effectiveness import confusion_matrix, effectiveness
from xai_engine.errors import InputError
from xai_engine.model import Model, commonest
from xai_engine.progress import progress_bar
from xai_engine.properties import RAW
from xai_engine.rates import Rate
from xai_engine.samples import Samples
from xai_engine.spreading import spread

_BATCH = 1000
_BANDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1)
_WORST = 24
_SUMMED = ("known", "clear", "explainability", "correspondence", "unfamiliar")


class ClassScore(BaseModel):
    label: str
    samples: int
    recall: Rate
    fdr: Rate
    mistaken: dict[str, int]


class FlowScore(BaseModel):
    property: str
    explainability: float
    accuracy: float
    effectiveness: dict[str, float]
    """By class, on the scored samples."""


class Band(BaseModel):
    """The samples whose `chance_right` lies between two bounds."""

    low: float
    high: float
    chance_right: float
    right: Rate


class Mistake(BaseModel):
    id: str
    label: str
    prediction: str
    confidence: float | None
    chance_right: float | None


class Evaluation(BaseModel):
    samples: int
    trained_on: int
    """How many of the samples are in the training data too. Those can flatter every figure."""
    metric: str | None
    accuracy: float
    accuracy_interval: tuple[float, float] | None
    accuracy_explainable_only: float | None
    accuracy_unexplainable_only: float | None
    explainability: float
    correspondence: float
    imbalance_ratio: float
    """Of the training data."""
    unfamiliar: float
    calibration_error: float | None
    errors_among_least_sure: Rate
    """The errors that fall in the 2% of samples with the lowest `chance_right`."""
    classes: list[ClassScore]
    flows: list[FlowScore]
    confusion: list[list[int]]
    """True classes in rows and answers in columns, in the order of `classes`."""
    calibration: list[Band]
    worst_mistakes: list[Mistake]


def _judged(samples: Samples, model: Model, is_held_out: bool = False) -> dict[str, Array]:
    """What the model makes of each sample, in a few numbers."""
    voters, classes = model.voters, model.classes
    if unknown := sorted(set(samples.labels.tolist()) - set(classes)):
        raise InputError(f"the model has no class {unknown[0]!r}; it knows {', '.join(classes)}")
    if is_held_out:
        scores, (support, nearest) = voters.held_out_scores, model.held_out_support()
    else:
        scores = voters.scores(samples.values)
        support, nearest = model.cases.support(model.points(samples.values), model.k)
    decided = voters.panel().decide(scores)
    winner, rows = decided.tally.winner, np.arange(len(samples))
    found = {
        "id": samples.ids,
        "truth": np.searchsorted(voters.classes, samples.labels),
        "winner": winner,
        "votes": decided.votes.astype(np.int16),
        "chance": decided.chance_right,
        "confidence": decided.tally.confidence[rows, winner],
        "explainability": decided.tally.explainability[rows, winner],
        "correspondence": support[rows, winner],
        "known": model.is_trained_on(samples.ids, nearest) & (not is_held_out),
        "unfamiliar": model.is_unfamiliar(samples.values, nearest),
    }
    if len(voters.opaque) < len(voters.flows):
        found["clear"] = voters.panel(without=voters.opaque).tally(scores).winner == found["truth"]
    return found


class _Totals:
    """What the summary needs of the samples so far. Only `chance` and `right` grow with them."""

    def __init__(self, model: Model) -> None:
        self._classes, self._voters = len(model.classes), len(model.voters.flows) * model.votes
        self.confusions = np.zeros((1 + self._voters, self._classes, self._classes), int)
        """The model's, and then each flow's."""
        self.sums: Counter[str] = Counter()
        self.chance: list[Array] = []
        self.right: list[Array] = []
        self.worst: dict[str, Array] = {}

    def add(self, found: dict[str, Array]) -> None:
        truth, right = found["truth"], found["winner"] == found["truth"]
        for number, answers in enumerate([found["winner"], *found["votes"].T[: self._voters]]):
            self.confusions[number] += confusion_matrix(truth, answers, self._classes)
        self.sums.update({key: found[key].sum().item() for key in _SUMMED if key in found})
        self.chance.append(found["chance"])
        self.right.append(right)
        wrong = {key: column[~right] for key, column in found.items()}
        wrong |= {key: np.concatenate([self.worst[key], wrong[key]]) for key in self.worst}
        surest = np.argsort(-wrong["chance"], kind="stable")[:_WORST]
        self.worst = {key: column[surest] for key, column in wrong.items()}


def evaluate(
    model: Model, samples: Samples | Iterable[Samples] | None = None, shown: bool = False
) -> Evaluation:
    """Score `samples`, which may come a part at a time, or else the model's held-out samples."""
    totals = _Totals(model)
    if samples is None:
        if not len(model.held_out):
            raise InputError(
                "its error rates are not known; give labelled rows that it was not trained on"
            )
        totals.add(_judged(model.held_out, model, is_held_out=True))
        return _summary(model, totals)
    total = len(samples) if isinstance(samples, Samples) else None
    batches = (
        part[start : start + _BATCH]
        for part in ([samples] if isinstance(samples, Samples) else samples)
        for start in range(0, len(part), _BATCH)
    )
    with progress_bar("Scoring", total, shown and bool(total)) as bar:
        for found in spread(_judged, batches, model):
            totals.add(found)
            bar.update(len(found["truth"]))
    if not totals.right:
        raise InputError("holds no labelled sample")
    return _summary(model, totals)


def _summary(model: Model, totals: _Totals) -> Evaluation:
    classes, worst, (confusion, *by_flow) = model.classes, totals.worst, totals.confusions
    # Without held-out samples, nothing says how often an answer is right.
    is_calibrated = len(model.held_out) > 0
    right, chance = np.concatenate(totals.right), np.concatenate(totals.chance)
    means = {key: total / len(right) for key, total in totals.sums.items()}
    flows = _flow_scores(model, by_flow) if model.votes else []
    bands = _bands(chance, right) if is_calibrated else []
    least_sure = np.argsort(chance, kind="stable")[: round(0.02 * len(right))]
    sizes = np.unique(np.append(model.training.labels, model.held_out.labels), return_counts=True)[
        1
    ]
    return Evaluation(
        samples=len(right),
        trained_on=totals.sums["known"],
        metric=model.voters.panel().metric if model.votes else None,
        accuracy=right.mean(),
        accuracy_interval=_rate(right).interval,
        accuracy_explainable_only=means.get("clear"),
        accuracy_unexplainable_only=next((f.accuracy for f in flows if f.property == RAW), None),
        explainability=means["explainability"],
        correspondence=means["correspondence"],
        imbalance_ratio=sizes.max() / sizes.min(),
        unfamiliar=means["unfamiliar"],
        calibration_error=sum(abs(b.right.count - b.chance_right * b.right.total) for b in bands)
        / len(right)
        if bands
        else None,
        errors_among_least_sure=Rate(
            count=int((~right[least_sure]).sum()), total=int((~right).sum())
        ),
        classes=[_class_score(confusion, classes, number) for number in range(len(classes))],
        flows=flows,
        confusion=confusion.tolist(),
        calibration=bands,
        worst_mistakes=[
            Mistake(
                id=worst["id"][row],
                label=classes[worst["truth"][row]],
                prediction=classes[worst["winner"][row]],
                confidence=worst["confidence"][row] if model.votes else None,
                chance_right=worst["chance"][row] if is_calibrated else None,
            )
            for row in range(len(worst["id"]))
        ],
    )


def _rate(hits: Array) -> Rate:
    return Rate(count=int(hits.sum()), total=len(hits))


def _class_score(confusion: Array, classes: list[str], number: int) -> ClassScore:
    right, answered = int(confusion[number, number]), int(confusion[:, number].sum())
    return ClassScore(
        label=classes[number],
        samples=(size := int(confusion[number].sum())),
        recall=Rate(count=right, total=size),
        fdr=Rate(count=answered - right, total=answered),
        mistaken=commonest(confusion[:, number], classes, but=number),
    )


def _flow_scores(model: Model, confusions: list[Array]) -> list[FlowScore]:
    scores = []
    for flow, confusion in zip(model.voters.flows, confusions, strict=True):
        by_class = effectiveness(confusion, model.voters.metric).tolist()
        scores.append(
            FlowScore(
                property=flow.property.name,
                explainability=flow.explainability,
                accuracy=confusion.trace() / confusion.sum(),
                effectiveness=dict(zip(model.classes, by_class, strict=True)),
            )
        )
    return scores


def _bands(chance: Array, right: Array) -> list[Band]:
    return [
        Band(low=low, high=high, chance_right=chance[within].mean(), right=_rate(right[within]))
        for low, high in pairwise(_BANDS)
        if (within := (chance >= low) & (chance < high)).any()
    ]
