"""Facts about one gate: the verdict, its wiring, its votes and its precedents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knowledgebase import vote_facts
from knowledgebase.facts import Bars, Drawing, Exhibit, Fact
from knowledgebase.netlists.context import Gate
from knowledgebase.netlists.drawing import drawing
from knowledgebase.netlists.words import GATES, TROJAN, other_than, spelled
from knowledgebase.wording import listed, ordinal, percent, some_of
from xai_engine.explanation import Neighbour
from xai_engine.netlists.model import NetlistModel


def showing(fact: Fact, *exhibits: Exhibit) -> Fact:
    return replace(fact, exhibits=exhibits)


def joined(*facts: Fact | None) -> Fact:
    """As one fact, so that none of it is dropped when a question is asked again."""
    first, *_ = parts = [fact for fact in facts if fact]
    text, plain = (" ".join(f.text for f in some) for some in (parts, map(Fact.plainly, parts)))
    exhibits = tuple(shown for fact in parts for shown in fact.exhibits)
    return Fact(first.id, text, plain if plain != text else None, first.values, exhibits)


def in_full(fact: Fact) -> Fact:
    """For where the plain wording would leave out the very thing that is asked."""
    return replace(fact, plain=None)


def about(gate: Gate) -> Fact:
    return Fact("sample", f"This is about {gate.introduced}.")


def unfamiliar(gate: Gate) -> Fact | None:
    return vote_facts.unfamiliar(gate.explanation, replace(GATES, upload="gate"))


def _stance(gate: Gate) -> str:
    return f"I {'flag' if gate.flagged else 'do not flag'} {gate.introduced}"


def verdict(gate: Gate) -> Fact:
    e = gate.explanation
    return Fact(
        f"decision:{gate.name}",
        f"{_stance(gate)}: {GATES.name(e.prediction)} got {percent(e.confidence)} of the vote.",
        f"To me, {gate.name} looks like {GATES.a(e.prediction)}.",
    )


def reason(gate: Gate) -> Fact:
    e = gate.explanation
    chose = f"{vote_facts.turnout(e, e.candidates[0])} chose {GATES.name(e.prediction)}"
    weight = f", which is {percent(e.confidence)} of the vote by weight" * len(e.candidates[1:])
    return Fact(
        f"decision:{gate.name}",
        f"{_stance(gate)}, because {chose}{weight}.",
        f"To me, {gate.name} looks like {GATES.a(e.prediction)}: {chose}.",
    )


def place(gate: Gate) -> Fact:
    netlist = gate.netlist
    rank = f"{ordinal(netlist.ranks[gate.cell])} of {len(netlist.circuit):,}"
    text = f"In my ranking, {gate.name} comes {rank}"
    if part := netlist.part(gate.cell):
        text += (
            f", and its wiring puts it in the likely {part} of group {netlist.groups[gate.cell]}"
        )
    return Fact("votes:rank", f"{text}.")


def wiring(gate: Gate) -> Fact:
    circuit, cell = gate.netlist.circuit, gate.cell
    reads = [circuit.net_names[net] for net in dict.fromkeys(circuit.inputs_of(cell).tolist())]
    nets = circuit.outputs_of(cell).tolist()
    fed = gate.netlist.names(
        list(dict.fromkeys(c for net in nets for c in circuit.readers_of(net)))
    )
    fed[:0] = [f"the output {circuit.net_names[n]}" for n in nets if n in circuit.primary_outputs]
    return Fact(
        "wiring:gate",
        f"Gate {gate.introduced} reads {some_of(reads, 5) if reads else 'nothing'}; it feeds "
        f"{some_of(fed, 5) if fed else 'nothing'}.",
    )


def picture(gate: Gate) -> Drawing:
    netlist = gate.netlist
    return Drawing(
        f"Around {gate.name}, with flagged gates in orange. Scan pins, and clocks and resets that "
        "no gate drives, are left out.",
        drawing(netlist.circuit, gate.cell, netlist.found.flagged),
    )


def votes(gate: Gate) -> Bars:
    cast = sorted(gate.explanation.votes, key=lambda v: (v.vote != TROJAN, -v.effectiveness))
    return Bars(
        f"The votes on {gate.name}, by weight",
        tuple(
            (
                GATES.voter(vote.property),
                vote.effectiveness * (-1 if vote.vote == TROJAN else 1),
                f"{spelled(vote.vote)}, {vote.effectiveness:.2f}",
            )
            for vote in cast
        ),
    )


def origins(model: NetlistModel, cases: Sequence[Neighbour], label: str | None = None) -> Fact:
    found = [(*model.precedent(case.id, case.label), case) for case in cases[:3]]
    parts = listed(
        f"{name} in {design.name} ({spelled(case.label)}, distance {case.distance:.1f})"
        for design, name, case in found
    )
    kind = f"{spelled(label)} " if label else ""
    return Fact("nearest:designs", f"The closest {kind}precedents include {parts}.")


def swing(gate: Gate) -> Fact:
    """The fewest voters whose change of vote would change the answer, checked by a recount."""
    e, found = gate.explanation, gate.netlist.found
    scores, winner = found.scores[[gate.cell]].copy(), int(gate.flagged)
    backers = [at for at, vote in enumerate(e.votes) if vote.vote == e.prediction]
    changed = []
    for at in sorted(backers, key=lambda at: -found.panel.effectiveness[at].sum()):
        scores[0, at] = np.eye(2)[1 - winner]
        changed.append(e.votes[at].property)
        if found.panel.tally(scores).winner[0] != winner:
            break
    needed = f"{len(changed)} of my {len(e.votes)} voters would have to change sides"
    return Fact(
        "change:voters",
        f"For me to call {gate.name} {GATES.a(other_than(e.prediction))}, at least {needed}; "
        f"{GATES.voters(changed, 4)} would be enough.",
    )
