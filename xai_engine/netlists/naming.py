"""What a cell computes, known from the names that common libraries give it and its pins."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, islice

from xai_engine.netlists.formulas import gate_type, parse_formula
from xai_engine.netlists.logic import CellType
from xai_engine.netlists.modules import Formula
from xai_engine.netlists.storage_names import (
    FLIP_FLOPS,
    LATCHES,
    storage_type,
    yosys_storage_type,
)

POWER = re.compile(r"V(?:DD|SS|CC)[A-Z]?|VPWR|VGND|V[NP][BW]|GND|KAPWR", re.IGNORECASE)

_LIBRARY = r"(?:\w+__|sg13g2_|saed[a-z]*14_)?"
_STRENGTH = r"(?:_?x(?:l|p?\d+(?:p\d+)?)[a-z]{0,4}|s\d+|_?d\d+(?:bwp\w*)?|_\d+)(?:_\w+)?"
_OUTPUT = re.compile(r"[YZXOQ]N?|OUT|ECK|GCL?K|HI|LO|[HL]|L_HI|L_LO")
_INPUT = re.compile(r"(?:DIN|INP?|[A-I])\d*(?:_?N)?")
_SELECT = re.compile(r"(?:S|SEL|SIN)\d?")
_ENABLES = {"E": False, "OE": False, "TE": False, "ENB": False, "EN": False}
_ENABLES |= {"TE_B": True, "OEN": True, "EB": True, "OEB": True}
_YOSYS = {
    "BUF": "A",
    "NOT": "!A",
    "AND": "A B",
    "NAND": "!(A B)",
    "OR": "A|B",
    "NOR": "!(A|B)",
    "XOR": "A^B",
    "XNOR": "!(A^B)",
    "ANDNOT": "A !B",
    "ORNOT": "A|!B",
    "MUX": "A !S|B S",
    "NMUX": "!(A !S|B S)",
    "MUX4": "A !S !T|B S !T|C !S T|D S T",
    "MUX8": "(A !S !T|B S !T|C !S T|D S T) !U|(E !S !T|F S !T|G !S T|H S T) U",
    "AOI3": "!(A B|C)",
    "OAI3": "!((A|B) C)",
    "AOI4": "!(A B|C D)",
    "OAI4": "!((A|B)(C|D))",
    "TBUF": "A E",
}

type Rule = Callable[[re.Match[str], list[str]], tuple[str, Formula] | None]
"""Gives a word and the formula, from the name and the inputs in natural order, if they fit."""


def has_strength(name: str) -> bool:
    """Whether a name is marked as a library's, as NAND2X1 is and mux2 is not."""
    return name.startswith("$_") or any(
        match["strength"] for pattern in _PATTERNS if (match := _match(pattern, name))
    )


def named_type(name: str, pins: Sequence[str]) -> CellType | None:
    """None unless both the name and the pins follow a known convention."""
    pins = sorted((pin for pin in pins if not POWER.fullmatch(pin)), key=_natural)
    if name.startswith("$_"):
        return _yosys_type(name)
    for pattern, latch in ((FLIP_FLOPS, False), (LATCHES, True)):
        if match := _match(pattern, name):
            return storage_type(name, match["stem"], pins, latch)
    for pattern, build in _SEVERAL_OUTPUTS.items():
        if match := _match(pattern, name):
            return build(name, match["stem"], pins)
    outputs = [pin for pin in pins if _OUTPUT.fullmatch(pin.upper())]
    inputs = [pin for pin in pins if pin not in outputs]
    for pattern, rule in _RULES.items():
        if len(outputs) <= 1 and (match := _match(pattern, name)) and (fit := rule(match, inputs)):
            return gate_type(name, inputs, {outputs[0] if outputs else "Y": fit[1]}, fit[0])
    return None


def _match(pattern: str, name: str) -> re.Match[str] | None:
    whole = rf"{_LIBRARY}(?P<stem>{pattern})(?P<strength>{_STRENGTH})?"
    return re.fullmatch(whole, name.lower()) if len(name) < 100 else None


def _natural(pin: str) -> list[str]:
    return [part.zfill(4) for part in re.split(r"(\d+)", pin.upper())]


def _not(formula: Formula, inverted: object = True) -> Formula:
    return ("not", formula) if inverted else formula


def _literals(match: re.Match[str], inputs: list[str], count: int) -> list[Formula] | None:
    """A B in a name, as in NAND2B, says that the pins that end in N are inverted."""
    if len(inputs) != count or not all(_INPUT.fullmatch(pin.upper()) for pin in inputs):
        return None
    inverted = [bool(re.fullmatch(r"[A-D]\d*_?N", pin.upper())) for pin in inputs]
    if any(inverted) != bool(re.search(r"\db", match["stem"])):
        return None
    return [_not(pin, low) for pin, low in zip(inputs, inverted, strict=True)]


