"""Claims about a whole netlist."""

from benchmarks.audit.claims.changes import _how
from benchmarks.audit.grammar import items
from benchmarks.audit.netlists.claims import claim, names
from benchmarks.audit.netlists.scene import GateScene
from benchmarks.audit.netlists.truth import Searched

# Gates this close in the pooled score may stand in either order.
SLACK = 1e-3


@claim("I have no netlist to talk about yet.")
def nothing_open(s: GateScene) -> bool:
    return s.netlist is None


@claim("Which gate of <text> do you mean?")
def asks_back(s: GateScene, name: str) -> bool:
    return name == s.searched.name


@claim(
    "I flag <count> of the <count> gate[s] in <text>[ as likely to belong to a Trojan]"
    "[{, all wired together}][, in <count> separate groups]."
)
def outcome(
    s: GateScene,
    count: int,
    total: int,
    name: str,
    one: str | None = None,
    groups: int | None = None,
) -> bool:
    n = s.searched
    grouped = not (one or groups) or len(n.groups) == (groups or 1)
    return (count, total, name) == (len(n.flagged), len(n.names), n.name) and grouped


@claim("Of the <count> gate[s] in <text>, <count> look[s] suspicious to me.")
def outcome_plainly(s: GateScene, total: int, name: str, count: int) -> bool:
    return outcome(s, count, total, name)


@claim(
    "The most suspicious gate[ is][s, in order, are] <text>[, but the vote calls {it|them} normal]"
    "[; I flag only the first <count> of those]."
)
def ranking(s: GateScene, listing: str, normal: str | None, first: int | None) -> bool:
    n, some = s.searched, names(listing)
    best = sorted(n.standing.values(), reverse=True)
    placed = all(
        abs(n.standing[name] - at) < SLACK for name, at in zip(some.named, best, strict=False)
    )
    flagged = set(some.named[: 0 if normal else first])
    whole = not some.others or len(some.named) + some.others == len(n.flagged)
    distinct = len(set(some.named)) == len(some.named)
    return placed and distinct and whole and flagged == n.flagged.intersection(some.named)


def numbered(n: Searched, number: int) -> list[set[str]]:
    """The groups that may bear a number, of which there are several if they tie."""
    tops = [max(map(n.standing.get, group)) for group in n.groups]
    return [g for g, top in zip(n.groups, tops, strict=True) if abs(top - tops[number - 1]) < SLACK]


def _are_the_part(n: Searched, listing: str | None, part: str, among: set[str]) -> bool:
    own = [name for name in among if n.part(name) == part]
    return names(listing).fits(own) if listing else not own


@claim(
    "Group <count> has <count> gate[s]; going by the wiring, [its likely trigger is <text>]"
    "[no gate of it looks like a trigger], and [its likely payload is <text>]"
    "[no gate of it looks like a payload]."
)
def group(s: GateScene, number: int, size: int, trigger: str | None, payload: str | None) -> bool:
    return any(
        len(found) == size
        and _are_the_part(s.searched, trigger, "trigger", found)
        and _are_the_part(s.searched, payload, "payload", found)
        for found in numbered(s.searched, number)
    )


@claim("I find <count> group[s] of suspects.")
def groups(s: GateScene, count: int) -> bool:
    return count == len(s.searched.groups)


@claim(
    "Going by the wiring, the likely {trigger|payload} is <text>.",
    "Going by the wiring, no flagged gate looks like a {trigger|payload}.",
)
def part(s: GateScene, which: str, listing: str | None = None) -> bool:
    return _are_the_part(s.searched, listing, which, s.searched.flagged)


@claim(
    "Module <text> has <count> gate[s], counting <count> that store a bit, with <count> input[s] "
    "and <count> distinct output[s]."
)
def size(s: GateScene, name: str, *counts: int) -> bool:
    n, circuit = s.searched, s.searched.circuit
    parts = n.names, n.storing, circuit.primary_inputs, circuit.primary_outputs
    return name == circuit.name and counts == tuple(map(len, parts))


@claim("The netlist has <count> combinational loop[s], [the largest ]through <text>.")
def loops(s: GateScene, count: int, listing: str) -> bool:
    found = s.searched.loops
    largest = [loop for loop in found if len(loop) == max(map(len, found))]
    return count == len(found) and any(map(names(listing).fits, largest))


def _nets(n: Searched, undriven: bool) -> list[str]:
    given, shown = (
        {0, 1, *n.circuit.primary_inputs.tolist()},
        set(n.circuit.primary_outputs.tolist()),
    )
    return [
        name
        for net, name in enumerate(n.circuit.net_names)
        for sources in [len(n.drivers[net]) + (net in given)]
        if ((not sources and (n.readers[net] or net in shown)) if undriven else sources > 1)
    ]


@claim("The netlist has <count> net[s] {that nothing drives|with several drivers}: <text>.")
def nets(s: GateScene, count: int, kind: str, listing: str) -> bool:
    found = _nets(s.searched, kind == "that nothing drives")
    return count == len(found) and names(listing).fits(found)


@claim("The netlist has no gate named <text>[; did you mean <text>]{.|?}")
def no_gate(s: GateScene, name: str, other: str | None, _: str) -> bool:
    return name not in s.searched.names and other in (None, *s.searched.names)


@claim("The netlist has no <text>.")
def sound(s: GateScene, listing: str) -> bool:
    found = {
        "combinational loops": s.searched.loops,
        "undriven nets": _nets(s.searched, True),
        "nets with several drivers": _nets(s.searched, False),
    }
    return not any(found[kind] for (kind,) in items("no <text>", f"no {listing}"))


@claim("The net <text> is driven by <text>.", "No gate drives the net <text>.")
def driver(s: GateScene, net: str, name: str | None = None) -> bool:
    drivers = s.searched.drivers[s.searched.circuit.net_names.index(net)]
    return name in drivers if name else not drivers


@claim("My ranking runs from 1 to <count>, so there is no such gate.")
def beyond(s: GateScene, count: int) -> bool:
    return count == len(s.searched.names)


@claim("This netlist measures the same as my training design <text>, so it is no fair test of me.")
def taught(s: GateScene, design: str) -> bool:
    theirs = s.record.points[s.record.designs == design]
    return theirs.tolist() == s.record.model.points(s.searched.values).tolist()


@claim("<text>, I flag <count> gate[s] in the netlist, against <count> as I am.")
def flagged_under(s: GateScene, how: str, count: int, usual: int) -> bool:
    _, metric, without = _how(s, how)
    ballots = (s.record.ballot(b.choices, metric, without) for b in s.searched.ballots)
    return (count, usual) == (sum(b.winner == "trojan" for b in ballots), len(s.searched.flagged))
