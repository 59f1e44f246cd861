"""Claims about errors in a group or a file. Only rows that the model never saw may count."""

from collections import Counter

import numpy as np
from scipy.stats import fisher_exact

from benchmarks.audit.arithmetic import leads
from benchmarks.audit.claims import record
from benchmarks.audit.figures import Figure, Rate
from benchmarks.audit.tables.claims.shared import claim, meeting
from benchmarks.audit.tables.scene import Scene
from benchmarks.audit.tables.truth import Source
from xai_engine.arrays import Array

_ROWS = "{held-out|labelled new} row[s][{ in this group}][ in <title>]"


def _tests(s: Scene, kind: str, group: str | None, title: str | None) -> tuple[Source, Array]:
    source = s.subject.source if group else s.source(title or "my table")
    places = s.subject.places if group else np.arange(len(source.cells))
    if (kind == "held-out") != (source is s.truth.own):
        raise ValueError("they are rows of another kind")
    return source, places[source.tested[places]]


def _wrong(source: Source, places: Array) -> tuple[int, int]:
    return int((source.labels != source.answers)[places].sum()), len(places)


@claim(f"I got <count> of <count> {_ROWS} right[: an accuracy of <rate>].")
def accuracy(s: Scene, count: int, total: int, *rest: str) -> bool:
    *scope, rate = rest
    counted = (total - count, total) == _wrong(*_tests(s, *scope))
    return counted and total > 0 and (not rate or rate.fits(count, total))


@claim(f"I misclassified <count> of <count> {_ROWS}[ (<rate>)].")
def errors(s: Scene, count: int, total: int, *rest: str) -> bool:
    *scope, rate = rest
    counted = (count, total) == _wrong(*_tests(s, *scope))
    return counted and total > 0 and (not rate or rate.fits(count, total))


@claim("Overall, I got <count> of <count> held-out rows right: an accuracy of <rate>.")
def overall(s: Scene, count: int, total: int, rate: Rate) -> bool:
    return record.accuracy(s, count, total, None, rate)


@claim("With only <count> row[s] to go by, that is rough.")
def few(s: Scene, count: int) -> bool:
    return count == s.subject.tested.sum()


@claim(
    f"For <class> on the {_ROWS}, recall is [<count> of <count>][not known] and precision is "
    "[<count> of <count>][not known]."
)
def of_class(s: Scene, label: str, *rest: int | None) -> bool:
    source, places = _tests(s, *rest[:3])
    real, said = source.labels[places] == label, source.answers[places] == label
    hits = (real & said).sum()
    return [count or 0 for count in rest[3:]] == [hits, real.sum(), hits, said.sum()]


@claim("Those mistakes were <text>[<and><count> other kinds].", "That mistake was <text>.")
def confusions(s: Scene, listing: str, others: int | None = None) -> bool:
    subject = s.subject
    pairs = zip(
        subject.labels[subject.tested], subject.outcome.answers[subject.tested], strict=True
    )
    found = Counter(pair for pair in pairs if pair[0] != pair[1])
    items = s.items("<class> classed as <class>[ (<times>)]", listing)
    named = {(truth, answer): n or 1 for truth, answer, n in items}
    is_all = len(named) + (others or 0) == len(found)
    return is_all and named.items() <= found.items() and leads(list(named), found)


@claim(
    "None of these rows {was held out|is both labelled and new to me}, so the accuracy for them "
    "is not known."
)
def untested(s: Scene, _: str) -> bool:
    return not s.subject.tested.any()


@claim("No <classes> were held out, so how well [I do][your model does] on them is not known.")
def untested_class(s: Scene, label: str) -> bool:
    return label not in s.record.truth


@claim(
    "How often your model is wrong is not known, because I have no labelled rows that it was not "
    "trained on."
)
def not_known(s: Scene) -> bool:
    return not any(source.tested.any() for source in (s.truth.own, *s.uploads))


def _confirmations(s: Scene, conditions: str, source: Source, places: Array) -> list[tuple]:
    """The errors inside and outside, for each search that checked on other rows than it saw."""
    found, ids = [], source.cells.index[places]
    for searched, checked in s.searches:
        if searched.isdisjoint(checked) and checked <= set(ids):
            rows = places[ids.isin(checked)]
            inside = meeting(s, source.cells.iloc[rows], conditions)
            (a, b), (c, d) = (_wrong(source, rows[side]) for side in (inside, ~inside))
            if fisher_exact([[a, b - a], [c, d - c]], "greater").pvalue < 0.05:
                found.append((a, b, c, d))
    return found


@claim(
    "Errors gather where <conditions>: <count> wrong in <count> (<share>), against <count> in the "
    f"other <count> (<share>), on {_ROWS} that I had not used to find that."
)
def weak_spot(s: Scene, conditions: str, *rest: int | Figure) -> bool:
    a, b, inside, c, d, outside, *scope = rest
    is_counted = (a, b, c, d) in _confirmations(s, conditions, *_tests(s, *scope))
    return is_counted and inside.fits(a / b) and outside.fits(c / d)


@claim("Mistakes[{ in this group}][ in <title>] are more common where <conditions>.")
def weak_spot_plainly(s: Scene, group: str | None, title: str | None, conditions: str) -> bool:
    is_own = s.subject.source is s.truth.own if group else not title
    tests = _tests(s, "held-out" if is_own else "labelled new", group, title)
    return bool(_confirmations(s, conditions, *tests))


claim(
    "Errors [on <classes> ]gather where <text>[: <count> wrong in <count> such held-out case[s], "
    "against <count> in the other <count>]."
)(record.conditions)


@claim("My <count> [{fully} ]explainable voter[s] alone got <share> of the held-out rows right.")
def explainable_alone(s: Scene, count: int, fully: str | None, figure: Figure) -> bool:
    scores = s.record.explainability
    opaque = frozenset(voter for voter in scores if scores[voter] < (1 if fully else 1e-9))
    hits = s.record.hits_under(None, opaque)
    return count == len(scores) - len(opaque) and figure.fits(hits / len(s.record.truth))
