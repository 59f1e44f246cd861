"""Facts about one gate: the verdict, its wiring, its measurements and its precedents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knowledgebase import vote_facts
from knowledgebase.facts import Bars, Drawing, Exhibit, Fact, Sheet
from knowledgebase.netlists.context import Gate
from knowledgebase.netlists.drawing import drawing
from knowledgebase.netlists.words import GATES, NORMAL, TROJAN, other_than, spelled
from knowledgebase.wording import listed, ordinal, percent, some_of
from xai_engine.explanation import Neighbour
from xai_engine.netlists.model import NetlistModel
from xai_engine.netlists.properties import SURROUNDINGS
from xai_engine.netlists.signals import MOST_BITS

_TIES = {
    "part_of_condition": "is part of",
    "serves_condition": "reaches the outputs only through",
    "waits_on_condition": "waits on",
    "takes_condition": "takes in",
}
_TYPICAL, _TELLING, _SMOOTHING = 0.2, 1.5, 0.01
_BITS_IN_DIGITS = 20


def showing(fact: Fact, *exhibits: Exhibit) -> Fact:
    return replace(fact, exhibits=exhibits)


def joined(*facts: Fact | None) -> Fact:
    """As one fact, so that none of it is dropped when a question is asked again."""
    first, *_ = parts = [fact for fact in facts if fact]
    text, plain = (" ".join(f.text for f in some) for some in (parts, map(Fact.plainly, parts)))
    exhibits = tuple(shown for fact in parts for shown in fact.exhibits)
    return Fact(first.id, text, plain if plain != text else None, first.values, exhibits)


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


def condition(gate: Gate) -> Fact | None:
    measured = gate.netlist.found.measured(gate.cell)
    if "terms" not in measured:
        return None
    tie = next((words for name, words in _TIES.items() if measured[name]), None)
    if tie is None:
        text = f"Gate {gate.name} is tied to no condition of three or more signals"
        column = list(measured).index("terms")
        compared = _in_training(_shares(gate, column, more=False))
        return Fact("shape:condition", f"{text}; {compared} are like that.", f"{text}.")
    bits = measured["condition_rarity"]
    odds = f"{float(f'{2**bits:.2g}'):,g}" if bits < _BITS_IN_DIGITS - 1 else f"2^{bits:.0f}"
    text = (
        f"Gate {gate.name} {tie} a condition that needs {measured['terms']:.0f} signals to have "
        "the right values at once"
    )
    if bits < 1:
        return Fact("shape:condition", f"{text}.")
    often = "at most" if bits >= MOST_BITS else "about"
    return Fact(
        "shape:condition",
        f"{text}; I estimate that it holds {often} once in {odds} random patterns.",
        f"{text}.",
    )


def summary_columns(model: NetlistModel) -> list[int]:
    """Those that sum up the flows that look at the gate itself."""
    flows = [f for f in model.voters.flows if f.explainability and f.property.name != SURROUNDINGS]
    return list(dict.fromkeys(column for flow in flows for column in flow.columns[:2]))


def _shares(gate: Gate, column: int, more: bool) -> dict[str, float]:
    training, value = gate.netlist.model.training, gate.values[column]
    among = training.values[:, column] >= value if more else training.values[:, column] <= value
    trojan = gate.netlist.model.voters.held_out_truth == 1
    return {NORMAL: among[~trojan].mean(), TROJAN: among[trojan].mean()}


def measurement(gate: Gate, column: int, more: bool = True) -> Fact:
    """Beside how many training gates of each class measure as much, or as little."""
    measure, value = gate.netlist.model.measurements[column], gate.values[column]
    more = bool(value) if measure.unit == "flag" else more and bool(value)
    shares, bound = _shares(gate, column, more), "that or more" if more else "that or less"
    bound = "the same" if measure.unit == "flag" or not value else bound
    opening = f"For “{measure.title}”, {gate.name} measures {measure.words(value)}"
    return Fact(f"shape:{measure.name}", f"{opening}; {_in_training(shares)} measure {bound}.")


def _in_training(shares: dict[str, float]) -> str:
    normal, trojan = (percent(shares[label]) if shares[label] else "none" for label in shares)
    return f"in training, {normal} of the normal gates and {trojan} of the Trojan gates"


def telling(gate: Gate, label: str, most: int = 2) -> list[Fact]:
    """The main measurements in which the gate is most like one class and least like the other."""
    model, found = gate.netlist.model, []
    # With no condition, the condition's measurements are all 0 and say nothing more.
    untied = gate.netlist.found.measured(gate.cell).get("terms") == 0
    for column in (c for c in summary_columns(model) if gate.values[c] or not untied):
        for more in (True, False):
            shares = _shares(gate, column, more)
            odds = (shares[label] + _SMOOTHING) / (shares[other_than(label)] + _SMOOTHING)
            if shares[label] >= _TYPICAL and odds >= _TELLING:
                found.append((odds, column, more))
    return [measurement(gate, column, more) for _, column, more in sorted(found)[::-1][:most]]


def measurements(gates: Sequence[Gate]) -> Sheet:
    model = gates[0].netlist.model
    trojan, rows = model.voters.held_out_truth == 1, []
    for column in summary_columns(model):
        measure, training = model.measurements[column], model.training.values[:, column]
        usual = [np.quantile(training[own], 0.5, method="lower") for own in (~trojan, trojan)]
        values = [*(gate.values[column] for gate in gates), *usual]
        rows.append((measure.title, *map(measure.words, values)))
    header = ("measurement", *(gate.name for gate in gates), "normal gates", "Trojan gates")
    return Sheet("Beside the medians of the training gates", header, tuple(rows))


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


def contrast(gate: Gate, label: str) -> Fact | None:
    """How the closest training gate of a class differs, in the main measurements."""
    model = gate.netlist.model
    case = model.cases.nearest_of(model.points(gate.values[None])[0], label)[0]
    design, name = model.precedent(case.id, label)
    theirs = model.values_of(f"{design.name}:{name}")
    gaps = np.abs(np.log1p(np.abs(theirs)) - np.log1p(np.abs(gate.values)))
    parts = [
        f"“{measure.title}” ({words[0]} against {words[1]})"
        for column in sorted(summary_columns(model), key=lambda column: -gaps[column])[:2]
        for measure in [model.measurements[column]]
        if len(set(words := [measure.words(v[column]) for v in (theirs, gate.values)])) > 1
    ]
    if not parts:
        return None
    return Fact(
        f"nearest:contrast:{label}",
        f"The closest {spelled(label)} training gate, {name} in {design.name}, differs from "
        f"{gate.name} in {listed(parts)}.",
    )
