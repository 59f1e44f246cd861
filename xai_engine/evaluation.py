"""Scoring a model on labelled samples."""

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

_BATCH = 1000
_BANDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1)
_WORST = 24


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
    """How many of the samples the flows were trained on. Those flatter every figure."""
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


def _judged(model: Model, samples: Samples, is_held_out: bool = False) -> dict[str, Array]:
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
        "known": (nearest == 0) & (not is_held_out),
        "unfamiliar": model.is_unfamiliar(samples.values, nearest),
    }
    if len(voters.opaque) < len(voters.flows):
        found["clear"] = voters.panel(without=voters.opaque).tally(scores).winner
    return found


def evaluate(
    model: Model, samples: Samples | Iterable[Samples] | None = None, shown: bool = False
) -> Evaluation:
    """Score `samples`, which may come a part at a time, or else the model's held-out samples."""
    if samples is None:
        if not len(model.held_out):
            raise InputError(
                "its error rates are not known; give labelled rows that it was not trained on"
            )
        return _summary(model, _judged(model, model.held_out, is_held_out=True))
    total = len(samples) if isinstance(samples, Samples) else None
    batches = (
        part[start : start + _BATCH]
        for part in ([samples] if isinstance(samples, Samples) else samples)
        for start in range(0, len(part), _BATCH)
    )
    parts = []
    with progress_bar("Scoring", total, shown and bool(total)) as bar:
        for batch in batches:
            parts.append(_judged(model, batch))
            bar.update(len(batch))
    if not parts:
        raise InputError("holds no labelled sample")
    return _summary(model, {key: np.concatenate([part[key] for part in parts]) for key in parts[0]})


def _summary(model: Model, found: dict[str, Array]) -> Evaluation:
    classes, truth = model.classes, found["truth"]
    # Without held-out samples, nothing says how often an answer is right.
    is_calibrated = len(model.held_out) > 0
    right, chance = found["winner"] == truth, found["chance"]
    confusion = confusion_matrix(truth, found["winner"], len(classes))
    flows = _flow_scores(model, truth, found["votes"]) if model.votes else []
    bands = _bands(chance, right) if is_calibrated else []
    least_sure = np.argsort(chance, kind="stable")[: round(0.02 * len(right))]
    sizes = np.unique(np.append(model.training.labels, model.held_out.labels), return_counts=True)[
        1
    ]
    return Evaluation(
        samples=len(truth),
        trained_on=int(found["known"].sum()),
        metric=model.voters.panel().metric if model.votes else None,
        accuracy=right.mean(),
        accuracy_interval=_rate(right).interval,
        accuracy_explainable_only=(found["clear"] == truth).mean() if "clear" in found else None,
        accuracy_unexplainable_only=next((f.accuracy for f in flows if f.property == RAW), None),
        explainability=found["explainability"].mean(),
        correspondence=found["correspondence"].mean(),
        imbalance_ratio=sizes.max() / sizes.min(),
        unfamiliar=found["unfamiliar"].mean(),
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
                id=found["id"][row],
                label=classes[truth[row]],
                prediction=classes[found["winner"][row]],
                confidence=found["confidence"][row] if model.votes else None,
                chance_right=chance[row] if is_calibrated else None,
            )
            for row in np.flatnonzero(~right)[np.argsort(-chance[~right], kind="stable")[:_WORST]]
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


def _flow_scores(model: Model, truth: Array, votes: Array) -> list[FlowScore]:
    scores = []
    for flow, cast in zip(model.voters.flows, votes.T, strict=True):
        confusion = confusion_matrix(truth, cast, len(model.classes))
        by_class = effectiveness(confusion, model.voters.metric).tolist()
        scores.append(
            FlowScore(
                property=flow.property.name,
                explainability=flow.explainability,
                accuracy=(cast == truth).mean(),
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
