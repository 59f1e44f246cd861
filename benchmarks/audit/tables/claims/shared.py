"""The registry, with the claims that are made of handwriting too, and parts of sentences."""

import re

import numpy as np
import pandas as pd

from benchmarks.audit.claims import changes, evidence, model, record, talk, vote
from benchmarks.audit.claims.registry import Claims
from benchmarks.audit.figures import Figure, Some
from benchmarks.audit.tables import rows
from benchmarks.audit.tables.scene import Scene
from benchmarks.audit.tables.subject import Subject
from xai_engine.arrays import Mask

CLAIMS = Claims()
claim = CLAIMS.claim
CLAIMS.adopt(
    [
        *(record.errors, record.accuracy, record.tested, record.commonest, record.recalls),
        *(record.precision, record.never_answered, record.false_discoveries, record.behind),
        *(record.between, record.no_extreme, record.extreme, record.calibration),
        *(vote.share, vote.heads, vote.heaviest, vote.one_vote, vote.roll_call, vote.decisive),
        *(vote.no_vote, vote.standing, vote.tie, vote.explainability, vote.explainability_plainly),
        *(model.voter_count, model.voters, model.ranking, model.standing, model.alone),
        *(evidence.correspondence, evidence.disagreement_plainly, evidence.nearer),
        *(evidence.disagreement, changes.accuracy_under, talk.asks_back, talk.no_voter),
    ],
    {
        "sample": "row",
        "misread": "misclassified",
        "I read": "I classed",
        "closest <class>": "closest <class> row",
        "training <class>": "training <class> row",
        "with the vote:": "with [the vote][your model's decision]:",
    },
)

STRENGTH = "[, with <share> of the vote][, with a probability of <share>]"


def is_as_strong(s: Scene, share: float, vote: Figure | None, probability: Figure | None) -> bool:
    decider = s.truth.decider
    if figure := vote or probability:
        return bool(vote) == decider.votes and decider.has_shares and figure.fits(share)
    return True


def is_the_chance(figure: Figure, chance: float | None) -> bool:
    """An explanation keeps four decimals of it."""
    return chance is not None and any(figure.fits(chance + slack) for slack in (0, -1e-4, 1e-4))


def has(subject: Subject, name: str, cell: str) -> bool:
    return rows.is_same(subject.row[name], rows.value(subject.cells[name], cell))


def holdings(s: Scene, listing: str) -> Some:
    """The columns of a list such as "a = 1 and b = 2", whose cells must be the row's."""
    named = s.items("[<column> = <cell>][<count> more column[s]][<count> other[s]]", listing)
    if not all(has(s.subject, name, cell) for name, cell, *_ in named if name):
        raise ValueError("the row has another value")
    return Some([name for name, *_ in named if name], named[-1][2] or named[-1][3] or 0)


def columns(s: Scene, listing: str) -> Some:
    named = s.items("[<column>][<count> others]", listing)
    return Some([name for name, _ in named if name], named[-1][1] or 0)


def meeting(s: Scene, cells: pd.DataFrame, conditions: str) -> Mask:
    alternatives = []
    for starts, *condition in s.items(
        "[{where} ]<column> <comparison> <cell>", f"where {conditions}"
    ):
        alternatives += [np.ones(len(cells), bool)] * bool(starts)
        alternatives[-1] &= rows.meets(cells, *condition)
    return np.any(alternatives, 0)


def stands_for(column: pd.Series, text: str, figure: object) -> bool:
    """A statistic: a day, or a number good to two decimals or to as many as it shows."""
    if column.dtype.kind == "M":
        return bool(pd.Timestamp(text) == figure.floor("D"))
    decimals = max(2, len(re.sub(r"^[^.]*\.?", "", text)))
    return bool(abs(float(text) - figure) <= 0.500001 / 10**decimals)
