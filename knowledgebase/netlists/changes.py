"""Holding a gate's vote again, what would change it, and a user's dispute of it."""

import json

from knowledgebase import precedent_facts, record_facts, vote_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.netlists import gate_facts
from knowledgebase.netlists.context import GateContext
from knowledgebase.netlists.decision import one_gate
from knowledgebase.netlists.words import GATES, TROJAN, other_than
from knowledgebase.queries import Change, Query
from knowledgebase.questions import voters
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
        stance = f"{opening}, I {still}call {gate.name} {GATES.a(after.prediction)}"
        figures = f"{percent(after.confidence)} of the vote"
        figures += f" (it had {percent(before.confidence)})" * bool(still)
        count = int(panel.tally(found.scores).winner.sum())
        lead = [
            Fact("outcome:gate", f"{stance}, with {figures}.", f"{stance}."),
            Fact(
                "outcome:design",
                f"{opening}, I flag {amount(count, 'gate')} in the netlist, against "
                f"{len(gate.netlist.flagged):,} as I am.",
            ),
        ]
    if change.k:
        about = [] if how else [Fact("sample", f"This is about {gate.introduced}.")]
        lead += [*about, voters.other_neighbours(kb, change.k, before, after, alone=not how)]
    return Finding(lead, [], [overall])


def how_to_change(context: GateContext, query: Query) -> Finding:
    e = (gate := one_gate(context, query)).explanation
    if query.label == e.prediction:
        text = f"Nothing needs to change: I already call {gate.name} {GATES.a(e.prediction)}."
        return Finding([Fact("change", text)])
    return Finding(
        [gate_facts.swing(gate), gate_facts.contrast(gate, other_than(e.prediction))],
        [Fact("help:edit", "To try a change to the circuit, edit the file and open it again.")],
        gate_facts.telling(gate, e.prediction),
    )


def dispute(context: GateContext, query: Query) -> Finding:
    if not query.rows:
        text = f"Which gate of {context.netlist.name} do you mean? Give me its name."
        return Finding([Fact("help:dispute", text)])
    kb, lead = context.kb, []
    for gate in (gates := context.gates(query)):
        e, stored = gate.explanation, gate.netlist.stored
        if stored.get(gate.cell) is None:
            content = json.dumps([gate.netlist.name, gate.name]).encode()
            (stored[gate.cell],) = kb.keep([content], [e])
        label = query.label or other_than(e.prediction)
        if label == e.prediction:
            was = kb.withdraw_correction(stored[gate.cell])
            text = f"We agree: I call {gate.name} {GATES.a(label)} too."
            lead.append(Fact("correction", text + " I have dropped your earlier correction." * was))
            continue
        kept = "have recorded" if kb.correct(stored[gate.cell], label) else "could not record"
        text = (
            f"I {kept} that you call {gate.name} {GATES.a(label)}. You may be right, but my answer "
            f"for {gate.name} stays {GATES.name(e.prediction)}, because it comes from the vote."
        )
        lead.append(Fact(f"correction:{label}", text))
    if gates[1:] or label == e.prediction:
        return Finding(lead)
    return Finding(
        [*lead, vote_facts.standing(e, label, GATES), precedent_facts.disagreement(kb, e)],
        [
            record_facts.misses(kb, TROJAN)
            if label == TROJAN
            else record_facts.false_discoveries(kb, TROJAN)
        ],
        [gate_facts.contrast(gate, label), vote_facts.chance(e, GATES)],
    )