def _plain(operator: str, inverted: bool) -> Rule:
    def rule(match: re.Match[str], inputs: list[str]) -> tuple[str, Formula] | None:
        digits = re.search(r"\d+", match["stem"])
        literals = _literals(match, inputs, int(digits[0]) if digits else max(len(inputs), 2))
        return (match["stem"].upper(), _not((operator, *literals), inverted)) if literals else None

    return rule


def _fixed(word: str, text: str) -> Rule:
    """In the formula, a, b and c are the inputs in order."""

    def rule(match: re.Match[str], inputs: list[str]) -> tuple[str, Formula] | None:
        if len(inputs) != len(set(re.findall("[a-e]", text))):
            return None
        if not all(re.fullmatch(r"[A-Za-z]\w*", pin) for pin in inputs):
            return None
        return word, parse_formula(re.sub("[a-e]", lambda m: inputs[ord(m[0]) - 97], text))

    return rule


def _two_levels(match: re.Match[str], inputs: list[str]) -> tuple[str, Formula] | None:
    """AOI221 and its kin. Pins are grouped by letter, as A0 A1 B0 are, or else in their order."""
    stem = match["stem"]
    sizes = [int(digit) for digit in re.findall(r"\d", stem)]
    if not (literals := _literals(match, inputs, sum(sizes))):
        return None
    lettered = [len(list(pins)) for _, pins in groupby(inputs, lambda pin: pin[0].upper())]
    if 1 < len(lettered) < len(inputs) and sorted(lettered) != sorted(sizes):
        return None
    inner, outer = ("and", "or") if stem[0] == "a" else ("or", "and")
    rest = iter(literals)
    groups = [
        (inner, *islice(rest, n)) for n in (lettered if len(lettered) == len(sizes) else sizes)
    ]
    word = ("AO" if inner == "and" else "OA") + "I" * ("i" in stem) + "".join(map(str, sizes))
    return word, _not((outer, *groups), "i" in stem)


def _multiplexer(match: re.Match[str], inputs: list[str]) -> tuple[str, Formula] | None:
    selects = [pin for pin in inputs if _SELECT.fullmatch(pin.upper())]
    level: list[Formula] = [pin for pin in inputs if _INPUT.fullmatch(pin.upper())]
    ways = int(re.findall(r"\d", match["stem"])[0])
    if not (len(level) == ways == len(inputs) - len(selects) and ways <= 2 ** len(selects) <= 8):
        return None
    if match["stem"] == "mux41":  # SAED counts its selects from the top.
        selects.reverse()
    for select in selects:
        pairs = zip(level[::2], level[1::2], strict=False)
        level = [*(("mux", select, high, low) for low, high in pairs), *level[len(level) & ~1 :]]
    # The Oklahoma State libraries' MUX2X1 inverts, and passes A when S is 1.
    if match["stem"] == "mux2" and inputs == ["A", "B", "S"] and match["strength"] == "x1":
        return "inverting multiplexer", ("not", ("mux", "S", "A", "B"))
    inverted = "i" in match["stem"] or match["stem"].endswith("n")
    return "inverting multiplexer" if inverted else "multiplexer", _not(level[0], inverted)


def _tristate(match: re.Match[str], inputs: list[str]) -> tuple[str, Formula] | None:
    enables = [pin for pin in inputs if pin.upper() in _ENABLES]
    if len(inputs) != 2 or len(enables) != 1:
        return None
    (enable,), (data,) = enables, set(inputs) - set(enables)
    nangate = enable == "EN" and (match["strength"] or "").startswith("_x")
    osu = enable == "EN" and re.fullmatch(r"tbufx\d", match[0])
    low = _ENABLES[enable.upper()] or nangate
    return "", ("tri", _not(enable, low), _not(data, "inv" in match["stem"] or osu))


def _adder(name: str, stem: str, pins: Sequence[str]) -> CellType | None:
    half = bool(re.match("h|addh|cmpr22", stem))
    sums = [pin for pin in pins if re.fullmatch(r"S[ON]?|SUM|OUTS|YS", pin.upper())]
    carries = [pin for pin in pins if re.fullmatch(r"CON?|COUT|C1|OUTC|YC", pin.upper())]
    inputs = [pin for pin in pins if pin not in sums + carries]
    if len(inputs) != (2 if half else 3) or any(pin.upper().endswith("_N") for pin in inputs):
        return None
    pairs = [("and", inputs[at - 1], inputs[at]) for at in range(len(inputs))]
    formulas = dict.fromkeys(sums, ("xor", *inputs)) | dict.fromkeys(carries, ("or", *pairs))
    outputs = {pin: _not(formula, pin.upper()[-1] == "N") for pin, formula in formulas.items()}
    return gate_type(name, inputs, outputs, "half adder" if half else "full adder")


