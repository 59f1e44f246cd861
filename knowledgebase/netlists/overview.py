"""Questions about the voters, the track record, the training data and the netlist as it is."""

from knowledgebase import model_facts, record_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.netlists import (
    anatomy,
    decision,
    design_facts,
    gate_facts,
    host_facts,
    measure_facts,
)
from knowledgebase.netlists.context import GateContext
from knowledgebase.netlists.words import TROJAN
from knowledgebase.queries import Query
from knowledgebase.questions import record, talk, voters

_AS_FOR_ANY_MODEL = {"explainable", "calibration"}
_OF_THE_GATE_ITSELF = ("rarity", "control", "observation")


def about(context: GateContext, query: Query) -> Finding:
    """The commonest open questions are told apart by the reader, which names their entry."""
    if entry := context.kb.knowledge.glossary.get(query.aspect or ""):
        context.retrieved = [entry.fact]
    return talk.about(context, query)


def importance(context: GateContext, query: Query) -> Finding:
    """With no class named, voters are ranked on Trojans: all of them do well on normal gates."""
    if not query.rows:
        asked = query.model_copy(update={"label": query.label or TROJAN})
        return voters.importance(context.kb, asked, None)
    gate = decision.one_gate(context, query)
    finding = voters.importance(context.kb, query, gate.explanation)
    finding.lead.insert(0, gate_facts.about(gate))
    return finding


def _on_hosts(context: GateContext, query: Query, overall: Fact) -> Finding:
    kb, model = context.kb, context.model
    if query.rows:
        return decision.confidence(context, query)
    alarms, designs = host_facts.false_alarms(model), host_facts.designs(model)
    if query.topic:
        lead, support = [host_facts.errors(model, query.topic)], [overall]
    elif query.aspect == "hosts":
        lead, support = [host_facts.hosts(model, each=True)], [overall]
    elif query.aspect == "alarms":
        lead, support = [record_facts.false_discoveries(kb, TROJAN, in_full=True), alarms], []
    elif query.aspect == "misses":
        lead, support = [record_facts.misses(kb, TROJAN), designs], []
    elif query.aspect == "examples":
        lead, support = [overall, record_facts.error_rate(kb)], []
    elif query.aspect == "when":
        lead = [overall, *record_facts.conditions(kb)[:1]]
        support = [host_facts.hosts(model), kb.knowledge.glossary["limits"].fact]
    else:
        lead, support = [overall], [designs, alarms, host_facts.hosts(model)]
    accuracy = gate_facts.joined(record_facts.accuracy(kb), host_facts.ACCURACY_FLATTERS)
    return Finding(
        [*lead, design_facts.synthetic(model)],
        support,
        [host_facts.KIND, accuracy, *record_facts.conditions(kb)],
        room=3,
    )


def mistakes(context: GateContext, query: Query) -> Finding:
    return _on_hosts(context, query, host_facts.errors(context.model))


def performance(context: GateContext, query: Query) -> Finding:
    if not (query.change or query.properties or query.aspect in _AS_FOR_ANY_MODEL):
        return _on_hosts(context, query, host_facts.scores(context.model))
    finding = record.performance(context.kb, query.model_copy(update={"label": None}))
    caveat = None if query.aspect == "calibration" else host_facts.ACCURACY_FLATTERS
    standings = [model_facts.flow_standing(context.kb, p, TROJAN) for p in query.properties]
    return Finding([*finding.lead, caveat, design_facts.synthetic(context.model)], standings)


def data(context: GateContext, query: Query) -> Finding:
    kb, model = context.kb, context.model
    if query.aspect in anatomy.ANSWERERS and (
        found := anatomy.ANSWERERS[query.aspect](context, query)
    ):
        return found
    if query.rows or query.aspect in ("beyond", "gate", "measure", "rarity"):
        return _about_a_gate(context, query)
    if query.aspect in ("design", "wiring"):
        netlist = context.netlist
        wiring = [*design_facts.oddities(netlist), design_facts.sound(netlist)]
        size = [design_facts.size(netlist)] * (query.aspect == "design")
        return Finding([*size, *wiring], [], [design_facts.outcome(netlist)])
    facts = {
        "size": host_facts.training(kb, model),
        "source": host_facts.host_names(model),
        "balance": model_facts.balance(kb),
    }
    lead = facts.pop(query.aspect or "size", None) or facts.pop("size")
    return Finding(
        [lead, design_facts.synthetic(model)],
        [*facts.values()][:1],
        [model_facts.source(kb), host_facts.practice(model), *[*facts.values()][1:]],
    )


def _about_a_gate(context: GateContext, query: Query) -> Finding:
    places = {measure.name: at for at, measure in enumerate(context.model.measurements)}
    if query.columns:
        gates = context.gates(query)[:4]
        asked = [
            measure_facts.measurement(gate, places[c]) for gate in gates for c in query.columns
        ]
        return Finding([gate_facts.joined(*asked)])
    if query.rows[1:] and query.aspect != "measure":
        gates = context.gates(query)[:4]
        return Finding(
            [gate_facts.joined(*map(gate_facts.wiring, gates))], map(gate_facts.place, gates)
        )
    gate = decision.one_gate(context, query)
    if query.aspect == "measure":
        columns = measure_facts.summary_columns(context.model)
        own = [places[name] for name in _OF_THE_GATE_ITSELF if name in places] or columns[:3]
        measured = gate_facts.joined(*(measure_facts.measurement(gate, at) for at in own))
        return Finding([gate_facts.showing(measured, measure_facts.measurements([gate]))])
    shown = gate_facts.picture(gate), measure_facts.measurements([gate])
    return Finding(
        [gate_facts.showing(gate_facts.wiring(gate), *shown), gate_facts.verdict(gate)],
        [measure_facts.condition(gate), gate_facts.place(gate)],
        measure_facts.telling(gate, gate.explanation.prediction),
        room=1,
    )
