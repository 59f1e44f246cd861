"""The findings in one netlist, for a terminal."""

from collections.abc import Iterable

from assistant.views import terminal
from knowledgebase import Fact, Knowledgebase, precedent_facts
from knowledgebase.netlists import design_facts, gate_facts, host_facts, measure_facts
from knowledgebase.netlists.context import Gate, Netlist

_GROUPS_EXPLAINED = 5


def _paragraph(facts: Iterable[Fact | None]) -> str:
    return terminal.wrapped(" ".join(fact.text for fact in facts if fact))


def report(kb: Knowledgebase, netlist: Netlist) -> str:
    """The suspects, the reasons for the first of each group, and the track record."""
    model, ranking = netlist.model, design_facts.ranking(netlist, shown=design_facts.MOST_LISTED)
    opening = [design_facts.outcome(netlist), None if netlist.flagged else ranking]
    parts = [_paragraph([*opening, *design_facts.oddities(netlist), design_facts.taught(netlist)])]
    parts += map(terminal.exhibit, ranking.exhibits)
    for number, suspect in enumerate(netlist.found.suspects[:_GROUPS_EXPLAINED], 1):
        e = (gate := Gate(netlist, suspect.cells[0])).explanation
        reasons = [
            design_facts.group(netlist, number),
            gate_facts.reason(gate),
            gate_facts.unfamiliar(gate),
            measure_facts.condition(gate),
            *measure_facts.telling(gate, e.prediction, 1),
            precedent_facts.disagreement(kb, e),
            gate_facts.origins(model, e.neighbours),
        ]
        parts.append(_paragraph(reasons))
    caveats = [host_facts.errors(model), design_facts.NOT_PROOF, design_facts.synthetic(model)]
    return "\n\n".join([*parts, _paragraph(caveats)]) + "\n"
