"""Trojan-free circuits, wired together from the blocks that real designs are made of."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xai_engine.netlists.circuit import ONE, ZERO, Circuit
from xai_engine.netlists.logic import Role
from xai_engine.netlists.synthetic.bench import Bench, Term, empty_circuit

type Bus = list[int]


class _Host(Bench):
    """Each block reads earlier buses and control signals, and offers its own to later blocks."""

    def __init__(self, name: str, random: np.random.Generator) -> None:
        super().__init__(empty_circuit(name), random)
        self.inputs: Bus = []
        self.halves: Bus = []
        """The last adder's XORs, which an equality test can share."""
        self.clocked = self.chance(0.75)
        self.plain_gates = self.chance(0.4)
        self.timing = {Role.CLOCK: self.input()} if self.clocked else {}
        if self.clocked and self.chance(0.5):
            self.timing[Role.RESET] = self.input()
        self.scan = [self.input(), self.input()] if self.clocked and self.chance(0.5) else []
        word = self.pick([12, 16, 16, 32])
        self.buses = [
            [self.input() for _ in range(self.between(word // 2, word))] for _ in range(4)
        ]
        self.controls = [self.input() for _ in range(6)]

    def input(self) -> int:
        self.inputs.append(self.net())
        return self.inputs[-1]

    def bus(self, widest: int = 32) -> Bus:
        return self.pick(self.buses[-6:] if self.chance(0.6) else self.buses)[:widest]

    def control(self) -> int:
        return self.pick(self.controls[-8:] if self.chance(0.7) else self.controls)

    def stored(self, data: int, onto: int | None = None, clock: int | None = None) -> int:
        pins = {Role.DATA: data, **self.timing} | ({Role.CLOCK: clock} if clock else {})
        if not self.scan:
            return self.flip_flop(pins, onto)
        pins |= {Role.SCAN_ENABLE: self.scan[0], Role.SCAN_IN: self.scan[1]}
        self.scan[1] = self.flip_flop(pins, onto)
        return self.scan[1]

    def differ(self, a: int, b: int) -> int:
        if not self.plain_gates or self.chance(0.3):
            return self.gate(self.pick(["XOR", "XNOR"]), a, b)
        word = self.pick(["NAND", "NOR"])
        both = self.gate(word, a, b)
        return self.gate(word, self.gate(word, a, both), self.gate(word, b, both))

    def chosen(self, select: int, low: Bus, high: Bus) -> Bus:
        pairs = list(zip(low, high, strict=False))
        if not self.plain_gates and self.chance(0.6):
            return [self.gate("MX2", a, b, select) for a, b in pairs]
        other = self.gate("INV", select)
        if not self.plain_gates:
            return [self.gate("AOI22", a, other, b, select) for a, b in pairs]
        halves = [(self.gate("NAND", a, other), self.gate("NAND", b, select)) for a, b in pairs]
        return [self.gate("NAND", *half) for half in halves]

    def added(self, first: Bus, second: Bus) -> Bus:
        sums, carry, self.halves = [], self.control(), []
        for a, b in zip(first, second, strict=False):
            self.halves.append(half := self.differ(a, b))
            sums.append(self.differ(half, carry))
            carry = self.gate("NAND", self.gate("NAND", a, b), self.gate("NAND", half, carry))
        return [*sums, carry]

    def equals(self, bus: Bus, number: int) -> Term:
        return self.all_of([(net, bool(number >> at & 1)) for at, net in enumerate(bus)])

    def sum_of_products(self, nets: Bus, longest: int) -> int:
        products = [
            self.equals(self.some(nets, self.between(2, longest)), self.between(0, 255))
            for _ in range(self.between(1, 4))
        ]
        return self.any_of(products)[0]

    def offer(self, flag: Term) -> None:
        """A flag is stored, combined with others or used as it is."""
        if self.chance(0.5):
            combine = self.pick([self.all_of, self.any_of])
            flag = combine([flag, (self.control(), self.chance(0.5))])
        elif self.chance(0.2):
            flag = self.gate("XOR", flag[0], self.pick(self.bus())), True
        keep = self.clocked and self.chance(0.3)
        self.controls.append(self.stored(flag[0]) if keep else self.high(flag))

    def adder(self) -> None:
        self.buses.append(self.added(self.bus(), self.bus()))
        if self.chance(0.4):
            self.compare(self.halves)

    def multiplier(self) -> None:
        first, second = self.bus(5), self.bus(4)
        low, total = [], [self.gate("AND", a, second[0]) for a in first]
        for b in second[1:]:
            low.append(total[0])
            total = self.added(total[1:], [self.gate("AND", a, b) for a in first])
        self.buses.append(low + total)

    def comparator(self) -> None:
        bus = self.bus(self.between(4, 32))
        if self.chance(0.5):
            bus = [self.differ(a, b) for a, b in zip(bus, self.bus(), strict=False)]
        elif self.chance(0.4):
            bus = list(dict.fromkeys([*bus, *self.bus(12)]))
        self.compare(bus)

    def compare(self, bus: Bus) -> None:
        terms = [*bus, *(self.control() for _ in range(self.between(0, 2)))]
        self.offer(self.equals(terms, self.pick([0, -1, self.between(0, 1 << 40)])))

    def decoder(self) -> None:
        address = [*self.bus(self.between(2, 6)), self.control()]
        inverse = [self.gate("INV", net) for net in address]
        lines = [
            self.all_of([((inverse, address)[n >> at & 1][at], True) for at in range(len(address))])
            for n in self.some(range(2 ** len(address)), 8)
        ]
        self.buses.append([self.high(line) for line in lines])
        self.controls += self.buses[-1][:2]

    def selector(self) -> None:
        self.buses.append(self.chosen(self.control(), self.bus(), self.bus()))
        if self.chance(0.15):
            self.compare(self.buses[-1])

    def parity(self) -> None:
        bits = self.bus()
        while len(bits) > 1:
            bits = [*bits[2:], self.differ(bits[0], bits[1])]
        self.offer((bits[0], True))

    def random_logic(self) -> None:
        nets = [*self.bus(6), *self.bus(4), self.control(), self.control()]
        for _ in range(self.between(6, 12)):
            nets.append(self.sum_of_products(nets[-10:], 4))
        self.buses.append(nets[-8:])
        self.controls.append(nets[-1])

    def register(self) -> None:
        data = self.bus()
        state, clock = [self.net() for _ in data], None
        if self.chance(0.15):
            clock = self.gate("AND", self.timing[Role.CLOCK], self.control())
        elif self.chance(0.7):
            data = self.chosen(self.control(), state, data)
        self.buses.append([self.stored(d, q, clock) for d, q in zip(data, state, strict=True)])

    def counter(self) -> None:
        state, keep = [self.net() for _ in range(self.between(4, 24))], self.control()
        ahead = self.incremented(state, self.control() if self.chance(0.7) else None)
        for data, bit in zip(ahead, state, strict=True):
            self.stored(self.gate("AND", data, keep), bit)
        if self.chance(0.5):  # otherwise a timer, whose count nothing else reads
            self.buses.append(state)
        self.compare(state)

    def state_machine(self) -> None:
        state = [self.net() for _ in range(self.between(2, 5))]
        nets = state + [self.control() for _ in range(4)]
        for bit in state:
            self.stored(self.sum_of_products(nets, 6), bit)
        for _ in range(3):
            self.offer(self.equals(state, self.between(0, 31)))


_LOGIC: list[Callable[[_Host], None]] = [
    _Host.adder,
    _Host.multiplier,
    *[_Host.comparator] * 2,
    _Host.decoder,
    *[_Host.selector] * 2,
    _Host.parity,
    *[_Host.random_logic] * 2,
]
_CLOCKED = [*[_Host.register] * 5, _Host.counter, *[_Host.state_machine] * 2]


def host_circuit(name: str, gates: int, random: np.random.Generator) -> Circuit:
    """A circuit of a little over `gates` cells. Whatever nothing reads becomes an output."""
    host = _Host(name, random)
    blocks = _LOGIC + _CLOCKED * host.clocked
    # Each host has its own mix: in some a wide comparator stands out, and some are very regular.
    mix = random.dirichlet(np.full(len(blocks), host.pick([0.1, 1, 1])))
    while len(host.cells) < gates:
        blocks[random.choice(len(blocks), p=mix)](host)
    circuit = host.circuit()
    unread = np.setdiff1d(circuit.output_nets, [ZERO, ONE, *circuit.input_nets])
    inputs = np.array(host.inputs, np.int32)
    return replace(circuit, primary_inputs=inputs, primary_outputs=unread.astype(np.int32))
