"""A panel: some flows under one metric, with all that the held-out samples say about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from xai_engine.arrays import Array
from xai_engine.effectiveness import confusion_matrix, effectiveness, metric_named
from xai_engine.rates import Rate
from xai_engine.voting import Tally, tally


@dataclass(frozen=True)
class Decisions:
    votes: Array
    tally: Tally
    chance_right: Array


class Panel:
    """`scores` are log-probabilities, as samples x all flows x classes.

    `members` are the numbers of the flows that vote.
    """

    def __init__(
        self,
        scores: Array,
        truth: Array,
        explainability: Array,
        metric: str,
        members: Sequence[int],
    ) -> None:
        self.metric = metric_named(metric)
        self.members = list(members)
        self.explainability = explainability[self.members]
        self._scores, self.truth = scores, truth
        classes = scores.shape[2]
        self.held_out_votes = self._votes(scores)
        self.flow_confusion = np.stack(
            [confusion_matrix(truth, votes, classes) for votes in self.held_out_votes.T]
        )
        self.effectiveness = effectiveness(self.flow_confusion, self.metric)
        self.held_out = tally(self.held_out_votes, self.effectiveness, self.explainability)
        self.confusion = confusion_matrix(truth, self.held_out.winner, classes)

    def _votes(self, scores: Array) -> Array:
        return np.asarray(scores.argmax(2)[:, self.members])

    def tally(self, scores: Array) -> Tally:
        return self.count(self._votes(scores))

    def count(self, votes: Array) -> Tally:
        return tally(votes, self.effectiveness, self.explainability)

    def decide(self, scores: Array) -> Decisions:
        votes, counted = self._votes(scores), self.tally(scores)
        slope, offset = self._calibration
        chance = expit(slope * self._margins(scores, counted.winner) + offset)
        # No count of held-out samples shows that an answer is certain.
        return Decisions(votes, counted, np.minimum(chance, 1 - 1 / (len(self.truth) + 2)))

    def winners_without_each(self, votes: Sequence[int]) -> Array:
        """For one sample's votes, who wins when each flow in turn is left out."""
        cast = np.array([votes])
        keeps = ~np.eye(len(votes), dtype=bool)
        tallies = (tally(cast[:, k], self.effectiveness[k], self.explainability[k]) for k in keeps)
        return np.concatenate([counted.winner for counted in tallies])

    @property
    def accuracy(self) -> Rate:
        return Rate(count=int(np.trace(self.confusion)), total=len(self.truth))

    def fdr(self, answer: int) -> Rate:
        answered = self.confusion[:, answer]
        return Rate(count=int(answered.sum() - answered[answer]), total=int(answered.sum()))

    def pooled(self, scores: Array) -> Array:
        """The flows' mean log-probability, in which the better flows count for more."""
        trust = effectiveness(self.flow_confusion).mean(1) ** 4 + 1e-9
        return np.asarray(np.einsum("nfc,f->nc", scores[:, self.members], trust / trust.sum()))

    def _margins(self, scores: Array, winner: Array) -> Array:
        """How far the pooled log-probability puts the winner ahead of its best rival."""
        pooled = self.pooled(scores)
        is_winner = winner[:, None] == np.arange(pooled.shape[1])
        return np.asarray(pooled[is_winner] - np.where(is_winner, -np.inf, pooled).max(1))

    @cached_property
    def _calibration(self) -> tuple[float, float]:
        """Platt scaling. Two made-up dead heats, one right and one wrong, anchor it at 50%."""
        margins = np.append(self._margins(self._scores, self.held_out.winner), [0, 0])
        signs = np.append(np.where(self.held_out.winner == self.truth, 1, -1), [1, -1])

        def cost(line: Array) -> float:
            misfit = -log_expit(signs * (line[0] * margins + line[1])).sum()
            return float(misfit + 0.25 * line[0] ** 2)

        slope, offset = minimize(cost, [1.0, 0.0], bounds=[(0, None), (None, None)]).x
        return float(slope), float(offset)
