"""Facts about the model as a whole: its data and its flows."""

import numpy as np

from knowledgebase.facts import Fact, Picture
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import amount, listed, name, percent, plural, some_of, voter
from xai_engine.properties import RAW

_FAMILIES = {
    "cnn": "a small convolutional neural network (CNN)",
    "mlp": "a multilayer perceptron (MLP), a simple neural network",
    "svm": "a support vector machine (SVM)",
    "resnet50": "a ResNet50 neural network",
}
_MOST_CLASSES_LISTED = 70


def training_data(kb: Knowledgebase) -> Fact:
    training, held_out = len(kb.model.training), len(kb.model.held_out)
    return Fact(
        "data",
        f"My training set has {training:,} samples in {len(kb.sizes)} classes; another "
        f"{held_out:,} were held out to measure me.",
        f"I had {training:,} examples to learn from, and {held_out:,} more were kept back to "
        "test me.",
        {"training": training, "held_out": held_out},
    )


def source(kb: Knowledgebase) -> Fact:
    return Fact("source", f"The name of my data set is “{kb.model.source}”.")


def classes(kb: Knowledgebase) -> Fact:
    labels = [label if len(label) == 1 else name(label) for label in kb.sizes]
    return Fact("classes", f"The classes I know are {some_of(labels, _MOST_CLASSES_LISTED)}.")


def class_size(kb: Knowledgebase, label: str) -> Fact:
    held_out, training = kb.error_rate("label = ?", label).total, kb.model.training
    examples = training.values[np.flatnonzero(training.labels == label)[:6]]
    return Fact(
        f"data:{label}",
        f"My training set has {kb.sizes[label]:,} {plural(label)}; another {held_out:,} were held "
        "out to measure me.",
        f"I had {kb.sizes[label]:,} {plural(label)} to learn from.",
        {"training": kb.sizes[label], "held_out": held_out},
        tuple(Picture(f"training {name(label)}", pixels) for pixels in examples),
    )


def balance(kb: Knowledgebase) -> Fact:
    most, fewest = max(kb.sizes.values()), min(kb.sizes.values())
    if most == fewest:
        return Fact("balance", f"The classes are balanced, with {most:,} training samples each.")

    def of_size(size: int) -> str:
        labels = [name(label) for label, count in kb.sizes.items() if count == size]
        return f"{size:,} (for {some_of(labels, 2)})"

    text = (
        f"The number of training samples in a class runs from {of_size(fewest)} to {of_size(most)}"
    )
    return Fact("balance", f"{text}, an imbalance ratio of {most / fewest:.2f}.", f"{text}.")


def family(kb: Knowledgebase) -> Fact:
    classifier = kb.model.classifier
    return Fact(
        "family",
        f"I have {amount(len(classifier.flows_), 'voter')}. Each is "
        f"{_FAMILIES[classifier.family]}, "
        f"and votes are weighted by {classifier.panel().metric}.",
    )


def properties(kb: Knowledgebase) -> Fact:
    names = [voter(row["property"]) for row in kb.rows("SELECT property FROM flows ORDER BY rowid")]
    return Fact("properties", f"My voters look at these: {listed(names)}.")


def definition(kb: Knowledgebase, property: str) -> Fact:
    (row,) = kb.rows("SELECT * FROM flows WHERE property = ?", property)
    looks = f"looks at {row['description']}" if row["description"] else "was added by a user"
    text = f"The {voter(property)} voter {looks}."
    return Fact(
        f"definition:{property}",
        f"{text} Its explainability is {row['explainability']:g} out of 1.",
        text,
    )


def _effectiveness(kb: Knowledgebase, label: str | None) -> dict[str, float]:
    sql = (
        "SELECT property, avg(effectiveness) AS mean FROM flow_counts "
        "WHERE label = coalesce(?, label) GROUP BY property ORDER BY mean DESC, property"
    )
    return {row["property"]: row["mean"] for row in kb.rows(sql, label)}


def _scope(label: str | None) -> str:
    return f"for {plural(label)}" if label else "on average"


def ranking(kb: Knowledgebase, label: str | None, count: int, weakest: bool) -> Fact:
    ranked = list(_effectiveness(kb, label).items())[:: -1 if weakest else 1][:count]
    subject = "voters that count" if ranked[1:] else "voter that counts"
    opening = (
        f"The {subject} {'least' if weakest else 'most'} {_scope(label)} "
        f"{'are' if ranked[1:] else 'is'}"
    )
    weights = listed(f"{voter(property)} ({figure:.2f})" for property, figure in ranked)
    return Fact(
        f"{'weakest' if weakest else 'strongest'}:{label}",
        f"{opening} {weights}, by held-out effectiveness.",
        f"{opening} {listed(voter(property) for property, _ in ranked)}.",
        dict(ranked),
    )


def flow_standing(kb: Knowledgebase, property: str, label: str | None) -> Fact:
    ranked = _effectiveness(kb, label)
    ahead = sum(figure > ranked[property] for figure in ranked.values())
    rank = (
        f"{ahead or 'none'} of my {len(ranked)} voters {'counts' if ahead < 2 else 'count'} for "
        "more"
    )
    return Fact(
        f"effectiveness:{property}:{label}",
        f"The {voter(property)} voter has an effectiveness of {ranked[property]:.2f} "
        f"{_scope(label)}; {rank}.",
        values={"effectiveness": ranked[property]},
    )


def flow_accuracy(kb: Knowledgebase, property: str) -> Fact:
    sql = "SELECT sum(tp) AS hits, sum(tp + fn) AS total FROM flow_counts WHERE property = ?"
    (row,) = kb.rows(sql, property)
    return Fact(
        f"alone:{property}",
        f"On its own, the {voter(property)} voter got {row['hits']:,} of {row['total']:,} held-out "
        f"samples right ({percent(row['hits'] / row['total'], fine=True)}).",
        values=row,
    )


def explainable_alone(kb: Knowledgebase) -> Fact | None:
    classifier = kb.model.classifier
    opaque = classifier.opaque_
    if not 0 < len(opaque) < len(classifier.flows_):
        return None
    panel = classifier.panel(without=opaque)
    figure = percent(panel.accuracy.count / panel.accuracy.total, fine=True)
    return Fact(
        "explainable",
        f"My {amount(len(panel.members), 'fully explainable voter')} alone got {figure} of the "
        "held-out samples right.",
        values=panel.accuracy.model_dump(),
    )


def raw_alone(kb: Knowledgebase) -> Fact | None:
    return flow_accuracy(kb, RAW) if RAW in _effectiveness(kb, None) else None


def accuracy_under(
    kb: Knowledgebase, metric: str | None, without: tuple[str, ...], how: str
) -> Fact:
    changed, usual = (
        kb.model.classifier.panel(metric, without).accuracy,
        kb.model.classifier.panel().accuracy,
    )
    return Fact(
        f"accuracy:{how}",
        f"{how[0].upper()}{how[1:]}, I get {changed.count:,} of {changed.total:,} held-out samples "
        f"right, against {usual.count:,} as I am.",
        values={"changed": changed.count, "usual": usual.count},
    )
