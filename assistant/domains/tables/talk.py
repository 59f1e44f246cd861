"""A conversation about the rows of a table."""

from collections.abc import Callable, Iterator, Mapping, Reversible
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, cast

from assistant.domains.tables.reports import write_predictions
from assistant.domains.talk import ABOUT_THE_MODEL, State, Talk
from assistant.understanding import Reading, Setting
from assistant.understanding.chances import Adviser
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.tables import TableReader
from assistant.understanding.tables.follow_ups import means_one_row
from assistant.views import html
from index import FactIndex
from knowledgebase import Finding, Intent, Knowledgebase, Query
from knowledgebase.questions import Context, UnanswerableError
from knowledgebase.tables import group_facts, phrasing, row_facts
from knowledgebase.tables.questions import look_up
from knowledgebase.tables.subjects import Rows, Subject, TableContext
from knowledgebase.wording import amount
from xai_engine.errors import InputError
from xai_engine.explanation import AnyExplanation
from xai_engine.tables.attribution import attributions
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.formats import is_table
from xai_engine.tables.model import TableModel
from xai_engine.tables.reading import read_all

MOST_ROWS = 200_000
_BATCH = 2000
_ABOUT_A_ROW = {
    Intent.WHY: "Why?",
    Intent.HOW_TO_CHANGE: "What would have to change?",
    Intent.SIMILAR: "Which rows are like it?",
    Intent.CONFIDENCE: "How sure are you?",
    Intent.WHY_NOT: "What else did you consider?",
}


def _with_a_row(query: Query, message: str, history: Reversible[Query]) -> Query:
    """A question that needs a row, or says "she", goes back to the last across general ones."""
    if means_one_row(query.intent, message) and not (query.rows or query.typed or query.filters):
        for earlier in reversed(history):
            if earlier.rows or earlier.typed:
                return query.model_copy(update={"rows": earlier.rows, "typed": earlier.typed})
    return query


class DomainTalk(Talk[Rows]):
    welcome = "Ask about a row or a group of rows, or attach a file of new ones."
    placeholder = "Ask a question, type a row as column = value, or attach a file"
    examples: ClassVar = {
        **_ABOUT_A_ROW,
        **ABOUT_THE_MODEL,
        Intent.IMPORTANCE: "Which columns matter most?",
        Intent.PREDICT: "What do you predict?",
        Intent.WHAT_IF: "What if a value were different?",
    }

    def __init__(
        self, kb: Knowledgebase, index: FactIndex, liberty: str | Path | None = None
    ) -> None:
        super().__init__(kb, index, liberty)
        self.model = model = cast(TableModel, kb.model)
        table, voters = model.table, model.voters.names if model.votes else []
        self.reader = TableReader(
            shared_matcher("tables"),
            table.columns,
            model.classes,
            table.target or "class",
            voters,
            model.row_of,
            index,
        )
        # So that the first question does not wait for imports and the search's index.
        model.explain(table[:1])
        attributions(model, table[:1], effort=1)

    def open(self, path: Path, name: str, state: State[Rows]) -> Rows:
        if not is_table(path):
            raise InputError("is no table; this model reads CSV, TSV, Excel and Parquet files")
        try:
            table = read_all(path, self.model.like, self.model.classes, MOST_ROWS)
            return Rows.new(self.model, Path(name).name, table)
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{path}: ")) from error

    def read(self, message: str, state: State[Rows], adviser: Adviser | None) -> Reading:
        ids = state.samples[-1].row_of if state.samples else ()
        reading = self.reader.read(message, Setting(previous=state.previous, ids=ids), adviser)
        if not (state.samples or reading.restyles):
            reading.queries = [_with_a_row(q, message, state.history) for q in reading.queries]
        return reading

    def look_up(self, context: Context[Rows], query: Query) -> Finding:
        return look_up(TableContext(**vars(context)), query)

    def _subject(self, state: State[Rows]) -> Subject | None:
        """What the last question was about, or else the newest file."""
        query = state.previous[-1] if state.previous else Query(intent=Intent.PREDICT)
        with suppress(UnanswerableError, InputError, ValueError):
            subject = TableContext(self.kb, state.samples).subjects(query)[-1]
            return None if subject.is_whole and subject.source.is_own else subject
        return None

    def questions(self, state: State[Rows]) -> Mapping[Intent, str]:
        general = {i: self.examples[i] for i in (Intent.IMPORTANCE, *ABOUT_THE_MODEL)}
        if (subject := self._subject(state)) is None:
            example = self.model.table.ids[self.model.in_file_order[0]]
            return {Intent.WHY: f"Why the prediction for row {phrasing.short(example)}?", **general}
        if not subject.is_row:
            example = subject.source.table.ids[subject.rows[0]]
            return general | {
                Intent.IMPORTANCE: "Which columns matter for these?",
                Intent.PERFORMANCE: "How accurate are you for these?",
                Intent.MISTAKES: "Which of these do you get wrong?",
                Intent.WHY: f"Why the prediction for row {phrasing.short(example)}?",
            }
        numbers = (c for c in self.model.table.columns if c.kind is Kind.NUMBER and c.middle)
        what_if = [
            (Intent.WHAT_IF, f"What if {column.name} were {column.shown(column.middle or 0)}?")
            for column in numbers
            if column.name not in self.model.fixed
        ]
        return _ABOUT_A_ROW | dict(what_if[:1]) | general

    def thumbnail(self, upload: Rows) -> str:
        return html.part("parts", "file", upload.name, amount(len(upload.table), "row"))

    def panel(self, state: State[Rows]) -> str:
        w, model, subject = self.kb.words, self.model, self._subject(state)
        if subject is None:
            facts = [group_facts.overview(model), *group_facts.notes(model.table)]
            return html.part("tables", "facts", model.source, facts)
        if not subject.is_row:
            facts = [group_facts.predictions(w, subject)]
            return html.part("tables", "facts", subject.opening, facts)
        e = subject.explanation
        sheets = [
            row_facts.cell_sheet(subject.table),
            *self.kb.knowledge.shown_cases(e.neighbours[:10]),
        ]
        return html.part("tables", "row", subject.opening, e, w, sheets)

    def exports(self, state: State[Rows]) -> Mapping[str, Callable[[Path], Any]]:
        model, uploads = self.model, state.samples[-1:]

        def explained() -> Iterator[tuple[Table, AnyExplanation]]:
            table = uploads[0].table if uploads else model.table[model.in_file_order]
            for start in range(0, len(table), _BATCH):
                for at, e in enumerate(model.explain(table[start : start + _BATCH]), start):
                    yield table[at : at + 1], e

        return {"predictions.csv": lambda out: write_predictions(out, model, explained())}
