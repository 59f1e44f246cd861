"""Facts from those rows of a group or a file that the model was not trained on."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from knowledgebase.facts import Fact
from knowledgebase.tables import phrasing
from knowledgebase.tables.subjects import Subject
from knowledgebase.wording import Words, amount, some_of, times, with_interval
from xai_engine.arrays import Array, Mask
from xai_engine.rates import Rate
from xai_engine.tables.columns import Table

_FEW, _MOST_SHOWN = 30, 8


def _rate(hits: Mask) -> Rate:
    return Rate(count=int(hits.sum()), total=len(hits))


@dataclass(frozen=True)
class Trial:
    """The subject's rows that can test the model."""

    table: Table
    truth: Array
    answers: Array
    noun: str
    scope: str

    @classmethod
    def of(cls, subject: Subject) -> Self:
        source = subject.source
        rows = subject.rows[source.tested[subject.rows]]
        table, answers = source.table[rows], subject.model.voters.classes[source.answers[rows]]
        truth = answers if table.labels is None else table.labels
        noun = "held-out row" if source.is_own else "labelled new row"
        scope = "" if source.is_own else f" in {source.title}"
        return cls(table, truth, answers, noun, scope if subject.is_whole else " in this group")

    def __len__(self) -> int:
        return len(self.table)

    @property
    def wrong(self) -> Mask:
        return np.asarray(self.truth != self.answers)

    @property
    def _counted(self) -> str:
        return f"{amount(len(self), self.noun)}{self.scope}"

    def few(self) -> Fact | None:
        if not 0 < len(self) < _FEW:
            return None
        return Fact("case:few", f"With only {amount(len(self), 'row')} to go by, that is rough.")

    def accuracy(self, w: Words) -> Fact:
        rate = _rate(~self.wrong)
        opening = f"{w.opener} got {rate.count:,} of {self._counted} right"
        text = f"{opening}: an accuracy of {with_interval(rate)}."
        return Fact("accuracy:group", text, f"{opening}.", rate.model_dump())

    def of_class(self, w: Words, label: str) -> Fact:
        rates = (_rate(~self.wrong[side == label]) for side in (self.truth, self.answers))
        recall, precision = (
            f"{r.count:,} of {r.total:,}" if r.total else "not known" for r in rates
        )
        return Fact(
            f"precision:group:{label}",
            f"For {w.name(label)} on the {self.noun}s{self.scope}, recall is {recall} and "
            f"precision is {precision}.",
        )

    def errors(self, w: Words) -> Fact:
        rate, rows = _rate(self.wrong), np.flatnonzero(self.wrong)[:_MOST_SHOWN]
        shown = phrasing.sheet(
            "Mistakes" if len(rows) == rate.count else f"The first {len(rows)} mistakes",
            self.table[rows],
            label=self.truth[rows].tolist(),
            predicted=self.answers[rows].tolist(),
        )
        count = f"{rate.count:,}" if rate.count else "none"
        opening = f"{w.opener} misclassified {count} of {self._counted}"
        text, exhibits = f"{opening} ({with_interval(rate)}).", (shown,) * bool(len(rows))
        return Fact("errors:group", text, f"{opening}.", rate.model_dump(), exhibits)

    def confusions(self, w: Words) -> Fact | None:
        wrong = self.wrong
        pairs = Counter(zip(self.truth[wrong].tolist(), self.answers[wrong].tolist(), strict=True))
        parts = {f"{w.name(t)} classed as {w.name(a)}": n for (t, a), n in pairs.most_common()}
        if pairs.total() < 2:
            return Fact("confusions:group", f"That mistake was {min(parts)}.") if parts else None
        kinds = some_of([f"{part} ({times(n)})" for part, n in parts.items()], 3, "other kind")
        return Fact("confusions:group", f"Those mistakes were {kinds}.")
