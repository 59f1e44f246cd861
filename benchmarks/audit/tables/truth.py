"""What is so about one setup, worked out from the user's files."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.audit.arithmetic import TINY
from benchmarks.audit.tables.decider import Decider
from benchmarks.audit.tables.rows import File, as_numbers, keys
from benchmarks.audit.tables.setups import Setup
from xai_engine.arrays import Array, Mask

_YES = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_APART = 0.5**0.5


@dataclass(frozen=True, eq=False)
class Source:
    title: str
    cells: pd.DataFrame
    labels: Array
    answers: Array
    tested: Mask
    """The labelled rows that the model was not trained on."""


class Truth:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.model = setup, setup.assistant.kb.model
        cells, labels = setup.given.cells, setup.given.labels
        # Which rows to hold back is the engine's own choice, unless the user gave them.
        held = cells.index.isin(self.model.held_out.ids)
        if file := setup.held_out:
            is_new = self._is_new(file, cells)
            rest = file.cells[is_new]
            rest = rest.add_prefix("held-out:", 0) if rest.index.isin(cells.index).any() else rest
            held = np.arange(len(cells) + len(rest)) >= len(cells)
            cells, labels = pd.concat([cells, rest]), np.append(labels, file.labels[is_new])
        self.decider = Decider(setup, cells[held], labels[held])
        self.own = self.source("my table", cells, labels, held)
        self.training, self.taught = cells[~held], self.own.labels[~held]
        self.uploads = [
            self.source(
                f"“{file.path.name}”",
                file.cells,
                file.labels,
                (file.labels != "") & self._is_new(file, self.training),
            )
            for file in setup.uploads
        ]
        self.columns = tuple(cells)
        words = (word for _, c in cells.items() if c.dtype == object for word in c.dropna())
        self.names = sorted({*self.columns, *words}, key=len, reverse=True)
        self.subjects: dict[object, Any] = {}
        """What has been worked out about some rows, to be used again."""
        self.gaps: dict[tuple[Any, str, float], float] = {}
        """By subject, column and our own estimate: the SHAP value that was charted."""
        if record := self.decider.record:
            near = zip(self.closest(cells[held], self.model.k), record.answers, strict=True)
            backing = ((self.correspondence(rows), answer) for rows, answer in near)
            record.precedents_disagree = np.array(
                [max(b.values()) > b[answer] + TINY for b, answer in backing]
            )

    def source(self, title: str, cells: pd.DataFrame, labels: Array, tested: Mask) -> Source:
        answers = self.decider.run(cells).answers
        return Source(title, cells, self.decider.named(labels), answers, tested)

    @staticmethod
    def _is_new(file: File, training: pd.DataFrame) -> Mask:
        """A row of a few words may recur by chance; any other row that recurs is a copy."""
        return (training.dtypes == "object").all() | ~np.isin(keys(file.cells), keys(training))

    @cached_property
    def _flags(self) -> list[str]:
        columns = self.own.cells.items()
        return [name for name, c in columns if set(c.dropna().unique()) <= {*_YES, 0, 1}]

    def strange(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Which cells are unfamiliar, as the glossary defines it."""
        found = {}
        for name, seen in self.own.cells.items():
            column = cells[name]
            if seen.dtype == object or name in self._flags:
                is_odd = ~column.isin(seen)
            else:
                room = (seen.max() - seen.min()) / 4
                is_odd = ~column.between(seen.min() - room, seen.max() + room)
            found[name] = np.where(column.isna(), not seen.hasnans, is_odd)
        return pd.DataFrame(found)

    def _points(self, cells: pd.DataFrame) -> Array:
        parts = []
        for name, seen in self.training.items():
            parts.append(cells[[name]].isna().to_numpy() * _APART * seen.hasnans)
            if seen.dtype == object and name not in self._flags:
                words = self.own.cells[name].dropna().unique()
                parts.append((cells[[name]].to_numpy() == words) * _APART)
                continue
            new, old = (
                as_numbers((c.map(_YES) if c.dtype == object else c).to_frame())
                for c in (cells[name], seen.dropna())
            )
            unit = 1.0
            if name not in self._flags:
                old = old.clip(*np.quantile(old, [0.005, 0.995]))
                unit = 2 * old.std() or 1
            parts.append(np.nan_to_num((new - old.mean()) / unit))
        return np.hstack(parts)

    @cached_property
    def _cases(self) -> tuple[Array, Array]:
        return self._points(self.training), keys(self.training)

    def distances(self, cells: pd.DataFrame) -> Array:
        """From each row to every training row."""
        return np.array([np.linalg.norm(self._cases[0] - p, axis=1) for p in self._points(cells)])

    def closest(self, cells: pd.DataFrame, k: int) -> list[list[tuple[str, float]]]:
        """For each row, the class and distance of all training rows in its k nearest cases.

        Ties may fall either way, so the engine says which it took; they must be the nearest.
        """
        case_of, found = self._cases[1], []
        firsts = np.unique(case_of, return_index=True)[1]
        taken = self.model.precedents(self.decider.encoded(cells), [""] * len(cells), k)
        for distances, precedents in zip(self.distances(cells), taken, strict=True):
            ids = list(dict.fromkeys(case.id for case in precedents.neighbours))
            rows = self.training.index.get_indexer(ids)
            if not np.allclose(distances[rows], np.sort(distances[firsts])[:k], 1e-5, 1e-4):
                raise ValueError("these are not the nearest cases")
            members = np.isin(case_of, case_of[rows])
            found.append(list(zip(self.taught[members], distances[members], strict=True)))
        return found

    def correspondence(self, closest: list[tuple[str, float]]) -> dict[str, float]:
        weights = dict.fromkeys(self.decider.classes, 0.0)
        for label, distance in closest:
            weights[label] += 1 / self._sizes[label] / (distance + 1) ** 2
        return {label: weight / sum(weights.values()) for label, weight in weights.items()}

    @cached_property
    def _sizes(self) -> Counter[str]:
        return Counter(self.taught.tolist())
