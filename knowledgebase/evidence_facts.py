"""What supports a decision without having made it: measurements and precedents."""

from collections import Counter

from knowledgebase.facts import Fact, Picture
from knowledgebase.store import Knowledgebase, Sample
from knowledgebase.wording import a, capitalised, listed, name, percent, plural
from xai_engine.explanation import Neighbour, Precedents
from xai_engine.handwriting.measures import counted
from xai_engine.handwriting.shapes import NOUNS

_MOST_PICTURES = 10


def _has(feature: str, value: int) -> str:
    return counted(value, NOUNS[feature])


def _share(kb: Knowledgebase, label: str, feature: str, value: int) -> float:
    return kb.shape_counts(label, feature).get(value, 0) / kb.sizes[label]


def shape(kb: Knowledgebase, sample: Sample, label: str) -> Fact:
    """The sample's loops and stroke ends, beside those of a class."""
    measured = sample.explanation.shape
    shares = [_share(kb, label, feature, measured[feature]) for feature in ("loops", "ends")]
    loops, ends = (
        f"as do {'only ' * (share < 0.2)}{percent(share)}" if share else "unlike any"
        for share in shares
    )
    has_loops, has_ends = _has("loops", measured["loops"]), _has("ends", measured["ends"])
    return Fact(
        f"shape:{label}",
        f"This sample has {has_loops}, {loops} of the training {plural(label)}, and "
        f"{has_ends}, {ends} of them.",
        f"This sample has {has_loops} and {has_ends}.",
        measured,
    )


def shape_contrast(kb: Knowledgebase, sample: Sample, label: str) -> Fact:
    """Where the sample departs from the usual member of a class."""
    measured = sample.explanation.shape
    usual = {feature: next(iter(kb.shape_counts(label, feature))) for feature in NOUNS}
    shares = {feature: _share(kb, label, feature, usual[feature]) for feature in NOUNS}
    differing = sorted((f for f in NOUNS if usual[f] != measured[f]), key=lambda f: -shares[f])[:2]
    if not differing:
        has = listed(_has(feature, value) for feature, value in measured.items())
        return Fact(
            f"shape:{label}",
            f"This sample has {has}; each of those is also the commonest count among the training "
            f"{plural(label)}.",
            values=measured,
        )
    has = listed(_has(feature, measured[feature]) for feature in differing)
    whose = (f" of the training {plural(label)}", "")
    theirs = listed(
        f"{percent(shares[feature])}{of} have {_has(feature, usual[feature])}"
        for feature, of in zip(differing, whose, strict=False)
    )
    typical = listed(_has(feature, usual[feature]) for feature in differing)
    return Fact(
        f"shape:{label}",
        f"This sample has {has}, while {theirs}.",
        f"This sample has {has}; {a(label)} most often has {typical}.",
        measured,
    )


def typical_shape(kb: Knowledgebase, label: str) -> Fact:
    usual = {feature: next(iter(kb.shape_counts(label, feature))) for feature in NOUNS}
    parts = listed(
        f"{percent(_share(kb, label, f, v))} have {_has(f, v)}" for f, v in usual.items()
    )
    return Fact(
        f"shape:usual:{label}",
        f"Of the training {plural(label)}, {parts}; those are their commonest counts.",
        f"{capitalised(a(label))} most often has {listed(_has(*pair) for pair in usual.items())}.",
        usual,
    )


def _picture(kb: Knowledgebase, case: Neighbour) -> Picture:
    caption = f"training {name(case.label)}, distance {case.distance:.1f}"
    return Picture(caption, kb.model.pixels_of(case.id))


def neighbours(kb: Knowledgebase, precedents: Precedents, pictured: bool = False) -> Fact:
    counts: Counter[str] = Counter()
    for case in precedents.neighbours:
        counts[case.label] += case.count
    total, ranked = counts.total(), counts.most_common()
    parts = [f"{n} are {plural(label)}" if n > 1 else f"1 is {a(label)}" for label, n in ranked[:4]]
    if rest := sum(count for _, count in ranked[4:]):
        parts.append(f"{rest} {'are' if rest > 1 else 'is'} something else")
    text = f"Of the {total} closest training samples, {listed(parts)}."
    if total == 1:
        text = f"The closest training sample is {a(ranked[0][0])}."
    elif len(ranked) == 1:
        text = f"The {total} closest training samples are all {plural(ranked[0][0])}."
    shown = precedents.neighbours[:_MOST_PICTURES] if pictured else []
    return Fact("precedents", text, None, dict(counts), tuple(_picture(kb, case) for case in shown))


def correspondence(precedents: Precedents, label: str | None = None) -> Fact:
    label = label or precedents.prediction
    figure = precedents.correspondence_of(label)
    return Fact(
        f"correspondence:{label}",
        f"Weighted by closeness and class size, the closest training samples give {name(label)} "
        f"a correspondence of {percent(figure)}.",
        f"The support for {name(label)} from the closest training samples is {percent(figure)}.",
        {"correspondence": figure},
    )


def disagreement(precedents: Precedents) -> Fact | None:
    favoured, answer = precedents.precedents_favour, precedents.prediction
    if favoured == answer:
        return None
    figures = [precedents.correspondence_of(label) for label in (favoured, answer)]
    shares = [percent(figure, fine=figures[0] - figures[1] < 0.02) for figure in figures]
    return Fact(
        "disagreement",
        f"The precedents disagree with the vote: the closest training samples favour "
        f"{name(favoured)}, with a correspondence of {shares[0]} against {shares[1]} for "
        f"{name(answer)}.",
        f"Take care: the closest training samples point to {a(favoured)}, not {a(answer)}.",
        {"favoured": favoured},
    )


def nearest(kb: Knowledgebase, sample: Sample, label: str) -> Fact:
    """The nearest case of a class, beside that of the answer."""
    answer = sample.explanation.prediction
    cases = [
        kb.model.cases.nearest_of(sample.seen.pixels, c) for c in dict.fromkeys((label, answer))
    ]
    text = f"The closest training {name(label)} is at a distance of {cases[0].distance:.1f}"
    plain = f"Here is the training {name(label)} that is most like it."
    if label != answer:
        text += f", against {cases[1].distance:.1f} for the closest {name(answer)}"
        near, far = sorted(cases, key=lambda case: case.distance)
        how = "more like it than" if near.distance < far.distance else "just as like it as"
        plain = f"The closest training {name(near.label)} is {how} the closest {name(far.label)}."
    return Fact(
        f"nearest:{label}",
        f"{text}.",
        plain if label != answer else None,
        {case.label: case.distance for case in cases},
        tuple(_picture(kb, case) for case in cases),
    )


PRECEDENTS_DO_NOT_DECIDE = Fact(
    "meaning:precedents",
    "Precedents show what I was taught; they take no part in the vote.",
    "Those examples show what I learned from; they do not get a vote.",
)
