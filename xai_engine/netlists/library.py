"""Decides what each instance is: a library cell, or a module to be flattened."""

from collections.abc import Mapping, Sequence

from xai_engine.errors import InputError, naming
from xai_engine.netlists.formulas import written_type
from xai_engine.netlists.liberty import Group, liberty_type
from xai_engine.netlists.logic import CellType
from xai_engine.netlists.modules import Module, Shape
from xai_engine.netlists.naming import POWER, has_strength, named_type


class Library:
    def __init__(self, modules: Sequence[Module], liberty: Mapping[str, Group]) -> None:
        self._modules, self._liberty = modules, liberty
        self._types: dict[Shape, CellType | None] = {}

    def type_of(self, shape: Shape) -> CellType | None:
        """None for a module that is to be flattened, and for a cell that is not known."""
        if shape not in self._types:
            self._types[shape] = self._find(shape)
        return self._types[shape]

    def is_flattened(self, shape: Shape) -> bool:
        if shape.module is None or self.type_of(shape):
            return False
        return not _is_stub(self._modules[shape.module])

    def _find(self, shape: Shape) -> CellType | None:
        if shape.behaviour is not None:
            return written_type(shape)
        module = None if shape.module is None else self._modules[shape.module]
        marked = shape.name in self._liberty or has_strength(shape.name)
        if module and not (marked or module.problem or _is_stub(module)):
            return None
        pins = {pin for pin in shape.pins if not POWER.fullmatch(pin)}
        if "" in pins or len(set(shape.pins)) < len(shape.pins):
            return None
        with naming(f"cell {shape.name}"):
            found = named_type(shape.name, shape.pins)
            if cell := self._liberty.get(shape.name):
                found = liberty_type(shape.name, cell, found.word if found else "") or found
                if found and (stray := pins - set(found.pins)):
                    raise InputError(f"the Liberty file gives it no pin {min(stray)}")
        if found is None or not pins <= set(found.pins):
            return None
        declared = module.ports.items() if module else ()
        if any((port.direction == "output") != (pin in found.outputs) for pin, port in declared):
            return None
        return found


def _is_stub(module: Module) -> bool:
    """It declares outputs and nothing that drives them."""
    outputs = any(port.direction != "input" for port in module.ports.values())
    empty = not module.cell_names and not module.problem
    supplies = all(POWER.fullmatch(module.net_names[net]) for net in module.assignments[::3])
    return outputs and empty and supplies
