"""Verilog expressions, as a net or a formula over nets for each bit."""

from collections.abc import Iterator
from typing import Any

from pyslang import LiteralBase
from pyslang.syntax import SyntaxKind as Kind

from xai_engine.errors import InputError
from xai_engine.netlists.modules import Formula, Shape
from xai_engine.netlists.scope import Node, Scope

FLOATING = -1
_MOST_INPUTS = 6
_COST_OF_OPERATOR = 4
_BITWISE = {
    Kind.BinaryAndExpression: ("and", False),
    Kind.BinaryOrExpression: ("or", False),
    Kind.BinaryXorExpression: ("xor", False),
    Kind.BinaryXnorExpression: ("xor", True),
}
_REDUCTIONS = {
    Kind.UnaryBitwiseAndExpression: ("and", False),
    Kind.UnaryBitwiseNandExpression: ("and", True),
    Kind.UnaryBitwiseOrExpression: ("or", False),
    Kind.UnaryBitwiseNorExpression: ("or", True),
    Kind.UnaryBitwiseXorExpression: ("xor", False),
    Kind.UnaryBitwiseXnorExpression: ("xor", True),
    Kind.UnaryLogicalNotExpression: ("or", True),
}
_LOGICAL = {Kind.LogicalAndExpression: "and", Kind.LogicalOrExpression: "or"}
_DIGITS = {"0": 0, "1": 1, "x": 0, "z": FLOATING}


def behavioural(what: str) -> InputError:
    return InputError(
        f"{what} is behavioural Verilog; synthesise the design to gates first, as Yosys does"
    )


def combine(operator: str, operands: list[Formula], inverted: bool = False) -> Formula:
    merged: list[Formula] = []
    for operand in operands:
        if isinstance(operand, tuple) and operand[0] == operator:
            merged += operand[1:]
        else:
            merged.append(operand)
    formula = merged[0] if len(merged) == 1 else (operator, *merged)
    if inverted and isinstance(formula, tuple) and formula[0] == "not":
        return formula[1]
    return ("not", formula) if inverted else formula


def fit[T](bits: list[T], width: int) -> list[T | int]:
    return [*bits[:width], *[0] * (width - len(bits))]


