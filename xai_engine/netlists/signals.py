"""How likely each signal is to be 0 or 1, and how hard it is to set and to observe (SCOAP).

Chances are worked out gate by gate as if a gate's inputs were independent. Random simulation would
need a stimulus for each input, and the choice would depend on names or on the order in the file.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.compiling import compiled
from xai_engine.netlists.decomposition import Kind
from xai_engine.netlists.graph import OPERAND, Graph

MOST_BITS = 64
_CYCLES = 3
MOST_EFFORT = 1 << 30
_AND, _XOR, _MUX = int(Kind.AND), int(Kind.XOR), int(Kind.MUX)


@dataclass(frozen=True)
class Signals:
    """Arrays by node, and where there are two columns, by value."""

    surprise: Array
    """-log2 of the chance of each value, with inputs and flip-flops at random."""
    running_surprise: Array
    """The same a few clock cycles later, when flip-flops hold what their logic gave them."""
    control: Array
    observation: Array
    depth: Array

    @classmethod
    def of(cls, graph: Graph) -> Self:
        wiring = (graph.order, graph.kinds, graph.starts, graph.sources, graph.inverted)
        chances = np.full((len(graph), 2), 0.5)
        _chances(*wiring, graph.forward, chances)
        surprise = _bits(chances)
        for _ in range(_CYCLES):
            _clock(graph, chances)
            _chances(*wiring, graph.forward, chances)
        control, depth = np.ones((len(graph), 2), np.int64), np.zeros(len(graph), np.int64)
        _control(*wiring, graph.forward, control, depth)
        observation = np.where(graph.observed, 0, MOST_EFFORT)
        observation[graph.sources[~graph.forward]] = 0
        _observe(*wiring, graph.forward, control, observation)
        return cls(surprise, _bits(chances), control, observation, depth)


def _bits(chances: Array) -> Array:
    """In sixteenths of a bit, which add up exactly in any order. A constant surprises nobody."""
    bits = -np.log2(np.maximum(chances, 2.0**-MOST_BITS))
    return np.where((chances == 0).any(1, keepdims=True), 0, np.round(bits * 16) / 16)


def _clock(graph: Graph, chances: Array) -> None:
    """A flip-flop settles at the chances of its data, softened so that it never seems constant."""
    data = graph.stores[graph.targets] & (graph.uses == OPERAND)
    chances[graph.targets[data]] = 0.001 + 0.998 * np.where(
        graph.inverted[data, None], chances[graph.sources[data], ::-1], chances[graph.sources[data]]
    )


@compiled
def _chances(
    order: Array,
    kinds: Array,
    starts: Array,
    sources: Array,
    inverted: Mask,
    forward: Mask,
    chances: Array,
) -> None:
    # Both chances are kept, since 1 - p loses a rare value to rounding.
    for node in order:
        kind = kinds[node]
        if kind > _MUX:
            continue
        zero, one = (0.0, 1.0) if kind == _AND else (1.0, 0.0)
        picks_low = picks_high = 0.0
        for edge in range(starts[node], starts[node + 1]):
            low = high = 0.5
            if forward[edge]:
                flip = 1 if inverted[edge] else 0
                low, high = chances[sources[edge], flip], chances[sources[edge], 1 - flip]
            if kind == _AND:
                tiny = 1e-100 if one > 0 and high > 0 else 0.0
                zero, one = zero + one * low, max(one * high, tiny)
            elif kind == _XOR:
                zero, one = zero * low + one * high, zero * high + one * low
            elif edge == starts[node]:
                picks_low, picks_high = low, high
            elif edge == starts[node] + 1:
                zero, one = picks_low * low, picks_low * high
            else:
                zero, one = zero + picks_high * low, one + picks_high * high
        chances[node, 0], chances[node, 1] = zero / (zero + one), one / (zero + one)


@compiled
def _control(
    order: Array,
    kinds: Array,
    starts: Array,
    sources: Array,
    inverted: Mask,
    forward: Mask,
    control: Array,
    depth: Array,
) -> None:
    for node in order:
        kind = kinds[node]
        if kind > _MUX:
            continue
        zero, one = (MOST_EFFORT, 0) if kind == _AND else (0, MOST_EFFORT)
        picks_low = picks_high = deepest = 0
        for edge in range(starts[node], starts[node + 1]):
            low = high = 1
            if forward[edge]:
                flip = 1 if inverted[edge] else 0
                low, high = control[sources[edge], flip], control[sources[edge], 1 - flip]
                deepest = max(deepest, depth[sources[edge]])
            if kind == _AND:
                zero, one = min(zero, low), one + high
            elif kind == _XOR:
                zero, one = min(zero + low, one + high), min(zero + high, one + low)
            elif edge == starts[node]:
                picks_low, picks_high = low, high
            elif edge == starts[node] + 1:
                zero, one = picks_low + low, picks_low + high
            else:
                zero, one = min(zero, picks_high + low), min(one, picks_high + high)
        step = 1 if starts[node + 1] - starts[node] > 1 else 0
        control[node, 0] = min(zero + step, MOST_EFFORT)
        control[node, 1] = min(one + step, MOST_EFFORT)
        depth[node] = deepest + step


@compiled
def _observe(
    order: Array,
    kinds: Array,
    starts: Array,
    sources: Array,
    inverted: Mask,
    forward: Mask,
    control: Array,
    observation: Array,
) -> None:
    for at in range(len(order) - 1, -1, -1):
        node = order[at]
        total = observation[node] + (1 if starts[node + 1] - starts[node] > 1 else 0)
        for sweep in range(2):
            for edge in range(starts[node], starts[node + 1]):
                if not forward[edge]:
                    continue
                source = sources[edge]
                # What it takes for this operand to let the others through.
                effort = min(control[source, 0], control[source, 1])
                if kinds[node] == _AND:
                    effort = control[source, 0 if inverted[edge] else 1]
                if sweep == 0:
                    total += effort
                else:
                    observation[source] = min(observation[source], total - effort)
