"""Claims about one row: its cells, its prediction and its precedents."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.audit.arithmetic import TINY
from benchmarks.audit.figures import Figure
from benchmarks.audit.tables.claims.shared import (
    STRENGTH,
    claim,
    has,
    holdings,
    is_as_strong,
    is_the_chance,
    stands_for,
)
from benchmarks.audit.tables.rows import keys
from benchmarks.audit.tables.scene import Scene

type Turnout = tuple[int, int]


@claim(f"I predict <class>[ and not <class>] for this row{STRENGTH}.")
def prediction(s: Scene, label: str, rival: str | None, *strength: Figure | None) -> bool:
    return label == s.winner != rival and is_as_strong(s, s.subject.share(label), *strength)


@claim("I predict <class> because <turnout> chose it[, which is <share> of the vote by weight].")
def decision(s: Scene, label: str, turnout: Turnout, figure: Figure | None = None) -> bool:
    counted = turnout == (len(s.ballot.backers(label)), len(s.record.voters))
    return label == s.winner and counted and (not figure or figure.fits(s.ballot.share(label)))


@claim("Each of my voters looks at some of the columns, and <turnout> said <class>.")
def decision_plainly(s: Scene, turnout: Turnout, label: str) -> bool:
    return decision(s, label, turnout)


@claim(
    "The strongest explainable vote for <class> came from a voter that saw only <text>.",
    "One voter said <class> from just this: <text>.",
)
def reason(s: Scene, label: str, listing: str) -> bool:
    clear = {v: w for v, w in s.ballot.backers(label).items() if s.record.explainability[v]}
    strongest = (v for v in clear if clear[v] > max(clear.values()) - TINY)
    return any(holdings(s, listing).fits(s.truth.decider.columns_of[v]) for v in strongest)


@claim("Your model's own probabilities are <text>.")
def probabilities(s: Scene, listing: str) -> bool:
    named = s.items("<share> for <class>", listing)
    return all(is_as_strong(s, s.subject.share(label), None, figure) for figure, label in named)


@claim("Your model gives only a class, with no probabilities.")
def no_probabilities(s: Scene) -> bool:
    return not s.truth.decider.has_shares


@claim(
    "I estimate the chance that <class> is right at <share>, going by held-out rows that were "
    "about as clear.",
    "Going by my past tests, the chance that <class> is right is <share>.",
    "I put the chance of <class> at <share>.",
)
def chance(s: Scene, label: str, figure: Figure) -> bool:
    return is_the_chance(figure, s.subject.chance(label))


@claim(
    "The chance that <class> is right is not known[{, because my track record covers only familiar "
    "rows}]."
)
def no_chance(s: Scene, label: str, because: str | None) -> bool:
    is_why = not because or s.subject.strange.any(axis=None)
    return label == s.winner and s.subject.chance(label) is None and is_why


@claim(
    "{This|The changed} row has <text>, unlike the rows of my table, so do not rely on its "
    "prediction."
)
def strange(s: Scene, which: str, listing: str) -> bool:
    before, s.named = s.named, s.named if which == "This" else s.change
    try:
        odd = s.subject.strange.iloc[0]
        return holdings(s, listing).fits(odd.index[odd])
    finally:
        s.named = before


@claim(
    "Its label is <class>, so the prediction [is right][of <class> is wrong]"
    "[{; it is a training row, so that is no test}]."
)
def label(s: Scene, truth: str, answer: str | None, caveat: str | None) -> bool:
    is_labelled = s.subject.labels.tolist() == [truth] and not s.is_edited
    is_judged = (answer or truth) == s.winner and answer != truth
    return is_labelled and is_judged and bool(caveat) != s.subject.tested[0]


@claim("This row has no label, so whether its prediction is right is not known.")
def no_label(s: Scene) -> bool:
    return s.is_edited or s.subject.labels.tolist() == [""]


@claim("This row has <column> = <cell>; the median is <text>.")
def medians(s: Scene, name: str, cell: str, listing: str) -> bool:
    column = s.truth.training[name]
    return has(s.subject, name, cell) and all(
        stands_for(column, figure, column[s.truth.taught == label].median())
        for figure, label in s.items("<cell> among the training <classes>", listing)
    )


@claim("This row has <column> = <cell>, which is so for <text>.")
def shares(s: Scene, name: str, cell: str, listing: str) -> bool:
    alike = s.truth.training[name] == s.subject.row[name]
    return has(s.subject, name, cell) and all(
        figure.fits(alike[s.truth.taught == label].mean())
        for figure, label in s.items("<share> of the training <classes>", listing)
    )


@claim("This row has <text>.")
def cells(s: Scene, listing: str) -> bool:
    named = holdings(s, listing)
    return not named.others or named.fits(s.truth.columns)


def _tallies(s: Scene, total: int) -> Iterator[Counter[str]]:
    """Of the usual number of cases, or one that was asked for. Copies count one by one."""
    asked = [int(word) for m in s.messages for word in m.strip("?").split() if word.isdecimal()]
    for k in dict.fromkeys([None, *(k for k in reversed(asked) if 0 < k <= total)]):
        if len(closest := s.subject.closest(k)) == total:
            yield Counter(label for label, _ in closest)


@claim("Of the <count> closest training rows, <text>[<and><count> {is|are} something else].")
def neighbours(s: Scene, total: int, listing: str, rest: int | None, _: str) -> bool:
    named = {a or b: n for n, a, b in s.items("<count> [are <classes>][is <class>]", listing)}
    adds_up = sum(named.values()) + (rest or 0) == total
    return adds_up and any(named.items() <= tally.items() for tally in _tallies(s, total))


@claim("The [<count> ]closest training row[s are all <classes>][ is <class>].")
def neighbours_agree(s: Scene, total: int | None, many: str | None, one: str | None) -> bool:
    return {many or one: total or 1} in _tallies(s, total or 1)


def _is_about(figure: Figure, distance: float) -> bool:
    return any(figure.fits(distance * slack) for slack in (1, 1 - 1e-5, 1 + 1e-5))


@claim("The very closest {is|are} <text>.")
def closest(s: Scene, _: str, listing: str) -> bool:
    named = s.items("row <id>[ and <count> just like it] (distance <figure>)", listing)
    distances, case_of = (
        s.subject.distances,
        pd.Series(keys(s.truth.training), s.truth.training.index),
    )
    least = np.sort(distances[~case_of.duplicated()])
    return all(
        _is_about(figure, distances[id])
        and np.isclose(distances[id], best, 1e-5, 1e-4)
        and (case_of == case_of[id]).sum() == 1 + (copies or 0)
        for (id, copies, figure), best in zip(named, least, strict=False)
    )


@claim(
    "The closest training <class> row is at a distance of <figure>[, against <figure> for the "
    "closest <class> row]."
)
def nearest(s: Scene, label: str, its: Figure, theirs: Figure, other: str | None) -> bool:
    to = s.subject.distance_to
    return _is_about(its, to(label)) and (not other or _is_about(theirs, to(other)))


@claim("This row is a training row, so it is among its own precedents.")
def own_precedent(s: Scene) -> bool:
    return keys(s.subject.cells)[0] in keys(s.truth.training)
