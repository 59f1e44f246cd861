"""The findings in one or more netlists, as CSV or JSON."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from knowledgebase.netlists import design_facts
from knowledgebase.netlists.context import Netlist
from xai_engine.tables.exporting import write_csv

_COLUMNS = ("rank", "cell", "type", "function", "line", "group", "part", "suspicion", "confidence")


def _suspects(netlist: Netlist) -> Iterator[tuple[object, ...]]:
    circuit, found = netlist.circuit, netlist.found
    for rank, cell in enumerate(netlist.flagged, 1):
        kind, share = circuit.type_of(cell), found.decisions.tally.confidence[cell, 1]
        yield (
            *(rank, circuit.cell_names[cell], kind.name, kind.word, int(circuit.cell_lines[cell])),
            *(netlist.groups[cell], netlist.part(cell)),
            *(round(float(figure), 4) for figure in (found.suspicion[cell], share)),
        )


def as_csv(netlists: Sequence[Netlist], path: Path) -> None:
    rows = ((netlist.name, *row) for netlist in netlists for row in _suspects(netlist))
    write_csv(path, ("file", *_COLUMNS), rows)


def as_json(netlists: Sequence[Netlist], path: Path) -> None:
    path.write_text(json.dumps([_findings(netlist) for netlist in netlists], indent=1), "utf-8")


def _findings(netlist: Netlist) -> dict[str, object]:
    circuit, notes = (
        netlist.circuit,
        (design_facts.NOT_PROOF, design_facts.synthetic(netlist.model)),
    )
    return {
        "file": netlist.name,
        "module": circuit.name,
        "gates": len(circuit),
        "suspects": [dict(zip(_COLUMNS, row, strict=True)) for row in _suspects(netlist)],
        "loops": [netlist.names(loop.tolist()) for loop in circuit.loops],
        "undriven_nets": [circuit.net_names[net] for net in circuit.undriven],
        "nets_with_several_drivers": [circuit.net_names[net] for net in circuit.contested],
        "unused_modules": circuit.unused_modules,
        "notes": [fact.text for fact in notes if fact],
    }


WRITERS = {".csv": as_csv, ".json": as_json}
