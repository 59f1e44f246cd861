"""Conditions: trees of AND-like gates that are true only when all their terms hold at once.

Comparators, decoders and Trojan triggers are all conditions, whichever mix of NAND, NOR and
inverters they are built from. This module finds them and measures each one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.compiling import compiled
from xai_engine.effectiveness import ratio
from xai_engine.netlists.decomposition import Kind
from xai_engine.netlists.distinct import distinct_rows
from xai_engine.netlists.graph import OPERAND, Graph, adjacency, marked
from xai_engine.netlists.signals import Signals
from xai_engine.netlists.walks import meetings

NARROWEST = 3
"""Fewer terms than this make an ordinary gate."""


@dataclass(frozen=True)
class Conditions:
    roots: Array
    """The last gate of each condition."""
    member_of: Array
    """For each node, the number of the condition that it is a gate of, or -1."""
    terms: Array
    """The edges that enter conditions, in the order of `owners`."""
    owners: Array
    needed: Array
    """The value that each term's signal must have."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        ands = (graph.kinds == Kind.AND) & (graph.fan_in > 0)
        private = graph.forward & ands[graph.sources] & (graph.loads[graph.sources] == 1)
        root_of = np.where(ands & ~graph.repeaters, np.arange(len(graph)), -1)
        needed = np.ones(len(graph), np.int64)
        _grow(graph.order, graph.starts, graph.sources, graph.inverted, private, root_of, needed)
        above = root_of[graph.targets]
        entering = (above >= 0) & ((root_of[graph.sources] != above) | ~private)
        roots = np.flatnonzero(np.bincount(above[entering], minlength=len(graph)) >= NARROWEST)
        numbers = np.full(len(graph) + 1, -1)
        numbers[roots] = np.arange(len(roots))
        terms = np.flatnonzero(entering & (numbers[above] >= 0))
        terms = terms[np.argsort(above[terms], kind="stable")]
        values = needed[graph.targets[terms]] ^ graph.inverted[terms]
        return cls(roots, numbers[root_of], terms, numbers[above[terms]], values)

    def total(self, values: Array) -> Array:
        """Sums over each condition's terms."""
        return np.bincount(self.owners, values, len(self.roots))

    def largest(self, values: Array) -> Array:
        return largest(self.owners, values, len(self.roots), -np.inf)


def largest(groups: Array, values: Array, size: int, otherwise: float = 0) -> Array:
    found = np.full(size, otherwise, np.float64)
    np.maximum.at(found, groups, values.astype(np.float64))
    return found


@compiled
def _grow(
    order: Array,
    starts: Array,
    sources: Array,
    inverted: Mask,
    private: Mask,
    root_of: Array,
    needed: Array,
) -> None:
    """A gate joins its only reader's tree if that needs it true. An inverter always joins."""
    for at in range(len(order) - 1, -1, -1):
        node = order[at]
        if root_of[node] < 0:
            continue
        for edge in range(starts[node], starts[node + 1]):
            source, value = sources[edge], needed[node] ^ (1 if inverted[edge] else 0)
            if private[edge] and (value == 1 or starts[source + 1] - starts[source] == 1):
                root_of[source], needed[source] = root_of[node], value


def share_below(values: Array, population: Array) -> Array:
    return np.round(np.searchsorted(np.sort(population), values) / max(len(population), 1), 2)


def measure_conditions(graph: Graph, signals: Signals, found: Conditions) -> dict[str, Array]:
    roots, count = found.roots, len(found.roots)
    nodes = graph.sources[found.terms]
    origins = graph.origins[nodes]
    width = found.total(np.ones(len(nodes)))
    surprise, depth = signals.surprise[nodes, found.needed], signals.depth[nodes]
    rarity, control = signals.surprise[roots, 1], signals.control[roots, 1]
    gates = (graph.cells >= 0) & ~graph.repeaters
    fan_out = graph.fan_out[nodes]
    inside = (found.member_of >= 0) & gates
    sizes = np.bincount(found.member_of[inside], minlength=count)
    spread = found.largest(depth) + found.largest(-depth)
    shape = np.stack([width, sizes, found.total(graph.stores[origins]), np.round(rarity)])
    _, alike, copies = np.unique(shape, axis=1, return_inverse=True, return_counts=True)
    wide = marked(np.flatnonzero(width[found.owners] >= 4), len(nodes))
    reuse = np.bincount(origins[wide], minlength=len(graph))[origins] - wide
    return {
        "terms": width,
        "condition_gates": sizes,
        "width_rank": share_below(width, width),
        "copies": copies[alike] - 1,
        "stored_terms": found.total(graph.kinds[origins] >= Kind.STORE) / width,
        "xor_terms": found.total(graph.kinds[origins] == Kind.XOR) / width,
        "term_depth_spread": spread,
        "term_depth_variety": _variety(found, depth) / width,
        "term_kinds": (kinds := _variety(found, _looks(graph, signals)[origins])),
        "term_variety": kinds / width,
        "tapped_terms": found.total(fan_out > 1) / width,
        "lightly_used_terms": found.total((fan_out == 2) | (fan_out == 3)) / width,
        "reused_terms": found.total(reuse > 0) / width,
        "term_fan_out": found.total(np.minimum(fan_out, 16)) / width,
        "condition_rarity": rarity,
        "rarity_rank": share_below(rarity, signals.surprise.max(1)[gates]),
        "running_rarity": signals.running_surprise[roots, 1],
        "rarity_gain": rarity - found.largest(surprise),
        "term_rarity": found.total(surprise) / width,
        "commonest_term": -found.largest(-surprise),
        "rare_terms": found.total(surprise > 1.5) / width,
        "condition_control": control,
        "control_rank": share_below(control, signals.control.max(1)[gates]),
        "condition_observation": signals.observation[roots],
        **_taps(graph, found),
        **_cones(graph, roots),
        **_readers(graph, signals, roots),
    }


