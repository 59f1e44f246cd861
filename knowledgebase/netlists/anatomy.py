"""Questions about how the suspected Trojan is built, and what it can touch."""

from collections.abc import Callable

from knowledgebase.facts import Fact, Finding
from knowledgebase.netlists import decision, design_facts, gate_facts, measure_facts, suspect_facts
from knowledgebase.netlists.context import Gate, GateContext, Netlist
from knowledgebase.queries import Query
from knowledgebase.questions import UnanswerableError

_ONLY_WIRING = Fact(
    "meaning:reach",
    "That is what the wiring allows, scan chains included; I do not know what the signals mean.",
)


def _infected(context: GateContext) -> Netlist:
    if not (netlist := context.netlist).flagged:
        raise UnanswerableError(design_facts.outcome(netlist), design_facts.NOT_PROOF)
    return netlist


def _highest(netlist: Netlist, name: str) -> tuple[Gate, int] | None:
    """The flagged gate that measures most, and the measurement's column, if the model has it."""
    if name not in (names := [measure.name for measure in netlist.model.measurements]):
        return None
    column = names.index(name)
    cell = netlist.flagged[netlist.found.values[netlist.flagged, column].argmax()]
    return Gate(netlist, cell), column


def _rarest_condition(netlist: Netlist) -> Fact | None:
    found = _highest(netlist, "condition_rarity")
    return measure_facts.condition(found[0]) if found else None


def _rarity(context: GateContext, query: Query) -> Finding | None:
    if query.rows:
        fact = measure_facts.condition(decision.one_gate(context, query))
    else:
        fact = _rarest_condition(_infected(context))
    return Finding([gate_facts.in_full(fact)]) if fact else None


def _taps(context: GateContext, query: Query) -> Finding | None:
    if query.rows:
        return None
    netlist = _infected(context)
    return Finding(
        [gate_facts.joined(suspect_facts.taps(netlist), _rarest_condition(netlist))],
        [],
        [design_facts.part(netlist, "trigger")],
    )


def _reach(context: GateContext, query: Query) -> Finding:
    if query.rows:
        gate = decision.one_gate(context, query)
        facts = gate_facts.wiring(gate), suspect_facts.reach(gate.netlist, gate)
    else:
        netlist = _infected(context)
        facts = design_facts.part(netlist, "payload"), suspect_facts.reach(netlist, None)
    return Finding([gate_facts.joined(*facts)], [_ONLY_WIRING])


def _storage(context: GateContext, query: Query) -> Finding | None:
    if query.rows:
        return None
    if not (netlist := context.netlist).flagged:
        return Finding([design_facts.outcome(netlist), design_facts.size(netlist)])
    found = _highest(netlist, "waiting_flip_flops")
    waiting = measure_facts.measurement(*found) if found and found[0].values[found[1]] else None
    meaning = context.kb.knowledge.glossary["sequential"].fact
    return Finding([suspect_facts.storage(netlist)], [waiting, meaning])


def _makeup(context: GateContext, query: Query) -> Finding | None:
    return None if query.rows else Finding([suspect_facts.makeup(_infected(context))])


ANSWERERS: dict[str, Callable[[GateContext, Query], Finding | None]] = {
    "rarity": _rarity,
    "taps": _taps,
    "reach": _reach,
    "storage": _storage,
    "makeup": _makeup,
}
"""By aspect. One that gives None leaves the question to the description of a gate."""
