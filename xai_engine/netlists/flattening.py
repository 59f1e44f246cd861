"""Modules, flattened into one circuit."""

from array import array
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from xai_engine.errors import InputError
from xai_engine.netlists import limits
from xai_engine.netlists.circuit import ONE, ZERO, Circuit, Numbers, starts
from xai_engine.netlists.formulas import written_type
from xai_engine.netlists.library import Library
from xai_engine.netlists.logic import CellType
from xai_engine.netlists.modules import Module, Shape

_BUFFER = Shape("assign", ("in0", "out"), None, 0)
_NAMED_IN_ERROR = 12


class _Size(NamedTuple):
    cells: int
    """Instances of modules count too."""
    pins_and_nets: int
    characters: int
    """Of all the names, with their paths."""
    names: int
    depth: int


def flatten(modules: Sequence[Module], library: Library) -> Circuit:
    """Of several designs in a file, the largest is taken."""
    sizes = _sizes(modules, library)
    roots = [at for at, module in enumerate(modules) if module.root]
    designs = [
        at for at in roots if library.is_flattened(Shape(modules[at].name, modules[at].pins(), at))
    ] or roots
    for at in designs:
        if problem := modules[at].problem:
            raise InputError(problem)
    top = max(reversed(designs), key=lambda at: sizes[at].cells)
    limits.at_most(limits.MAX_DEPTH, sizes[top].depth, "levels of hierarchy")
    limits.at_most(limits.MAX_CELLS, sizes[top].cells, "cells")
    limits.at_most(limits.MAX_PINS_AND_NETS, sizes[top].pins_and_nets, "pins and nets")
    limits.at_most(limits.MAX_NAME_CHARACTERS, sizes[top].characters, "characters of names")
    _check(modules, top, library)
    flat = _Flat(modules, library)
    flat.expand(top, "", "")
    if not flat.names:
        raise InputError(f"module {modules[top].name} holds no gates")
    return flat.circuit(modules[top], [modules[at].name for at in designs if at != top])


def _sizes(modules: Sequence[Module], library: Library) -> list[_Size]:
    """Counted before anything is unfolded, so that an exponential hierarchy costs nothing."""
    sizes: list[_Size] = []
    for module in modules:
        inner = [
            sizes[shape.module]
            if shape.module is not None and library.is_flattened(shape)
            else None
            for shape in module.shapes
        ]
        cells, names = len(module.cell_names), len(module.cell_names) + len(module.net_names)
        wiring = len(module.cell_nets) + len(module.net_names) + len(module.assignments)
        characters = sum(map(len, module.cell_names)) + sum(map(len, module.net_names))
        depth = 0
        for shape, name in zip(module.cell_shapes, module.cell_names, strict=True):
            if size := inner[shape]:
                cells, wiring = cells + size.cells, wiring + size.pins_and_nets
                characters += size.characters + size.names * (len(name) + 1)
                names, depth = names + size.names, max(depth, size.depth)
        sizes.append(_Size(cells, wiring, characters, names, depth + 1))
    return sizes


def _check(modules: Sequence[Module], top: int, library: Library) -> None:
    """Every module in use must be readable, and every cell known."""
    used = {top}
    unknown: dict[str, tuple[Module, Shape, int]] = {}
    for at in range(top, -1, -1):
        module = modules[at]
        if at in used and module.problem:
            raise InputError(module.problem)
        for shape, number in module.shapes.items() if at in used else ():
            if shape.module is not None and library.is_flattened(shape):
                used.add(shape.module)
            elif library.type_of(shape) is None:
                unknown.setdefault(shape.name, (module, shape, number))
    described = []
    for module, shape, number in list(unknown.values())[:_NAMED_IN_ERROR]:
        line = module.cell_lines[module.cell_shapes.index(number)]
        pins = f"pins {' '.join(shape.pins[:8])}" if all(shape.pins) else "connected by position"
        described.append(f"{shape.name[:80]} (line {line}, {pins[:80]})")
    if unknown:
        more = f" and {len(unknown) - len(described)} more" if len(unknown) > len(described) else ""
        raise InputError(
            f"unknown cells: {', '.join(described)}{more}; "
            "give their Liberty file, or define their modules in the netlist"
        )


