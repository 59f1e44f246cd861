"""Claims about shapes and precedents."""

from collections import Counter

from benchmarks.audit.arithmetic import TINY, leads
from benchmarks.audit.claims.registry import claim
from benchmarks.audit.figures import Figure
from benchmarks.audit.grammar import items
from benchmarks.audit.scene import Scene, Subject

type Has = tuple[str, int]


def has_all(subject: Subject, listing: str) -> bool:
    return all(has in subject.explanation.shape.items() for (has,) in items("<has>", listing))


def _fits(s: Scene, label: str, has: Has, figure: Figure) -> bool:
    return figure.fits(s.record.training.share_with(label, *has))


@claim("<class> most often has <text>.")
def usual(s: Scene, label: str, listing: str) -> bool:
    return all(n in s.record.training.usual(label, f) for ((f, n),) in items("<has>", listing))


@claim("Of the training <classes>, <text>; those are their commonest counts.")
def usual_with_shares(s: Scene, label: str, listing: str) -> bool:
    return all(
        _fits(s, label, has, figure) and has[1] in s.record.training.usual(label, has[0])
        for figure, has in items("<share> have <has>", listing)
    )


@claim(
    "This sample has <has>, [as do ][only ][<share>][unlike any] of the training <classes>, and "
    "<has>, [as do ][only ][<share>][unlike any] of them."
)
def shape(
    s: Scene, one: Has, figure: Figure | None, label: str, other: Has, its: Figure | None
) -> bool:
    figure, its = figure or Figure("none"), its or Figure("none")
    measured = {one, other} <= s.subject.explanation.shape.items()
    return measured and _fits(s, label, one, figure) and _fits(s, label, other, its)


@claim(
    "This sample has <text>; each of those is also the commonest count among the training "
    "<classes>."
)
def shape_is_usual(s: Scene, listing: str, label: str) -> bool:
    return has_all(s.subject, listing) and bool(usual(s, label, listing))


@claim(
    "This sample has <text>, while <share> of the training <classes> have <has>[ and <share> have "
    "<has>]."
)
def contrast(
    s: Scene, listing: str, figure: Figure, label: str, one: Has, its: Figure, other: Has | None
) -> bool:
    theirs = _fits(s, label, one, figure) and (not other or _fits(s, label, other, its))
    return has_all(s.subject, listing) and theirs


@claim("This sample has <text>[; <class> most often has <text>].")
def shape_plainly(s: Scene, listing: str, label: str | None, theirs: str) -> bool:
    return has_all(s.subject, listing) and bool(not label or usual(s, label, theirs))


def _closest(s: Scene, total: int) -> Counter[str]:
    return Counter(c for c, _ in s.record.training.closest(s.subject.distances, total)[:total])


@claim("Of the <count> closest training samples, <text>[<and><count> {is|are} something else].")
def neighbours(s: Scene, total: int, listing: str, rest: int | None, _: str) -> bool:
    named = items("<count> [are <classes>][is <class>]", listing)
    counts = _closest(s, total)
    adds_up = sum(count for count, *_ in named) + (rest or 0) == total
    return adds_up and all(counts[many or one] == count for count, many, one in named)


@claim("The <count> closest training samples are all <classes>.")
def neighbours_agree(s: Scene, total: int, label: str) -> bool:
    return _closest(s, total) == {label: total}


@claim("The closest training sample is <class>.")
def neighbour(s: Scene, label: str) -> bool:
    return _closest(s, 1) == {label: 1}


@claim(
    "Weighted by closeness and class size, the closest training samples give <class> a "
    "correspondence of <share>.",
    "The support for <class> from the closest training samples is <share>.",
)
def correspondence(s: Scene, label: str, figure: Figure) -> bool:
    return figure.fits(s.subject.correspondence()[label])


@claim("Take care: the closest training samples point to <class>, not <class>.")
def disagreement_plainly(s: Scene, favoured: str, answer: str) -> bool:
    backing = s.subject.correspondence()
    return answer == s.winner and leads([favoured], backing) and backing[favoured] > backing[answer]


@claim(
    "The precedents disagree with the vote: the closest training samples favour <class>, with a "
    "correspondence of <share> against <share> for <class>."
)
def disagreement(s: Scene, favoured: str, its: Figure, theirs: Figure, answer: str) -> bool:
    figures = correspondence(s, favoured, its) and correspondence(s, answer, theirs)
    return bool(figures and disagreement_plainly(s, favoured, answer))


@claim(
    "The closest training <class> is at a distance of <figure>[, against <figure> for the closest "
    "<class>]."
)
def nearest(s: Scene, label: str, its: Figure, theirs: Figure, other: str | None) -> bool:
    distance = s.subject.distance_to
    return its.fits(distance(label)) and (not other or theirs.fits(distance(other)))


@claim(
    "The closest training <class> is {more like it than|just as like it as} the closest <class>."
)
def nearer(s: Scene, label: str, how: str, other: str) -> bool:
    gap = s.subject.distance_to(other) - s.subject.distance_to(label)
    return gap > TINY if how.startswith("more") else abs(gap) <= TINY
