"""The always blocks in which synthesis tools write flip-flops and latches."""

from pyslang.syntax import SyntaxKind as Kind

from xai_engine.netlists.expressions import Expressions, behavioural, fit
from xai_engine.netlists.modules import Formula, Register, Shape
from xai_engine.netlists.scope import Node

_ASSIGNMENTS = (Kind.NonblockingAssignmentExpression, Kind.AssignmentExpression)
_REFUSAL = "an always block that is more than a flip-flop or latch"


def add_registers(scope: Expressions, block: Node) -> None:
    statement, edges = block.statement, {}
    if statement.kind is Kind.TimingControlStatement:
        edges = _edges(scope, getattr(statement.timingControl, "expr", None))
        statement = statement.statement
    values = _run(scope, statement, {})
    for target, value in values.items():
        controls, data = _controls(target, value)
        if edges:
            clocks = edges.keys() - {controls[role][0] for role in controls.keys() - {"enable"}}
            if len(clocks) != 1:
                raise behavioural(_REFUSAL)
            controls["clock"] = (clock := clocks.pop()), edges[clock]
        elif "enable" in controls:
            controls["clock"] = controls.pop("enable")
        else:
            raise behavioural(_REFUSAL)
        controls["data"] = scope.net(data), False
        register = Register(not edges, tuple((role, low) for role, (_, low) in controls.items()))
        shape = Shape("always", (*controls, "out"), None, register)
        nets = [*(net for net, _ in controls.values()), target]
        scope.module.add(shape, scope.module.net_names[target], scope.line, nets)


def _edges(scope: Expressions, event: Node) -> dict[int, bool]:
    """The nets whose edges start the block, and whether each is a falling one."""
    match getattr(event, "kind", None):
        case Kind.ParenthesizedEventExpression:
            return _edges(scope, event.expr)
        case Kind.BinaryEventExpression:
            return _edges(scope, event.left) | _edges(scope, event.right)
        case Kind.SignalEventExpression if event.edge:
            return {scope.net(fit(scope.bits(event.expr), 1)[0]): event.edge.rawText == "negedge"}
    return {}


def _run(scope: Expressions, statement: Node, values: dict[int, Formula]) -> dict[int, Formula]:
    """The value of each assigned net after the statement, given their values before it."""
    scope.allowance.spend(len(values))
    match statement.kind:
        case Kind.SequentialBlockStatement:
            for item in statement.items:
                values = _run(scope, item, values)
            return values
        case Kind.ConditionalStatement:
            test = scope.condition(statement.predicate)
            then = _run(scope, statement.statement, values)
            if statement.elseClause:
                values = _run(scope, statement.elseClause.clause, values)
            return {
                net: new if (new := then.get(net, net)) is (old := values.get(net, net))
                else ("mux", test, new, old)
                for net in then | values
            }  # fmt: skip
        case Kind.ExpressionStatement if statement.expr.kind in _ASSIGNMENTS:
            targets, source = scope.targets(statement.expr.left), statement.expr.right
            if source.kind is Kind.TimingControlExpression:
                source = source.expr
            bits = fit(scope.bits(source, len(targets)), len(targets))
            blocking = statement.expr.kind is Kind.AssignmentExpression
            if not (blocking and any(isinstance(bit, int) and bit in values for bit in bits)):
                return values | dict(zip(targets, bits, strict=True))
    raise behavioural(_REFUSAL)


def _controls(target: int, value: Formula) -> tuple[dict[str, tuple[int, bool]], int]:
    """Peels resets, sets and an enable off a value, which must leave one net as the data."""
    controls: dict[str, tuple[int, bool]] = {}
    while not isinstance(value, int):
        match value:
            case ("mux", test, then, held) if held == target:
                role, value = "enable", then
            case ("mux", test, 0 | 1 as forced, value):
                role = "set" if forced else "reset"
            case _:
                raise behavioural(_REFUSAL)
        match test:
            case int(net) | ("not", int(net)) if role not in controls:
                controls[role] = net, isinstance(test, tuple)
            case _:
                raise behavioural(_REFUSAL)
    return controls, value