class _Flat:
    def __init__(self, modules: Sequence[Module], library: Library) -> None:
        self._modules, self._library = modules, library
        self._plans: dict[int, list[tuple[int, int, list[int], list[int]]]] = {}
        self.types: dict[CellType, int] = {}
        self.names: list[str] = []
        self.paths: list[str] = []
        self.net_names: list[str] = []
        self.kinds, self.lines, self.inputs, self.outputs = (array("i") for _ in range(4))
        self.joined, self.assignments = array("i"), array("i")

    def _plan(self, shape: Shape) -> tuple[int, int, list[int], list[int]]:
        """How many pins it has, and either its type and the places of the type's inputs and
        outputs among those pins (-1 if left out), or its module as a negative number."""
        kind = self._library.type_of(shape)
        if kind is None:
            return len(shape.pins), ~(shape.module or 0), [], []
        place = {pin: at for at, pin in enumerate(shape.pins)}
        inputs, outputs = ([place.get(p, -1) for p in pins] for pins in (kind.inputs, kind.outputs))
        return len(shape.pins), self.types.setdefault(kind, len(self.types)), inputs, outputs

    def expand(self, at: int, path: str, instance: str) -> int:
        """Adds one instance of a module, and returns the number of its first net."""
        module, first = self._modules[at], len(self.net_names)
        if at not in self._plans:
            self._plans[at] = [self._plan(shape) for shape in module.shapes]
        plans, inside = self._plans[at], f"{path}{instance}/" if instance else ""
        self.net_names += [inside + name for name in module.net_names]
        self.joined.extend((ZERO, first + ZERO, ONE, first + ONE))
        for index, value in enumerate(module.assignments):
            self.assignments.append(value if index % 3 == 2 else first + value)
        # A module that only wraps one primitive or always block is a cell of the user's own.
        wrapper = instance and len(module.cell_names) == 1 and next(iter(module.shapes)).behaviour
        nets, start = module.cell_nets, 0
        for shape, name, line in zip(
            module.cell_shapes, module.cell_names, module.cell_lines, strict=True
        ):
            width, kind, inputs, outputs = plans[shape]
            if kind < 0:
                inner, before = self.expand(~kind, inside, name), len(self.names)
                ports = (net for port in self._modules[~kind].ports.values() for net in port.nets)
                for outer, net in zip(nets[start : start + width], ports, strict=True):
                    self.joined.extend((first + outer, inner + net))
                if before and self.lines[-1] < 0:
                    self.lines[-1] = line
            else:
                self.names.append(instance if wrapper else name)
                self.paths.append(path if wrapper else inside)
                self.kinds.append(kind)
                self.lines.append(-1 if wrapper else line)
                for places, pins in ((inputs, self.inputs), (outputs, self.outputs)):
                    for place in places:
                        pins.append(first + nets[start + place] if place >= 0 else self._open(name))
            start += width
        return first

    def _open(self, cell: str) -> int:
        self.net_names.append(f"{cell}.open")
        return len(self.net_names) - 1

    def circuit(self, top: Module, unused: list[str]) -> Circuit:
        def ports(*directions: str) -> list[int]:
            return [
                n for port in top.ports.values() if port.direction in directions for n in port.nets
            ]

        self._join_assignments(ports("input"))
        number, kept = self._merged()
        types, kinds = list(self.types), np.array(self.kinds, np.int32)
        output_nets, inputs = number[self.outputs], np.unique(number[ports("input")])
        if number[ONE] != ONE or (output_nets <= ONE).any() or (inputs <= ONE).any():
            raise InputError("a net is tied to a constant through a port, and is driven as well")
        undriven_inouts = np.setdiff1d(number[ports("inout")], [ZERO, ONE, *output_nets])
        return Circuit(
            name=top.name,
            types=types,
            cell_names=self._unique_names(),
            cell_types=kinds,
            cell_lines=np.array(self.lines, np.int32),
            input_starts=starts(np.array([len(kind.inputs) for kind in types])[kinds]),
            input_nets=number[self.inputs],
            output_starts=starts(np.array([len(kind.outputs) for kind in types])[kinds]),
            output_nets=output_nets,
            net_names=[self.net_names[net] for net in kept.tolist()],
            primary_inputs=np.union1d(inputs, undriven_inouts).astype(np.int32),
            primary_outputs=np.unique(number[ports("output", "inout")]),
            unused_modules=unused,
        )

    def _join_assignments(self, primary_inputs: list[int]) -> None:
        """An assignment is a wire, unless its target has another driver: then it is a buffer."""
        rows = np.array(self.assignments, np.int32).reshape(-1, 3)
        rows = rows[np.sort(np.unique(rows[:, :2], axis=0, return_index=True)[1])]
        driven = np.concatenate([rows[:, 0], self.outputs, np.array(primary_inputs, np.int32)])
        alone = np.bincount(driven, minlength=1)[rows[:, 0]] == 1
        self.joined.extend(rows[alone, :2].ravel().tolist())
        buffer = written_type(_BUFFER)
        for target, source, line in rows[~alone].tolist():
            self.names.append(self.net_names[target])
            self.paths.append("")
            self.kinds.append(self.types.setdefault(buffer, len(self.types)))
            self.lines.append(line)
            self.inputs.append(source)
            self.outputs.append(target)

    def _merged(self) -> tuple[Numbers, Numbers]:
        """The new number of each net, and for each new net the outermost of the old."""
        count, pairs = len(self.net_names), np.array(self.joined).reshape(-1, 2).T
        graph = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(count, count))
        parts = connected_components(graph, directed=False)[1]
        firsts = np.unique(parts, return_index=True)[1]
        kept, number = np.unique(firsts[parts], return_inverse=True)
        return number.astype(np.int32), kept.astype(np.int32)

    def _unique_names(self) -> list[str]:
        counts = Counter(self.names)
        if len(counts) == len(self.names):
            return self.names
        seen: Counter[str] = Counter()
        names = []
        for path, name in zip(self.paths, self.names, strict=True):
            name = path + name if counts[name] > 1 else name
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
        return names
