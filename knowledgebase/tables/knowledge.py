"""What a table adds to the knowledgebase."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from knowledgebase import model_facts
from knowledgebase.facts import Fact, Sheet
from knowledgebase.knowledge import Entry, Knowledge
from knowledgebase.library import FAMILY_ASKS
from knowledgebase.store import Knowledgebase
from knowledgebase.tables import phrasing
from knowledgebase.wording import Words, amount, listed
from xai_engine.explanation import Neighbour
from xai_engine.tables.columns import Table
from xai_engine.tables.model import TableModel

_LEARNERS = {
    "linear": "logistic regression",
    "loose linear": "logistic regression",
    "boosted": "gradient-boosted trees",
    "forest": "a forest of randomised trees",
}


class DomainKnowledge(Knowledge[TableModel]):
    topics = (
        "I can tell you the prediction for a row or a group and why, what would change it, which "
        "columns matter, which rows are alike, how accurate I am and when I fail."
    )
    invitations = (
        "Ask me about a row or a group of rows, or give me a file of new ones.",
        "Ask me about your rows, or give me another file.",
    )

    @cached_property
    def words(self) -> Words:
        return phrasing.words_for(self.model)

    @property
    def layout(self) -> str:
        return repr((self.model.table.target, sorted(self.model.table.names)))

    @property
    def glossaries(self) -> list[str]:
        return super().glossaries + ["tables/wrapped.toml"] * (not self.model.votes)

    def entries(self, kb: Knowledgebase) -> list[Entry]:
        from knowledgebase.tables import group_facts

        model = self.model
        if model.wrapped:
            text = f"The predictions are those of your own model, {model.wrapped.kind}."
        else:
            blend = listed(_LEARNERS[kind] for kind in model.voters.flows[0].blend)
            text = (
                f"I have {amount(len(model.voters.flows), 'voter')}. Each uses {blend}, and votes "
                f"are weighted by {model.voters.panel().metric}."
            )
        kinds = ("random forest", "logistic regression", "boosting", "neural network", "algorithm")
        return [
            Entry(Fact("family", text), FAMILY_ASKS, kinds),
            Entry(model_facts.classes(kb), ("Which classes can you predict?",)),
            Entry(group_facts.overview(model), ("How much data is there?", "What do you predict?")),
            Entry(group_facts.columns(model), ("Which columns are there?", "What are the inputs?")),
        ]

    def _rows(self, ids: Sequence[str]) -> Table:
        return self.model.table[np.array([self.model.row_of[id] for id in ids], int)]

    def shown_errors(self, errors: Sequence[Mapping[str, Any]]) -> tuple[Sheet, ...]:
        shown = phrasing.sheet(
            "Mistakes, the surest first",
            self._rows([row["id"] for row in errors]),
            label=[row["label"] for row in errors],
            predicted=[row["prediction"] for row in errors],
        )
        return (shown,) if errors else ()

    def _id_of(self, case: Neighbour) -> str:
        """Equal rows form one case under the first one's id, though their labels may differ."""
        training, row = self.model.training, self.model.row_of[case.id]
        if training.labels[row] == case.label:
            return case.id
        rows = np.flatnonzero(training.labels == case.label)
        for at, cell in enumerate(training.values[row]):
            rows = rows[np.isclose(training.values[rows, at], cell, 0, 0, equal_nan=True)]
        # Rows that differ by less than single precision are one case too.
        return str(training.ids[rows[0]]) if len(rows) else case.id

    def shown_cases(self, cases: Sequence[Neighbour]) -> tuple[Sheet, ...]:
        shown = phrasing.sheet(
            "Closest training rows",
            self._rows([self._id_of(case) for case in cases]),
            label=[f"{c.label} (×{c.count:,})" if c.count > 1 else c.label for c in cases],
            distance=[f"{case.distance:.2f}" for case in cases],
        )
        return (shown,)
