"""Which columns move the model's output, by SHAP values."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from knowledgebase.facts import Bars, Fact
from knowledgebase.tables import phrasing
from knowledgebase.tables.subjects import Subject
from knowledgebase.wording import Words, listed, ordinal
from xai_engine.arrays import Array
from xai_engine.tables.attribution import attributions

_MOST_BARS, _NEGLIGIBLE, _ROUNDING = 10, 0.005, 1e-9


def _points(value: float, signed: bool = True) -> str:
    """In whole points, since the estimates are no finer than that."""
    if abs(value) <= _NEGLIGIBLE:
        return "under 1" if abs(value) > _ROUNDING else "0"
    return f"{100 * value:{'+' * signed}.0f}"


@dataclass(frozen=True)
class Influence:
    """For one row, each column's push towards a class. For several, the mean size of the pushes."""

    subject: Subject
    label: str | None
    values: Array
    rows: int

    @classmethod
    def on(cls, subject: Subject, label: str | None = None) -> Self:
        model = subject.model
        if subject.is_row:
            label = label or subject.explanation.prediction
            _, values = attributions(model, subject.table)
            return cls(subject, label, values[0, :, model.classes.index(label)], 1)
        if subject.is_whole and subject.source.is_own and subject.changed is None:
            values, answers = model.survey.attributions, model.answers[model.survey.attributed]
        else:
            rows, values = attributions(model, subject.table)
            answers, _ = model.classify(subject.table[rows])
        classes = np.full(len(values), model.classes.index(label)) if label else answers
        sizes = abs(values[np.arange(len(values)), :, classes]).mean(0, dtype=float)
        return cls(subject, label, sizes, len(values))

    @property
    def ranked(self) -> list[int]:
        return [int(at) for at in np.argsort(-abs(self.values), kind="stable")]

    def _output(self, w: Words) -> str:
        it = w.name(self.label) if self.label else "the predicted class"
        return {
            "share of the vote": f"the share of the vote for {it}",
            "probability": f"your model's probability of {it}",
            "answer": f"how often your model answers {it}",
        }[self.subject.model.measure]

    def _opening(self) -> str:
        if self.subject.is_row:
            return "By the estimated SHAP values"
        if self.rows == len(self.subject.rows):
            return "By the estimated SHAP values of these rows"
        return f"By the estimated SHAP values of {self.rows:,} of these rows, drawn at random"

    def _name(self, at: int) -> str:
        table = self.subject.table
        return phrasing.holding(table, at) if self.subject.is_row else table.names[at]

    def _item(self, at: int) -> str:
        figure = _points(self.values[at], self.subject.is_row)
        is_one = figure in {"1", "+1", "-1", "under 1"}
        return f"{self._name(at)} ({figure} point{'s' * (not is_one)})"

    def chart(self, w: Words, named: Collection[int]) -> Bars:
        """The strongest columns, and any others that the text names."""
        is_row = self.subject.is_row
        bars = tuple(
            (self._name(at), float(self.values[at]), _points(self.values[at], is_row))
            for place, at in enumerate(self.ranked)
            if place < _MOST_BARS or at in named
        )
        kind = "SHAP values" if is_row else "Mean size of the SHAP values"
        return Bars(f"{kind}, in points of {self._output(w)}", bars)

    def _nothing(self, w: Words) -> Fact:
        text = f"{self._opening()}, no column moves {self._output(w)} by as much as half a point."
        return Fact("shap:none", text)

    def pushes(self, w: Words, count: int = 3, against_first: bool = False) -> Fact:
        """For one row: the columns that raise the class most, and those that lower it most."""
        clauses, plain, shown = list[str](), list[str](), list[int]()
        for sign, verb in [(1, "raised"), (-1, "lowered")][:: -1 if against_first else 1]:
            pushing = [at for at in self.ranked if sign * self.values[at] > _NEGLIGIBLE]
            if named := pushing[: 1 if clauses else count]:
                shown += named
                clauses.append(f"{verb} most by {listed(map(self._item, named))}")
                side = f"{'for' if sign > 0 else 'against'} {w.name(self.label or '')}"
                plain.append(f"What speaks most {side} is {listed(map(self._name, named))}.")
        if not clauses:
            return self._nothing(w)
        return Fact(
            f"shap:{self.label}",
            f"{self._opening()}, {self._output(w)} is {', and '.join(clauses)}.",
            plain[0],
            exhibits=(self.chart(w, shown),),
        )

    def ranking(self, w: Words, count: int = 3, weakest: bool = False) -> Fact:
        moving = [at for at in self.ranked if abs(self.values[at]) > _NEGLIGIBLE]
        if not moving:
            return self._nothing(w)
        named = (self.ranked[::-1] if weakest else moving)[:count]
        noun, verb = ("columns that move", "are") if named[1:] else ("column that moves", "is")
        extreme = "least" if weakest else "most"
        scope = f"for {w.name(self.label)}" if self.label else "here"
        names = listed(self.subject.table.names[at] for at in named)
        return Fact(
            f"shap:{extreme}",
            f"{self._opening()}, the {noun} {self._output(w)} {extreme}"
            f"{'' if self.subject.is_row else ' on average'} {verb} "
            f"{listed(map(self._item, named))}.",
            f"What matters {extreme} {scope} is {names}.",
            exhibits=(self.chart(w, named),),
        )

    def of_columns(self, w: Words, names: tuple[str, ...]) -> Fact:
        table = self.subject.table
        places = sorted(map(table.names.index, names), key=self.ranked.index)
        ranks = listed(
            f"{self._item(at)} comes "
            f"{ordinal(int((abs(self.values) > abs(self.values[at])).sum()) + 1)}"
            for at in places
        )
        return Fact(
            "shap:columns",
            f"{self._opening()}, {ranks} of the {len(table.columns):,} columns in moving "
            f"{self._output(w)}.",
            exhibits=(self.chart(w, places),),
        )


MEANING = Fact(
    "meaning:shap",
    "SHAP values are estimates, made by running the model with cells swapped for those of training "
    "rows; they describe the model, not what causes what in the world.",
)
