"""A circuit as a graph of library-independent steps, which is all that the measurements see.

Names, drive strengths, the scan chain and the clock and reset networks are left behind here.
Nodes are numbered in file order, so nothing may break a tie or a loop by a node's number.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from xai_engine.arrays import Array, Mask
from xai_engine.netlists.circuit import ONE, ZERO, Circuit, Numbers, starts
from xai_engine.netlists.decomposition import Kind, Step, decomposed
from xai_engine.netlists.logic import Role, Storage
from xai_engine.netlists.walks import inputs_first

OPERAND, TIMING, CONTROL = range(3)
"""What an edge is for: an operand or data; a clock or enable; a set, reset or scan enable."""
_USES = {
    Role.DATA: OPERAND,
    Role.ENABLE: TIMING,
    Role.CLOCK: TIMING,
    Role.SET: CONTROL,
    Role.RESET: CONTROL,
    Role.SCAN_ENABLE: CONTROL,
}


@dataclass(frozen=True, eq=False)
class Graph:
    """Edges stand in the order of their targets, and within a target in the order of its pins."""

    kinds: Array
    cells: Numbers
    """The cell that each node is part of, or -1."""
    sources: Numbers
    targets: Numbers
    inverted: Mask
    uses: Array
    outputs: Mask
    """Nodes that drive a primary output, or clock and control pins whose edges were dropped."""
    scan_read: Mask
    """Nodes that drive a scan input."""
    scan_loaded: Mask
    """Flip-flops that have a scan input."""
    net_nodes: Numbers
    net_inverted: Mask
    cell_nodes: Numbers
    """The node behind each entry of the circuit's `output_nets`."""

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def fan_in(self) -> Array:
        return np.bincount(self.targets, minlength=len(self))

    @cached_property
    def starts(self) -> Numbers:
        return starts(self.fan_in)

    @cached_property
    def upstream(self) -> tuple[Numbers, Numbers]:
        return self.starts, self.sources

    @cached_property
    def downstream(self) -> tuple[Numbers, Numbers]:
        return adjacency(self.sources, self.targets, len(self))

    @cached_property
    def stores(self) -> Mask:
        return np.asarray(self.kinds == Kind.STORE)

    @cached_property
    def observed(self) -> Mask:
        return self.outputs | self.scan_read

    @cached_property
    def controlled(self) -> Mask:
        return np.asarray((self.kinds == Kind.SOURCE) | self.scan_loaded)

    @cached_property
    def loads(self) -> Array:
        return np.asarray(np.diff(self.downstream[0]) + self.observed)

    @cached_property
    def repeaters(self) -> Mask:
        """Buffers and inverters."""
        return np.asarray((self.kinds == Kind.AND) & (self.fan_in == 1))

    @cached_property
    def origins(self) -> Array:
        """For each node, the nearest one upstream that is no buffer or inverter."""
        origins = np.arange(len(self))
        origins[self.repeaters] = self.sources[self.starts[:-1][self.repeaters]]
        return followed(origins)

    @cached_property
    def fan_out(self) -> Array:
        """How many gates and outputs use the signal, looking through buffers and inverters."""
        used = np.append(self.sources[~self.repeaters[self.targets]], np.flatnonzero(self.observed))
        return np.bincount(self.origins[used.astype(np.intp)], minlength=len(self))[self.origins]

    def pieces(self, edges: Mask, connection: Literal["weak", "strong"] = "weak") -> Array:
        """A number shared by the nodes that `edges` join or, if strong, put on one cycle."""
        ends = (self.sources[edges], self.targets[edges])
        links = csr_array((np.ones(len(ends[0]), bool), ends), shape=(len(self), len(self)))
        return np.asarray(connected_components(links, connection=connection)[1])

    @cached_property
    def looping(self) -> Mask:
        """Edges on a combinational loop."""
        through = ~self.stores[self.targets]
        cycles = self.pieces(through, "strong")
        return np.asarray(through & (cycles[self.sources] == cycles[self.targets]))

    @cached_property
    def forward(self) -> Mask:
        """Edges within one clock cycle. A loop is cut at all its edges, so none is singled out."""
        return ~self.stores[self.targets] & ~self.looping

    @cached_property
    def order(self) -> Numbers:
        """Each node after those that reach it by `forward` edges."""
        ahead = adjacency(self.sources[self.forward], self.targets[self.forward], len(self))
        return inputs_first(*ahead)


def adjacency(tails: Array, heads: Array, size: int) -> tuple[Numbers, Numbers]:
    """Node n leads to heads[starts[n] : starts[n + 1]], as (starts, heads)."""
    grouped = heads[np.argsort(tails, kind="stable")].astype(np.int32)
    return starts(np.bincount(tails, minlength=size)), grouped


def followed(parents: Array) -> Array:
    """Where each chain of parents ends. Doubling keeps deep chains quick and rings finite."""
    for _ in range(len(parents).bit_length()):
        parents, before = parents[parents], parents
        if np.array_equal(parents, before):
            break
    return parents


