"""The measurements of every cell.

A Trojan gate seldom looks odd alone. So each gate is tied to one condition, the strongest that it
is part of, serves, waits on or takes in, and that condition's measurements become the gate's too.
"""

from enum import IntEnum

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.effectiveness import ratio
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.conditions import Conditions, largest, measure_conditions
from xai_engine.netlists.decomposition import Kind
from xai_engine.netlists.graph import followed, graph_of, marked
from xai_engine.netlists.signals import Signals
from xai_engine.netlists.walks import UNREACHED, bottlenecks, highest_reaching

_OWN_CONDITION = 5
"""A gate in a condition of this many terms belongs to it, whatever its terms come from."""


class Tie(IntEnum):
    """How a gate is tied to its condition. Of two ties to one condition, the higher counts."""

    NONE = 0
    DRIVEN = 1
    TAKES = 2
    WAITS = 3
    SERVES = 4
    PART = 5


class Survey:
    """One circuit's graph and measurements."""

    def __init__(self, circuit: Circuit) -> None:
        self.graph = graph = graph_of(circuit)
        self.cell_count = len(circuit)
        self._signals, self.conditions = Signals.of(graph), Conditions.of(graph)
        rarity = self._signals.surprise.max(1)
        # Of a cell's outputs, the rarest speaks for it. A cell with none gets the constant.
        ranked = np.lexsort((rarity[graph.cell_nodes], circuit.output_cells))
        last = np.append(graph.cell_nodes[ranked], 0)[circuit.output_starts[1:] - 1]
        self.nodes = np.where(np.diff(circuit.output_starts) > 0, last, 0)
        self._dead = highest_reaching(graph.upstream, graph.observed, np.ones(len(graph), bool)) < 1
        self._on_loop = marked(graph.targets[graph.looping], len(graph))
        self.stray = self._dead | self._on_loop
        self.ends = graph.observed | (graph.loads == 0) | self._on_loop

    def measure(self) -> dict[str, Array]:
        own = {name: values[self.nodes] for name, values in self._own(self._signals).items()}
        measured = measure_conditions(self.graph, self._signals, self.conditions)
        return own | self._tied(measured, own)

    def by_cell(self, values: Array) -> Array:
        """The greatest of each cell's nodes, and at least 0."""
        return largest(self.graph.cells + 1, values, self.cell_count + 1)[1:]

    def _own(self, signals: Signals) -> dict[str, Array]:
        graph, size = self.graph, len(self.graph)
        rarity = signals.surprise.max(1)
        steps = np.round(rarity * 16)
        from_inputs = bottlenecks(graph.downstream, graph.controlled, steps)
        to_outputs = bottlenecks(graph.upstream, self.ends, steps)
        cycles = graph.pieces(np.ones(len(graph.sources), bool), "strong")
        cyclic = marked(graph.targets[cycles[graph.sources] == cycles[graph.targets]], size)
        on_scan = graph.scan_loaded.sum() / max(int(graph.stores.sum()), 1)
        incoming = rarity[graph.sources]
        alone = (
            (graph.loads[graph.sources] == 1) & (incoming < 4) & (graph.fan_in[graph.targets] <= 3)
        )
        pieces = graph.pieces(self._dead[graph.sources] & self._dead[graph.targets])
        return {
            "flip_flop": graph.stores,
            "xor": graph.kinds == Kind.XOR,
            "multiplexer": graph.kinds == Kind.MUX,
            "fan_in": graph.fan_in,
            "fan_out": graph.fan_out,
            "rarity": rarity,
            "control": signals.control.max(1),
            "observation": signals.observation,
            "rarest_input": largest(graph.targets, incoming, size),
            "busiest_input": np.where(
                graph.fan_in, -largest(graph.targets, -incoming, size, -99), 0
            ),
            "intercepts": marked(graph.targets[alone], size),
            "rarity_from_inputs": np.maximum(from_inputs, 0) / 16,
            "rarity_to_outputs": np.maximum(to_outputs, 0) / 16,
            "free_running": (from_inputs == UNREACHED) & (graph.fan_in > 0),
            "feedback_flip_flops": np.bincount(cycles, graph.stores & cyclic)[cycles],
            "off_scan": (graph.stores & ~graph.scan_loaded) * round(on_scan, 1),
            "on_loop": self._on_loop,
            "inverter_chain": self._chains(),
            "dead_end": np.bincount(pieces, self._dead & (graph.cells >= 0))[pieces],
        }

    def _chains(self) -> Array:
        """The length of the unbranched run of buffers and inverters that each node is in."""
        graph = self.graph
        linked = graph.repeaters[graph.sources] & graph.repeaters[graph.targets]
        linked &= graph.loads[graph.sources] == 1
        parents = np.arange(len(graph))
        parents[graph.targets[linked]] = graph.sources[linked]
        heads = followed(parents)
        return np.asarray(np.bincount(heads, graph.repeaters)[heads] * graph.repeaters)

    def _tied(self, measured: dict[str, Array], own: dict[str, Array]) -> dict[str, Array]:
        # Conditions share a rank only if all their measurements agree, so ties change nothing.
        strength = measured["terms"] + measured["rarity_gain"] / 2
        table = np.stack([strength, *measured.values()], axis=1)
        distinct, ranks, twins = np.unique(table, axis=0, return_inverse=True, return_counts=True)
        rank, tie = np.divmod(self.by_cell(self._ties(ranks + 1, measured["terms"])).astype(int), 8)
        distinct, twins = np.pad(distinct, ((1, 0), (0, 0))), np.append(np.inf, twins)
        self.ties, self.ranks = tie, rank
        kinds = self.graph.kinds[self.nodes]

        def count(cells: Mask) -> Array:
            return np.asarray((np.bincount(rank[cells], minlength=len(twins)) / twins)[rank])

        return dict(zip(measured, distinct[rank, 1:].T, strict=True)) | {
            "part_of_condition": tie == Tie.PART,
            "serves_condition": tie == Tie.SERVES,
            "waits_on_condition": (tie == Tie.WAITS) | (tie == Tie.DRIVEN),
            "takes_condition": tie == Tie.TAKES,
            "serving_gates": count(tie == Tie.SERVES),
            "waiting_gates": count(tie == Tie.WAITS),
            "waiting_flip_flops": count((tie == Tie.WAITS) & (kinds == Kind.STORE)),
            "outlets": (outlets := count(tie == Tie.TAKES)),
            "spliced_outlets": ratio(count((tie == Tie.TAKES) & own["intercepts"]), outlets),
            "xor_outlets": count((tie == Tie.TAKES) & (kinds == Kind.XOR)),
            "branch_off_scan": count(own["off_scan"] > 0.5),
        }

    def _ties(self, ranks: Array, terms: Array) -> Array:
        """For each node, 8 times the rank of its condition plus its tie."""
        graph, member_of = self.graph, self.conditions.member_of
        heights = np.zeros(len(graph), np.int64)
        heights[self.conditions.roots] = ranks
        waits = bottlenecks(graph.downstream, graph.controlled, heights)
        takes = largest(graph.targets, waits[graph.sources], len(graph)).astype(np.int64)
        takes[np.append(terms, 0)[member_of] >= _OWN_CONDITION] = 0
        serves = bottlenecks(graph.upstream, self.ends, heights)
        offers = {
            Tie.PART: np.append(ranks, 0)[member_of],
            Tie.SERVES: serves,
            Tie.WAITS: waits,
            Tie.TAKES: takes,
            Tie.DRIVEN: highest_reaching(graph.downstream, takes, self.stray & (serves <= 0)),
        }
        codes = [np.where(rank > 0, 8 * rank + tie, 0) for tie, rank in offers.items()]
        return np.asarray(np.max(codes, axis=0))
