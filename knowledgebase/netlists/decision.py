"""Which gates are suspects, how surely, and why."""

from collections.abc import Sequence

from knowledgebase import precedent_facts, record_facts, vote_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.netlists import (
    design_facts,
    gate_facts,
    host_facts,
    measure_facts,
    suspect_facts,
)
from knowledgebase.netlists.context import CellLibrary, Gate, GateContext, Netlist
from knowledgebase.netlists.gate_facts import joined, showing
from knowledgebase.netlists.words import GATES, TROJAN, other_than
from knowledgebase.queries import Query
from knowledgebase.questions import UnanswerableError
from knowledgebase.questions.voters import MOST_NEIGHBOURS
from knowledgebase.wording import amount

_MOST_COMPARED = 6
_EXPORT = Fact(
    "help:export",
    "Download the findings beside the chat, or use /export findings.csv or /export findings.json "
    "in a terminal.",
)


def findings(netlist: Netlist, count: int | None = None) -> Finding:
    model, odd = netlist.model, [*design_facts.oddities(netlist), design_facts.taught(netlist)]
    if not netlist.flagged:
        outcome, ranking = design_facts.outcome(netlist), design_facts.ranking(netlist, count)
        return Finding(
            [joined(outcome, ranking), design_facts.NOT_PROOF, *odd, design_facts.synthetic(model)],
            [],
            [host_facts.designs(model), host_facts.errors(model), design_facts.size(netlist)],
        )
    lead = [design_facts.outcome(netlist), design_facts.ranking(netlist, count)]
    groups = [design_facts.group(netlist, number) for number in range(1, 5)]
    return Finding(
        [
            joined(*(lead[::-1] if count else [*lead, groups[0]])),
            *odd,
            design_facts.synthetic(model),
        ],
        [] if count else groups[1:],
        [host_facts.errors(model), host_facts.false_alarms(model), design_facts.size(netlist)],
        room=1,
    )


def several(gates: Sequence[Gate]) -> Finding:
    """Each named in its own sentence, so that none of them is "this gate"."""
    named = gates[:_MOST_COMPARED]
    cells = [gate.cell for gate in gates[: design_facts.MOST_LISTED]]
    sheet = design_facts.ranked(gates[0].netlist, cells, "The gates that you name")
    left = f"I leave out {amount(len(gates) - len(named), 'more gate')}; ask about fewer at a time."
    return Finding(
        [
            showing(
                joined(*map(gate_facts.reason, named), *map(gate_facts.place, named)),
                sheet,
                measure_facts.measurements(named),
            ),
            Fact("help:gates", left) if gates[len(named) :] else None,
        ],
        map(measure_facts.condition, named),
    )


def one_gate(context: GateContext, query: Query) -> Gate:
    gate, *others = gates = context.gates(query)
    if others:
        finding = several(gates)
        raise UnanswerableError(*finding.lead, *finding.support)
    context.remarks += filter(None, [gate_facts.unfamiliar(gate)])
    return gate


def predict(context: GateContext, query: Query) -> Finding:
    newest = context.samples[-1] if context.samples else None
    if isinstance(newest, CellLibrary) and not (query.aspect or query.rows):
        return Finding([design_facts.library(newest)])
    netlist = context.netlist
    if query.aspect == "export":
        return Finding([_EXPORT])
    if query.aspect in ("trigger", "payload") and netlist.flagged and not query.rows:
        rule = context.kb.knowledge.glossary["parts"].fact
        return Finding([design_facts.part(netlist, query.aspect)], [], [rule])
    if query.aspect == "parts" and netlist.flagged:
        both = joined(design_facts.part(netlist, "trigger"), design_facts.part(netlist, "payload"))
        return Finding([both], [suspect_facts.taps(netlist)], room=1)
    if query.aspect == "groups" and netlist.flagged:
        counted = joined(design_facts.groups(netlist), design_facts.outcome(netlist))
        return Finding([counted], [context.kb.knowledge.glossary["group"].fact])
    if query.aspect == "further":
        return Finding([suspect_facts.further(context.gates(query))])
    if query.aspect == "lines" and query.rows:
        verdicts = map(gate_facts.verdict, context.gates(query)[:_MOST_COMPARED])
        return Finding([gate_facts.in_full(joined(*verdicts))])
    if query.aspect == "lines" and netlist.flagged:
        return Finding([suspect_facts.lines(netlist)])
    if query.aspect == "group":
        return Finding([design_facts.group_in_full(netlist, query.count or 1)])
    if not query.rows and query.aspect != "beyond":
        return findings(netlist, query.count)
    kb, e = context.kb, (gate := one_gate(context, query)).explanation
    return Finding(
        [
            showing(gate_facts.verdict(gate), gate_facts.picture(gate)),
            precedent_facts.disagreement(kb, e),
            vote_facts.doubt(e, GATES),
        ],
        [gate_facts.place(gate), measure_facts.condition(gate)],
        [*measure_facts.telling(gate, e.prediction), precedent_facts.neighbours(kb, e)],
    )


