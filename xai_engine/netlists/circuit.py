"""A netlist, flattened into arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from xai_engine.netlists.logic import CellType

type Numbers = NDArray[np.int32]

ZERO, ONE = 0, 1
"""The nets that carry the constants."""


@dataclass(frozen=True, eq=False)
class Circuit:
    """Cells in file order, and nets by number.

    Every pin has a net: one that is left open has a net to itself. Pins stand in the order of
    their type's `inputs` and `outputs`.
    """

    name: str
    types: Sequence[CellType]
    cell_names: Sequence[str]
    """The instance's name, with its path in front where two cells would otherwise share one."""
    cell_types: Numbers
    cell_lines: Numbers
    input_starts: Numbers
    """Cell c reads input_nets[input_starts[c] : input_starts[c + 1]]."""
    input_nets: Numbers
    output_starts: Numbers
    output_nets: Numbers
    net_names: Sequence[str]
    primary_inputs: Numbers
    primary_outputs: Numbers
    unused_modules: Sequence[str] = ()
    """Further designs in the file, which this one does not contain and which were left out."""

    def __len__(self) -> int:
        return len(self.cell_names)

    @property
    def net_count(self) -> int:
        return len(self.net_names)

    def type_of(self, cell: int) -> CellType:
        return self.types[int(self.cell_types[cell])]

    def inputs_of(self, cell: int) -> Numbers:
        return self.input_nets[self.input_starts[cell] : self.input_starts[cell + 1]]

    def outputs_of(self, cell: int) -> Numbers:
        return self.output_nets[self.output_starts[cell] : self.output_starts[cell + 1]]

    def readers_of(self, net: int) -> Numbers:
        return self.input_cells[self.load_pins[self.load_starts[net] : self.load_starts[net + 1]]]

    @cached_property
    def sequential(self) -> NDArray[np.bool_]:
        """For each cell, whether it is a flip-flop or latch."""
        return np.array([kind.storage is not None for kind in self.types], bool)[self.cell_types]

    @cached_property
    def input_cells(self) -> Numbers:
        """The cell of each entry of `input_nets`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.input_starts))

    @cached_property
    def output_cells(self) -> Numbers:
        """The cell of each entry of `output_nets`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.output_starts))

    @cached_property
    def load_starts(self) -> Numbers:
        """Net n is read at load_pins[load_starts[n] : load_starts[n + 1]]."""
        return starts(np.bincount(self.input_nets, minlength=self.net_count))

    @cached_property
    def load_pins(self) -> Numbers:
        """Places in `input_nets`, grouped by net."""
        return np.argsort(self.input_nets, kind="stable").astype(np.int32)

    @cached_property
    def drivers(self) -> Numbers:
        """For each net, the cell that drives it or -1. Of several, the last in the file."""
        drivers = np.full(self.net_count, -1, np.int32)
        np.maximum.at(drivers, self.output_nets, self.output_cells)
        return drivers

    @cached_property
    def _sources(self) -> NDArray[np.intp]:
        """For each net, how many cells, primary inputs and constants drive it."""
        driven = np.concatenate([[ZERO, ONE], self.primary_inputs, self.output_nets])
        return np.bincount(driven, minlength=self.net_count)

    @cached_property
    def undriven(self) -> Numbers:
        """Nets that a cell or a primary output reads and nothing drives."""
        read: Numbers = np.union1d(self.input_nets, self.primary_outputs)
        return np.compress(self._sources[read] == 0, read)

    @cached_property
    def contested(self) -> Numbers:
        """Nets with several drivers, of which more than one cannot let go."""
        floats = np.array([kind.tristate for kind in self.types], bool)[self.cell_types]
        yielding = self.output_nets[floats[self.output_cells]]
        firm = self._sources - np.bincount(yielding, minlength=self.net_count)
        return np.flatnonzero(firm > 1).astype(np.int32)

    @cached_property
    def loops(self) -> list[Numbers]:
        """The cells of each combinational loop. Loops that share a cell count as one."""
        cells, through = len(self), ~self.sequential[self.input_cells]
        tails = np.concatenate([cells + self.input_nets[through], self.output_cells])
        heads = np.concatenate([self.input_cells[through], cells + self.output_nets])
        size = cells + self.net_count
        graph = csr_array((np.ones(len(tails), bool), (tails, heads)), shape=(size, size))
        _, parts = connected_components(graph, connection="strong")
        loops: dict[int, list[int]] = {}
        for cell in np.flatnonzero(np.bincount(parts)[parts[:cells]] > 1):
            loops.setdefault(parts[cell], []).append(int(cell))
        return [np.array(loop, np.int32) for loop in loops.values()]


def starts(lengths: Sequence[int] | NDArray[np.integer]) -> Numbers:
    """Where each run begins when runs of these lengths stand end to end, and where all end."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
