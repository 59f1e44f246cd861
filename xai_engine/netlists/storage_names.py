"""Flip-flops and latches, known by the names that libraries give them and their pins."""

import re
from collections.abc import Sequence

from xai_engine.netlists.logic import CellType, Role, storage

FLIP_FLOPS = r"(?:ao|async_)?s?e?df(?:f(?:pos|neg)|[abcefhlnpqrstx]*?)"
LATCHES = r"latch|lat[nqrs]*|tlat[nrs]*|la[nqrs]+|dl[hl][qrs]*|dhl|dl[rx][bt][np]|lclk|l[hn]q?"

# The pins of each role that are active high, and those that are active low.
_PINS = {
    Role.DATA: ("D DIN", ""),
    Role.CLOCK: ("CK CLK C CP CLOCK G GATE", "CKN CLKN CLK_N CPN GN GATE_N"),
    Role.RESET: ("R RST RESET CLR CD", "RN RB RSTB RSTN RST_N RESETN RESET_B CLRB CLRN CDN"),
    Role.SET: ("S SET SD", "SN SB SETB SETN SET_B SDN"),
    Role.ENABLE: ("E EN DE", "EB ENB"),
    Role.SCAN_IN: ("SI SDIN SCD TI", ""),
    Role.SCAN_ENABLE: ("SE SSEL SCE TE", ""),
}
_ROLES = {
    pin: (role, bool(low))
    for role, both in _PINS.items()
    for low, pins in enumerate(both)
    for pin in pins.split()
}
_INVERTED = {"Q": False, "QN": True, "QB": True, "Q_N": True}
_FALLING = re.compile(r"s?dffn.*|dfflq.*|sdfl|dll.*")

# The letters after the name give, for these pins, the polarity and the value that R forces.
_YOSYS = {
    "DFF": ("C", "CRV"),
    "DFFE": ("CE", "CRVE"),
    "SDFF": ("CRV",),
    "SDFFE": ("CRVE",),
    "SDFFCE": ("CRVE",),
    "DFFSR": ("CSR",),
    "DFFSRE": ("CSRE",),
    "DLATCH": ("E", "ERV"),
    "DLATCHSR": ("ESR",),
}


def storage_type(name: str, stem: str, pins: Sequence[str], latch: bool) -> CellType | None:
    inputs = sorted(pin for pin in pins if pin.upper() not in _INVERTED)
    outputs = sorted(pin for pin in pins if pin.upper() in _INVERTED)
    if any(pin.upper() not in _ROLES for pin in inputs):
        return None
    controls = {}
    for pin in map(str.upper, inputs):
        role, low = _ROLES[pin]
        if latch and role is Role.ENABLE:
            role, low = Role.CLOCK, low or (pin == "EN" and stem.startswith("ln"))
        falling = role is Role.CLOCK and _FALLING.fullmatch(stem)
        controls[role] = low or bool(falling) or (stem == "dffsr" and pin in ("R", "S"))
    scans = (Role.SCAN_IN in controls) == (Role.SCAN_ENABLE in controls)
    if len(controls) < len(inputs) or not scans or not {Role.DATA, Role.CLOCK} <= controls.keys():
        return None
    inverted = [_INVERTED[pin.upper()] for pin in outputs]
    held = storage(list(controls), list(controls.values()), inverted, latch)
    return CellType(name, held.word, tuple(inputs), tuple(outputs), storage=held)


def yosys_storage_type(name: str) -> CellType | None:
    match = re.fullmatch(r"\$_([A-Z]+)_([NP01]+)_", name)
    if not match:
        return None
    family, letters = match.groups()
    layout = next((one for one in _YOSYS.get(family, ()) if len(one) == len(letters)), None)
    if layout is None:
        return None
    code = dict(zip(layout, letters, strict=True))
    forced = Role.SET if code.pop("V", "0") == "1" else Role.RESET
    latch = family.startswith("DLATCH")
    role_of = {"C": Role.CLOCK, "E": Role.CLOCK if latch else Role.ENABLE}
    roles = [(role_of | {"R": forced, "S": Role.SET})[pin] for pin in code]
    precedence = [Role.RESET, Role.SET]
    precedence.insert(0 if family == "SDFFCE" else 2, Role.ENABLE)
    low = [letter == "N" for letter in code.values()]
    held = storage([*roles, Role.DATA], [*low, False], [False], latch, precedence)
    return CellType(name, held.word, (*code, "D"), ("Q",), storage=held)
