"""Cell types from a Liberty file. Only pins, functions, flip-flops and latches are read."""

import re
from dataclasses import dataclass, field

import numpy as np

from xai_engine.errors import InputError
from xai_engine.netlists.formulas import function_of, gate_type, parse_formula
from xai_engine.netlists.logic import CellType, Function, Role, Storage, columns
from xai_engine.netlists.modules import Formula

_TOKEN = re.compile(
    r'/\*.*?(?:\*/|\Z)|//[^\n]*|\\|("[^"]*+"?|[(){}:;,]|[^\s(){}:;,"\\]+)', re.DOTALL
)
_KEPT = {"library", "cell", "pin", "ff", "latch", "test_cell"}
_CONTROLS = {
    "clocked_on": Role.CLOCK,
    "enable": Role.CLOCK,
    "clear": Role.RESET,
    "preset": Role.SET,
}
_SCAN = {
    "scan_in": Role.SCAN_IN,
    "scan_enable": Role.SCAN_ENABLE,
    "test_scan_in": Role.SCAN_IN,
    "test_scan_enable": Role.SCAN_ENABLE,
    "test_scan_enable_inverted": Role.SCAN_ENABLE,
}


@dataclass
class Group:
    kind: str
    names: list[str]
    values: dict[str, str] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)

    def pins(self) -> dict[str, dict[str, str]]:
        return {name: pin.values for pin in self.groups if pin.kind == "pin" for name in pin.names}


def parse_liberty(text: str) -> dict[str, Group]:
    """Each cell by name. It is interpreted only when a netlist uses it."""
    stack = [Group("", [])]
    words: list[str] = []
    for match in _TOKEN.finditer(text):
        match match[1]:
            case None | "," | ")":
                continue
            case "{" if "(" in words[1:] and len(stack) < 32:
                start = len(words) - words[::-1].index("(")
                stack.append(Group(words[start - 2], words[start:]))
                if stack[-1].kind in _KEPT:
                    stack[-2].groups.append(stack[-1])
            case "}" if len(stack) > 1:
                stack.pop()
            case "{" | "}":
                line = text.count("\n", 0, match.start()) + 1
                raise InputError(f"line {line}: syntax error: unexpected {match[1]}")
            case ";":
                pass
            case word:
                words.append(word.strip('"').replace("\\\n", ""))
                if len(words) < 3 or words[-2] != ":":
                    continue
                stack[-1].values[words[-3]] = words[-1]
        words = []
    if len(stack) > 1:
        raise InputError(f"it ends inside a {stack[-1].kind[:40]} group")
    groups = [group for library in stack[0].groups for group in (library, *library.groups)]
    cells = {name: cell for cell in groups if cell.kind == "cell" for name in cell.names}
    if not cells:
        raise InputError("it holds no Liberty cell")
    return cells


def liberty_type(name: str, cell: Group, word: str = "") -> CellType | None:
    """None if Liberty gives no function for it, as for a memory or a state table."""
    pins = cell.pins()
    inputs = [pin for pin, values in pins.items() if values.get("direction") == "input"]
    outputs: dict[str, Formula] = {}
    for pin, values in pins.items():
        if values.get("direction") == "output":
            if "function" not in values:
                return None
            outputs[pin] = parse_formula(values["function"])
            if "three_state" in values:
                outputs[pin] = ("tri", ("not", parse_formula(values["three_state"])), outputs[pin])
    state = next((group for group in cell.groups if group.kind in ("ff", "latch")), None)
    if state is None:
        return gate_type(name, inputs, outputs, word)
    held = _storage(cell, state, inputs, outputs)
    return CellType(name, held.word, tuple(inputs), tuple(outputs), storage=held)


def _storage(cell: Group, state: Group, inputs: list[str], outputs: dict[str, Formula]) -> Storage:
    if len(state.names) != 2:
        raise InputError(f"its {state.kind} group does not name two state variables")
    held, inverse = state.names

    def table(formula: Formula) -> np.ndarray:
        rows = function_of(formula, [*inputs, held, inverse]).table.reshape(2, 2, -1)
        return np.concatenate([rows[1, 0], rows[0, 1]])

    def attribute(key: str) -> np.ndarray:
        return table(parse_formula(state.values.get(key, "0")))

    if len(inputs) > 10:
        raise InputError("it has more than 10 inputs")
    *pins, before = columns(len(inputs) + 1)
    after = attribute("data_in" if state.kind == "latch" else "next_state")
    declared = {
        pin: _SCAN[value]
        for group in (cell, *cell.groups)
        for pin, values in group.pins().items()
        for value in (values.get("nextstate_type"), values.get("signal_type"))
        if value in _SCAN
    }
    controls = {key: attribute(key) for key in _CONTROLS}
    roles: list[tuple[Role, bool]] = []
    for name, pin in zip(inputs, pins, strict=True):
        found = [
            (_CONTROLS[key], bool(active[~pin].sum() > active[pin].sum()))
            for key, active in controls.items()
            if (active[pin] != active[~pin]).any()
        ]
        holds = [low for low in (False, True) if (after == before)[pin == low].all()]
        normal = np.ones_like(before)
        for other, column in zip(inputs, pins, strict=True):
            normal &= ~column if declared.get(other) is Role.SCAN_ENABLE else True
        holds += [low for low in (False, True) if (after == before)[normal & (pin == low)].all()]
        found += [(declared[name], False)] if name in declared else []
        roles.append([*found, *((Role.ENABLE, low) for low in holds), (Role.DATA, False)][0])
    after = (after | controls["preset"]) & ~controls["clear"]
    inverted = tuple(
        bool(table(f)[~before].sum() > table(f)[before].sum()) for f in outputs.values()
    )
    return Storage(
        state.kind == "latch",
        tuple(role for role, _ in roles),
        tuple(low for _, low in roles),
        inverted,
        Function.of(len(inputs) + 1, after),
    )
