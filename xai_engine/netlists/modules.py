"""Verilog modules as plain data, between parsing and flattening."""

from array import array
from dataclasses import dataclass, field
from typing import Any, NamedTuple

type Formula = int | str | tuple[Any, ...]
"""An input, or an operator (and, or, xor, not, mux, tri, zero, one) followed by its operands."""

CONSTANTS = ("1'b0", "1'b1")


class Register(NamedTuple):
    """A flip-flop or latch that is written as an always block."""

    latch: bool
    controls: tuple[tuple[str, bool], ...]
    """Each input's role and whether it is active low, in order of precedence."""


class Shape(NamedTuple):
    """What instances have in common that are of one type and name the same pins."""

    name: str
    pins: tuple[str, ...]
    """Empty names stand for connections by position to a module that the file does not define."""
    module: int | None = None
    """The place of its module, if the file defines it."""
    behaviour: Register | Formula | None = None
    """Of a primitive, an operator or an always block. Its output is then the last pin."""


class Port(NamedTuple):
    direction: str
    nets: list[int]


def _numbers() -> array[int]:
    return array("i")


@dataclass
class Module:
    """One module with one choice of parameters. Its nets 0 and 1 are the constants."""

    name: str
    problem: str | None = None
    """Why its body cannot be read, which matters only if it is no library cell."""
    root: bool = False
    """No module of the file uses it."""
    ports: dict[str, Port] = field(default_factory=dict)
    net_names: list[str] = field(default_factory=lambda: list(CONSTANTS))
    shapes: dict[Shape, int] = field(default_factory=dict)
    cell_shapes: array[int] = field(default_factory=_numbers)
    cell_names: list[str] = field(default_factory=list)
    cell_lines: array[int] = field(default_factory=_numbers)
    cell_nets: array[int] = field(default_factory=_numbers)
    """The nets on the pins of each cell in turn."""
    assignments: array[int] = field(default_factory=_numbers)
    """The target, source and line of each in turn."""

    def net(self, name: str) -> int:
        self.net_names.append(name)
        return len(self.net_names) - 1

    def add(self, shape: Shape, name: str, line: int, nets: list[int]) -> None:
        self.cell_shapes.append(self.shapes.setdefault(shape, len(self.shapes)))
        self.cell_names.append(name)
        self.cell_lines.append(line)
        self.cell_nets.extend(nets)

    def pins(self) -> tuple[str, ...]:
        """A name for each bit of each port."""
        return tuple(
            pin for name, port in self.ports.items() for pin in pin_names(name, len(port.nets))
        )


def pin_names(port: str, width: int) -> list[str]:
    return [port] if width == 1 else [f"{port}[{bit}]" for bit in range(width)]