def _decoder(name: str, stem: str, pins: Sequence[str]) -> CellType | None:
    outputs = [pin for pin in pins if re.fullmatch(r"[QY]\d", pin.upper())]
    inputs = [pin for pin in pins if pin not in outputs]
    if len(inputs) != int(stem[3]) or len(outputs) != int(stem[4]):
        return None
    formulas: dict[str, Formula] = {
        output: ("and", *(_not(pin, ~row >> bit & 1) for bit, pin in enumerate(inputs[::-1])))
        for row, output in enumerate(outputs)
    }
    return gate_type(name, inputs, formulas, "decoder")


def _constants(name: str, stem: str, pins: Sequence[str]) -> CellType | None:
    outputs = {pin: parse_formula(str(int(pin == "HI"))) for pin in pins}
    return gate_type(name, (), outputs, "constants") if set(pins) <= {"HI", "LO"} else None


def _filler(name: str, stem: str, pins: Sequence[str]) -> CellType | None:
    return gate_type(name, pins, {}, "filler") if len(pins) <= 1 else None


def _yosys_type(name: str) -> CellType | None:
    if (stem := name[2:-1]) not in _YOSYS:
        return yosys_storage_type(name)
    formula = ("tri", "E", "A") if stem == "TBUF" else parse_formula(_YOSYS[stem])
    return gate_type(name, sorted(set(re.findall(r"\w", _YOSYS[stem]))), {"Y": formula}, stem)


_RULES: dict[str, Rule] = {
    r"(?:clk|ck)?(?:and|an)\d*b*": _plain("and", False),
    r"(?:clk|ck)?(?:nand|h?nnd|nd)\d*b*": _plain("and", True),
    r"(?:clk)?or\d*b*": _plain("or", False),
    r"(?:clk)?(?:nori?|nr)\d*b*": _plain("or", True),
    r"(?:clk|ck)?(?:xor|eo)\d*": _plain("xor", False),
    r"(?:xnor|xnr)\d*": _plain("xor", True),
    r"(?:clk|ck|ao)?inv(?:lp|dc)?|not|ibuff|bufinv|h?ib?1|ckn": _fixed("", "!a"),
    r"(?:clk|ck|ao|n)?buff?|clkbuf\d|bufbuf|h?nb1|ckb|hb\d|ls(?:dn|up)(?:ss)?": _fixed("", "a"),
    r"(?:dly|del(?:ln)?|dlygate|dlymetal|clkdlybuf)\d+(?:sd?\d+)*s?": _fixed("", "a"),
    r"(?:aoi?|oai?)\d(?:bb)?\d+b?|a\d(?:bb)?\d+b?oi?|o\d(?:bb)?\d+b?ai?": _two_levels,
    r"aoai1112": _fixed("AOAI1112", "!(a b (c|d e))"),
    r"oaoi1112": _fixed("OAOI1112", "!(a|b|c (d|e))"),
    r"aoai122": _fixed("AOAI122", "!(a (b c|d e))"),
    r"a2o1a1i": _fixed("AOAI211", "!((a b|c) d)"),
    r"o2a1o1i": _fixed("OAOI211", "!((a|b) c|d)"),
    r"maj3?": _fixed("majority gate", "a b|b c|a c"),
    r"maji3?": _fixed("minority gate", "!(a b|b c|a c)"),
    r"(?:clk|ck)?(?:mu?xi?[2348]1?[in]?|mxi?t[24])": _multiplexer,
    r"dsmxc31": _fixed("multiplexer", "!a b|a c"),
    r"t(?:n?buff?|inv)|ebufn|einv[np]|buf[tz]|invz": _tristate,
    r"isoland(?:ao)?|lpflow_(?:isobufsrc|inputiso0p)": _fixed("isolation cell", "a !b"),
    r"isolor(?:ao)?|lpflow_inputiso1p": _fixed("isolation cell", "a|b"),
    r"ls(?:dn|up)en(?:ss)?": _fixed("level shifter", "a|!b"),
    r"ls(?:dn|up)encl(?:ss)?": _fixed("level shifter", "a b"),
    r"clkgate|dlclkp|tlatnca": _fixed("clock gate", "a b"),
    r"clkgatetst|sdlclkp|tlatntsca|cglppr|cklnq|icg": _fixed("clock gate", "a (b|c)"),
    r"tie(?:hi?|1)|logic1": _fixed("", "1"),
    r"tie(?:lo?|0)|logic0": _fixed("", "0"),
}
_SEVERAL_OUTPUTS = {
    r"[fh]add1?|add[fh]h?|[fh]a1?|fah|cmpr[23]2": _adder,
    r"dec(?:24|38)": _decoder,
    r"conb": _constants,
    r"(?:sh)?fill(?:er|cell)?\d*|de?cap\d*|tap(?:cell|v\w+?)?|antenna|diode": _filler,
}
_PATTERNS = (FLIP_FLOPS, LATCHES, *_RULES, *_SEVERAL_OUTPUTS)
