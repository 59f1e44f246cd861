"""The held-out record, counted again from the flows' stored scores."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache, cached_property

import numpy as np
from scipy.optimize import minimize

from benchmarks.audit.arithmetic import TINY, Ballot, metrics
from benchmarks.audit.training import Training, shapes
from xai_engine.arrays import Array
from xai_engine.model import Model


class HeldOut:
    """`scores` are log-probabilities, as samples x voters x classes."""

    def __init__(
        self,
        classes: list[str],
        explainability: Mapping[str, float],
        metric: str,
        truth: Array,
        scores: Array,
    ) -> None:
        self.classes, self.metric, self.truth, self._scores = classes, metric, truth, scores
        self.explainability, self.voters = explainability, tuple(explainability)
        votes = np.array(classes)[scores.argmax(2)]
        self.votes = dict(zip(self.voters, votes.T, strict=True))
        self._choices = [dict(zip(self.voters, row, strict=True)) for row in votes.tolist()]
        self._metrics = {(v, c): self._measured(v, c) for v in self.voters for c in self.classes}
        self.ballots = [self.ballot(choices) for choices in self._choices]
        self.answers = np.array([ballot.winner for ballot in self.ballots])
        self.wrong = self.answers != self.truth
        self.mix_ups = Counter(
            zip(self.truth[self.wrong].tolist(), self.answers[self.wrong].tolist(), strict=True)
        )
        self.hits_under = cache(self._hits_under)

    def _measured(self, voter: str, label: str) -> dict[str, float]:
        said, real = self.votes[voter] == label, self.truth == label
        cells = said & real, said & ~real, ~said & real, ~said & ~real
        return metrics(*(int(cell.sum()) for cell in cells))

    def effectiveness(self, label: str | None, metric: str | None = None) -> dict[str, float]:
        """Of each voter: for one class, or the mean over all."""
        labels, metric = [label] if label else self.classes, metric or self.metric
        return {
            voter: sum(self._metrics[voter, c][metric] for c in labels) / len(labels)
            for voter in self.voters
        }

    def ballot(
        self, choices: Mapping[str, str], metric: str | None = None, without: Collection[str] = ()
    ) -> Ballot:
        kept = {voter: label for voter, label in choices.items() if voter not in without}
        return Ballot(
            kept, {v: self._metrics[v, c][metric or self.metric] for v, c in kept.items()}
        )

    def _hits_under(self, metric: str | None, without: frozenset[str]) -> int:
        winners = [self.ballot(choices, metric, without).winner for choices in self._choices]
        return int((self.truth == winners).sum())

    def errors(self, among: Array | None = None) -> tuple[int, int]:
        """How many were misread, and of how many."""
        wrong = self.wrong if among is None else self.wrong[among]
        return int(wrong.sum()), len(wrong)

    def hits(self, among: Array | None = None) -> tuple[int, int]:
        wrong, total = self.errors(among)
        return total - wrong, total

    @cached_property
    def shares(self) -> Array:
        return np.array([ballot.share(ballot.winner) for ballot in self.ballots])

    def _margins(self, scores: Array, answers: Array) -> Array:
        trust = np.array(list(self.effectiveness(None, "E_PARS").values())) ** 4 + TINY
        pooled = np.average(scores, axis=1, weights=trust)
        won = answers[:, None] == np.array(self.classes)
        return np.asarray(pooled[won] - np.where(won, -np.inf, pooled).max(1))

    @cached_property
    def _line(self) -> Array:
        margins = self._margins(self._scores, self.answers)

        def cost(line: Array) -> float:
            odds = np.where(self.wrong, 1, -1) * (line[0] * margins + line[1])
            dead_heats = [line[1], -line[1]]
            return float(np.logaddexp(0, np.append(odds, dead_heats)).sum() + line[0] ** 2 / 4)

        return np.asarray(minimize(cost, [1.0, 0.0], bounds=[(0, None), (None, None)]).x)

    def chance_of(self, scores: Array, answers: Array) -> Array:
        """The chance of being right that each answer is given, by Platt scaling."""
        odds = self._line[0] * self._margins(scores, answers) + self._line[1]
        return np.asarray(np.minimum(1 / (1 + np.exp(-odds)), 1 - 1 / (len(self.truth) + 2)))

    @cached_property
    def chances(self) -> Array:
        return self.chance_of(self._scores, self.answers)


class Record(HeldOut):
    """Of a handwriting model."""

    def __init__(self, model: Model) -> None:
        voters = model.voters
        self.model, self.training = model, Training(model.training)
        explainability = {f.property.name: f.explainability for f in voters.flows}
        truth = np.array(model.classes)[voters.held_out_truth]
        scores = voters.held_out_scores
        super().__init__(model.classes, explainability, voters.metric, truth, scores)

    @cached_property
    def precedents_disagree(self) -> Array:
        distances = self.training.distances(self.model.held_out.values)
        backing = (self.training.correspondence(row, self.model.k) for row in distances)
        pairs = zip(backing, self.answers, strict=True)
        return np.array([max(b.values()) > b[answer] + TINY for b, answer in pairs])

    @cached_property
    def unusual(self) -> dict[str, Array]:
        """For each feature, the samples that lack the commonest count of their true class."""
        pairs = list(zip(shapes(self.model.held_out.values), self.truth, strict=True))
        return {
            feature: np.array([s[feature] != self.training.usual(c, feature)[0] for s, c in pairs])
            for feature in ("loops", "ends")
        }
