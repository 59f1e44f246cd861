"""What a cell computes, apart from what any library calls it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property, reduce
from operator import and_, or_, xor
from typing import Literal

import numpy as np
from numpy.typing import NDArray

MAX_TABLE_INPUTS = 12

type Column = NDArray[np.bool_]
type Plain = Literal["and", "or", "xor"]
OPERATORS: dict[Plain, Callable[[Column, Column], Column]] = {"and": and_, "or": or_, "xor": xor}


@cache
def columns(width: int) -> tuple[Column, ...]:
    """Each input's value in every row of a truth table. Input i is bit i of the row's number."""
    rows = np.arange(1 << width)
    return tuple((rows >> bit & 1).astype(bool) for bit in range(width))


@dataclass(frozen=True)
class Function:
    """One output of a cell as a function of all the cell's inputs."""

    width: int
    rows: bytes
    """The truth table, a byte a row. Empty beyond MAX_TABLE_INPUTS, where `plain` is set."""
    plain: Plain | None = None
    """Set if this is the AND, OR or XOR of two or more inputs, all of them, or its inverse."""
    inverted: bool = False
    """With `plain`: NAND, NOR or XNOR."""

    @property
    def table(self) -> Column:
        return np.frombuffer(self.rows, dtype=bool)

    @classmethod
    def of(cls, width: int, values: Column | bool) -> Function:
        table = np.broadcast_to(values, 1 << width)
        for plain, operator in OPERATORS.items() if width > 1 else ():
            differs = table ^ reduce(operator, columns(width))
            if differs.all() or not differs.any():
                return cls(width, table.tobytes(), plain, bool(differs[0]))
        return cls(width, table.tobytes())

    @classmethod
    def gate(cls, plain: Plain, width: int, inverted: bool) -> Function:
        if width > MAX_TABLE_INPUTS:
            return cls(width, b"", plain, inverted)
        return cls.of(width, reduce(OPERATORS[plain], columns(width)) ^ inverted)


class Role(StrEnum):
    """What an input of a flip-flop or latch is for. A latch's gate is its clock."""

    DATA = "data"
    CLOCK = "clock"
    RESET = "reset"
    SET = "set"
    ENABLE = "enable"
    SCAN_IN = "scan-in"
    SCAN_ENABLE = "scan-enable"


@dataclass(frozen=True)
class Storage:
    """How a flip-flop or latch behaves."""

    latch: bool
    roles: tuple[Role, ...]
    """One for each input."""
    active_low: tuple[bool, ...]
    """One for each input: it acts when 0, or on the falling edge."""
    inverted: tuple[bool, ...]
    """One for each output: it shows the inverse of the value held."""
    next_state: Function
    """The value held after a clock, from the inputs and, as one more input, the value before."""

    @property
    def word(self) -> str:
        return "latch" if self.latch else "flip-flop"


@dataclass(frozen=True)
class CellType:
    """A type of cell with one spelling of its pins."""

    name: str
    """As in the file, such as NAND3X1."""
    word: str
    """For people, such as NAND3 or flip-flop."""
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    functions: tuple[Function, ...] = ()
    """One for each output. Empty for a flip-flop or latch."""
    storage: Storage | None = None
    tristate: bool = False
    """Its output can float, which its function gives as 0, and so may share a net."""

    @cached_property
    def pins(self) -> tuple[str, ...]:
        return self.inputs + self.outputs


def storage(
    roles: Sequence[Role],
    active_low: Sequence[bool],
    inverted: Sequence[bool],
    latch: bool = False,
    precedence: Sequence[Role] = (Role.RESET, Role.SET, Role.SCAN_ENABLE, Role.ENABLE),
) -> Storage:
    *pins, held = columns(len(roles) + 1)
    active = {role: pin ^ low for role, pin, low in zip(roles, pins, active_low, strict=True)}
    value = active[Role.DATA]
    for role in reversed(precedence):
        match role if role in active else None:
            case Role.RESET | Role.SET:
                value = np.where(active[role], role is Role.SET, value)
            case Role.SCAN_ENABLE:
                value = np.where(active[role], active[Role.SCAN_IN], value)
            case Role.ENABLE:
                value = np.where(active[role], value, held)
    next_state = Function.of(len(roles) + 1, value)
    return Storage(latch, tuple(roles), tuple(active_low), tuple(inverted), next_state)
