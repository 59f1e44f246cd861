"""Explained rows as text for a terminal, and as a file for a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from knowledgebase import Knowledgebase, precedent_facts, record_facts, vote_facts
from knowledgebase.tables import record, row_facts
from xai_engine.explanation import AnyExplanation, Explanation
from xai_engine.tables.columns import Table
from xai_engine.tables.exporting import write_csv
from xai_engine.tables.model import TableModel

_FIGURES = ("confidence", "chance_right", "explainability", "correspondence", "fdr")


def rationale(kb: Knowledgebase, model: TableModel, row: Table, e: AnyExplanation) -> str:
    from assistant.views import terminal

    e, w = e.model_copy(update={"sample": f"row {e.sample}"}), kb.words
    if isinstance(e, Explanation):
        return terminal.rationale(kb, e, row_facts.prediction(w, e))
    facts = (
        row_facts.strange(model, row),
        row_facts.prediction(w, e),
        precedent_facts.neighbours(kb, e),
        precedent_facts.disagreement(kb, e),
        *(
            [vote_facts.chance(e, w), record_facts.false_discoveries(kb, e.prediction)]
            if len(model.held_out)
            else [record.NOT_KNOWN]
        ),
    )
    return f"{terminal.paragraph(e.sample, facts)}\n"


def write_predictions(
    out: Path, model: TableModel, explained: Iterable[tuple[Table, AnyExplanation]]
) -> None:
    def line(row: Table, e: AnyExplanation) -> list[object]:
        figures = {name: getattr(e, name) for name in _FIGURES}
        figures |= {"chance_right": None} if e.unfamiliar else {}
        cells = zip(row.columns, row.values[0].tolist(), strict=True)
        return [
            *(e.sample, e.prediction),
            *(None if figure is None else round(figure, 4) for figure in figures.values()),
            "yes" if e.unfamiliar else "no",
            *(None if np.isnan(value) else column.shown(value) for column, value in cells),
        ]

    table = model.table
    header = [table.id_column or "row", "prediction", *_FIGURES, "unfamiliar", *table.names]
    write_csv(out, header, (line(*pair) for pair in explained))
