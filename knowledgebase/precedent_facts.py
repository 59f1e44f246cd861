"""Precedents, which support a decision without having made it."""

from collections import Counter

from knowledgebase.facts import Fact
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import listed, percent
from xai_engine.arrays import Array
from xai_engine.explanation import Precedents

_MOST_SHOWN = 10


def neighbours(kb: Knowledgebase, precedents: Precedents, shown: bool = False) -> Fact:
    w = kb.words
    counts: Counter[str] = Counter()
    for case in precedents.neighbours:
        counts[case.label] += case.count
    total, ranked = counts.total(), counts.most_common()
    parts = [
        f"{n:,} are {w.plural(label)}" if n > 1 else f"1 is {w.a(label)}" for label, n in ranked[:4]
    ]
    if rest := sum(count for _, count in ranked[4:]):
        parts.append(f"{rest} {'are' if rest > 1 else 'is'} something else")
    text = f"Of the {total:,} closest training {w.samples}, {listed(parts)}."
    if total == 1:
        text = f"The closest training {w.sample} is {w.a(ranked[0][0])}."
    elif len(ranked) == 1:
        text = f"The {total:,} closest training {w.samples} are all {w.plural(ranked[0][0])}."
    exhibits = kb.knowledge.shown_cases(precedents.neighbours[:_MOST_SHOWN]) if shown else ()
    return Fact("precedents", text, None, dict(counts), exhibits)


def correspondence(kb: Knowledgebase, precedents: Precedents, label: str | None = None) -> Fact:
    w = kb.words
    label = label or precedents.prediction
    figure = precedents.correspondence_of(label)
    return Fact(
        f"correspondence:{label}",
        f"Weighted by closeness and class size, the closest training {w.samples} give "
        f"{w.name(label)} "
        f"a correspondence of {percent(figure)}.",
        f"The support for {w.name(label)} from the closest training {w.samples} is "
        f"{percent(figure)}.",
        {"correspondence": figure},
    )


def disagreement(kb: Knowledgebase, precedents: Precedents) -> Fact | None:
    w = kb.words
    favoured, answer = precedents.precedents_favour, precedents.prediction
    if favoured == answer:
        return None
    figures = [precedents.correspondence_of(label) for label in (favoured, answer)]
    shares = [percent(figure, fine=figures[0] - figures[1] < 0.02) for figure in figures]
    return Fact(
        "disagreement",
        f"The precedents disagree with {w.deciding}: the closest training {w.samples} favour "
        f"{w.name(favoured)}, with a correspondence of {shares[0]} against {shares[1]} for "
        f"{w.name(answer)}.",
        f"Take care: the closest training {w.samples} point to {w.a(favoured)}, not {w.a(answer)}.",
        {"favoured": favoured},
    )


def nearest(kb: Knowledgebase, values: Array, answer: str, label: str) -> Fact:
    """The nearest case of a class, beside that of the answer."""
    w = kb.words
    point = kb.model.points(values[None])[0]
    cases = [kb.model.cases.nearest_of(point, c)[0] for c in dict.fromkeys((label, answer))]
    figures, plain = [f"{case.distance:.{w.decimals}f}" for case in cases], None
    text = f"The closest training {w.one(label)} is at a distance of {figures[0]}"
    if label != answer:
        text += f", against {figures[1]} for the closest {w.one(answer)}"
        near, far = sorted(cases, key=lambda case: case.distance)
        how = "more like it than" if near.distance < far.distance else "just as like it as"
        plain = f"The closest training {w.one(near.label)} is {how} the closest {w.one(far.label)}."
    return Fact(
        f"nearest:{label}",
        f"{text}.",
        plain,
        {case.label: case.distance for case in cases},
        kb.knowledge.shown_cases(cases),
    )


def do_not_decide(kb: Knowledgebase) -> Fact:
    if not kb.model.votes:
        return Fact(
            "meaning:precedents",
            "Precedents show what your model was taught; they take no part in its decision.",
            "Those examples show what your model learned from; they do not decide anything.",
        )
    return Fact(
        "meaning:precedents",
        f"Precedents show what I was taught; they take no part in {kb.words.deciding}.",
        "Those examples show what I learned from; they do not get a vote.",
    )
