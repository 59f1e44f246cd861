"""What a gate measures, beside the normal and the Trojan training gates."""

from collections.abc import Sequence

import numpy as np

from knowledgebase.facts import Fact, Sheet
from knowledgebase.netlists.context import Gate
from knowledgebase.netlists.words import NORMAL, TROJAN, other_than, spelled
from knowledgebase.wording import listed, percent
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
    caption = "Beside the medians of the training gates"
    caption += "" if model.classic else " (with no condition, those of the condition are 0)"
    return Sheet(caption, header, tuple(rows))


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
