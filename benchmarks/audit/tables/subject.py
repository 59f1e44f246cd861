"""The rows that an answer says it is about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from benchmarks.audit.arithmetic import Ballot
from benchmarks.audit.tables import shapley
from benchmarks.audit.tables.decider import Outcome, ballot
from benchmarks.audit.tables.rows import keys
from benchmarks.audit.tables.truth import Source, Truth
from xai_engine.arrays import Array, Mask


@dataclass(eq=False)
class Subject:
    truth: Truth
    source: Source
    places: Array
    cells: pd.DataFrame
    """After any edits."""

    @classmethod
    def of(
        cls, truth: Truth, source: Source, places: Array, cells: pd.DataFrame | None = None
    ) -> Self:
        cells = source.cells.iloc[places] if cells is None else cells
        key = source.title, places.tobytes(), keys(cells).tobytes()
        return truth.subjects.setdefault(key, cls(truth, source, places, cells))

    def changed(self, cells: pd.DataFrame) -> Self:
        return self.of(self.truth, self.source, self.places, cells)

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def row(self) -> dict[str, object]:
        (row,) = self.cells.to_dict("records")
        return row

    @property
    def labels(self) -> Array:
        return self.source.labels[self.places]

    @property
    def tested(self) -> Mask:
        return self.source.tested[self.places]

    @cached_property
    def outcome(self) -> Outcome:
        return self.truth.decider.run(self.cells)

    @property
    def winner(self) -> str:
        (answer,) = self.outcome.answers
        return str(answer)

    def share(self, label: str) -> float:
        (shares,) = self.outcome.shares
        return float(shares[self.truth.decider.classes.index(label)])

    @cached_property
    def ballot(self) -> Ballot:
        decider, (scores,) = self.truth.decider, self.outcome.scores
        if not decider.votes:
            raise LookupError("no vote was held")
        return ballot(decider.record, scores.argmax(1))

    @cached_property
    def strange(self) -> pd.DataFrame:
        return self.truth.strange(self.cells)

    def chance(self, label: str, outcome: Outcome | None = None) -> float | None:
        """No chance is known for an unfamiliar row."""
        return None if self.strange.any(axis=None) else (outcome or self.outcome).chance(label)

    @cached_property
    def distances(self) -> pd.Series:
        (distances,) = self.truth.distances(self.cells)
        return pd.Series(distances, self.truth.training.index)

    def distance_to(self, label: str) -> float:
        return float(self.distances[self.truth.taught == label].min())

    @cached_property
    def _closest(self) -> dict[int, list[tuple[str, float]]]:
        return {}

    def closest(self, k: int | None = None) -> list[tuple[str, float]]:
        if (k := k or self.truth.model.k) not in self._closest:
            (self._closest[k],) = self.truth.closest(self.cells, k)
        return self._closest[k]

    def correspondence(self, k: int | None = None) -> dict[str, float]:
        return self.truth.correspondence(self.closest(k))

    @cached_property
    def _shapley(self) -> tuple[Array, Array]:
        return shapley.estimate(self.truth, self.cells)

    def influence(self, label: str | None) -> dict[str, float]:
        """In points: for one row each column's push, and for more the mean size of the pushes."""
        (rows, values), classes = self._shapley, self.truth.decider.classes
        chosen = [classes.index(label or answer) for answer in self.outcome.answers[rows]]
        points = 100 * values[np.arange(len(rows)), :, chosen]
        points = points[0] if len(self) == 1 else abs(points).mean(0)
        return dict(zip(self.cells, points.tolist(), strict=True))
