"""A conversation about netlists."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, cast

from assistant.domains.netlists.work import LIBRARIES, has_suffix
from assistant.domains.talk import ABOUT_THE_MODEL, State, Talk
from assistant.understanding import Reading
from assistant.understanding.chances import Adviser
from assistant.understanding.netlists import Focus, GateReader
from assistant.views import html
from index import FactIndex
from knowledgebase import Finding, Intent, Knowledgebase, Query
from knowledgebase.netlists import design_facts, gate_facts
from knowledgebase.netlists.context import (
    CellLibrary,
    Gate,
    GateContext,
    Netlist,
    Upload,
    newest_netlist,
)
from knowledgebase.netlists.exporting import WRITERS
from knowledgebase.netlists.questions import look_up
from knowledgebase.questions import Context
from knowledgebase.wording import amount
from xai_engine.netlists.model import NetlistModel
from xai_engine.netlists.reading import liberty_cells, read_liberty, read_netlist

_ABOUT_THE_MODEL = {**ABOUT_THE_MODEL, Intent.MISTAKES: "How often are you wrong?"}


class DomainTalk(Talk[Upload]):
    welcome = "Attach a gate-level Verilog netlist. Then ask which gates are suspicious, and why."
    placeholder = "Ask a question, or attach a netlist"
    examples: ClassVar = {
        Intent.WHY: "Why this one?",
        Intent.SIMILAR: "Which training gates are like it?",
        Intent.MISTAKES: _ABOUT_THE_MODEL[Intent.MISTAKES],
        Intent.CONFIDENCE: "How sure are you?",
        Intent.HOW_TO_CHANGE: "What would change your answer?",
        Intent.WHY_NOT: "Which voters disagreed?",
        Intent.WHAT_IF: "What if the votes were weighted by F1?",
        **_ABOUT_THE_MODEL,
        Intent.PREDICT: "Which gates are suspicious?",
    }

    def __init__(
        self, kb: Knowledgebase, index: FactIndex, liberty: str | Path | None = None
    ) -> None:
        super().__init__(kb, index, liberty)
        self.model = cast(NetlistModel, kb.model)
        self.reader, self._cells = GateReader(self.model, index), liberty_cells(liberty)

    def open(self, path: Path, name: str, state: State[Upload]) -> Upload:
        if has_suffix(name, LIBRARIES):
            return CellLibrary(name, read_liberty(path))
        cells = dict(self._cells)
        for upload in state.samples:
            cells |= upload.cells if isinstance(upload, CellLibrary) else {}
        return Netlist(name, self.model, self.model.assess(read_netlist(path, cells)))

    def read(self, message: str, state: State[Upload], adviser: Adviser | None) -> Reading:
        return self.reader.read(
            message, Focus.of(state.samples, state.history), state.previous, adviser
        )

    def look_up(self, context: Context[Upload], query: Query) -> Finding:
        return look_up(GateContext(**vars(context)), query)

    def questions(self, state: State[Upload]) -> Mapping[Intent, str]:
        if (focus := Focus.of(state.samples, state.history)) is None:
            return _ABOUT_THE_MODEL
        first = "Why the first one?" if focus.netlist.flagged else "Why?"
        return self.examples if focus.cells else {**self.examples, Intent.WHY: first}

    def thumbnail(self, upload: Upload) -> str:
        if isinstance(upload, CellLibrary):
            return html.part("parts", "file", upload.name, amount(len(upload.cells), "cell type"))
        return html.part("parts", "file", upload.name, amount(len(upload.circuit), "gate"))

    def panel(self, state: State[Upload]) -> str:
        if (focus := Focus.of(state.samples, state.history)) is None:
            return html.part("netlists", "no_netlist")
        gate = Gate(netlist := focus.netlist, focus.current[0])
        caveats = (
            None if netlist.flagged else design_facts.NOT_PROOF,
            design_facts.synthetic(self.model),
        )
        return html.part(
            "netlists",
            "panel",
            design_facts.outcome(netlist),
            [fact for fact in (*design_facts.oddities(netlist), *caveats) if fact],
            gate,
            [gate_facts.picture(gate), gate_facts.votes(gate)],
            design_facts.ranking(netlist).exhibits[0],
        )

    def exports(self, state: State[Upload]) -> Mapping[str, Callable[[Path], Any]]:
        if (netlist := newest_netlist(state.samples)) is None:
            return {}
        return {f"findings{suffix}": partial(write, [netlist]) for suffix, write in WRITERS.items()}