def _of_the_design(context: GateContext, *support: Fact | None) -> Finding:
    netlist = context.netlist
    caveats = design_facts.NOT_PROOF, design_facts.synthetic(netlist.model)
    lead = [design_facts.outcome(netlist), *support, *caveats]
    return Finding(lead, [], [host_facts.errors(netlist.model), host_facts.KIND])


def confidence(context: GateContext, query: Query) -> Finding:
    kb, model = context.kb, context.model
    if not query.rows and query.aspect != "beyond":
        alarms = host_facts.false_alarms(model) if context.netlist.flagged else None
        return _of_the_design(context, host_facts.designs(model), alarms)
    e = (gate := one_gate(context, query)).explanation
    return Finding(
        [
            gate_facts.verdict(gate),
            vote_facts.chance(e, GATES),
            precedent_facts.disagreement(kb, e),
            design_facts.synthetic(model),
        ],
        [record_facts.false_discoveries(kb, e.prediction), precedent_facts.neighbours(kb, e)],
        [vote_facts.share_is_not_chance(e, GATES), record_facts.calibration(kb), host_facts.KIND],
        room=1,
    )


def why(context: GateContext, query: Query) -> Finding:
    if not query.rows and query.aspect != "beyond":
        top = context.gates(query)[0]
        ranking = design_facts.ranking(top.netlist, 1)
        return _of_the_design(context, joined(ranking, gate_facts.reason(top)))
    kb, e = context.kb, (gate := one_gate(context, query)).explanation
    shown = gate_facts.picture(gate), gate_facts.votes(gate), measure_facts.measurements([gate])
    reason = showing(gate_facts.reason(gate), *shown)
    if query.aspect == "votes" and not query.properties:
        return Finding([reason, *(vote_facts.roll_call(c, GATES) for c in e.candidates)])
    if query.aspect == "explainability":
        return Finding([gate_facts.verdict(gate), vote_facts.explainability(e, GATES)])
    named = [vote_facts.one_vote(e, property, GATES) for property in query.properties]
    rival = other_than(e.prediction)
    dissent = vote_facts.standing(e, rival, GATES) if e.candidate(rival) else None
    return Finding(
        [reason, *named, precedent_facts.disagreement(kb, e)],
        [
            measure_facts.condition(gate),
            *measure_facts.telling(gate, e.prediction),
            precedent_facts.neighbours(kb, e),
        ],
        [
            gate_facts.place(gate),
            dissent,
            record_facts.false_discoveries(kb, e.prediction),
            gate_facts.origins(context.model, e.neighbours),
            vote_facts.explainability(e, GATES),
        ],
        room=4,
    )


def why_not(context: GateContext, query: Query) -> Finding:
    finding = why(context, query)
    if query.rows:
        kb, (gate,) = context.kb, context.gates(query)
        e, rival = gate.explanation, other_than(gate.explanation.prediction)
        if query.label != e.prediction:
            finding.lead += [vote_facts.standing(e, rival, GATES)] if e.candidate(rival) else []
            finding.detail += filter(None, [measure_facts.contrast(gate, rival)])
            finding.detail += [record_facts.misses(kb, TROJAN)] if rival == TROJAN else []
    return finding


def similar(context: GateContext, query: Query) -> Finding:
    kb, model, e = context.kb, context.model, (gate := one_gate(context, query)).explanation
    k = min(query.count or model.k, MOST_NEIGHBOURS)
    (found,) = model.precedents(gate.values[None], [e.prediction], k)
    lead = [
        gate_facts.origins(model, found.neighbours),
        precedent_facts.neighbours(kb, found, shown=True),
    ]
    if query.label is not None:
        nearest = model.cases.nearest_of(model.points(gate.values[None])[0], query.label, 3)
        lead[0] = gate_facts.origins(model, nearest, label=query.label)
    figure = precedent_facts.disagreement(kb, e) or precedent_facts.correspondence(kb, e)
    lead.insert(0 if query.aspect == "correspondence" else 2, figure)
    about = gate_facts.about(gate)
    return Finding([about, *lead], [precedent_facts.do_not_decide(kb)])
