"""Scoring a model on labelled samples."""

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
    confidence: float
    chance_right: float


class Evaluation(BaseModel):
    samples: int
    trained_on: int
    """How many of the samples the flows were trained on. Those flatter every figure."""
    metric: str
    accuracy: float
    accuracy_interval: tuple[float, float] | None
    accuracy_explainable_only: float | None
    accuracy_unexplainable_only: float | None
    explainability: float
    correspondence: float
    imbalance_ratio: float
    """Of the training data."""
    unfamiliar: float
    calibration_error: float
    errors_among_least_sure: Rate
    """The errors that fall in the 2% of samples with the lowest `chance_right`."""
    classes: list[ClassScore]
    flows: list[FlowScore]
    confusion: list[list[int]]
    """True classes in rows and answers in columns, in the order of `classes`."""
    calibration: list[Band]
    worst_mistakes: list[Mistake]


def evaluate(model: Model, samples: Samples | None = None, shown: bool = False) -> Evaluation:
    """Score `samples`, or else the model's held-out samples."""
    samples = model.held_out if samples is None else samples
    classifier, classes = model.classifier, model.classes
    if unknown := sorted(set(samples.labels.tolist()) - set(classes)):
        raise InputError(f"the model has no class {unknown[0]!r}; it knows {', '.join(classes)}")
    panel, truth = classifier.panel(), np.searchsorted(classifier.classes_, samples.labels)
    opaque = classifier.opaque_
    clear = classifier.panel(without=opaque) if len(opaque) < len(classifier.flows_) else None
    parts: list[dict[str, Array]] = []
    with progress_bar("Scoring", len(samples), shown) as bar:
        for start in range(0, len(samples), _BATCH):
            pixels = samples.values[start : start + _BATCH]
            scores = classifier.flow_scores(pixels)
            decided = panel.decide(scores)
            winner, rows = decided.tally.winner, np.arange(len(pixels))
            precedents = model.cases.explain(pixels, classifier.classes_[winner])
            parts.append(
                {
                    "winner": winner,
                    "votes": decided.votes,
                    "chance": decided.chance_right,
                    "confidence": decided.tally.confidence[rows, winner],
                    "explainability": decided.tally.explainability[rows, winner],
                    "clear": clear.decide(scores).tally.winner if clear else winner,
                    "correspondence": np.array([p.correspondence for p in precedents]),
                    "known": np.array([p.neighbours[0].distance == 0 for p in precedents]),
                    "unfamiliar": model.familiarity.is_unfamiliar(pixels),
                }
            )
            bar.update(len(pixels))
    found = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    right, chance = found["winner"] == truth, found["chance"]
    confusion = confusion_matrix(truth, found["winner"], len(classes))
    flows = _flow_scores(model, truth, found["votes"])
    bands = _bands(chance, right)
    least_sure = np.argsort(chance, kind="stable")[: round(0.02 * len(right))]
    sizes = np.unique([*model.training.labels, *model.held_out.labels], return_counts=True)[1]
    return Evaluation(
        samples=len(samples),
        trained_on=int(found["known"].sum()),
        metric=panel.metric,
        accuracy=right.mean(),
        accuracy_interval=_rate(right).interval,
        accuracy_explainable_only=(found["clear"] == truth).mean() if clear else None,
        accuracy_unexplainable_only=next((f.accuracy for f in flows if f.property == RAW), None),
        explainability=found["explainability"].mean(),
        correspondence=found["correspondence"].mean(),
        imbalance_ratio=sizes.max() / sizes.min(),
        unfamiliar=found["unfamiliar"].mean(),
        calibration_error=sum(abs(b.right.count - b.chance_right * b.right.total) for b in bands)
        / len(right),
        errors_among_least_sure=Rate(
            count=int((~right[least_sure]).sum()), total=int((~right).sum())
        ),
        classes=[_class_score(confusion, classes, number) for number in range(len(classes))],
        flows=flows,
        confusion=confusion.tolist(),
        calibration=bands,
        worst_mistakes=[
            Mistake(
                id=samples.ids[row],
                label=samples.labels[row],
                prediction=classes[found["winner"][row]],
                confidence=found["confidence"][row],
                chance_right=chance[row],
            )
            for row in sorted(np.flatnonzero(~right), key=lambda row: -chance[row])[:_WORST]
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
    for flow, cast in zip(model.classifier.flows_, votes.T, strict=True):
        confusion = confusion_matrix(truth, cast, len(model.classes))
        by_class = effectiveness(confusion, model.classifier.effectiveness).tolist()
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
