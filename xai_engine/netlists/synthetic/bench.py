"""A workbench on which cells are added to a circuit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from xai_engine.netlists.circuit import Circuit, starts
from xai_engine.netlists.logic import CellType, Function, Plain, Role, columns, storage

type Term = tuple[int, bool]
"""A net, and the value at which it counts as true."""

_GATES: dict[str, tuple[Plain, bool]] = {
    "AND": ("and", False),
    "NAND": ("and", True),
    "OR": ("or", False),
    "NOR": ("or", True),
    "XOR": ("xor", False),
    "XNOR": ("xor", True),
}
_PINS = {
    Role.DATA: "D",
    Role.CLOCK: "CK",
    Role.ENABLE: "E",
    Role.RESET: "RN",
    Role.SCAN_IN: "SI",
    Role.SCAN_ENABLE: "SE",
}


@cache
def _gate_type(word: str, width: int) -> CellType:
    pins, name, values = tuple("ABCDE"[:width]), word, columns(width)
    if word in _GATES:
        plain, inverted = _GATES[word]
        name, function = f"{word}{width}", Function.gate(plain, width, inverted)
    elif word == "MX2":
        pins, function = ("A", "B", "S0"), Function.of(3, np.where(values[2], values[1], values[0]))
    elif word == "AOI22":
        pins = ("A0", "A1", "B0", "B1")
        function = Function.of(4, ~(values[0] & values[1] | values[2] & values[3]))
    else:
        function = Function.of(1, values[0] ^ (word == "INV"))
    return CellType(f"{name}X1", name, pins, ("Y",), (function,))


@cache
def _flip_flop_type(roles: tuple[Role, ...]) -> CellType:
    name = "S" * (Role.SCAN_IN in roles) + "E" * (Role.ENABLE in roles) + "DFF"
    name += "R" * (Role.RESET in roles) + "X1"
    behaviour = storage(roles, [role == Role.RESET for role in roles], [False])
    return CellType(name, "flip-flop", tuple(_PINS[r] for r in roles), ("Q",), storage=behaviour)


def empty_circuit(name: str) -> Circuit:
    none, start = np.zeros(0, np.int32), starts([])
    return Circuit(name, [], [], none, none, start, none, start, none, ["1'b0", "1'b1"], none, none)


class Bench:
    def __init__(self, circuit: Circuit, random: np.random.Generator) -> None:
        self.base, self.random = circuit, random
        self.net_count = circuit.net_count
        self.cells: list[tuple[CellType, Sequence[int], int]] = []
        self.widest = int(random.integers(3, 6))
        self._outputs = circuit.output_nets.copy()

    def chance(self, share: float) -> bool:
        return bool(self.random.random() < share)

    def between(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def pick[T](self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def some[T](self, choices: Sequence[T], count: int) -> list[T]:
        places = self.random.choice(len(choices), min(count, len(choices)), replace=False)
        return [choices[at] for at in places]

    def net(self) -> int:
        self.net_count += 1
        return self.net_count - 1

    def cut(self, net: int) -> int:
        """Moves the driver of one of the circuit's own nets to a new net."""
        moved = self.net()
        self._outputs[self._outputs == net] = moved
        return moved

    def gate(self, word: str, *inputs: int, onto: int | None = None) -> int:
        output = self.net() if onto is None else onto
        self.cells.append((_gate_type(word, len(inputs)), inputs, output))
        return output

    def flip_flop(self, pins: dict[Role, int], onto: int | None = None) -> int:
        output = self.net() if onto is None else onto
        self.cells.append((_flip_flop_type(tuple(pins)), list(pins.values()), output))
        return output

    def high(self, term: Term) -> int:
        """A net that is 1 when the term is true."""
        return term[0] if term[1] else self.gate("INV", term[0])

    def all_of(self, terms: Sequence[Term]) -> Term:
        """A tree of whichever gates suit the terms, as synthesis would leave it."""
        pools = {value: [net for net, own in terms if own == value] for value in (False, True)}
        while len(pools[False]) + len(pools[True]) > 1:
            value = len(pools[True]) > len(pools[False])
            if len(pools[value]) == 1:
                pools[not value].append(self.gate("INV", pools[value].pop()))
                continue
            width, result = self.between(2, self.widest), self.chance(0.5)
            inputs, pools[value] = pools[value][:width], pools[value][width:]
            word = (("OR", "NOR"), ("NAND", "AND"))[value][result]
            pools[result].append(self.gate(word, *inputs))
        return next((nets[0], value) for value, nets in pools.items() if nets)

    def any_of(self, terms: Sequence[Term]) -> Term:
        net, value = self.all_of([(net, not value) for net, value in terms])
        return net, not value

    def incremented(self, bits: Sequence[int], carry: int | None) -> list[int]:
        """`bits` plus `carry`, or plus one."""
        sums = []
        for at, bit in enumerate(bits):
            sums.append(self.gate("INV", bit) if carry is None else self.gate("XOR", bit, carry))
            if at + 1 < len(bits):
                carry = (
                    bit if carry is None else self.high(self.all_of([(bit, True), (carry, True)]))
                )
        return sums

    def circuit(self) -> Circuit:
        base = self.base
        added = list(dict.fromkeys(kind for kind, _, _ in self.cells))
        numbers = {kind: number for number, kind in enumerate(added, len(base.types))}

        def joined(old: Sequence[int] | np.ndarray, new: Sequence[int]) -> np.ndarray:
            return np.append(old, new).astype(np.int32)

        widths = [len(inputs) for _, inputs, _ in self.cells]
        return replace(
            base,
            types=[*base.types, *added],
            cell_names=[*base.cell_names, *(f"U{len(base) + n}" for n in range(len(self.cells)))],
            cell_types=joined(base.cell_types, [numbers[kind] for kind, _, _ in self.cells]),
            cell_lines=joined(base.cell_lines, [0] * len(self.cells)),
            input_starts=starts(joined(np.diff(base.input_starts), widths)),
            input_nets=joined(base.input_nets, [n for _, inputs, _ in self.cells for n in inputs]),
            output_starts=starts(joined(np.diff(base.output_starts), [1] * len(self.cells))),
            output_nets=joined(self._outputs, [output for _, _, output in self.cells]),
            net_names=[*base.net_names, *(f"n{n}" for n in range(base.net_count, self.net_count))],
        )