def _variety(found: Conditions, values: Array) -> Array:
    """How many different values each condition's terms have."""
    span = values.max(initial=0) + 1
    return np.bincount(np.unique(found.owners * span + values) // span, minlength=len(found.roots))


def _looks(graph: Graph, signals: Signals) -> Array:
    """A number shared by signals that are made alike. A flip-flop is made by its data."""
    makers = np.arange(len(graph))
    data = graph.stores[graph.targets] & (graph.uses == OPERAND)
    makers[graph.targets[data]] = graph.origins[graph.sources[data]]
    kinds = graph.kinds[makers] + len(Kind) * graph.stores
    return distinct_rows(
        np.column_stack([kinds, graph.fan_in[makers], signals.surprise.max(1)[makers].round()])
    )[1]


def _taps(graph: Graph, found: Conditions) -> dict[str, Array]:
    """How near each other a condition's inputs lie. A gate that makes just one term is skipped."""
    count, terms = len(found.roots), graph.origins[graph.sources[found.terms]]
    skipped = (graph.fan_out[terms] == 1) & (graph.kinds[terms] < Kind.STORE)
    skipped &= (found.member_of[terms] < 0) & (graph.fan_in[terms] == 2)
    group_of = found.member_of.copy()
    group_of[terms[skipped]] = found.owners[skipped]
    pairs = graph.starts[terms[skipped], None] + np.arange(2)
    taps = np.append(terms[~skipped], graph.origins[graph.sources[pairs]])
    owners = np.append(found.owners[~skipped], np.repeat(found.owners[skipped], 2))

    solid = ~graph.repeaters[graph.targets]
    tails, heads = graph.origins[graph.sources[solid]], graph.targets[solid]
    around = adjacency(np.append(tails, heads), np.append(heads, tails), len(graph))
    leaving = marked(found.roots, len(graph))[tails]
    readers, read = heads[leaving], found.member_of[tails[leaving]]
    met = meetings(around, taps, owners, group_of)
    joined = meetings(around, np.append(readers, taps), np.append(read, owners), group_of)

    def share(groups: Array, hits: Mask) -> Array:
        return ratio(np.bincount(groups, hits, count), np.bincount(groups, minlength=count))

    return {
        "close_terms": share(owners, met == 2),
        "related_terms": share(owners, met > 0),
        "strangers": np.bincount(owners, (met == 0) & (graph.fan_out[taps] > 1), count),
        "related_readers": share(read, joined[: len(readers)] > 0),
    }


def _cones(graph: Graph, roots: Array) -> dict[str, Array]:
    """The logic that feeds each root and nothing else."""
    private = (
        graph.forward
        & (graph.loads[graph.sources] == 1)
        & (graph.kinds < Kind.STORE)[graph.sources]
    )
    taps = ~private & (graph.fan_out[graph.sources] > 1)
    counts = [np.bincount(graph.targets[edges], minlength=len(graph)) for edges in (~private, taps)]
    sums = np.stack([*counts, ~graph.repeaters], axis=1)
    _gather(graph.order, graph.starts, graph.sources, private, sums)
    inputs, tapped, gates = sums[roots].T
    return {"cone_inputs": inputs, "cone_taps": tapped / inputs, "cone_gates": gates}


@compiled
def _gather(order: Array, starts: Array, sources: Array, private: Mask, sums: Array) -> None:
    for node in order:
        for edge in range(starts[node], starts[node + 1]):
            if private[edge]:
                for column in range(sums.shape[1]):
                    sums[node, column] += sums[sources[edge], column]


def _readers(graph: Graph, signals: Signals, roots: Array) -> dict[str, Array]:
    """What each condition is used for."""
    solid = ~graph.repeaters[graph.targets]
    signal, reader = graph.origins[graph.sources[solid]], graph.targets[solid]
    rarity = signals.surprise.max(1)

    def share(edges: Mask) -> Array:
        counted = np.bincount(signal[edges], minlength=len(graph))[roots]
        return np.asarray(counted / np.maximum(graph.fan_out[roots], 1))

    return {
        "readers": graph.fan_out[roots],
        "xor_readers": share(graph.kinds[reader] == Kind.XOR),
        "data_readers": share(graph.stores[reader] & (graph.uses[solid] == OPERAND)),
        "clocked_readers": share(graph.uses[solid] != OPERAND),
        "reader_rarity": largest(signal, rarity[reader], len(graph))[roots],
    }
