"""A model of a table's rows: a vote of our flows, or the user's own model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.explanation import AnyExplanation, WrappedExplanation
from xai_engine.model import Model
from xai_engine.panel import Panel
from xai_engine.properties import Property
from xai_engine.samples import Samples
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.encoding import Encoding
from xai_engine.tables.flows import as_scores
from xai_engine.tables.selecting import variants
from xai_engine.voters import Voters

if TYPE_CHECKING:
    from xai_engine.tables.wrapping import Wrapped

_BEYOND = 0.25
"""How far past the values seen a number is still familiar, as a share of their range."""


@dataclass
class _OnlyVoter:
    """A wrapped model stands alone on the panel, which then keeps its record."""

    property: Property = field(default_factory=lambda: Property("your model", lambda rows: rows))
    explainability: float = 0


def wrapped_scores(wrapped: Wrapped, table: Table, classes: int) -> Array:
    answers, probabilities = wrapped.predict(table)
    chosen = np.arange(classes) == answers[:, None]
    scores = as_scores(chosen if probabilities is None else probabilities)
    # Its answer stands, even where its probabilities favour another class.
    rival = np.where(chosen, -np.inf, scores).max(1, keepdims=True)
    return np.where(chosen, np.maximum(scores, rival + 1e-3), scores)[:, None]


def wrapped_voters(
    wrapped: Wrapped, like: Table, classes: Array, scores: Array, truth: Array
) -> Voters[_OnlyVoter]:
    def score(rows: Array | Table) -> Array:
        table = rows if isinstance(rows, Table) else variants(like, rows)
        return wrapped_scores(wrapped, table, len(classes))

    return Voters(classes, [_OnlyVoter()], score, scores, truth)


@dataclass(frozen=True)
class Survey:
    """What training works out about every row at once, so that no question has to."""

    places: Array
    """Where each row of the table stood in the user's file."""
    votes: Array
    """Rows by flows."""
    rehearsed: Array
    rehearsed_wrong: Mask
    attributed: Array = field(default_factory=lambda: np.zeros(0, int))
    attributions: Array = field(default_factory=lambda: np.zeros(0))
    """SHAP values of the rows `attributed`."""


@dataclass(kw_only=True)
class TableModel(Model):
    domain = "tables"

    table: Table
    """The training rows, and then the held-out ones."""
    encoding: Encoding
    survey: Survey
    fixed: tuple[str, ...] = ()
    wrapped: Wrapped | None = None

    @classmethod
    def of(cls, source: str, voters: Voters[Any], table: Table, **fields: Any) -> Self:
        assert table.labels is not None
        rows = Samples(table.values, table.labels, table.ids)
        taught = len(table) - len(voters.held_out_truth)
        return cls(source, voters, rows[:taught], rows[taught:], table=table, **fields)

    @property
    def votes(self) -> bool:
        return self.wrapped is None

    @cached_property
    def in_file_order(self) -> Array:
        return np.argsort(self.survey.places, kind="stable")

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(self.table.ids.tolist())}

    @cached_property
    def answers(self) -> Array:
        """The class number that each row of the table is given."""
        panel, votes = self.voters.panel(), self.survey.votes
        return np.concatenate(
            [panel.count(votes[at : at + 10_000]).winner for at in range(0, len(votes), 10_000)]
        )

    @property
    def measure(self) -> str:
        """What `shares` gives."""
        if self.wrapped is None:
            return "share of the vote"
        return "probability" if self.wrapped.has_probabilities else "answer"

    @cached_property
    def effort(self) -> int:
        """How many rows one question may run through the model."""
        trees = sum(
            len(getattr(learner, "roots", ()))
            for flow in self.voters.flows
            for learner in getattr(flow, "learners", {}).values()
        )
        cells = len(self.encoding.owners) + len(self.classes) * len(self.voters.flows)
        return int(np.clip(2e7 / (trees + 2 * cells + 1), 3000, 24_000))

    def values_of(self, id: str) -> Array:
        return np.asarray(self.table.values[self.row_of[id]])

    def points(self, values: Array | Table) -> Array:
        return self.encoding.points(values.values if isinstance(values, Table) else values)

    @cached_property
    def _bounds(self) -> tuple[Array, Array, Mask]:
        values = self.table.values
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        is_measured = [column.kind in {Kind.NUMBER, Kind.DATE} for column in self.table.columns]
        room = _BEYOND * (high - low) * is_measured
        return low - room, high + room, np.isnan(values).any(0)

    def strange_cells(self, values: Array | Table) -> Mask:
        """Far outside a column's values, of an unseen category, or missing where none was."""
        values = values.values if isinstance(values, Table) else values
        low, high, has_gaps = self._bounds
        return np.asarray(np.where(np.isnan(values), ~has_gaps, (values < low) | (values > high)))

    def is_unfamiliar(self, values: Array | Table, nearest: Array) -> Mask:
        return np.asarray(self.strange_cells(values).any(1))

    def classify(self, table: Table, panel: Panel | None = None) -> tuple[Array, Array]:
        """Class numbers, and for each class a score that rises smoothly as it gains ground."""
        panel, scores = panel or self.voters.panel(), self.voters.scores(table)
        return panel.tally(scores).winner, panel.pooled(scores)

    def shares(self, table: Table) -> Array:
        if self.wrapped is None:
            return self.voters.shares(table)
        answers, probabilities = self.wrapped.predict(table)
        return np.eye(len(self.classes))[answers] if probabilities is None else probabilities

    def explain(
        self, table: Table, panel: Panel | None = None, k: int | None = None
    ) -> Sequence[AnyExplanation]:
        ids = table.ids.tolist()
        if self.wrapped is None:
            return self.explanations(table.values, ids, panel, k)
        panel, is_known = self.voters.panel(), len(self.held_out) > 0
        decided = panel.decide(self.voters.scores(table))
        shares = self.shares(table).tolist() if self.wrapped.has_probabilities else None
        answers, unfamiliar = decided.tally.winner, self.strange_cells(table).any(1).tolist()
        found = self.precedents(table.values, self.voters.classes[answers], k)
        return [
            WrappedExplanation(
                sample=ids[at],
                prediction=precedents.prediction,
                neighbours=precedents.neighbours,
                confidence=shares[at][answers[at]] if shares else None,
                probabilities=dict(zip(self.classes, shares[at], strict=True)) if shares else None,
                fdr=panel.fdr(answers[at]).value,
                chance_right=round(decided.chance_right[at].item(), 4) if is_known else None,
                unfamiliar=unfamiliar[at],
            )
            for at, precedents in enumerate(found)
        ]

    @property
    def like(self) -> Table:
        """What new rows are read against."""
        return replace(self.table[:0], notes=())
