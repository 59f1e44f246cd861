"""Where errors gather: sought on some rows, and said only if other rows bear it out."""

import numpy as np

from knowledgebase.facts import Fact
from knowledgebase.tables import phrasing
from knowledgebase.tables.subjects import Subject
from knowledgebase.tables.trials import Trial
from knowledgebase.wording import percent
from xai_engine.tables.selecting import spaced
from xai_engine.tables.weak_spots import WeakSpot, weak_spots

_MOST_SEARCHED = 10_000
NONE_FOUND = Fact(
    "conditions:none",
    "I looked for groups of rows with more errors, and found none that held up on other rows.",
)


def _fact(number: int, spot: WeakSpot, trial: Trial) -> Fact:
    words = phrasing.conditions(trial.table, [spot.filters])
    inside, outside = spot.inside, spot.outside
    return Fact(
        f"conditions:group:{number}",
        f"Errors gather where {words}: {inside.count:,} wrong in {inside.total:,} "
        f"({percent(inside.value or 0)}), against {outside.count:,} in the other {outside.total:,} "
        f"({percent(outside.value or 0)}), on {trial.noun}s{trial.scope} that I had not used to "
        "find that.",
        f"Mistakes{trial.scope} are more common where {words}.",
        {"filters": spot.filters, "inside": inside, "outside": outside},
    )


def found(subject: Subject, trial: Trial) -> list[Fact]:
    """Sought on rehearsed training rows if there are any, and else on half of the trial's."""
    survey, source = subject.model.survey, subject.source
    checked = spaced(len(trial), 10 * _MOST_SEARCHED)
    if source.is_own and len(survey.rehearsed):
        within = np.isin(survey.rehearsed, subject.rows)
        searched = source.table[survey.rehearsed[within]], survey.rehearsed_wrong[within]
    else:
        half = spaced(len(checked), min(len(checked) // 2, _MOST_SEARCHED))
        searched = trial.table[checked[half]], trial.wrong[checked[half]]
        checked = np.delete(checked, half)
    spots = weak_spots(*searched, trial.table[checked], trial.wrong[checked])
    return [_fact(number, spot, trial) for number, spot in enumerate(spots)]
