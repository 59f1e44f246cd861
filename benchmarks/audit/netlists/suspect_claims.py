"""Claims about the flagged gates taken together."""

from collections import Counter

from benchmarks.audit.grammar import items
from benchmarks.audit.netlists.claims import claim, names
from benchmarks.audit.netlists.design_claims import SLACK
from benchmarks.audit.netlists.scene import GateScene
from benchmarks.audit.netlists.truth import Searched


@claim("Places <count> to <count> in my ranking go to <text>; I flag <count> of those.")
def further(s: GateScene, first: int, last: int, listing: str, flagged: int) -> bool:
    n, some = s.searched, names(listing)
    best = sorted(n.standing.values(), reverse=True)[first - 1 : last]
    return (
        len(set(some.named)) + some.others == len(best) == last - first + 1
        and all(abs(n.standing[g] - at) < SLACK for g, at in zip(some.named, best, strict=False))
        and flagged == sum(place <= len(n.flagged) for place in range(first, last + 1))
    )


@claim("Place <count> in my ranking goes to <text>, which I {flag|do not flag}.")
def one_further(s: GateScene, place: int, name: str, stance: str) -> bool:
    return further(s, place, place, name, int(stance == "flag"))


def _line(n: Searched, name: str) -> int:
    return int(n.circuit.cell_lines[n.names.index(name)])


@claim("Start with <text>.")
def lines(s: GateScene, listing: str) -> bool:
    n = s.searched
    return all(
        name in n.flagged and _line(n, name) == line and name.split("/")[-1] in n.lines[line - 1]
        for name, line in items("<text> on line <count>", listing)
    )


@claim("The flagged gates lie from line <count> to line <count>.")
def span(s: GateScene, first: int, last: int) -> bool:
    found = [_line(s.searched, name) for name in s.searched.flagged]
    return (first, last) == (min(found), max(found))


@claim("By function, the flagged gates are <text>.")
def makeup(s: GateScene, listing: str) -> bool:
    n = s.searched
    found = Counter(n.circuit.type_of(n.names.index(name)).word for name in n.flagged)
    return found == dict(items("<text> (<count>)", listing))


@claim(
    "No flagged gate is a flip-flop or latch that stores a bit.",
    "Of the flagged gates, <count> store[s] a bit: <text>.",
)
def storage(s: GateScene, count: int = 0, listing: str | None = None) -> bool:
    found = s.searched.flagged & s.searched.storing
    return count == len(found) and (not listing or names(listing).fits(found))


def _tapped(n: Searched) -> set[int]:
    read = {net for name in n.flagged for net in n.reads[name]} - {0, 1}
    return {net for net in read if n.flagged.isdisjoint(n.drivers[net])}


@claim("The flagged gates read <count> signal[s] from the rest of the design[: <text>].")
def taps(s: GateScene, count: int, listing: str | None) -> bool:
    found = [s.searched.circuit.net_names[net] for net in _tapped(s.searched)]
    return count == len(found) and (not listing or names(listing).fits(found))


@claim("Of the design's inputs, they read <text> directly.")
def tapped_inputs(s: GateScene, listing: str) -> bool:
    circuit = s.searched.circuit
    found = _tapped(s.searched).intersection(circuit.primary_inputs.tolist())
    return names(listing).fits([circuit.net_names[net] for net in found] or ["none"])


@claim(
    "Through {logic alone|flip-flops too}, <text> can reach <count> of the <count> output[s]"
    "[: <text>]."
)
def reach(s: GateScene, how: str, who: str, count: int, total: int, listing: str | None) -> bool:
    n, outputs = s.searched, s.searched.circuit.primary_outputs.tolist()
    start = n.flagged if who == "the flagged gates" else {who}
    among = set(n.names) - (n.storing if how == "logic alone" else set())
    gates = start.union(*(n.reached(name, among) for name in start))
    found = [n.circuit.net_names[net] for net in outputs if gates.intersection(n.drivers[net])]
    counted = (count, total) == (len(found), len(outputs))
    return counted and (not listing or names(listing).fits(found))
