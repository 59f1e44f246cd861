"""Inserts Trojans of the kinds that the literature describes into any circuit."""

import numpy as np

from xai_engine.netlists.circuit import ONE, Circuit
from xai_engine.netlists.graph import adjacency, graph_of, marked
from xai_engine.netlists.logic import Role
from xai_engine.netlists.signals import Signals
from xai_engine.netlists.synthetic.bench import Bench, Term
from xai_engine.netlists.walks import highest_reaching

_MOST_VICTIMS = 3


class Inserter:
    """Studies a circuit once, and then makes any number of infected copies."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.graph = circuit, graph_of(circuit)
        graph = self.graph
        surprise = Signals.of(graph).surprise[graph.net_nodes]
        self.rarity, self.rare_value = surprise.max(1), surprise.argmax(1) != graph.net_inverted
        read = marked(np.append(circuit.input_nets, circuit.primary_outputs), circuit.net_count)
        self.live = read & (graph.fan_out[graph.net_nodes] > 0) & (self.rarity > 0)
        self.victims = np.flatnonzero(self.live & (circuit.drivers >= 0)).tolist()
        ahead = ~graph.stores[graph.targets]
        self.within_cycle = adjacency(graph.sources[ahead], graph.targets[ahead], len(graph))
        self.clock = _main_clock(circuit)

    def infected(self, trojans: int, random: np.random.Generator) -> Circuit:
        """The circuit's own cells come first, and all that follow belong to Trojans."""
        work, graph = _Trojans(self, random), self.graph
        victims = work.some(self.victims, trojans * _MOST_VICTIMS)
        groups = [victims[at::trojans] for at in range(min(trojans, len(victims)))]
        groups = [group if work.chance(0.25) else group[:1] for group in groups]
        hit = marked(graph.net_nodes[[net for group in groups for net in group]], len(graph))
        # A trigger that listened downstream of a payload would close a loop.
        tainted = highest_reaching(self.within_cycle, hit, np.ones(len(graph), bool))
        work.taps = np.flatnonzero(self.live & (tainted[graph.net_nodes] == 0))
        for group in groups if len(work.taps) >= 4 else ():
            work.widest = work.between(3, 5)
            if work.chance(0.1):
                work.oscillator()
            else:
                work.payload(work.trigger(), group)
        return work.circuit()


def _main_clock(circuit: Circuit) -> int | None:
    clocks = [
        circuit.inputs_of(cell)[storage.roles.index(Role.CLOCK)]
        for cell in np.flatnonzero(circuit.sequential)[:1000]
        if (storage := circuit.type_of(cell).storage) and Role.CLOCK in storage.roles
    ]
    return int(np.bincount(clocks).argmax()) if clocks else None


class _Trojans(Bench):
    def __init__(self, host: Inserter, random: np.random.Generator) -> None:
        super().__init__(host.circuit, random)
        self.host, self.taps = host, np.zeros(0, np.intp)

    def condition(self) -> Term:
        """Rare values of rare signals, or else a pattern on more signals of any kind."""
        host, taps = self.host, self.taps
        if self.chance(0.5):
            least = np.quantile(host.rarity[taps], self.random.uniform(0.5, 0.9))
            rare = taps[host.rarity[taps] >= least]
            nets = self.some((rare if len(rare) >= 8 else taps).tolist(), self.between(5, 16))
            return self.all_of([(net, bool(host.rare_value[net])) for net in nets])
        stored = taps[host.graph.stores[host.graph.net_nodes[taps]]]
        pool = stored if len(stored) >= 16 and self.chance(0.5) else taps
        if self.chance(0.35):
            # The nets of one block tend to stand together.
            pool = taps[self.between(0, max(0, len(taps) - 120)) :][:120]
        nets, ones = self.some(pool.tolist(), self.between(10, 28)), self.pick([0, 0.5, 1])
        terms = [(net, self.chance(ones)) for net in nets]
        if self.host.clock is not None and self.chance(0.2):
            terms[:3] = [(self.stored(net), value) for net, value in terms[:3]]
        if self.chance(0.3):
            pairs = range(0, self.between(len(terms) // 2, len(terms)) - 1, 2)
            terms[: 2 * len(pairs)] = [self.any_of(terms[at : at + 2]) for at in pairs]
        return self.all_of(terms)

    def stored(self, data: int, onto: int | None = None, enable: int | None = None) -> int:
        pins = {Role.DATA: data, Role.CLOCK: self.host.clock or ONE}
        return self.flip_flop(pins if enable is None else pins | {Role.ENABLE: enable}, onto)

    def trigger(self) -> Term:
        if self.host.clock is None or self.chance(0.5):
            return self.condition()
        return self.pick([*[self.counted] * 4, *[self.sequence] * 3, self.latched, self.timed])()

    def count(self, bits: int, event: int | None) -> list[Term]:
        state, enabled = [self.net() for _ in range(bits)], self.chance(0.5)
        for data, bit in zip(
            self.incremented(state, None if enabled else event), state, strict=True
        ):
            self.stored(data, bit, event if enabled else None)
        return [(bit, True) for bit in state]

    def counted(self) -> Term:
        full = self.all_of(self.count(self.between(1, 5), self.high(self.condition())))
        return (self.stored(full[0]), full[1]) if self.chance(0.7) else full

    def timed(self) -> Term:
        """A time bomb: a long count of clock cycles, or of any one signal, reaches some value."""
        event = self.pick(self.taps.tolist()) if self.chance(0.5) else None
        bits = self.count(self.between(8, 32), event)
        return self.all_of([(bit, self.chance(0.5)) for bit, _ in bits])

    def latched(self) -> Term:
        event, flag = self.high(self.condition()), self.net()
        if self.chance(0.5):
            return self.flip_flop({Role.DATA: ONE, Role.CLOCK: event}, flag), True
        return self.stored(self.gate("OR", event, flag), flag), True

    def sequence(self) -> Term:
        """A state machine that moves on at each of a few events."""
        events = [self.condition() for _ in range(self.between(1, 3))]
        state = [self.net() for _ in range(self.between(2, 4))]

        def in_state() -> list[Term]:
            return [(bit, self.chance(0.5)) for bit in self.some(state, self.between(2, 4))]

        for at, bit in enumerate(state):
            own = events[at :: len(state)] or [self.pick(events)]
            moves = [self.all_of([event, *in_state()]) for event in own]
            self.stored(self.any_of([*moves, self.all_of(in_state())])[0], bit)
        return self.stored(self.high(self.all_of([(bit, True) for bit in state]))), True

    def oscillator(self) -> None:
        """A ring that burns power, after a trigger or whenever a few signals agree."""
        ring, taps = self.net(), self.some(self.taps.tolist(), self.between(0, 4))
        terms = [(net, True) for net in taps]
        if not terms or self.chance(0.5):
            terms.append(self.trigger())
        stage, value = self.all_of([*terms, (ring, True)])
        for _ in range(2 * self.between(2, 12) + value - 1):
            stage = self.gate("INV", stage)
        self.gate("INV", stage, onto=ring)

    def payload(self, trigger: Term, victims: list[int]) -> None:
        """Flips, forces or replaces the victims."""
        (net, value), kind = trigger, self.random.random()
        for victim in victims:
            signal = self.cut(victim)
            if kind < 0.6:
                self.gate("XOR" if value else "XNOR", signal, net, onto=victim)
            elif kind < 0.85:
                self.gate("OR" if value else "AND", signal, net, onto=victim)
            else:
                choices = (signal, self.pick(list(self.taps)))
                self.gate("MX2", *(choices if value else choices[::-1]), net, onto=victim)
