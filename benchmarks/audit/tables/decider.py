"""The model's answers, got afresh: from the user's own model, or by holding the vote again."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.audit.arithmetic import Ballot
from benchmarks.audit.record import HeldOut
from benchmarks.audit.tables.rows import as_numbers
from benchmarks.audit.tables.setups import Setup
from xai_engine.arrays import Array


@dataclass(frozen=True)
class Outcome:
    answers: Array
    shares: Array
    """Of the vote, or probabilities, or else 1 for the answer."""
    scores: Array
    record: HeldOut | None
    """Of the voters that took part."""

    def chance(self, label: str) -> float | None:
        """That `label` is the only row's true class, where that can be known."""
        if self.record is None:
            return None
        (chance,) = self.record.chance_of(self.scores, self.answers)
        if label == self.answers[0]:
            return float(chance)
        return 1 - float(chance) if len(self.record.classes) == 2 else None


class Decider:
    """Classes and voters are spelled as in the answers."""

    def __init__(self, setup: Setup, held_out: pd.DataFrame, labels: Array) -> None:
        kb, self._theirs = setup.assistant.kb, setup.theirs
        self.model, self.votes = kb.model, setup.theirs is None
        self.has_shares = self.votes or hasattr(self._theirs, "predict_proba")
        self._names = {c: kb.words.name(c).strip("“”") for c in sorted(set(setup.given.labels))}
        self.classes = list(self._names.values())
        explainability, width = {"your model": 0.0}, len(self.model.table.columns)
        self.columns_of: dict[str, list[str]] = {}
        if self.votes:
            for flow in self.model.voters.flows:
                seen = [self.model.table.names[at] for at in flow.columns]
                self.columns_of[kb.words.voter(flow.property.name)] = seen
            explainability = {
                voter: (width - len(seen)) / (width - 1) for voter, seen in self.columns_of.items()
            }
        self.voters = tuple(self.columns_of)
        self.record = None
        if len(held_out):
            scores = self._flow_scores(held_out) if self.votes else self.run(held_out).scores
            metric, self._held_out_scores = self.model.voters.metric, scores
            self.record = HeldOut(self.classes, explainability, metric, self.named(labels), scores)

    def named(self, labels: Array) -> Array:
        return np.array([self._names.get(label, label) for label in labels], str)

    def encoded(self, cells: pd.DataFrame) -> Array:
        """As the engine takes rows."""
        parts = []
        for column in self.model.table.columns:
            if (words := cells[column.name]).dtype == object:
                codes = pd.Index(column.levels).get_indexer(words)
                parts.append(np.where(words.isna(), np.nan, codes % (len(column.levels) + 1)))
            else:
                parts.append(as_numbers(cells[[column.name]])[:, 0])
        return np.stack(parts, 1)

    def _flow_scores(self, cells: pd.DataFrame) -> Array:
        return np.asarray(self.model.voters.scores(self.encoded(cells)))

    def run(
        self, cells: pd.DataFrame, metric: str | None = None, without: frozenset[str] = frozenset()
    ) -> Outcome:
        if not self.votes:
            answers = self.named(self._theirs.predict(cells))
            shares = (answers[:, None] == np.array(self.classes)).astype(float)
            shares = self._theirs.predict_proba(cells) if self.has_shares else shares
            return Outcome(answers, shares, np.log(shares + 1e-3)[:, None], self.record)
        record, kept = self.record, [voter not in without for voter in self.voters]
        if metric or without:
            voters = {v: x for v, x in record.explainability.items() if v not in without}
            scores = self._held_out_scores[:, kept]
            record = HeldOut(self.classes, voters, metric or record.metric, record.truth, scores)
        scores = self._flow_scores(cells)[:, kept]
        # Rows with the same votes have the same ballot.
        kinds, kind_of = np.unique(scores.argmax(2), axis=0, return_inverse=True)
        ballots = [ballot(record, votes) for votes in kinds]
        shares = np.array([[each.share(c) for c in self.classes] for each in ballots])
        answers = np.array([each.winner for each in ballots])
        return Outcome(answers[kind_of], shares[kind_of], scores, record)


def ballot(record: HeldOut, votes: Array) -> Ballot:
    return record.ballot(
        {v: record.classes[at] for v, at in zip(record.voters, votes, strict=True)}
    )
