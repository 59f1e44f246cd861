"""A drawing of the gates around one gate, two steps back and two ahead."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from xai_engine.arrays import Mask
from xai_engine.netlists.circuit import ONE, Circuit
from xai_engine.netlists.logic import Role

_STEPS, _MOST_IN_COLUMN, _LONGEST_NAME = 2, 8, 17
_WIDTH, _HEIGHT, _ACROSS, _DOWN, _MARGIN = 116, 36, 150, 46, 8
_INK, _FAINT = "#111827", "#6b7280"
_SUSPECT, _NORMAL, _PORT = ("#fde0c2", "#c2410c"), ("#f3f4f6", _FAINT), ("white", "#0369a1")
_SCAN = (Role.SCAN_IN, Role.SCAN_ENABLE)
_GLOBAL = (Role.CLOCK, Role.RESET, Role.SET)


class _Box(NamedTuple):
    name: str
    word: str
    cell: int | None = None


def drawing(circuit: Circuit, cell: int, flagged: Mask) -> str:
    """SVG. Signals run from left to right."""
    columns: dict[int, list[_Box]] = {0: [_cell_box(circuit, cell)]}
    wires: list[tuple[int, _Box, _Box]] = []
    for way, beyond in ((-1, _sources), (1, _sinks)):
        for step in range(way, way * (_STEPS + 1), way):
            pairs = [
                (near, far)
                for near in columns.get(step - way, ())
                if near.cell is not None
                for far in beyond(circuit, near.cell)
            ]
            if not pairs:
                break
            found = list(dict.fromkeys(far for _, far in pairs))
            kept = sorted(found, key=lambda box: box.cell is None or not flagged[box.cell])
            shown = set(kept[: _MOST_IN_COLUMN - (len(found) > _MOST_IN_COLUMN)])
            rest = _Box(f"{len(found) - len(shown):,} more", "not drawn")
            columns[step] = [box for box in found if box in shown] + [rest] * (
                len(found) > len(shown)
            )
            for near, far in dict.fromkeys(
                (near, far if far in shown else rest) for near, far in pairs
            ):
                wires.append((step, far, near) if way < 0 else (step - 1, near, far))
    return _svg(columns, wires, flagged)


def _cell_box(circuit: Circuit, cell: int) -> _Box:
    return _Box(circuit.cell_names[cell], circuit.type_of(cell).word, cell)


def _roles(circuit: Circuit, cell: int) -> Iterator[tuple[int, Role]]:
    held, nets = circuit.type_of(cell).storage, circuit.inputs_of(cell).tolist()
    return zip(nets, held.roles if held else [Role.DATA] * len(nets), strict=True)


def _sources(circuit: Circuit, cell: int) -> Iterator[_Box]:
    for net, role in _roles(circuit, cell):
        driver = int(circuit.drivers[net])
        if role in _SCAN or (role in _GLOBAL and driver < 0):
            continue
        if driver >= 0:
            yield _cell_box(circuit, driver)
        elif net <= ONE:
            yield _Box(str(net), "constant")
        else:
            yield _Box(
                circuit.net_names[net], "input" if net in circuit.primary_inputs else "undriven"
            )


def _sinks(circuit: Circuit, cell: int) -> Iterator[_Box]:
    for net in circuit.outputs_of(cell).tolist():
        if net in circuit.primary_outputs:
            yield _Box(circuit.net_names[net], "output")
        for reader in circuit.readers_of(net).tolist():
            if any(read == net and role not in _SCAN for read, role in _roles(circuit, reader)):
                yield _cell_box(circuit, reader)


def _svg(columns: dict[int, list[_Box]], wires: list[tuple[int, _Box, _Box]], flagged: Mask) -> str:
    rows = max(map(len, columns.values()))
    width = (len(columns) - 1) * _ACROSS + _WIDTH + 2 * _MARGIN
    height = (rows - 1) * _DOWN + _HEIGHT + 2 * _MARGIN
    places = {
        (step, box): (
            _MARGIN + (step - min(columns)) * _ACROSS,
            _MARGIN + (row + (rows - len(boxes)) / 2) * _DOWN,
        )
        for step, boxes in columns.items()
        for row, box in enumerate(boxes)
    }
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    svg.attrib |= {"width": str(width), "height": str(height), "font-family": "sans-serif"}
    for step, source, sink in wires:
        (x1, y1), (x2, y2) = places[step, source], places[step + 1, sink]
        x1, y1, y2, bend = x1 + _WIDTH, y1 + _HEIGHT / 2, y2 + _HEIGHT / 2, x2 - 19
        path = f"M{x1} {y1} C{bend} {y1} {bend} {y2} {x2 - 5} {y2} H{x2} l-5 -3 m5 3 l-5 3"
        _add(svg, "path", d=path, fill="none", stroke=_FAINT)
    for (step, box), (x, y) in places.items():
        is_cell = box.cell is not None
        fill, stroke = (_SUSPECT if flagged[box.cell] else _NORMAL) if is_cell else _PORT
        frame = {"x": x, "y": y, "width": _WIDTH, "height": _HEIGHT, "rx": 4 if is_cell else 18}
        _add(svg, "rect", **frame, fill=fill, stroke=stroke, stroke_width=1 if step else 3)
        middle = {"x": x + _WIDTH / 2, "text_anchor": "middle"}
        name = _add(svg, "text", **middle, y=y + 15, font_size=11, fill=_INK)
        name.text = _short(box.name)
        if len(name.text) > 14:
            name.attrib |= {"textLength": str(_WIDTH - 10), "lengthAdjust": "spacingAndGlyphs"}
        _add(svg, "text", **middle, y=y + 29, font_size=10, fill=_FAINT).text = box.word
    return tostring(svg, "unicode")


def _add(svg: Element, tag: str, **attributes: object) -> Element:
    return SubElement(svg, tag, {key.replace("_", "-"): str(v) for key, v in attributes.items()})


def _short(name: str) -> str:
    """Long names tend to differ at their ends."""
    name = "".join(letter if letter.isprintable() else "?" for letter in name)
    return name if len(name) <= _LONGEST_NAME + 3 else f"{name[:5]}…{name[3 - _LONGEST_NAME :]}"
