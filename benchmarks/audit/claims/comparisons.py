"""Claims about two of a conversation's pictures."""

import math

from benchmarks.audit.claims.evidence import has_all
from benchmarks.audit.claims.registry import claim
from benchmarks.audit.figures import Figure, Some
from benchmarks.audit.scene import Scene, Subject


def _both(s: Scene) -> tuple[Subject, Subject]:
    first, second = s.compared
    return s.subjects[first - 1], s.subjects[second - 1]


@claim(
    "I read the <ordinal> picture as <class>, with <share> of the vote, and the <ordinal> picture "
    "as <class>, with <share> of the vote."
)
def readings(
    s: Scene, first: int, label: str, figure: Figure, second: int, other: str, its: Figure
) -> bool:
    s.compared = first, second
    return all(
        subject.ballot.winner == answer and share.fits(subject.ballot.share(answer))
        for subject, answer, share in zip(_both(s), (label, other), (figure, its), strict=True)
    )


@claim("The <ordinal> picture has <text>; the <ordinal> picture has <text>.")
def shapes(s: Scene, first: int, its: str, second: int, theirs: str) -> bool:
    return has_all(s.subjects[first - 1], its) and has_all(s.subjects[second - 1], theirs)


def _differing(s: Scene) -> list[str]:
    one, other = (subject.ballot.choices for subject in _both(s))
    return [voter for voter in one if one[voter] != other[voter]]


@claim("Every voter chose the same for both.")
def same_votes(s: Scene) -> bool:
    return not _differing(s)


@claim("Of my <count> voters, <count> chose differently for the two[: <voters>].")
def other_votes(s: Scene, total: int, count: int, voters: Some | None) -> bool:
    counted = (total, count) == (len(s.record.voters), len(_differing(s)))
    return counted and (not voters or voters.fits(_differing(s)))


@claim("The two are at a distance of <figure> from each other.")
def distance(s: Scene, figure: Figure) -> bool:
    return figure.fits(math.dist(*(subject.pixels.ravel() / 255 for subject in _both(s))))


@claim("The <ordinal> picture is unlike my training samples, so do not rely on it.")
def unfamiliar(s: Scene, number: int) -> bool:
    return s.subjects[number - 1].explanation.unfamiliar
