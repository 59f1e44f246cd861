"""The method's formulas, written again so that a slip in the engine's own cannot hide."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

TINY = 1e-9


def _over(above: float, below: float) -> float:
    return above / below if below else 0.0


def metrics(tp: int, fp: int, fn: int, tn: int) -> dict[str, float]:
    total = tp + fp + fn + tn
    p, r, s, a = _over(tp, tp + fp), _over(tp, tp + fn), _over(tn, tn + fp), (tp + tn) / total
    by_luck = ((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)) / total**2
    margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return {
        "E_PARS": p * a * r * s,
        "PRS": p * r * s,
        "PR": p * r,
        "PS": p * s,
        "SR": s * r,
        "precision": p,
        "recall": r,
        "specificity": s,
        "accuracy": a,
        "balanced accuracy": (r + s) / 2,
        "F1": _over(2 * p * r, p + r),
        "kappa": max(0, _over(a - by_luck, 1 - by_luck)),
        "MCC": max(0, _over(tp * tn - fp * fn, math.sqrt(margins))),
        "AUC": (r + s) / 2,
    }


def wilson(count: int, total: int) -> tuple[float, float]:
    p, z = count / total, NormalDist().inv_cdf(0.975)
    middle = p + z**2 / (2 * total)
    spread = z * math.sqrt(p * (1 - p) / total + z**2 / (4 * total**2))
    return (middle - spread) / (1 + z**2 / total), (middle + spread) / (1 + z**2 / total)


def leads[K](named: Sequence[K], scores: Mapping[K, float], lowest: bool = False) -> bool:
    """Whether `named` is the top of the list, in order. Ties may fall either way."""
    best = sorted(scores.values(), reverse=not lowest)
    return len(set(named)) == len(named) <= len(best) and all(
        abs(scores[key] - score) < TINY for key, score in zip(named, best, strict=False)
    )


@dataclass(frozen=True)
class Ballot:
    """One sample's vote: each voter's class, and what that vote weighs."""

    choices: Mapping[str, str]
    weights: Mapping[str, float]

    def backers(self, label: str) -> dict[str, float]:
        return {voter: self.weights[voter] for voter, c in self.choices.items() if c == label}

    def weight(self, label: str) -> float:
        return math.fsum(self.backers(label).values())

    def share(self, label: str) -> float:
        total = math.fsum(self.weights.values())
        return self.weight(label) / total if total else len(self.backers(label)) / len(self.choices)

    @property
    def ranking(self) -> list[str]:
        """The classes that got a vote. A tie goes to more voters, then to the first listed."""
        heads = Counter(self.choices.values())
        return sorted(heads, key=lambda c: (-round(self.weight(c), 12), -heads[c], c))

    @property
    def winner(self) -> str:
        return self.ranking[0]

    def explainability(self, scores: Mapping[str, float]) -> float:
        backers = self.backers(self.winner)
        if not any(backers.values()):
            backers = dict.fromkeys(backers, 1.0)
        return sum(weight * scores[v] for v, weight in backers.items()) / sum(backers.values())
