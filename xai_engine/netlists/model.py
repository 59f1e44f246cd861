"""A trained model of netlists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from pydantic import BaseModel

from xai_engine.arrays import Array, Mask
from xai_engine.cases import Cases
from xai_engine.explanation import Explanation
from xai_engine.model import Model
from xai_engine.netlists.assessment import Assessment, suspicion_of
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.datasets import Design
from xai_engine.netlists.distinct import distinct_rows
from xai_engine.netlists.measurements import MEASUREMENTS, Measurement
from xai_engine.netlists.properties import (
    CLASSES,
    COMPARED,
    Flow,
    as_scores,
    column_names,
    places,
    scores_of,
)
from xai_engine.netlists.record import Outcome
from xai_engine.netlists.sheets import Sheet
from xai_engine.panel import Panel
from xai_engine.samples import Samples
from xai_engine.voters import Voters

_BATCH = 5000


class Taught(BaseModel, frozen=True):
    """A design that the model was trained on."""

    name: str
    host: str
    gates: int


def samples_of(designs: Sequence[Design], values: Array) -> Samples:
    ids = [f"{design.name}:{cell}" for design in designs for cell in design.circuit.cell_names]
    trojan = np.concatenate([design.trojan for design in designs])
    return Samples(values, CLASSES[trojan.astype(int)], np.array(ids, str))


def voters_of(flows: Sequence[Flow], scores: Array, labels: Array, metric: str) -> Voters[Flow]:
    truth = np.searchsorted(CLASSES, labels)
    return Voters(CLASSES, flows, partial(scores_of, flows), scores, truth, metric)


@dataclass(kw_only=True)
class NetlistModel(Model):
    """`training` and `held_out` are the same: every cell of `designs`, in that order.

    The flows were fitted on all of them. The held-out scores come from other flows, fitted in the
    same way without the cell's host.
    """

    domain: ClassVar[str] = "netlists"

    voters: Voters[Flow]
    designs: Sequence[Taught]
    classic: bool
    synthetic: bool
    """Whether it has seen only made-up circuits."""
    practised: bool
    """Whether the flows also learnt from made-up Trojans and hosts."""
    familiar_within: float = np.inf
    """Nearly all gates of a host that it had not seen were this close to a case."""

    @cached_property
    def measurements(self) -> list[Measurement]:
        """The columns of all values."""
        return [MEASUREMENTS[name] for name in column_names(self.classic)]

    def assess(self, circuit: Circuit, panel: Panel | None = None) -> Assessment:
        return self.assess_sheet(circuit, Sheet(circuit, self.classic), panel)

    def assess_sheet(
        self, circuit: Circuit, sheet: Sheet, panel: Panel | None = None
    ) -> Assessment:
        log_odds = sheet.log_odds(self.voters.flows)
        rows = sheet.telling_rows(log_odds)
        scores = as_scores(log_odds[rows])
        panel = panel or self.voters.panel()
        return Assessment(circuit, self.measurements, sheet.values[rows], scores, panel)

    def explain(
        self, found: Assessment, cells: Sequence[int] | Array | None = None, k: int | None = None
    ) -> Iterator[Explanation]:
        """Of `cells`, or else of all in the order of the file. They are made a batch at a time."""
        chosen = np.arange(len(found.circuit)) if cells is None else np.asarray(cells, int)
        for start in range(0, len(chosen), _BATCH):
            batch = chosen[start : start + _BATCH]
            # Gates that measure alike have one explanation, apart from their names.
            first, alike = distinct_rows(found.values[batch])
            values, scores = found.values[batch[first]], found.scores[batch[first]]
            shows = {flow.view.name: flow.shows(values) for flow in self.voters.flows}
            made = self.explanations(values, [""] * len(first), found.panel, k, scores, shows)
            for cell, at in zip(batch.tolist(), alike.tolist(), strict=True):
                yield made[at].model_copy(update={"sample": found.circuit.cell_names[cell]})

    def labelled(self, design: Design) -> Samples:
        return samples_of([design], self.assess(design.circuit).values)

    def outcome(self, design: Design) -> Outcome:
        found = self.assess(design.circuit)
        return Outcome.of(design.name, design.host, design.trojan, found.flagged, found.suspicion)

    @cached_property
    def design_numbers(self) -> Array:
        """For each training gate, its place in `designs`."""
        return np.repeat(np.arange(len(self.designs)), [design.gates for design in self.designs])

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """How each training design fared with flows that had not seen its host."""
        panel = self.voters.panel()
        flagged = panel.held_out.winner == 1
        suspicion = suspicion_of(panel, self.voters.held_out_scores, flagged)
        ends = np.cumsum([design.gates for design in self.designs])[:-1]
        parts = (np.split(column, ends) for column in (panel.truth == 1, flagged, suspicion))
        return [
            Outcome.of(design.name, design.host, *own)
            for design, *own in zip(self.designs, *parts, strict=True)
        ]

    def precedent(self, id: str, label: str) -> tuple[Taught, str]:
        """The design and name of a gate of class `label` in the case that a neighbour's id names.

        The id itself is that of the case's first gate, which may be of the other class.
        """
        same = (self._points == self.points(self.values_of(id)[None])).all(1)
        row = np.flatnonzero(same & (self.training.labels == label))[0]
        design = self.designs[self.design_numbers[row]]
        return design, str(self.training.ids[row]).removeprefix(f"{design.name}:")

    def points(self, values: Array) -> Array:
        """Classic features as they are; otherwise the main measurements, counted in doublings."""
        if self.classic:
            return values
        chosen = values[:, places(list(COMPARED), column_names(classic=False))]
        return np.asarray(np.log2(1 + chosen * np.array(list(COMPARED.values()), np.float32)))

    @cached_property
    def _points(self) -> Array:
        return self.points(self.training.values)

    def held_out_support(self) -> tuple[Array, Array]:
        """From the cases of the other hosts."""
        hosts = np.unique([design.host for design in self.designs], return_inverse=True)[1]
        points, labels, hosts = self._points, self.training.labels, hosts[self.design_numbers]
        support, nearest = np.empty((len(points), len(CLASSES))), np.empty(len(points))
        for own in (hosts == host for host in np.unique(hosts)):
            first, alike = distinct_rows(points[own])
            shares, least = Cases(points[~own], labels[~own], None).support(
                points[own][first], self.k
            )
            support[own], nearest[own] = shares[alike], least[alike]
        return support, nearest

    @cached_property
    def _ids(self) -> frozenset[str]:
        return frozenset(self.training.ids.tolist())

    def is_trained_on(self, ids: Array, nearest: Array) -> Mask:
        """Plain gates measure alike in any two designs, so the names must agree too."""
        return np.asarray((nearest == 0) & [id in self._ids for id in ids.tolist()])

    def is_unfamiliar(self, values: Array, nearest: Array) -> Mask:
        return np.asarray(nearest > self.familiar_within)