class Expressions(Scope):
    def bits(self, node: Node, width: int = 0) -> list[Formula]:
        """Least significant first. Operators work at `width` bits at least, as in Verilog."""
        match kind := node.kind:
            case Kind.IdentifierName if node.identifier.valueText not in self.parameters:
                return [*self.nets(node.identifier.valueText)]
            case Kind.IdentifierSelectName if len(node.selectors) == 1:
                return [*self.select(node.identifier.valueText, node.selectors[0].selector)]
            case Kind.IntegerVectorExpression:
                return self._literal(node, width)
            case Kind.UnbasedUnsizedLiteralExpression:
                return [_DIGITS[node.literal.rawText[-1].lower()]] * self.reserve(width or 1)
            case Kind.ParenthesizedExpression:
                return self.bits(node.expression, width)
            case Kind.SimplePropertyExpr | Kind.SimpleSequenceExpr:
                return self.bits(node.expr, width)
            case Kind.ConcatenationExpression:
                bits = [bit for part in node.expressions[::2][::-1] for bit in self.bits(part)]
                self.reserve(len(bits))
                return bits
            case Kind.MultipleConcatenationExpression:
                bits = [self.net(bit) for bit in self.bits(node.concatenation)]
                times = max(self.number(node.expression), 0)
                self.reserve(len(bits) * times)
                return bits * times
            case Kind.UnaryBitwiseNotExpression:
                return [("not", bit) for (bit,) in self._aligned(width, node.operand)]
            case Kind.ConditionalExpression:
                pairs = self._aligned(width, node.left, node.right)
                test = self.condition(node.predicate)
                test = self.net(test) if len(pairs) > 1 else test
                return [_choice(test, *pair) for pair in pairs]
            case Kind.EqualityExpression | Kind.InequalityExpression:
                differences = [_differs(*pair) for pair in self._aligned(0, node.left, node.right)]
                differences = [bit for bit in differences if bit != 0] or [0]
                return [combine("or", differences, kind is Kind.EqualityExpression)]
        if kind in _BITWISE:
            operator, inverted = _BITWISE[kind]
            pairs = self._aligned(width, node.left, node.right)
            return [combine(operator, list(pair), inverted) for pair in pairs]
        if kind in _REDUCTIONS:
            operator, inverted = _REDUCTIONS[kind]
            return [combine(operator, self.bits(node.operand) or [0], inverted)]
        if kind in _LOGICAL:
            return [combine(_LOGICAL[kind], [self._truth(node.left), self._truth(node.right)])]
        if (value := self.constant(node)) is not None:
            return [value >> bit & 1 for bit in range(self.reserve(width or 32))]
        if hasattr(node, "operatorToken"):
            raise behavioural(f"the operator {node.operatorToken.rawText}")
        raise behavioural("this expression")

    def condition(self, predicate: Node) -> Formula:
        return self._truth(predicate.conditions[0].expr)

    def targets(self, node: Node) -> list[int]:
        bits = self.bits(node)
        nets = [bit for bit in bits if isinstance(bit, int) and bit > 1]
        if len(nets) < len(bits):
            raise InputError("only nets can be assigned to")
        return nets

    def assign(self, targets: list[int], node: Node) -> None:
        for target, bit in zip(targets, fit(self.bits(node, len(targets)), len(targets))):  # noqa: B905
            if isinstance(bit, tuple):
                self._gate(bit, target)
            elif bit != FLOATING:
                self.module.assignments.extend((target, int(bit), self.line))

    def net(self, bit: Formula) -> int:
        """The net that carries a bit, behind gates if need be."""
        if isinstance(bit, int) and bit != FLOATING:
            return bit
        net = self.module.net(f"line{self.line}${len(self.module.net_names)}")
        if isinstance(bit, tuple):
            self._gate(bit, net)
        return net

    def _gate(self, formula: tuple[Any, ...], output: int) -> None:
        """One cell if the formula has few inputs, and otherwise one for its outermost operator."""
        inputs = list(dict.fromkeys(_leaves(formula)))
        if len(inputs) > _MOST_INPUTS:
            inverted = formula[0] == "not"
            operator, *operands = formula[1] if inverted else formula
            inputs = [self.net(operand) for operand in operands]
            formula = (operator, *range(len(inputs)))
            formula = ("not", formula) if inverted else formula
        else:
            formula = _renumbered(formula, inputs)  # type: ignore[assignment]
        pins = (*(f"in{place}" for place in range(len(inputs))), "out")
        nets = [*map(self.net, inputs), output]
        name = self.module.net_names[output]
        self.module.add(Shape("assign", pins, None, formula), name, self.line, nets)

    def _truth(self, node: Node) -> Formula:
        return combine("or", self.bits(node) or [0])

    def _aligned(self, width: int, *nodes: Node) -> list[tuple[Formula, ...]]:
        operands = [self.bits(node, width) for node in nodes]
        widest = max(width, *map(len, operands))
        if widest > width and len(nodes) > 1:  # The narrower is worked out again, at full width.
            operands = [
                bits if len(bits) == widest else self.bits(node, widest)
                for node, bits in zip(nodes, operands, strict=True)
            ]
        self.allowance.spend(_COST_OF_OPERATOR * widest)
        return list(zip(*(fit(bits, widest) for bits in operands), strict=True))

    def _literal(self, node: Node, width: int) -> list[Formula]:
        value = node.value.value
        size = self.reserve(value.bitWidth)
        digits = value.toString(LiteralBase.Binary, False).lower()
        if digits.startswith("-"):
            return [int(value) >> bit & 1 for bit in range(max(size, width))]
        digits = digits.rjust(size, "z" if digits[0] == "z" and value.countZs() > 1 else "0")
        return [_DIGITS[digit] for digit in reversed(digits)]


def _choice(test: Formula, then: Formula, otherwise: Formula) -> Formula:
    if otherwise == FLOATING:
        return ("tri", test, then)
    return ("tri", ("not", test), otherwise) if then == FLOATING else ("mux", test, then, otherwise)


def _differs(left: Formula, right: Formula) -> Formula:
    if right in (0, 1):
        return ("not", left) if right else left
    return ("xor", left, right)


def _leaves(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, tuple):
        for operand in formula[1:]:
            yield from _leaves(operand)
    else:
        yield formula


def _renumbered(formula: Formula, inputs: list[Formula]) -> Formula:
    if isinstance(formula, tuple):
        return (formula[0], *(_renumbered(operand, inputs) for operand in formula[1:]))
    return inputs.index(formula)
