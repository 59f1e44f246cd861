"""What every trained model has: both engines, their cases and their held-out record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.cases import Cases
from xai_engine.explanation import Candidate, Explanation, Precedents, Vote
from xai_engine.panel import Decisions, Panel
from xai_engine.samples import Samples
from xai_engine.voters import Voters


@dataclass
class Model:
    domain: ClassVar[str]
    """The package in `xai_engine`, `knowledgebase` and `assistant.domains` that serves it."""
    unit: ClassVar[float] = 1

    source: str
    voters: Voters[Any]
    training: Samples
    held_out: Samples
    k: int = 10

    @cached_property
    def classes(self) -> list[str]:
        return [str(label) for label in self.voters.classes]

    @property
    def votes(self) -> bool:
        """Whether the flows' vote decides, and not a model of the user's."""
        return True

    def points(self, values: Array) -> Array:
        """The samples in the space where distances are measured."""
        return values

    @cached_property
    def cases(self) -> Cases:
        training = self.training
        return Cases(self.points(training.values), training.labels, training.ids, self.unit)

    def held_out_support(self) -> tuple[Array, Array]:
        """`Cases.support` of the held-out samples, from cases that do not include them."""
        return self.cases.support(self.points(self.held_out.values), self.k)

    def is_unfamiliar(self, values: Array, nearest: Array) -> Mask:
        """`nearest` is each sample's distance from its closest case."""
        raise NotImplementedError

    def is_trained_on(self, ids: Array, nearest: Array) -> Mask:
        return np.asarray(nearest == 0)

    def values_of(self, id: str) -> Array:
        """A training or held-out sample, by the id that explanations give."""
        for samples in (self.training, self.held_out):
            if len(rows := np.flatnonzero(samples.ids == id)):
                return np.asarray(samples.values[rows[0]])
        raise KeyError(id)

    def precedents(self, values: Array, answers: Any, k: int | None = None) -> list[Precedents]:
        return self.cases.precedents(self.points(values), answers, k or self.k)

    def explanations(
        self,
        values: Array,
        names: Sequence[str],
        panel: Panel | None = None,
        k: int | None = None,
        scores: Array | None = None,
        shows: Mapping[str, Sequence[str]] | None = None,
    ) -> list[Explanation]:
        """`shows` says, by property and sample, what a flow saw."""
        panel = panel or self.voters.panel()
        decisions = panel.decide(self.voters.scores(values) if scores is None else scores)
        found = self.precedents(values, self.voters.classes[decisions.tally.winner], k)
        nearest = np.array([precedents.neighbours[0].distance for precedents in found])
        unfamiliar = self.is_unfamiliar(values, nearest).tolist()
        votes = self._votes(panel, decisions, shows or {})
        records = {
            number: {
                "fdr": panel.fdr(number),
                "mistaken": commonest(panel.confusion[:, number], self.classes, but=number),
            }
            for number in np.unique(decisions.votes).tolist()
        }
        explanations = []
        for at, precedents in enumerate(found):
            candidates = self._candidates(at, decisions, votes[at], precedents, records)
            explanations.append(
                Explanation(
                    sample=names[at],
                    prediction=precedents.prediction,
                    neighbours=precedents.neighbours,
                    confidence=candidates[0].confidence,
                    explainability=candidates[0].explainability,
                    fdr=candidates[0].fdr.value,
                    chance_right=min(round(decisions.chance_right[at].item(), 4), 0.9999),
                    unfamiliar=unfamiliar[at],
                    metric=panel.metric,
                    votes=votes[at],
                    candidates=candidates,
                )
            )
        return explanations

    def _votes(
        self, panel: Panel, decisions: Decisions, shows: Mapping[str, Sequence[str]]
    ) -> list[list[Vote]]:
        by_flow = []
        for column, member in enumerate(panel.members):
            flow, cast = self.voters.flows[member], decisions.votes[:, column].tolist()
            name = flow.property.name
            keys = list(zip(cast, shows.get(name) or [""] * len(cast), strict=True))
            distinct = {
                (chosen, words): Vote(
                    property=name,
                    vote=self.classes[chosen],
                    effectiveness=panel.effectiveness[column, chosen].item(),
                    explainability=flow.explainability,
                    shows=words,
                )
                for chosen, words in set(keys)
            }
            by_flow.append([distinct[key] for key in keys])
        return [list(votes) for votes in zip(*by_flow, strict=True)]

    def _candidates(
        self,
        at: int,
        decisions: Decisions,
        votes: list[Vote],
        precedents: Precedents,
        records: Mapping[int, dict[str, Any]],
    ) -> list[Candidate]:
        tally, strongest_first = decisions.tally, sorted(votes, key=lambda v: -v.effectiveness)
        chosen = set(decisions.votes[at].tolist())
        return [
            Candidate(
                label=(label := self.classes[number]),
                weight=tally.weight[at, number].item(),
                confidence=tally.confidence[at, number].item(),
                explainability=tally.explainability[at, number].item(),
                correspondence=precedents.correspondence_of(label),
                properties=[vote.property for vote in strongest_first if vote.vote == label],
                **records[number],
            )
            for number in tally.ranking[at].tolist()
            if number in chosen
        ]

    def decisive_voters(self, e: Explanation) -> list[str]:
        """Those without which, each on its own, the answer would be another."""
        if len(e.votes) == 1:
            return [e.votes[0].property]
        numbers = [self.classes.index(vote.vote) for vote in e.votes]
        winners = self.voters.classes[self.voters.panel().winners_without_each(numbers)]
        return [v.property for v, w in zip(e.votes, winners, strict=True) if w != e.prediction]


def commonest(counts: Array, classes: Sequence[str], but: int) -> dict[str, int]:
    order = np.argsort(-counts, kind="stable")
    return {classes[other]: int(counts[other]) for other in order if other != but and counts[other]}
