"""Facts about the flagged gates taken together: where they stand, what they are, read and reach."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from knowledgebase.facts import Fact
from knowledgebase.netlists.context import Gate, Netlist
from knowledgebase.netlists.design_facts import MOST_LISTED, ranked
from knowledgebase.wording import amount, listed, some_of
from xai_engine.netlists.circuit import ONE, Circuit

_NAMED, _MOST_NAMED = 5, 20


def further(gates: Sequence[Gate]) -> Fact:
    """`gates` follow each other in the ranking."""
    netlist, cells = gates[0].netlist, [gate.cell for gate in gates]
    first, last = netlist.ranks[[cells[0], cells[-1]]]
    names = some_of(netlist.names(cells), _MOST_NAMED)
    flagged = sum(gate.flagged for gate in gates)
    text = f"Places {first:,} to {last:,} in my ranking go to {names}"
    text += f"; I flag {f'{flagged:,}' if flagged else 'none'} of those."
    if first == last:
        stance = "flag" if flagged else "do not flag"
        text = f"Place {first:,} in my ranking goes to {names}, which I {stance}."
    return Fact("votes:further", text, exhibits=(ranked(netlist, cells, "Further down"),))


def lines(netlist: Netlist) -> Fact:
    at, cells = netlist.circuit.cell_lines, netlist.flagged
    first = listed(f"{Gate(netlist, cell).name} on line {at[cell]}" for cell in cells[:_NAMED])
    text = f"Start with {first}."
    if cells[_NAMED:]:
        text += f" The flagged gates lie from line {at[cells].min()} to line {at[cells].max()}."
    in_order = sorted(cells[:MOST_LISTED], key=at.__getitem__)
    return Fact(
        "wiring:lines", text, exhibits=(ranked(netlist, in_order, "In the order of the file"),)
    )


def makeup(netlist: Netlist) -> Fact:
    counts = Counter(netlist.circuit.type_of(cell).word for cell in netlist.flagged)
    kinds = listed(f"{word} ({count:,})" for word, count in counts.most_common())
    return Fact("wiring:makeup", f"By function, the flagged gates are {kinds}.")


def storage(netlist: Netlist) -> Fact:
    if not (cells := [cell for cell in netlist.flagged if netlist.circuit.sequential[cell]]):
        return Fact("wiring:storage", "No flagged gate is a flip-flop or latch that stores a bit.")
    return Fact(
        "wiring:storage",
        f"Of the flagged gates, {len(cells):,} {'store' if cells[1:] else 'stores'} a bit: "
        f"{some_of(netlist.names(cells), 10)}.",
        exhibits=(ranked(netlist, cells[:MOST_LISTED], "Flagged flip-flops and latches"),),
    )


def taps(netlist: Netlist) -> Fact:
    circuit, cells = netlist.circuit, netlist.flagged
    own = {net for cell in cells for net in circuit.outputs_of(cell).tolist()}
    read = dict.fromkeys(net for cell in cells for net in circuit.inputs_of(cell).tolist())
    nets = [net for net in read if net > ONE and net not in own]
    text = f"The flagged gates read {amount(len(nets), 'signal')} from the rest of the design"
    if not nets:
        return Fact("wiring:taps", f"{text}.")
    names, inputs = circuit.net_names, set(circuit.primary_inputs.tolist())
    ports = [names[net] for net in nets if net in inputs]
    direct = some_of(ports, _NAMED) if ports else "none"
    return Fact(
        "wiring:taps",
        f"{text}: {some_of([names[net] for net in nets], 10)}. "
        f"Of the design's inputs, they read {direct} directly.",
    )


def _outputs_reached(circuit: Circuit, cells: Sequence[int], clocked: bool) -> list[str]:
    """The nearest first. Cells come first in the graph, then nets, then a common start."""
    size, start = len(circuit), len(circuit) + circuit.net_count
    through = clocked | ~circuit.sequential[circuit.input_cells]
    tails = [size + circuit.input_nets[through], circuit.output_cells, np.full(len(cells), start)]
    heads = [circuit.input_cells[through], size + circuit.output_nets, np.array(cells)]
    edges = np.concatenate(tails), np.concatenate(heads)
    graph = csr_array((np.ones(len(edges[0])), edges), shape=(start + 1, start + 1))
    nets = breadth_first_order(graph, start, return_predecessors=False) - size
    return [circuit.net_names[net] for net in nets[np.isin(nets, circuit.primary_outputs)]]


def reach(netlist: Netlist, gate: Gate | None) -> Fact:
    """Of one gate, or else of all that are flagged."""
    circuit, cells = netlist.circuit, [gate.cell] if gate else netlist.flagged
    total, sentences = amount(len(circuit.primary_outputs), "output"), []
    for clocked, how in ((False, "Through logic alone"), (True, "Through flip-flops too")):
        names = _outputs_reached(circuit, cells, clocked)
        count = f"{len(names):,}" if names else "none"
        sentences.append(
            f"{how}, {gate.name if gate else 'the flagged gates'} can reach {count} of the {total}"
            f"{f': {some_of(names, _NAMED)}' if names else ''}."
        )
    return Fact("wiring:reach", " ".join(sentences))
