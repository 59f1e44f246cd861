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


class Record:
    def __init__(self, model: Model) -> None:
        voters = model.voters
        self.model, self.training = model, Training(model.training)
        self.classes, self.metric = model.classes, voters.metric
        self.explainability = {f.property.name: f.explainability for f in voters.flows}
        self.voters = tuple(self.explainability)
        labels = np.array(self.classes)
        self.truth = labels[voters.held_out_truth]
        votes = labels[voters.held_out_scores.argmax(2)]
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

    @cached_property
    def chances(self) -> Array:
        """The chance of being right that each held-out answer is given, by Platt scaling."""
        trust = np.array(list(self.effectiveness(None, "E_PARS").values())) ** 4 + TINY
        pooled = np.average(self.model.voters.held_out_scores, axis=1, weights=trust)
        won = self.answers[:, None] == np.array(self.classes)
        margins = pooled[won] - np.where(won, -np.inf, pooled).max(1)

        def cost(line: Array) -> float:
            odds = np.where(self.wrong, 1, -1) * (line[0] * margins + line[1])
            dead_heats = [line[1], -line[1]]
            return float(np.logaddexp(0, np.append(odds, dead_heats)).sum() + line[0] ** 2 / 4)

        slope, offset = minimize(cost, [1.0, 0.0], bounds=[(0, None), (None, None)]).x
        return np.minimum(1 / (1 + np.exp(-slope * margins - offset)), 1 - 1 / (len(won) + 2))