@dataclass
class _Parts:
    """Until all nodes exist, an edge comes from a net, or from `nets` plus a node's number."""

    nets: int
    size: int = 0
    nodes: list[Array] = field(default_factory=list)
    edges: list[Array] = field(default_factory=lambda: [np.zeros((4, 0), np.int32)])

    def add(self, kind: Kind, cells: Array) -> Array:
        self.nodes.append(_rows(kind, cells))
        self.size += len(cells)
        return np.arange(self.size - len(cells), self.size)

    def link(self, sources: Array, targets: Array, inverted: Array | bool, use: int) -> None:
        self.edges.append(_rows(sources, targets, inverted, use))

    def logic(self, step: Step, cells: Array, pins: Array) -> Array:
        nodes = self.add(step.kind, cells)
        for operand, inverted in step.operands:
            if isinstance(operand, Step):
                self.link(self.nets + self.logic(operand, cells, pins), nodes, inverted, OPERAND)
            else:
                self.link(pins[:, operand], nodes, inverted, OPERAND)
        return nodes

    def store(self, storage: Storage, cells: Array, pins: Array) -> Array:
        nodes = self.add(Kind.STORE, cells)
        for nets, role, low in zip(pins.T, storage.roles, storage.active_low, strict=True):
            if role in _USES:
                self.link(nets, nodes, low, _USES[role])
        return nodes


def _rows(*rows: Array | int) -> Array:
    return np.array(np.broadcast_arrays(*rows), np.int32)


def graph_of(circuit: Circuit) -> Graph:
    parts = _Parts(circuit.net_count)
    constant = parts.add(Kind.AND, np.array([-1]))
    cell_nodes = np.zeros(len(circuit.output_nets), np.int32)
    cell_inverted = np.zeros(len(cell_nodes), bool)
    scanned = [np.zeros((2, 0), np.int32)]
    firsts, by_type = adjacency(circuit.cell_types, np.arange(len(circuit)), len(circuit.types))
    for kind, cells in zip(circuit.types, np.split(by_type, firsts[1:-1]), strict=False):
        pins = circuit.input_nets[circuit.input_starts[cells, None] + np.arange(len(kind.inputs))]
        if kind.storage:
            nodes = parts.store(kind.storage, cells, pins)
            shown = [(nodes, inverted) for inverted in kind.storage.inverted]
            if Role.SCAN_IN in kind.storage.roles:
                scanned.append(_rows(pins[:, kind.storage.roles.index(Role.SCAN_IN)], nodes))
        else:
            steps = map(decomposed, kind.functions)
            shown = [(parts.logic(step, cells, pins), inverted) for step, inverted in steps]
        for pin, (nodes, inverted) in enumerate(shown):
            places = circuit.output_starts[cells] + pin
            cell_nodes[places], cell_inverted[places] = nodes, inverted

    net_nodes, net_inverted = np.zeros(parts.nets, np.int32), np.zeros(parts.nets, bool)
    net_nodes[circuit.output_nets], net_inverted[circuit.output_nets] = cell_nodes, cell_inverted
    drivers = np.bincount(circuit.output_nets, minlength=parts.nets)
    for role, nets in ((Kind.SOURCE, drivers == 0), (Kind.BUS, drivers > 1)):
        net_nodes[nets], net_inverted[nets] = parts.add(role, np.full(nets.sum(), -1)), False
    shared = drivers[circuit.output_nets] > 1
    buses = net_nodes[circuit.output_nets[shared]]
    parts.link(parts.nets + cell_nodes[shared], buses, cell_inverted[shared], OPERAND)
    net_nodes[[ZERO, ONE]], net_inverted[[ZERO, ONE]] = constant, (True, False)

    edges = np.concatenate(parts.edges, axis=1)
    froms, targets, flips, uses = edges[:, np.argsort(edges[1], kind="stable")]
    kinds, cells = np.concatenate(parts.nodes, axis=1)
    scan_nets, scan_nodes = np.concatenate(scanned, axis=1)
    wired = scan_nets > ONE
    whole = Graph(
        kinds=kinds,
        cells=cells,
        sources=np.append(net_nodes, np.arange(parts.size, dtype=np.int32))[froms],
        targets=targets,
        inverted=np.append(net_inverted, np.zeros(parts.size, bool))[froms] ^ (flips > 0),
        uses=uses,
        outputs=marked(net_nodes[circuit.primary_outputs], parts.size),
        scan_read=marked(net_nodes[scan_nets[wired]], parts.size),
        scan_loaded=marked(scan_nodes[wired], parts.size),
        net_nodes=net_nodes,
        net_inverted=net_inverted,
        cell_nodes=cell_nodes,
    )
    return _without_idle_edges(whole)


def marked(nodes: Array, size: int) -> Mask:
    return np.bincount(nodes, minlength=size) > 0


def _without_idle_edges(graph: Graph) -> Graph:
    """Drops pins that are tied off or doubled, and clocks and controls that come from an input."""
    sources, targets = graph.sources, graph.targets
    into_and = graph.kinds[targets] == Kind.AND
    constant = (graph.kinds == Kind.AND) & (graph.fan_in == 0)
    pairs = (targets.astype(np.int64) * len(graph) + sources) * 2 + graph.inverted
    doubled = ~marked(np.unique(pairs, return_index=True)[1], len(pairs))
    idle = into_and & (doubled | (constant[sources] & ~graph.inverted))
    idle |= graph.stores[targets] & constant[sources]
    idle |= (graph.uses != OPERAND) & (graph.kinds[graph.origins[sources]] == Kind.SOURCE)
    # The buffers of a clock or reset network are in use, though their loads are dropped.
    networks = marked(sources[idle & (graph.uses != OPERAND)], len(graph))
    kept = {
        name: getattr(graph, name)[~idle] for name in ("sources", "targets", "inverted", "uses")
    }
    return replace(graph, outputs=graph.outputs | networks, **kept)
