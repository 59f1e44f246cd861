"""Cell types from Boolean formulas, which are written as in Liberty."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from xai_engine.errors import InputError
from xai_engine.netlists.logic import (
    MAX_TABLE_INPUTS,
    OPERATORS,
    CellType,
    Column,
    Function,
    Role,
    columns,
    storage,
)
from xai_engine.netlists.modules import Formula, Register, Shape

_TOKEN = re.compile(r"[\w\[\].]+|\S")
_LOOSEST_FIRST = (("or", ("|", "+")), ("and", ("&", "*")), ("xor", ("^",)))
_LONGEST = 2_000
_PLAIN_WORDS = {"and": ("AND", "NAND"), "or": ("OR", "NOR"), "xor": ("XOR", "XNOR")}
_SMALL_WORDS = {
    b"\0": "constant 0",
    b"\1": "constant 1",
    b"\0\1": "buffer",
    b"\1\0": "inverter",
}


def parse_formula(text: str) -> Formula:
    tokens = [")", *reversed(_TOKEN.findall(text[:_LONGEST]))]

    def operation(level: int = 0) -> Formula:
        if level == len(_LOOSEST_FIRST):
            return operand()
        operator, signs = _LOOSEST_FIRST[level]
        operands = [operation(level + 1)]
        # Operands that merely stand side by side are ANDed.
        while tokens[-1] in signs or (operator == "and" and tokens[-1] not in "|+)"):
            if tokens[-1] in signs:
                tokens.pop()
            operands.append(operation(level + 1))
        return (operator, *operands) if len(operands) > 1 else operands[0]

    def operand() -> Formula:
        formula: Formula
        match token := tokens.pop():
            case "!":
                return ("not", operand())
            case "(":
                formula = operation()
                tokens.pop()
            case "0" | "1":
                formula = ("one" if token == "1" else "zero",)
            case _:
                formula = token
        while tokens[-1] == "'":
            formula = ("not", formula)
            tokens.pop()
        return formula

    try:
        formula = operation()
        if len(tokens) == 1 and len(text) <= _LONGEST:
            return formula
    except IndexError, RecursionError:
        pass
    raise InputError(f"the function {text[:80]!r} cannot be read")


def evaluate(formula: Formula, values: Mapping[str | int, Column]) -> Column:
    if not isinstance(formula, tuple):
        if formula not in values:
            raise InputError(f"its function uses {formula}, which is not an input")
        return values[formula]
    operator, operands = formula[0], [evaluate(operand, values) for operand in formula[1:]]
    match operator:
        case "zero" | "one":
            return np.array(operator == "one")
        case "not":
            return ~operands[0]
        case "mux":
            return np.where(operands[0], operands[1], operands[2])
    return reduce(OPERATORS["and" if operator == "tri" else operator], operands)


def function_of(formula: Formula, inputs: Sequence[str | int]) -> Function:
    if len(inputs) <= MAX_TABLE_INPUTS:
        values = dict(zip(inputs, columns(len(inputs)), strict=True))
        return Function.of(len(inputs), evaluate(formula, values))
    inverted = isinstance(formula, tuple) and formula[0] == "not"
    match formula[1] if inverted else formula:  # type: ignore[index]
        case ("and" | "or" | "xor" as plain, *operands) if operands == list(inputs):
            return Function.gate(plain, len(inputs), inverted)
    raise InputError(f"only plain gates may have more than {MAX_TABLE_INPUTS} inputs")


def gate_type(
    name: str, inputs: Sequence[str], outputs: Mapping[str, Formula], word: str = ""
) -> CellType:
    functions = tuple(function_of(formula, inputs) for formula in outputs.values())
    return _typed(
        name, inputs, tuple(outputs), functions, any(map(_floats, outputs.values())), word
    )


def written_type(shape: Shape) -> CellType:
    """The type of a primitive, an operator or an always block."""
    inputs, outputs = shape.pins[:-1], shape.pins[-1:]
    if isinstance(shape.behaviour, Register):
        latch, controls = shape.behaviour
        roles = [Role(role) for role, _ in controls]
        held = storage(roles, [low for _, low in controls], [False], latch, precedence=roles)
        return CellType(shape.name, held.word, inputs, outputs, storage=held)
    assert shape.behaviour is not None
    function = function_of(shape.behaviour, range(len(inputs)))
    return _typed(shape.name, inputs, outputs, (function,), _floats(shape.behaviour))


def _floats(formula: Formula) -> bool:
    return isinstance(formula, tuple) and formula[0] == "tri"


def _typed(
    name: str,
    inputs: Sequence[str],
    outputs: tuple[str, ...],
    functions: tuple[Function, ...],
    tristate: bool,
    word: str = "",
) -> CellType:
    if tristate:
        word = "tri-state driver"
    elif len(functions) == 1:
        word = _word(functions[0]) or word
    word = word or f"{len(inputs)}-input gate"
    return CellType(name, word, tuple(inputs), outputs, functions, tristate=tristate)


def _word(function: Function) -> str | None:
    if function.plain:
        return f"{_PLAIN_WORDS[function.plain][function.inverted]}{function.width}"
    if function.width == 3:
        pins = columns(3)
        for select, one, other in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            for then, otherwise in ((one, other), (other, one)):
                if (np.where(pins[select], pins[then], pins[otherwise]) == function.table).all():
                    return "multiplexer"
    return _SMALL_WORDS.get(function.rows)
