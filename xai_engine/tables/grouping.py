"""Choosing the learners and the groups of columns, by rehearsing on training rows alone."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, product

import numpy as np

from xai_engine.arrays import Array
from xai_engine.panel import Panel
from xai_engine.tables.encoding import Encoding
from xai_engine.tables.flows import LEARNERS, LINEAR, Blend, Encoded, as_scores, fit_learner

type Group = tuple[int, ...]

_MOST_ROWS, _FOLDS, _ENOUGH_CHECKED = 12_000, 4, 2000
_GROUPS, _SIZES = 6, (3, 4, 6, 9, 14, 21, 32, 48, 72)
_WEAR = 0.7
"""How much of its appeal a column keeps each time that it joins a group."""
_CLEARLY = 1.7
_HOPELESS = 0.03
"""The regret of the best group alone, beyond which a vote of its size is not tried."""
_MOST_REGRET, _MOST_OF_THE_GAIN, _WORTH_LARGE_GROUPS = 0.002, 0.03, 2.5


class Rehearsal:
    """Cross-validation on the first rows, which must be in random order."""

    def __init__(self, encoding: Encoding, values: Array, labels: Array, classes: int) -> None:
        values, labels = values[:_MOST_ROWS], labels[:_MOST_ROWS]
        # Each class is dealt round the folds, so that all hold it as far as its size allows.
        fold = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
        needed = min(_FOLDS, -(-_ENOUGH_CHECKED * _FOLDS // len(labels)))
        used = [at for at in range(needed) if len(np.unique(labels[fold != at])) > 1]
        self._folds = [(Encoded(encoding, values[fold != at]), labels[fold != at]) for at in used]
        self._checks = [Encoded(encoding, values[fold == at]) for at in used]
        self.rows = np.concatenate([np.flatnonzero(fold == at) for at in used])
        self.truth, self._classes = labels[self.rows], classes
        self._every = tuple(range(values.shape[1]))
        kinds = [kind for kind in LEARNERS if kind != "boosted" or classes <= 40]
        self._fitted = {
            kind: [fit_learner(kind, self._every, *taught, classes) for taught in self._folds]
            for kind in kinds
        }
        opinions = {kind: self._opinion(kind, self._checks) for kind in kinds}
        self.blend = self._best_blend(opinions)
        self.raw = np.asarray(sum(share * opinions[kind] for kind, share in self.blend.items()))

    def _opinion(self, kind: str, checks: Sequence[Encoded]) -> Array:
        pairs = zip(self._fitted[kind], checks, strict=False)
        return np.concatenate(
            [f.probabilities(rows.seen_by(kind, self._every)) for f, rows in pairs]
        )

    def _best_blend(self, opinions: dict[str, Array]) -> Blend:
        truth = np.eye(self._classes)[self.truth]

        def misfits(blend: Blend) -> Array:
            opinion = sum(share * opinions[kind] for kind, share in blend.items())
            return np.asarray(((opinion - truth) ** 2).sum(1))

        linear: Blend = min(({kind: 1.0} for kind in LINEAR), key=lambda b: misfits(b).sum())
        kinds = [*linear, *(kind for kind in opinions if kind not in LINEAR)]
        blends = (
            {kind: part / 3 for kind, part in zip(kinds, parts, strict=True) if part}
            for parts in product(range(4), repeat=len(kinds))
            if sum(parts) == 3
        )
        best = min(blends, key=lambda blend: misfits(blend).sum())
        # The best of many blends wins a little by luck, so trees must clearly earn their place.
        gains = misfits(linear) - misfits(best)
        return best if gains.mean() > _CLEARLY * gains.std() / len(gains) ** 0.5 else linear

    def probabilities(self, columns: Group, blend: Blend) -> Array:
        """For each rehearsed row, from learners that were not trained on it."""
        return np.concatenate(
            [
                sum(
                    share
                    * fit_learner(kind, columns, *taught, self._classes).probabilities(
                        check.seen_by(kind, columns)
                    )
                    for kind, share in blend.items()
                )
                for taught, check in zip(self._folds, self._checks, strict=True)
            ]
        )

    @cached_property
    def _reliance(self) -> Array:
        """For each column, the share of the raw flow's variance that rests on it alone."""
        encoding, values = self._checks[0].encoding, self._checks[0].values[:500]

        def opinion(changed: Array) -> Array:
            rows = [Encoded(encoding, changed)]
            return np.asarray(sum(w * self._opinion(kind, rows) for kind, w in self.blend.items()))

        before, shifts = opinion(values), []
        for column in self._every:
            changed = values.copy()
            changed[:, column] = np.roll(values[:, column], 1)
            shifts.append(((opinion(changed) - before) ** 2).sum(1).mean() / 2)
        return np.asarray(np.array(shifts) / (self.raw.var(0).sum() + 1e-12))

    def _grown(self, size: int, appeal: Array) -> Group:
        """Adds, one by one, the column that explains most of what the raw flow says."""
        cells = np.nan_to_num(np.concatenate([rows.ranked for rows in self._checks])).clip(-3, 3)
        cells, left = cells - cells.mean(0, dtype=float), self.raw - self.raw.mean(0)
        total, chosen = (left**2).sum() + 1e-12, list[int]()
        for _ in range(size):
            lengths = (cells**2).sum(0) + 1e-6
            gains = ((cells.T @ left) ** 2).sum(1) / lengths / total
            worth = (gains + self._reliance + 1e-12) * appeal
            worth[chosen] = -1
            chosen.append(best := int(worth.argmax()))
            along = cells[:, best] / lengths[best] ** 0.5
            cells, left = (part - np.outer(along, along @ part) for part in (cells, left))
        return tuple(chosen)

    def _groups_of(self, size: int) -> Iterator[Group]:
        appeal, seen = np.ones(len(self._every)), set()
        for _ in range(10 * _GROUPS):
            group = self._grown(size, appeal)
            appeal[list(group)] *= _WEAR
            if frozenset(group) not in seen:
                seen.add(frozenset(group))
                yield group
                if len(seen) == _GROUPS:
                    return

    def _regret(self, voters: list[Array], metric: str) -> float:
        """The accuracy that the vote gives up, by count and by the raw flow's probabilities."""
        scores = as_scores(np.stack(voters, 1))
        panel = Panel(scores, self.truth, np.ones(len(voters)), metric, range(len(voters)))
        winner, rows = panel.held_out.winner, np.arange(len(scores))
        expected = (self.raw.max(1) - self.raw[rows, winner]).mean()
        counted = (self.raw.argmax(1) == self.truth).mean() - (winner == self.truth).mean()
        # The count is the fairer of the two, but on few rows it is mostly luck.
        trust = max(0.2, 1 / (1 + (1500 / len(rows)) ** 2))
        return float((1 - trust) * expected + trust * counted)

    def groups(self, with_raw: bool, metric: str) -> list[Group]:
        """The smallest groups whose vote is about as good as one flow on every column."""
        count = len(self._every)
        half = min(-(-count // 2), _SIZES[-1])
        small = sorted({min(size, half) for size in (2, *_SIZES)[count > 6 :]})
        large = [size for size in (min(count * 3 // 4, _SIZES[-1]),) if size > half]
        # Where one class is rare, a vote that never names it would give up little accuracy.
        gain = (self.raw.max(1) - self.raw[:, self.raw.mean(0).argmax()]).mean()
        bearable = min(_MOST_REGRET, _MOST_OF_THE_GAIN * gain)
        tried: list[tuple[float, list[Group]]] = []
        for size in small + large:
            if size > half and min(tried)[0] <= _WORTH_LARGE_GROUPS * bearable:
                break
            groups = list(self._groups_of(size))
            voters = [self.probabilities(groups[0], self.blend)]
            if size < half and self._regret(voters, metric) > _HOPELESS:
                continue
            voters += [self.probabilities(group, self.blend) for group in groups[1:]]
            alone = np.array([self._regret([voter], metric) for voter in voters])
            # A far weaker group only drags the vote down. Two always stay, to outvote the raw flow.
            limit = max(alone.min() + _HOPELESS, np.sort(alone)[:2].max())
            groups = list(compress(groups, alone <= limit))
            voters = list(compress(voters, alone <= limit))
            for kept in (_GROUPS, 4) if size < half else (_GROUPS, 4, 2):
                regret = self._regret(voters[:kept] + [self.raw] * with_raw, metric)
                if regret <= bearable:
                    return groups[:kept]
                tried.append((regret, groups[:kept]))
        return next(groups for regret, groups in tried if regret <= min(tried)[0] + bearable / 2)
