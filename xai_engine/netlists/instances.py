"""Instances of primitives, library cells and modules."""

from pyslang.syntax import SyntaxKind as Kind

from xai_engine.errors import InputError
from xai_engine.netlists.expressions import Expressions, combine
from xai_engine.netlists.modules import Formula, Module, Shape, pin_names
from xai_engine.netlists.scope import Node

_GATES = {
    "and": ("and", False),
    "nand": ("and", True),
    "or": ("or", False),
    "nor": ("or", True),
    "xor": ("xor", False),
    "xnor": ("xor", True),
}
_FIXED: dict[str, tuple[int, Formula]] = {
    "buf": (1, 0),
    "not": (1, ("not", 0)),
    "bufif1": (2, ("tri", 1, 0)),
    "bufif0": (2, ("tri", ("not", 1), 0)),
    "notif1": (2, ("tri", 1, ("not", 0))),
    "notif0": (2, ("tri", ("not", 1), ("not", 0))),
    "pullup": (0, ("one",)),
    "pulldown": (0, ("zero",)),
}
_NAMED, _EMPTY = Kind.NamedPortConnection, Kind.EmptyPortConnection

type Connections = list[tuple[str, list[int]]]


def add_primitive(scope: Expressions, kind: str, instance: Node) -> None:
    for name, connections in _copies(scope, instance, None):
        nets = [bits[0] if bits else scope.module.net(f"{name}.open") for _, bits in connections]
        if kind in _GATES:
            operator, inverted = _GATES[kind]
            width = max(len(nets) - 1, 1)
            formula = combine(operator, list(range(width)), inverted)
        elif kind in _FIXED:
            width, formula = _FIXED[kind]
        else:
            raise InputError(f"{kind} is a transistor, and only gates are read")
        outputs, inputs = nets[: len(nets) - width], nets[len(nets) - width :]
        if len(nets) <= width:
            raise InputError(f"this {kind} has too few connections")
        pins = (*(f"in{place}" for place in range(width)), "out")
        name = name or scope.module.net_names[outputs[0]]
        scope.module.add(Shape(kind, pins, None, formula), name, scope.line, [*inputs, outputs[0]])
        for further in outputs[1:]:
            scope.module.assignments.extend((further, outputs[0], scope.line))


def add_cell(scope: Expressions, kind: str, instance: Node) -> None:
    """An instance of a type that the file does not define."""
    for name, connections in _copies(scope, instance, None):
        pins, nets = [], []
        for pin, bits in connections:
            if len(bits) == 1 or (bits and max(bits) <= 1):
                pins.append(pin)
                nets.append(bits[0])
            else:
                pins += pin_names(pin, len(bits) or 1)
                nets += bits or [scope.module.net(f"{name}.{pin}")]
        name = name or f"{kind}@{scope.line}"
        scope.module.add(Shape(kind, tuple(pins)), name, scope.line, nets)


def add_module(scope: Expressions, inner: Module, shape: Shape, instance: Node) -> None:
    for name, connections in _copies(scope, instance, inner):
        given, nets = dict(connections), []
        scope.allowance.spend(len(shape.pins))
        for port_name, port in inner.ports.items():
            bits = given.get(port_name, [])[: len(port.nets)]
            filled = bits and port.direction == "input"
            missing = pin_names(port_name, len(port.nets))[len(bits) :]
            nets += bits + [0 if filled else scope.module.net(f"{name}.{pin}") for pin in missing]
        scope.module.add(shape, name or f"{inner.name}@{scope.line}", scope.line, nets)


def _copies(
    scope: Expressions, instance: Node, inner: Module | None
) -> list[tuple[str, Connections]]:
    """The name and connections of an instance, or of each one in an array of them."""
    connections = [_connection(scope, node) for node in instance.connections[::2]]
    if inner is not None:
        connections = _by_port(connections, inner)
    if (declaration := instance.decl) is None:
        return [("", connections)]
    name = declaration.name.valueText
    if (indices := scope.indices(declaration.dimensions)) is None:
        return [(name, connections)]
    count = scope.reserve(len(indices))
    scope.allowance.spend(count * (len(connections) + len(name) // 64))
    shares = []
    for pin, bits in connections:
        width = len(inner.ports[pin].nets) if inner else 1
        if len(bits) == width * count:
            shares.append([(pin, bits[at * width : (at + 1) * width]) for at in range(count)])
        elif len(bits) in (0, width):
            shares.append([(pin, bits)] * count)
        else:
            raise InputError(f"{len(bits)} bits cannot be shared among the {count} of {name}")
    return [
        (f"{name}[{indices[at]}]", [share[at] for share in shares]) for at in reversed(range(count))
    ]


def _connection(scope: Expressions, node: Node) -> tuple[str, list[int]]:
    kind = node.kind
    if kind is _EMPTY:
        return "", []
    if kind is Kind.WildcardPortConnection:
        raise InputError("connections by .* are not read; name the pins")
    pin = node.name.valueText if kind is _NAMED else ""
    if (expression := node.expr) is None:
        return pin, [] if node.openParen else scope.nets(pin)
    try:  # Nearly every connection is one declared wire.
        plain = expression.expr.expr
        if plain.kind is Kind.IdentifierName:
            return pin, [scope.scalars[plain.identifier.valueText]]
    except AttributeError, KeyError:
        pass
    return pin, [scope.net(bit) for bit in scope.bits(expression)]


def _by_port(connections: Connections, inner: Module) -> Connections:
    if not any(pin for pin, _ in connections):
        if len(connections) > len(inner.ports):
            raise InputError(f"{inner.name} has only {len(inner.ports)} ports")
        return [(port, bits) for port, (_, bits) in zip(inner.ports, connections, strict=False)]
    for pin, _ in connections:
        if pin not in inner.ports:
            raise InputError(f"{inner.name} has no port {pin or 'to connect by position'}")
    return connections
