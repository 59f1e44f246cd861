"""Any cell's function as ANDs, XORs and multiplexers, so that every library looks alike."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import combinations

import numpy as np

from xai_engine.arrays import Mask
from xai_engine.netlists.logic import Function


class Kind(IntEnum):
    """An AND of one operand is a buffer or inverter, and an AND of none is the constant 1."""

    AND = 0
    XOR = 1
    MUX = 2
    """Its operands are the select, the choice for 0 and the choice for 1."""
    STORE = 3
    SOURCE = 4
    """A primary input, or a net that nothing drives."""
    BUS = 5
    """A net with several drivers."""


type Operand = tuple[Step | int, bool]
"""A step or the number of an input pin, and whether it is inverted."""


@dataclass(frozen=True)
class Step:
    kind: Kind
    operands: tuple[Operand, ...]


@lru_cache(maxsize=4096)
def decomposed(function: Function) -> tuple[Step, bool]:
    """The last step, and whether the output is its inverse."""
    if function.plain:
        is_or = function.plain == "or"
        pins = tuple((pin, is_or) for pin in range(function.width))
        kind = Kind.XOR if function.plain == "xor" else Kind.AND
        return Step(kind, pins), function.inverted ^ is_or
    last, inverted = _operand(function.table.reshape((2,) * function.width).T)
    return (last if isinstance(last, Step) else Step(Kind.AND, ((last, False),))), inverted


def _operand(table: Mask) -> Operand:
    """`table` has an axis for each pin."""
    pins = [pin for pin in range(table.ndim) if (table != np.flip(table, pin)).any()]
    if not pins:
        return Step(Kind.AND, ()), not table.any()
    if len(pins) == 1:
        return pins[0], bool(table.flat[0])
    for inverted in (False, True):
        if factors := _factors(table ^ inverted, pins):
            return Step(Kind.AND, tuple(map(_operand, factors))), inverted
    halves = {pin: np.split(table, 2, pin) for pin in pins}
    for pin, (low, high) in halves.items():
        if (low != high).all():
            return Step(Kind.XOR, ((pin, False), _operand(low))), False
    # A select is the pin that can push the output either way.
    select = max(pins, key=lambda pin: min((a & ~b).sum() for a, b in _both_ways(halves[pin])))
    return Step(Kind.MUX, ((select, False), *map(_operand, halves[select]))), False


def _both_ways(pair: list[Mask]) -> list[list[Mask]]:
    return [pair, pair[::-1]]


def _factors(table: Mask, pins: list[int]) -> list[Mask]:
    """Functions of separate pins whose AND is `table`, or none."""
    for size in range(1, len(pins) // 2 + 1):
        for some in combinations(pins, size):
            others = [pin for pin in pins if pin not in some]
            first = np.asarray(table.any(tuple(others), keepdims=True))
            rest = np.asarray(table.any(some, keepdims=True))
            if ((first & rest) == table).all():
                return [first, *(_factors(rest, others) or [rest])]
    return []
