"""Structural Verilog, parsed by slang, as modules."""

import re
from collections.abc import Iterator

from pyslang import DiagnosticEngine, SourceManager
from pyslang.syntax import SyntaxKind as Kind
from pyslang.syntax import SyntaxTree

from xai_engine.errors import InputError
from xai_engine.netlists import instances
from xai_engine.netlists.expressions import Expressions, behavioural
from xai_engine.netlists.limits import MAX_DEPTH, MAX_MACRO
from xai_engine.netlists.modules import Module, Port, Shape
from xai_engine.netlists.registers import add_registers
from xai_engine.netlists.scope import Allowance, Node, Refusal

# These are renamed before parsing, so that slang never acts on them. It reports the new name as
# unknown, except in a comment or a branch of `ifdef that is not taken.
_SHORT_MACRO = rf"[ \t]+\w+(?:[ \t][^`\\\n/\"]{{0,{MAX_MACRO}}})?(?://[^\\\n]*)?$"
_REFUSED = re.compile(rf"`(?=(?:include|line|pragma|define(?!{_SHORT_MACRO}))\b)", re.MULTILINE)
_REASONS = {
    "include": "`include is not followed; put the whole design in one file",
    "define": f"a macro must be one line of at most {MAX_MACRO} characters, "
    "with no arguments and no other macros",
    "line": "`line is not read",
    "pragma": "`pragma is not read",
}
_ALWAYS = (Kind.AlwaysBlock, Kind.AlwaysFFBlock, Kind.AlwaysLatchBlock)
_IGNORED = (Kind.SpecifyBlock, Kind.SpecparamDeclaration, Kind.EmptyMember, Kind.DefParam)
_DECLARATIONS = (Kind.NetDeclaration, Kind.DataDeclaration)
_SUPPLIES = {"supply0": 0, "supply1": 1}

type Overrides = tuple[tuple[str | int, int | None], ...]


def parse_modules(text: str) -> list[Module]:
    """The modules that nothing uses and all those below them, each after those that it uses."""
    sources = SourceManager()
    try:
        tree = SyntaxTree.fromText(_REFUSED.sub("`refused_", text), sources)
    except RuntimeError as error:
        raise InputError("its brackets or statements are nested too deeply") from error
    for diagnostic in tree.diagnostics:
        if diagnostic.isError():
            message = DiagnosticEngine(sources).formatMessage(diagnostic)
            refused = re.search(rf"`refused_({'|'.join(_REASONS)})", message)
            cause = _REASONS[refused[1]] if refused else f"syntax error: {message[:200]}"
            raise InputError(f"line {sources.getLineNumber(diagnostic.location)}: {cause}")
    try:
        return _Elaboration(tree.root, sources, Allowance(len(text))).modules()
    except Refusal as error:
        raise InputError(str(error)) from error


