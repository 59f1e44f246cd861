"""The nets and parameters that a module's names stand for."""

import operator
from collections.abc import Callable
from typing import Any

from pyslang.syntax import SyntaxKind as Kind

from xai_engine.errors import InputError
from xai_engine.netlists.limits import MAX_WIDTH, at_most
from xai_engine.netlists.modules import Module

type Node = Any

_ARITHMETIC: dict[Kind, Callable[[int, int], int]] = {
    Kind.AddExpression: operator.add,
    Kind.SubtractExpression: operator.sub,
    Kind.MultiplyExpression: operator.mul,
    Kind.DivideExpression: operator.floordiv,
    Kind.ModExpression: operator.mod,
    Kind.PowerExpression: lambda base, power: int(base ** min(abs(power), 64)),
    Kind.LogicalShiftLeftExpression: lambda value, places: value << min(abs(places), 64),
    Kind.LogicalShiftRightExpression: lambda value, places: value >> abs(places),
}


class Refusal(Exception):
    """Unlike a module that cannot be read, this ends the reading of the file."""


class Allowance:
    """Bounds what buses, arrays and parameters unfold to, by the length of the file."""

    def __init__(self, characters: int) -> None:
        self._left = self._limit = 1_000_000 + 2 * characters

    def spend(self, bits: int) -> None:
        self._left -= bits
        if self._left < 0:
            raise Refusal(
                f"its buses and arrays unfold beyond the limit of {self._limit:,} bits "
                "for a file of this length"
            )


class Scope:
    def __init__(self, module: Module, allowance: Allowance) -> None:
        self.module = module
        self.allowance = allowance
        self.line = 0
        self.scalars: dict[str, int] = {}
        self.buses: dict[str, tuple[range, int]] = {}
        """The indices, least significant first, and the first of the nets."""
        self.parameters: dict[str, int | None] = {}

    def reserve(self, width: int) -> int:
        at_most(MAX_WIDTH, width, "bits in one bus, array or expression")
        self.allowance.spend(width)
        return width

    def declare(self, name: str, indices: range | None = None) -> list[int]:
        """A port may be declared again as a wire."""
        if name not in self.scalars and name not in self.buses:
            if indices is None:
                self.scalars[name] = self.module.net(name)
            else:
                self.reserve(len(indices))
                self.allowance.spend(len(indices) * (len(name) // 64))
                self.buses[name] = indices, len(self.module.net_names)
                self.module.net_names += [f"{name}[{index}]" for index in indices]
        return self.nets(name)

    def nets(self, name: str) -> list[int]:
        """Least significant first. As in Verilog, a name that is not declared is one wire."""
        if name in self.buses:
            indices, first = self.buses[name]
            return list(range(first, first + self.reserve(len(indices))))
        return [self.scalars[name]] if name in self.scalars else self.declare(name)

    def select(self, name: str, selector: Node) -> list[int]:
        if name not in self.buses:
            raise InputError(f"{name} is indexed, but is not declared as a bus")
        indices, first = self.buses[name]
        if selector is None:
            raise InputError(f"{name} has an empty index")
        if selector.kind is Kind.BitSelect:
            ends = [self.number(selector.expr)]
        else:
            ends = left, right = [self.number(selector.left), self.number(selector.right)]
            if selector.kind is not Kind.SimpleRangeSelect:
                up = selector.kind is Kind.AscendingRangeSelect
                ends = [left, left + right - 1 if up else left - right + 1]
        if outside := [end for end in ends if end not in indices]:
            raise InputError(f"{name} has no bit {outside[0]}")
        places = [first + indices.index(end) for end in ends]
        self.reserve(max(places) - min(places) + 1)
        return list(range(min(places), max(places) + 1))

    def indices(self, dimensions: list[Node]) -> range | None:
        """Those of a declaration such as [7:0], least significant first."""
        if not dimensions:
            return None
        selector = getattr(dimensions[0].specifier, "selector", None)
        if len(dimensions) > 1 or selector is None or selector.kind is not Kind.SimpleRangeSelect:
            raise InputError("only ranges such as [7:0] are read")
        left, right = self.number(selector.left), self.number(selector.right)
        return range(right, left + 1) if left >= right else range(right, left - 1, -1)

    def number(self, node: Node) -> int:
        value = self.constant(node)
        if value is None:
            raise InputError("an index or a width is not a constant whole number below 2**31")
        return value

    def constant(self, node: Node) -> int | None:
        """None for anything but a small whole number."""
        value = None
        match getattr(node, "kind", None):
            case Kind.IntegerLiteralExpression:
                value = _whole(node.literal.value)
            case Kind.IntegerVectorExpression:
                value = _whole(node.value.value)
            case Kind.IdentifierName:
                value = self.parameters.get(node.identifier.valueText)
            case Kind.ParenthesizedExpression:
                value = self.constant(node.expression)
            case Kind.UnaryMinusExpression:
                value = (operand := self.constant(node.operand)) and -operand
            case kind if kind in _ARITHMETIC:
                left, right = self.constant(node.left), self.constant(node.right)
                by_zero = right == 0 and kind in (Kind.DivideExpression, Kind.ModExpression)
                if left is not None and right is not None and not by_zero:
                    value = _ARITHMETIC[kind](left, right)
        return value if value is not None and abs(value) < 2**31 else None


def _whole(value: Any) -> int | None:
    return None if value.hasUnknown or value.getActiveBits() > 31 else int(value)
