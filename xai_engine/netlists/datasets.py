"""Folders of labelled netlists: <design>/netlist.v or netlist.v.gz, beside labels.json."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from xai_engine.arrays import Mask
from xai_engine.errors import InputError, naming
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.reading import Liberty, liberty_cells, read_netlist

_FILES = ("netlist.v", "netlist.v.gz")


@dataclass(frozen=True, eq=False)
class Design:
    name: str
    host: str
    """The circuit that the Trojan was put into. Designs on one host are near copies."""
    circuit: Circuit
    trojan: Mask


class _Labels(BaseModel):
    host: str
    trojan_cells: list[str]


def read_designs(
    folder: Path,
    liberty: Path | str | None = None,
    skip: Callable[[str], object] = lambda problem: None,
) -> list[Design]:
    """In order of name. A design that cannot be read is left out, and `skip` is told why."""
    cells = liberty_cells(liberty)
    designs = []
    marks = (*_FILES, "labels.json")
    for place in sorted({file.parent for name in marks for file in folder.glob(f"*/{name}")}):
        try:
            designs.append(read_design(place, cells))
        except InputError as error:
            skip(str(error))
    if not designs:
        raise InputError(f"{folder}: it holds no labelled netlist that can be read")
    return designs


def read_design(place: Path, liberty: Liberty | None = None) -> Design:
    file = place / "labels.json"
    with naming(file):
        try:
            labels = _Labels.model_validate_json(file.read_text("utf-8-sig", errors="replace"))
        except OSError as error:
            raise InputError(error.strerror) from error
        except ValidationError as error:
            raise InputError('it must hold {"host": "...", "trojan_cells": ["..."]}') from error
    netlist = next((place / name for name in _FILES if (place / name).exists()), place / _FILES[0])
    with naming(netlist):
        circuit = read_netlist(netlist, liberty)
    with naming(file):
        return Design(place.name, labels.host, circuit, _marked(circuit, labels.trojan_cells))


def _marked(circuit: Circuit, labels: Sequence[str]) -> Mask:
    """A label is a cell's name. Failing that, either may have a path that the other lacks."""
    cells = {name: cell for cell, name in enumerate(circuit.cell_names)}
    marked = np.zeros(len(circuit), bool)
    for label in (label.strip().removeprefix("\\") for label in labels):
        found = [cells[label]] if label in cells else []
        found = found or [cell for name, cell in cells.items() if name.endswith(f"/{label}")]
        tails = (label[at + 1 :] for at, sign in enumerate(label) if sign in "/.")
        found = found or [cells[tail] for tail in tails if tail in cells][:1]
        if not found:
            raise InputError(f"the netlist has no cell {label}")
        marked[found] = True
    return marked
