"""Which gates a question is about when it names none, or only one of two."""

import re
from dataclasses import replace

from assistant.understanding.netlists import wordings
from assistant.understanding.netlists.gates import Focus, Pointed, part_in
from knowledgebase.netlists.design_facts import MOST_LISTED

_ON_A_DECISION = {"why", "why_not", "confidence", "dispute"}
_ALWAYS_OF_A_GATE = {"what_if", "how_to_change", "similar", "data.gate", "data.measure"}
_OF_EITHER = {"predict", "predict.lines", "data.reach", "data.rarity"}
_THIS_GATE = re.compile(
    r"\b(?:(?:this|that|same) (?:one|gate|cell|instance|suspect|flip|flop|signal|net)|its\b)"
)
_IT = re.compile(r"\b(?:it|this|that|here)\b")
_THE_DESIGN = re.compile(
    r"\b(?:design|netlist|circuit|chip|file|module|nothing|anything|no trojans?|overall|gates"
    r"|suspects|findings)\b"
)
_THE_SUSPECTS = re.compile(
    r"\b(?:(?:the|this|that) (?:trojan|backdoor|payload|trigger)|they|them|these|those|suspects"
    r"|gates|lines|should i|i start)\b"
)
_SEVERAL = re.compile(r"\b(?:they|them|their|these|those|both|each|two)\b")
_PAGE = 10


def leans_on_a_gate(text: str) -> bool:
    """Whether it may go on about the gate under discussion."""
    return not _THE_DESIGN.search(text)


def gates_meant(kind: str, text: str, pointed: Pointed, focus: Focus | None) -> list[str]:
    """The gates that are named, or else those that the conversation stands at."""
    if focus is None or pointed.beyond:
        return pointed.rows
    if kind == "why.compare" or (kind == "data.gate" and wordings.JOINS_TWO.search(text)):
        return _pair(text, pointed, focus)
    if kind == "predict.further":
        return _further(text, focus)
    return pointed.rows or focus.netlist.names(_implied(kind, text, focus))


def _implied(kind: str, text: str, focus: Focus) -> list[int]:
    netlist = focus.netlist
    if focus.cells[1:] and kind == "data.reach":
        return []
    if focus.cells[1:] and not _SEVERAL.search(text):
        # After a comparison, "it" is a suspect sooner than the gate that it was set beside.
        focus = replace(focus, cells=[min(focus.cells, key=netlist.ranks.__getitem__)])
    if kind in _ON_A_DECISION | _ALWAYS_OF_A_GATE:
        if 0 < (number := wordings.group_in(text)) <= len(netlist.found.suspects):
            return netlist.found.suspects[number - 1].cells[:1]
        if part := part_in(text, netlist):
            return part
        if kind in _ALWAYS_OF_A_GATE or _THIS_GATE.search(text):
            return focus.current
        if _THE_DESIGN.search(text) and not (kind == "why" and netlist.flagged):
            return []
        wants_one = netlist.flagged or kind == "why_not"
        return focus.current if wants_one and kind != "dispute" else focus.cells
    if kind in {*_OF_EITHER, "importance", "mistakes", "data.taps"} and _THIS_GATE.search(text):
        return focus.current
    if kind in _OF_EITHER:
        return [] if _THE_SUSPECTS.search(text) else focus.cells
    decided = _IT.search(text) or re.search(r"\b(?:was|mattered|counted|contributed)\b", text)
    return focus.cells if kind == "importance" and decided else []


def _pair(text: str, pointed: Pointed, focus: Focus) -> list[str]:
    """One that is named is set beside the gate last spoken of."""
    netlist, named = focus.netlist, pointed.rows
    if named[1:]:
        return named
    if not named and re.search(r"\b(?:top|first)\b", text):
        return netlist.names(netlist.found.ranking[: wordings.count_in(text) or 2].tolist())
    if not named and focus.cells[1:]:
        return netlist.names(focus.cells)
    known = [*focus.cells, *focus.earlier, *netlist.found.ranking[:2].tolist()]
    taken = set(map(netlist.cell_of, named))
    others = [cell for cell in dict.fromkeys(known) if cell not in taken]
    return [*netlist.names(others[: 2 - len(named)]), *named]


def _further(text: str, focus: Focus) -> list[str]:
    """The next stretch of the ranking: as long as is asked for, or the other flagged gates."""
    netlist = focus.netlist
    left = max(len(netlist.flagged) - focus.listed, 0)
    count = min(wordings.count_in(text) or left or _PAGE, MOST_LISTED)
    return netlist.names(netlist.found.ranking[focus.listed :][:count].tolist())
