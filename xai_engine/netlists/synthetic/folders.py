"""A labelled folder of made-up netlists, laid out like the Trust-Hub one."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from xai_engine.netlists.circuit import ONE, Circuit
from xai_engine.netlists.datasets import Design
from xai_engine.netlists.synthetic.hosts import host_circuit
from xai_engine.netlists.synthetic.trojans import Inserter


def synthetic_designs(
    hosts: int = 16, infected: int = 4, gates: int = 1200, seed: int = 0
) -> Iterator[Design]:
    """For each host of around `gates` cells, the host itself and then its infected copies."""
    for number in range(1, hosts + 1):
        name, random = f"synthetic{number}", np.random.default_rng([seed, number])
        host = host_circuit(name, int(gates * random.uniform(0.3, 1.7)), random)
        yield Design(f"{name}-free", name, host, np.zeros(len(host), bool))
        inserter = Inserter(host)
        for copy in range(1, infected + 1):
            circuit = inserter.infected(1, random)
            yield Design(f"{name}-T{copy}", name, circuit, np.arange(len(circuit)) >= len(host))


def write_design(design: Design, folder: Path, random: np.random.Generator) -> None:
    (folder := folder / design.name).mkdir(parents=True, exist_ok=True)
    text, names = verilog(design.circuit, random)
    (folder / "netlist.v.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    trojan_cells = sorted(names[cell] for cell in np.flatnonzero(design.trojan))
    labels = {"host": design.host, "trojan_cells": trojan_cells}
    (folder / "labels.json").write_text(json.dumps(labels), "utf-8")


def write_synthetic(
    folder: Path, hosts: int = 16, infected: int = 4, gates: int = 1200, seed: int = 0
) -> None:
    random = np.random.default_rng(seed)
    for design in synthetic_designs(hosts, infected, gates, seed):
        write_design(design, folder, random)


def verilog(circuit: Circuit, random: np.random.Generator) -> tuple[str, list[str]]:
    """The text and each cell's name in it. Names and order are random, so they tell nothing."""

    def shuffled(items: list[str]) -> list[str]:
        return [items[at] for at in random.permutation(len(items))]

    names = shuffled([f"U{number + 1}" for number in range(len(circuit))])
    nets = ["1'b0", "1'b1", *shuffled([f"n{n}" for n in range(1, circuit.net_count - ONE)])]
    inputs, outputs = circuit.primary_inputs.tolist(), circuit.primary_outputs.tolist()
    wires = np.setdiff1d(np.arange(ONE + 1, circuit.net_count), inputs).tolist()
    declared = {"input": [nets[n] for n in inputs], "wire": [nets[n] for n in wires]}
    declared["output"] = shuffled([f"y{number + 1}" for number in range(len(outputs))])
    body = [f"assign {y} = {nets[n]};" for y, n in zip(declared["output"], outputs, strict=True)]
    for cell, name in enumerate(names):
        kind, wired = circuit.type_of(cell), [*circuit.inputs_of(cell), *circuit.outputs_of(cell)]
        pins = shuffled([f".{pin}({nets[n]})" for pin, n in zip(kind.pins, wired, strict=True)])
        body.append(f"{kind.name} {name} ({', '.join(pins)});")
    ports = ", ".join(shuffled(declared["input"] + declared["output"]))
    head = shuffled([f"{word} {net};" for word, some in declared.items() for net in some])
    lines = [f"module {circuit.name} ({ports});", *head, *shuffled(body)]
    return "\n  ".join(lines) + "\nendmodule\n", names
