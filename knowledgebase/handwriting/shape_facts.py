"""A picture's loops, stroke ends and crossings, beside those of the training samples."""

from knowledgebase.facts import Fact
from knowledgebase.handwriting.context import Sample
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import a, capitalised, listed, percent, plural
from xai_engine.handwriting.measures import counted
from xai_engine.handwriting.shapes import NOUNS


def _has(feature: str, value: int) -> str:
    return counted(value, NOUNS[feature])


def _counts(kb: Knowledgebase, label: str, feature: str) -> dict[int, int]:
    """How many training samples of a class have each value, the commonest first."""
    sql = "SELECT value, count FROM shapes WHERE label = ? AND feature = ? ORDER BY 2 DESC, 1"
    return kb.counts(sql, label, feature)


def _share(kb: Knowledgebase, label: str, feature: str, value: int) -> float:
    return _counts(kb, label, feature).get(value, 0) / kb.sizes[label]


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
    usual = {feature: next(iter(_counts(kb, label, feature))) for feature in NOUNS}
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
    usual = {feature: next(iter(_counts(kb, label, feature))) for feature in NOUNS}
    parts = listed(
        f"{percent(_share(kb, label, f, v))} have {_has(f, v)}" for f, v in usual.items()
    )
    return Fact(
        f"shape:usual:{label}",
        f"Of the training {plural(label)}, {parts}; those are their commonest counts.",
        f"{capitalised(a(label))} most often has {listed(_has(*pair) for pair in usual.items())}.",
        usual,
    )
