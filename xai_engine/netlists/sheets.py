"""A circuit's measurements as rows of numbers, and the flows' scores for them."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from xai_engine.arrays import Array
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.classic import classic_features
from xai_engine.netlists.measuring import Survey
from xai_engine.netlists.properties import SURROUNDINGS, Flow, column_names
from xai_engine.netlists.surroundings import surroundings


class Sheet:
    """A row for each cell or, under the classic features, for each of its output nets."""

    def __init__(self, circuit: Circuit, classic: bool) -> None:
        self._names, self._survey = column_names(classic), None
        if classic:
            columns, self.cells = classic_features(circuit)
        else:
            self._survey = Survey(circuit)
            columns = self._survey.measure()
            self.cells = np.arange(len(circuit))
        self.values = np.zeros((len(self.cells), len(self._names)), np.float32)
        self._fill(columns)

    def _fill(self, columns: dict[str, Array]) -> None:
        for name, column in columns.items():
            self.values[:, self._names.index(name)] = column

    def look_around(self, log_odds: Array) -> None:
        """Fills in the second stage's measurements from the first stage's flows."""
        if self._survey:
            self._fill(surroundings(self._survey, expit(_pooled(log_odds))))

    def log_odds(self, flows: Sequence[Flow]) -> Array:
        found = np.empty((len(self.values), len(flows)), np.float32)
        for at, flow in enumerate(flows):
            if flow.view.name == SURROUNDINGS:
                self.look_around(found[:, :at])
            found[:, at] = flow.log_odds(self.values)
        return found

    def telling_rows(self, log_odds: Array) -> Array:
        """For each cell, its most suspicious row."""
        ranked = np.lexsort((_pooled(log_odds), self.cells))
        return ranked[np.cumsum(np.bincount(self.cells)) - 1]


def _pooled(log_odds: Array) -> Array:
    # Adding column by column gives a row the same sum wherever it stands.
    return np.asarray(sum(log_odds.T) / log_odds.shape[1])
