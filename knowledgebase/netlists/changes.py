"""Holding a gate's vote again, what would change it, and a user's dispute of it."""

import json
from dataclasses import replace

from knowledgebase import precedent_facts, record_facts, vote_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.netlists import gate_facts, measure_facts
from knowledgebase.netlists.context import GateContext
from knowledgebase.netlists.decision import one_gate
from knowledgebase.netlists.words import GATES, TROJAN, other_than
from knowledgebase.queries import Change, Query
from knowledgebase.questions import voters
from knowledgebase.questions.dispute import stance
from knowledgebase.wording import amount, capitalised, listed, percent

_WHICH_CHANGE = Fact(
    "help:what_if",
    "I can leave out a voter, weight the votes by another metric, or look up another number of "
    "neighbours. To try a change to the circuit, edit the file and open it again.",
)


def what_if(context: GateContext, query: Query) -> Finding:
    kb, model, change = context.kb, context.model, query.change or Change()
    if query.aspect == "names":
        return Finding([kb.knowledge.glossary["names"].fact])
    if change == Change():
        return Finding([_WHICH_CHANGE])
    overall, how = voters.accuracy_with(kb, change), voters.vote_changes(kb, change)
    if overall and not context.samples:
        return Finding([overall])
    gate, lead = one_gate(context, query), []
    found, before = gate.netlist.found, gate.explanation
    panel = model.voters.panel(change.metric, change.without)
    (after,) = model.explanations(
        gate.values[None], [gate.name], panel, change.k, found.scores[[gate.cell]]
    )
    if how:
        opening, still = (
            capitalised(listed(how)),
            "still " * (after.prediction == before.prediction),
        )
        answer = f"{opening}, I {still}call {gate.name} {GATES.a(after.prediction)}"
        figures = f"{percent(after.confidence)} of the vote"
        figures += f" (it had {percent(before.confidence)})" * bool(still)
        count = int(panel.tally(found.scores).winner.sum())
        lead = [
            Fact("outcome:gate", f"{answer}, with {figures}.", f"{answer}."),
            Fact(
                "outcome:design",
                f"{opening}, I flag {amount(count, 'gate')} in the netlist, against "
                f"{len(gate.netlist.flagged):,} as I am.",
            ),
        ]
    if change.k:
        about = [] if how else [gate_facts.about(gate)]
        lead += [*about, voters.other_neighbours(kb, change.k, before, after, alone=not how)]
    return Finding(lead, [], [overall])


def how_to_change(context: GateContext, query: Query) -> Finding:
    e = (gate := one_gate(context, query)).explanation
    if query.label == e.prediction:
        text = f"Nothing needs to change: I already call {gate.name} {GATES.a(e.prediction)}."
        return Finding([Fact("change", text)])
    return Finding(
        [gate_facts.swing(gate), measure_facts.contrast(gate, other_than(e.prediction))],
        [Fact("help:edit", "To try a change to the circuit, edit the file and open it again.")],
        measure_facts.telling(gate, e.prediction),
    )


def dispute(context: GateContext, query: Query) -> Finding:
    if not query.rows:
        text = f"Which gate of {context.netlist.name} do you mean? Give me its name."
        return Finding([Fact("help:dispute", text)])
    kb, netlist, parts = context.kb, context.netlist, []
    for gate in (gates := context.gates(query)):
        e, content = gate.explanation, json.dumps([netlist.name, gate.name]).encode()
        label = query.label or other_than(e.prediction)
        parts += [gate_facts.about(gate), stance(context, gate.name, content, e, label)]
    lead = [replace(gate_facts.joined(*parts), id=parts[1].id)]
    if gates[1:] or label == e.prediction:
        return Finding(lead)
    return Finding(
        [*lead, vote_facts.standing(e, label, GATES), precedent_facts.disagreement(kb, e)],
        [
            record_facts.misses(kb, TROJAN)
            if label == TROJAN
            else record_facts.false_discoveries(kb, TROJAN)
        ],
        [measure_facts.contrast(gate, label), vote_facts.chance(e, GATES)],
    )