class _Elaboration:
    def __init__(self, root: Node, sources: SourceManager, allowance: Allowance) -> None:
        self._sources, self._allowance = sources, allowance
        self._definitions: dict[str, Node] = {}
        for member in root.members if root.kind is Kind.CompilationUnit else [root]:
            if member.kind is Kind.ModuleDeclaration:
                name = member.header.name
                if self._definitions.setdefault(name.valueText, member) is not member:
                    line = sources.getLineNumber(name.location)
                    raise InputError(f"line {line}: module {name.valueText} is defined twice")
        self._modules: list[Module] = []
        self._shapes: dict[tuple[str, Overrides], Shape] = {}
        self._open: list[str] = []

    def modules(self) -> list[Module]:
        if not self._definitions:
            raise InputError("it holds no Verilog module")
        used = {
            member.type.valueText
            for definition in self._definitions.values()
            for member in definition.members
            if member.kind is Kind.HierarchyInstantiation
        } if len(self._definitions) > 1 else set()  # fmt: skip
        for name in [name for name in self._definitions if name not in used] or self._definitions:
            self._modules[self._shape(name, ()).module or 0].root = True
        return self._modules

    def _shape(self, name: str, overrides: Overrides) -> Shape:
        if name in self._open:
            raise Refusal(f"module {name} contains itself")
        if len(self._open) >= MAX_DEPTH:
            raise Refusal(f"it is beyond the limit of {MAX_DEPTH} levels of hierarchy")
        if (name, overrides) not in self._shapes:
            self._open.append(name)
            module = self._module(name, overrides)
            self._open.pop()
            self._shapes[name, overrides] = Shape(name, module.pins(), len(self._modules))
            self._modules.append(module)
        return self._shapes[name, overrides]

    def _module(self, name: str, overrides: Overrides) -> Module:
        """Declarations come first, so that ports are known even if the body cannot be read."""
        header, members = self._definitions[name].header, self._definitions[name].members
        self._allowance.spend(100 + len(members))
        scope = Expressions(Module(name), self._allowance)
        try:
            self._locate(scope, header.name)
            _set_parameters(scope, header, members, dict(overrides))
            self._ports(scope, header, members)
            body = []
            for member in members:
                if member.kind not in _DECLARATIONS or self._declare(scope, member):
                    body.append(member)
            for member in body:
                self._member(scope, member)
        except InputError as error:
            scope.module.problem = f"line {scope.line}: {error}"
        except RecursionError:
            scope.module.problem = f"line {scope.line}: this is nested too deeply"
        built = scope.module
        self._allowance.spend(len(built.net_names) + len(built.cell_names) + len(built.cell_nets))
        return built

    def _locate(self, scope: Expressions, token: Node) -> None:
        scope.line = self._sources.getLineNumber(token.location)

    def _ports(self, scope: Expressions, header: Node, members: list[Node]) -> None:
        listed = getattr(header.ports, "ports", [])[::2]
        declared: dict[str, Port] = {}
        direction, indices = "inout", None
        for head, declarator in _port_declarators(listed, members):
            self._locate(scope, declarator.name)
            dimensions = getattr(getattr(head, "dataType", None), "dimensions", [])
            if getattr(head, "direction", None):  # Otherwise it is like the port before it.
                direction, indices = head.direction.rawText, None
            indices = _indices(scope, dimensions, declarator) or indices
            name = declarator.name.valueText
            declared[name] = Port(direction, scope.declare(name, indices))
        for port in listed:
            if port.kind is Kind.ImplicitAnsiPort:
                name = port.declarator.name.valueText
                scope.module.ports[name] = declared[name]
            elif (expression := getattr(port, "expr", None)) is not None:
                parts = getattr(expression, "references", [expression])[::2][::-1]
                nets = []
                for part in parts:
                    if part.kind is not Kind.PortReference:
                        raise InputError("this form of port is not read")
                    if (name := part.name.valueText) not in declared:
                        raise InputError(f"port {name} is declared as neither input nor output")
                    whole = declared[name].nets
                    nets += scope.select(name, part.select.selector) if part.select else whole
                outer = port.name.valueText if port.kind is Kind.ExplicitNonAnsiPort else name
                scope.module.ports[outer] = Port(declared[name].direction, nets)

    def _declare(self, scope: Expressions, member: Node) -> bool:
        """Whether it also assigns a value. That of a reg is only its first, and is left out."""
        self._locate(scope, member.semi)
        dimensions, assigns = getattr(member.type, "dimensions", []), False
        wire = member.kind is Kind.NetDeclaration
        supply = _SUPPLIES.get(member.netType.rawText) if wire else None
        for declarator in member.declarators[::2]:
            nets = scope.declare(declarator.name.valueText, _indices(scope, dimensions, declarator))
            assigns |= declarator.initializer is not None
            if supply is not None:
                for net in nets:
                    scope.module.assignments.extend((net, supply, scope.line))
        return assigns and wire

    def _member(self, scope: Expressions, member: Node) -> None:
        kind = member.kind
        if kind is Kind.HierarchyInstantiation or kind is Kind.PrimitiveInstantiation:
            self._instances(scope, member)
        elif kind is Kind.ContinuousAssign:
            self._locate(scope, member.assign)
            for assignment in member.assignments[::2]:
                scope.assign(scope.targets(assignment.left), assignment.right)
        elif kind is Kind.NetDeclaration:
            for declarator in member.declarators[::2]:
                if declarator.initializer is not None:
                    self._locate(scope, declarator.name)
                    scope.assign(scope.nets(declarator.name.valueText), declarator.initializer.expr)
        elif kind in _ALWAYS:
            self._locate(scope, member.keyword)
            add_registers(scope, member)
        elif kind not in (*_IGNORED, Kind.PortDeclaration, Kind.ParameterDeclarationStatement):
            self._locate(scope, word := member.getFirstToken())
            raise behavioural(f"what begins with '{word.rawText[:40]}'")

    def _instances(self, scope: Expressions, member: Node) -> None:
        self._locate(scope, token := member.type)
        name = token.valueText
        primitive = member.kind is Kind.PrimitiveInstantiation and token.kind.name != "Identifier"
        for number, instance in enumerate(member.instances[::2]):
            if number:
                self._locate(scope, instance.openParen)
            if primitive:
                instances.add_primitive(scope, name, instance)
            elif name in self._definitions:
                shape = self._shape(name, _overrides(scope, getattr(member, "parameters", None)))
                inner = self._modules[shape.module or 0]
                if inner.problem and not inner.ports:
                    raise Refusal(inner.problem)
                instances.add_module(scope, inner, shape, instance)
            else:
                instances.add_cell(scope, name, instance)


def _port_declarators(listed: list[Node], members: list[Node]) -> Iterator[tuple[Node, Node]]:
    for port in listed:
        if port.kind is Kind.ImplicitAnsiPort:
            yield port.header, port.declarator
    for member in members:
        if member.kind is Kind.PortDeclaration:
            for declarator in member.declarators[::2]:
                yield member.header, declarator


def _indices(scope: Expressions, dimensions: list[Node], declarator: Node) -> range | None:
    if (unpacked := declarator.dimensions) and dimensions:
        raise behavioural("a memory")
    return scope.indices(dimensions or unpacked)


def _overrides(scope: Expressions, given: Node) -> Overrides:
    return tuple(
        (one.name.valueText if hasattr(one, "name") else place, scope.constant(one.expr))
        for place, one in enumerate(given.parameters[::2] if given else ())
    )


def _set_parameters(
    scope: Expressions, header: Node, members: list[Node], overrides: dict[str | int, int | None]
) -> None:
    declarations = header.parameters.declarations[::2] if header.parameters else []
    declarations += [m.parameter for m in members if m.kind is Kind.ParameterDeclarationStatement]
    place = 0
    for declaration in declarations:
        for declarator in declaration.declarators[::2]:
            name = declarator.name.valueText
            value = scope.constant(getattr(getattr(declarator, "initializer", None), "expr", None))
            if declaration.keyword.rawText != "localparam":
                value = overrides.get(name, overrides.get(place, value))
                place += 1
            scope.parameters[name] = value
