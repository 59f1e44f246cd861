"""What a model makes of every cell of one circuit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from xai_engine.arrays import Array, Mask
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.graph import marked
from xai_engine.netlists.measurements import Measurement
from xai_engine.panel import Decisions, Panel

_WIDEST_PAYLOAD = 3


def suspicion_of(panel: Panel, scores: Array, flagged: Mask) -> Array:
    """A score for ranking, from 0 to 1. It is above a half just for the flagged gates."""
    normal, trojan = panel.pooled(scores).T
    return np.asarray((flagged + expit((trojan - normal) / 2)) / 2)


@dataclass(frozen=True)
class Suspect:
    """Flagged cells that are wired to each other. Each list has its most suspicious cell first."""

    cells: list[int]
    trigger: list[int]
    payload: list[int]


@dataclass(frozen=True, eq=False)
class Assessment:
    """Arrays have an entry for each cell, in the order of the file."""

    circuit: Circuit
    measurements: Sequence[Measurement]
    values: Array
    """Cells x measurements."""
    scores: Array
    """Cells x all flows x classes."""
    panel: Panel

    @cached_property
    def decisions(self) -> Decisions:
        return self.panel.decide(self.scores)

    @cached_property
    def flagged(self) -> Mask:
        """Where the vote says Trojan."""
        return np.asarray(self.decisions.tally.winner == 1)

    @cached_property
    def suspicion(self) -> Array:
        return suspicion_of(self.panel, self.scores, self.flagged)

    @cached_property
    def ranking(self) -> Array:
        """All cells, the most suspicious first. Equals keep the order of the file."""
        return np.argsort(-self.suspicion, kind="stable")

    def measured(self, cell: int) -> dict[str, float]:
        row = self.values[cell].tolist()
        return {m.name: value for m, value in zip(self.measurements, row, strict=True)}

    @cached_property
    def _suspect_pins(self) -> Mask:
        """For each input pin in the circuit, whether a flagged cell drives it."""
        circuit = self.circuit
        nets = circuit.output_nets[self.flagged[circuit.output_cells]]
        return np.asarray(marked(nets, circuit.net_count)[circuit.input_nets])

    @cached_property
    def payload(self) -> Mask:
        """Flagged gates that mix one suspect signal into normal logic, or lie on a loop.

        This is a rule of thumb about the wiring. The other flagged cells are the likely trigger.
        """
        circuit, size = self.circuit, len(self.circuit)
        outside = [circuit.input_nets[~self.flagged[circuit.input_cells]], circuit.primary_outputs]
        leaving = marked(np.concatenate(outside), circuit.net_count)[circuit.output_nets]
        pins = np.diff(circuit.input_starts)
        mixes = np.bincount(circuit.input_cells, self._suspect_pins, size) == 1
        mixes &= (pins > 1) & (pins <= _WIDEST_PAYLOAD) & ~circuit.sequential
        looped = marked(np.concatenate([np.zeros(0, int), *circuit.loops]), size)
        return np.asarray(
            self.flagged & (mixes & marked(circuit.output_cells[leaving], size) | looped)
        )

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The group with the most suspicious cell first."""
        circuit, size = self.circuit, len(self.circuit)
        reads = self._suspect_pins & self.flagged[circuit.input_cells]
        drives = self.flagged[circuit.output_cells]
        cells = np.append(circuit.input_cells[reads], circuit.output_cells[drives])
        nets = size + np.append(circuit.input_nets[reads], circuit.output_nets[drives])
        shape = (size + circuit.net_count,) * 2
        _, parts = connected_components(
            csr_array((np.ones(len(cells)), (cells, nets)), shape), False
        )
        groups: dict[int, Suspect] = {}
        for cell in self.ranking[: self.flagged.sum()].tolist():
            group = groups.setdefault(parts[cell], Suspect([], [], []))
            group.cells.append(cell)
            (group.payload if self.payload[cell] else group.trigger).append(cell)
        return list(groups.values())
