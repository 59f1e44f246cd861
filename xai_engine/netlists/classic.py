"""The five published features of a net (Hasegawa et al., 2016)."""

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.graph import adjacency, marked
from xai_engine.netlists.walks import distances

FAR = 100
"""Stands for every distance from here up, and for no path at all."""


def classic_features(circuit: Circuit) -> tuple[dict[str, Array], Array]:
    """A row for each output in use, or for a cell that has none, and the cell of each row."""
    nets, cells = circuit.net_count, len(circuit)
    size = nets + cells
    tails = np.concatenate([circuit.input_nets, nets + circuit.output_cells])
    heads = np.concatenate([nets + circuit.input_cells, circuit.output_nets])
    downstream, upstream = adjacency(tails, heads, size), adjacency(heads, tails, size)
    is_cell = np.arange(size) >= nets

    def levels(links: tuple[Array, Array], origins: Array) -> Array:
        return distances(links, marked(origins, size), is_cell, FAR)

    logic: Mask = ~circuit.sequential
    fan_in = np.diff(circuit.input_starts) * logic
    driving = np.bincount(circuit.output_nets, fan_in[circuit.output_cells], nets)
    second_level = np.bincount(circuit.input_cells, driving[circuit.input_nets], cells)
    by_net = {
        "FFi": levels(upstream, circuit.input_nets[~logic[circuit.input_cells]]),
        "FFo": levels(downstream, circuit.output_nets[~logic[circuit.output_cells]]),
        "PI": levels(downstream, circuit.primary_inputs),
        "PO": levels(upstream, circuit.primary_outputs),
    }
    read = marked(np.append(circuit.input_nets, circuit.primary_outputs), nets)
    used = read[circuit.output_nets]
    idle = np.flatnonzero(~marked(circuit.output_cells[used], cells))
    row_cells: Array = np.append(circuit.output_cells[used], idle)
    places: Array = np.append(circuit.output_nets[used], nets + idle)
    columns = {name: values[places] for name, values in by_net.items()}
    return {"LGFi": second_level[row_cells], **columns}, row_cells
