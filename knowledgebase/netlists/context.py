"""The netlists and cell libraries of a conversation, and the gates that a question is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from knowledgebase.facts import Fact
from knowledgebase.queries import Query
from knowledgebase.questions import Context, UnanswerableError
from xai_engine.arrays import Array
from xai_engine.explanation import Explanation
from xai_engine.netlists.assessment import Assessment
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.model import NetlistModel
from xai_engine.netlists.reading import Liberty


@dataclass(frozen=True, eq=False)
class CellLibrary:
    name: str
    cells: Liberty


@dataclass(frozen=True, eq=False)
class Netlist:
    name: str
    model: NetlistModel
    found: Assessment

    @property
    def circuit(self) -> Circuit:
        return self.found.circuit

    @cached_property
    def cells(self) -> Mapping[str, int]:
        return {name: cell for cell, name in enumerate(self.circuit.cell_names)}

    @cached_property
    def spellings(self) -> Mapping[str, str]:
        """Cells' names, by how they are spelled in lower case."""
        return {name.lower(): name for name in self.cells}

    @cached_property
    def nets(self) -> Mapping[str, int]:
        return {name: net for net, name in enumerate(self.circuit.net_names)}

    @cached_property
    def flagged(self) -> list[int]:
        """The most suspicious first."""
        return list(self.found.ranking[: self.found.flagged.sum()].tolist())

    @cached_property
    def ranks(self) -> Array:
        """Of each cell, from 1."""
        return np.argsort(self.found.ranking) + 1

    @cached_property
    def groups(self) -> Mapping[int, int]:
        """For each flagged cell, the number of its group, from 1."""
        suspects = enumerate(self.found.suspects, 1)
        return {cell: number for number, suspect in suspects for cell in suspect.cells}

    def part(self, cell: int) -> str:
        return ("payload" if self.found.payload[cell] else "trigger") if cell in self.groups else ""

    def names(self, cells: list[int]) -> list[str]:
        return [self.circuit.cell_names[cell] for cell in cells]

    def cell_of(self, name: int | str) -> int | None:
        """A net stands for the gate that drives it."""
        if (name := str(name)) in self.cells:
            return self.cells[name]
        driver = self.circuit.drivers[self.nets[name]] if name in self.nets else -1
        return int(driver) if driver >= 0 else None


@dataclass(frozen=True, eq=False)
class Gate:
    netlist: Netlist
    cell: int

    @property
    def name(self) -> str:
        return self.netlist.circuit.cell_names[self.cell]

    @property
    def introduced(self) -> str:
        circuit, cell = self.netlist.circuit, self.cell
        return f"{self.name} ({circuit.type_of(cell).word}, line {circuit.cell_lines[cell]})"

    @property
    def flagged(self) -> bool:
        return bool(self.netlist.found.flagged[self.cell])

    @property
    def values(self) -> Array:
        return np.asarray(self.netlist.found.values[self.cell])

    @cached_property
    def explanation(self) -> Explanation:
        return next(self.netlist.model.explain(self.netlist.found, [self.cell]))


type Upload = Netlist | CellLibrary


def newest_netlist(uploads: Sequence[Upload]) -> Netlist | None:
    return next((one for one in reversed(uploads) if isinstance(one, Netlist)), None)


@dataclass
class GateContext(Context[Upload]):
    remarks: list[Fact] = field(default_factory=list)
    """How the names in the question were taken, where that is not plain."""

    @property
    def model(self) -> NetlistModel:
        return cast(NetlistModel, self.kb.model)

    @property
    def netlist(self) -> Netlist:
        if (netlist := newest_netlist(self.samples)) is None:
            text = "I have no netlist to talk about yet. Give me a gate-level Verilog file first."
            raise UnanswerableError(Fact("help:sample", text))
        return netlist

    def gates(self, query: Query) -> list[Gate]:
        """Those that the query names, or else the most suspicious one."""
        netlist, cells = self.netlist, []
        if query.aspect == "beyond":
            text = f"My ranking runs from 1 to {len(netlist.circuit):,}, so there is no such gate."
            raise UnanswerableError(Fact("help:gate", text))
        for name in map(str, query.rows):
            if (cell := netlist.cell_of(name)) is not None:
                cells.append(cell)
            if name not in netlist.cells:
                self.remarks.append(Fact(f"case:{name}", _taken_as(netlist, name, cell)))
        if query.rows and not cells:
            raise UnanswerableError(Fact("help:gate", self.remarks.pop().text))
        return [Gate(netlist, cell) for cell in dict.fromkeys(cells or netlist.found.ranking[:1])]


def _taken_as(netlist: Netlist, name: str, cell: int | None) -> str:
    names = netlist.circuit.cell_names
    if cell is not None:
        return f"The net {name} is driven by {names[cell]}."
    if name in netlist.nets:
        return f"No gate drives the net {name}."
    alike = process.extractOne(name, names, scorer=OSA.distance, score_cutoff=int(len(name) > 3))
    hint = f"; did you mean {alike[0]}?" if alike else "."
    return f"The netlist has no gate named {name}{hint}"
