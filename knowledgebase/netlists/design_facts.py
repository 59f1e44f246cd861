"""Facts about a whole netlist: its suspects, and faults in its wiring."""

from collections.abc import Sequence, Sized
from dataclasses import replace

from knowledgebase.facts import Fact, Sheet
from knowledgebase.netlists.context import CellLibrary, Netlist
from knowledgebase.wording import amount, percent, some_of
from xai_engine.netlists.model import NetlistModel

MOST_LISTED = 100
_CLOSEST, _NAMED, _IN_SHEET = 3, 5, 15

NOT_PROOF = Fact(
    "case:clean",
    "Finding nothing does not prove that a design is clean: I know only the kinds of Trojan that "
    "I was trained on.",
)


def synthetic(model: NetlistModel) -> Fact | None:
    text = (
        "This is the demo model, trained and tested only on synthetic circuits with made-up "
        "Trojans, so its figures say little about real designs."
    )
    return Fact("case:synthetic", text) if model.synthetic else None


def taught(netlist: Netlist) -> Fact | None:
    """A training design is known by its gates, in their order, whatever its file is called."""
    model, size, start = netlist.model, len(netlist.circuit), 0
    for design in model.designs:
        theirs, start = model.training.values[start : start + design.gates], start + design.gates
        if (
            design.gates == size
            and (model.points(theirs) == model.points(netlist.found.values)).all()
        ):
            text = f"This netlist measures the same as my training design {design.name}"
            return Fact("case:taught", f"{text}, so it is no fair test of me.")
    return None


def library(cells: CellLibrary) -> Fact:
    return Fact(
        "help:library",
        f"I have read {amount(len(cells.cells), 'cell type')} from {cells.name}, and will use them "
        "for the netlists that you open from now on.",
    )


def ranked(netlist: Netlist, cells: Sequence[int], caption: str) -> Sheet:
    circuit, found = netlist.circuit, netlist.found
    return Sheet(
        caption,
        ("gate", "rank", "function", "line", "likely part", "Trojan vote", "suspicion"),
        tuple(
            (
                circuit.cell_names[cell],
                str(netlist.ranks[cell]),
                circuit.type_of(cell).word,
                str(circuit.cell_lines[cell]),
                f"{netlist.part(cell)} of group {netlist.groups[cell]}"
                if cell in netlist.groups
                else "not flagged",
                percent(found.decisions.tally.confidence[cell, 1]),
                f"{found.suspicion[cell]:.3f}",
            )
            for cell in cells
        ),
    )


def outcome(netlist: Netlist) -> Fact:
    count, among = len(netlist.flagged), f"{amount(len(netlist.circuit), 'gate')} in {netlist.name}"
    if not count:
        return Fact("decision:design", f"I flag none of the {among}.")
    groups = len(netlist.found.suspects)
    grouped = f", in {groups:,} separate groups" if groups > 1 else ", all wired together"
    return Fact(
        "decision:design",
        f"I flag {count:,} of the {among} as likely to belong to a Trojan{grouped * (count > 1)}.",
        f"Of the {among}, {count:,} {'look' if count > 1 else 'looks'} suspicious to me.",
        {"flagged": count},
    )


def named_at_first(netlist: Netlist) -> int:
    """How many gates `ranking` names when it is given no count."""
    count = len(netlist.flagged) or _CLOSEST
    return count if count <= _NAMED + 1 else _NAMED


def ranking(netlist: Netlist, count: int | None = None, shown: int = _IN_SHEET) -> Fact:
    """The flagged gates; or the first `count`, flagged or not."""
    first = netlist.found.ranking[: min(count or _CLOSEST, MOST_LISTED)].tolist()
    cells = first if count or not netlist.flagged else netlist.flagged
    names = some_of(netlist.names(cells), count or _NAMED)
    text = f"The most suspicious gate is {names}"
    if cells[1:]:
        text = f"The most suspicious gates, in order, are {names}"
    if not netlist.flagged:
        text += f", but the vote calls {'them' if cells[1:] else 'it'} normal"
    elif len(cells) > len(netlist.flagged):
        text += f"; I flag only the first {len(netlist.flagged):,} of those"
    listed = cells[: count or shown]
    caption = "Most suspicious first" + f" (the first {len(listed)})" * (listed != cells)
    return Fact("votes:ranking", f"{text}.", exhibits=(ranked(netlist, listed, caption),))


def group(netlist: Netlist, number: int, most: int = 3) -> Fact | None:
    if number > len(netlist.found.suspects):
        return None
    suspect = netlist.found.suspects[number - 1]
    trigger, payload = (
        f"its likely {part} is {some_of(netlist.names(cells), most)}"
        if cells
        else f"no gate of it looks like a {part}"
        for part, cells in (("trigger", suspect.trigger), ("payload", suspect.payload))
    )
    return Fact(
        f"wiring:group:{number}",
        f"Group {number} has {amount(len(suspect.cells), 'gate')}; going by the wiring, {trigger}, "
        f"and {payload}.",
    )


def groups(netlist: Netlist) -> Fact:
    return Fact("help:group", f"I find {amount(len(netlist.found.suspects), 'group')} of suspects.")


def group_in_full(netlist: Netlist, number: int) -> Fact:
    suspects = netlist.found.suspects
    if (fact := group(netlist, number, 10)) is None:
        return groups(netlist)
    sheet = ranked(netlist, suspects[number - 1].cells[:MOST_LISTED], f"Group {number}")
    return replace(fact, exhibits=(sheet,))


def part(netlist: Netlist, which: str) -> Fact:
    """The likely trigger or payload, over all groups."""
    cells = [cell for cell in netlist.flagged if netlist.part(cell) == which]
    if not cells:
        return Fact(
            f"wiring:{which}", f"Going by the wiring, no flagged gate looks like a {which}."
        )
    return Fact(
        f"wiring:{which}",
        f"Going by the wiring, the likely {which} is {some_of(netlist.names(cells), 10)}.",
        exhibits=(ranked(netlist, cells[:MOST_LISTED], f"The likely {which}"),),
    )


def size(netlist: Netlist) -> Fact:
    circuit = netlist.circuit
    return Fact(
        "wiring:size",
        f"Module {circuit.name} has {amount(len(circuit), 'gate')}, counting "
        f"{circuit.sequential.sum():,} that store a bit, with "
        f"{amount(len(circuit.primary_inputs), 'input')} and "
        f"{amount(len(circuit.primary_outputs), 'distinct output')}.",
    )


def oddities(netlist: Netlist) -> list[Fact]:
    """Loops, undriven and contested nets, and modules that were left out."""
    circuit, facts = netlist.circuit, []
    if loops := circuit.loops:
        names = some_of(netlist.names(max(loops, key=len).tolist()), 3)
        text = f"The netlist has {amount(len(loops), 'combinational loop')}"
        facts.append(
            Fact("wiring:loops", f"{text}, {'the largest ' * bool(loops[1:])}through {names}.")
        )
    for kind, nets, noun in (
        ("undriven", circuit.undriven, " that nothing drives"),
        ("contested", circuit.contested, " with several drivers"),
    ):
        if len(nets):
            names = some_of([circuit.net_names[net] for net in nets], 3)
            text = f"The netlist has {amount(len(nets), 'net')}{noun}: {names}."
            facts.append(Fact(f"wiring:{kind}", text))
    if unused := circuit.unused_modules:
        text = f"I searched only module {circuit.name}, which does not use {some_of(unused, 3)}."
        facts.append(Fact("case:modules", text))
    return facts


def sound(netlist: Netlist) -> Fact | None:
    circuit = netlist.circuit
    absent: dict[str, Sized] = {
        "combinational loops": circuit.loops,
        "undriven nets": circuit.undriven,
        "nets with several drivers": circuit.contested,
    }
    kinds = [f"no {kind}" for kind, found in absent.items() if not len(found)]
    return Fact("wiring:sound", f"The netlist has {some_of(kinds, 3)}.") if kinds else None
