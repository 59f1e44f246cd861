"""Text for a terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence

from rich.columns import Columns
from rich.text import Text

from assistant.cli.output import printable
from assistant.views import tables
from knowledgebase import Exhibit, Fact, Knowledgebase, Picture, precedent_facts, vote_facts
from knowledgebase.facts import Bars, Sheet
from knowledgebase.wording import Words, capitalised, listed, percent, with_interval
from xai_engine.evaluation import Evaluation
from xai_engine.explanation import Candidate, Explanation


def wrapped(text: str) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(text, width, initial_indent="  ", subsequent_indent="    ")


def _table(sheet: Sheet) -> str:
    rows = [list(map(printable, row)) for row in (sheet.header, *sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (f"  {' '.join(map(str.rjust, row, widths, strict=True))}".rstrip() for row in rows)
    return "\n".join([printable(sheet.caption), *lines])


def paragraph(title: str, facts: Iterable[Fact | None]) -> str:
    return f"{printable(title)}\n{wrapped(' '.join(fact.text for fact in facts if fact))}"


def _candidate(candidate: Candidate, place: str, w: Words) -> str:
    fdr, it = candidate.fdr, w.name(candidate.label)
    record = f"False discovery rate: not known; {it} was never the answer on held-out {w.samples}."
    if fdr.total:
        record = (
            f"False discovery rate: {fdr.count} of {fdr.total:,} held-out answers, "
            f"{with_interval(fdr)}."
        )
    lines = [
        f"Voted for by {listed(map(w.voter, candidate.properties))}.",
        f"Explainability {percent(candidate.explainability, fine=True)}; "
        f"correspondence {percent(candidate.correspondence, fine=True)}.",
        record,
    ]
    if candidate.mistaken:
        lines.append(f"When that answer was wrong, it was really {w.tallied(candidate.mistaken)}.")
    share = percent(candidate.confidence, fine=True)
    heading = f"{place}: {capitalised(it)}, with a confidence (share of the vote) of {share}"
    return "\n".join([heading, *map(wrapped, lines)])


def rationale(kb: Knowledgebase, e: Explanation, reading: Fact) -> str:
    """The winner and each alternative, then the explainability matrix."""
    opening = (
        vote_facts.unfamiliar(e, w := kb.words),
        reading,
        vote_facts.chance(e, w),
        precedent_facts.disagreement(kb, e),
    )
    return "\n\n".join(
        [
            paragraph(e.sample, opening),
            *(
                _candidate(c, "Alternative" if at else "Winner", w)
                for at, c in enumerate(e.candidates)
            ),
            f"{_table(tables.matrix(e, w))}\n",
        ]
    )


def exhibit(shown: Exhibit) -> str:
    """A table or chart in characters. A drawing needs the page or a report."""
    if isinstance(shown, Bars):
        longest = max(abs(length) for _, length, _ in shown.bars) or 1
        rows = tuple(
            (name, figure, f"{'█' * round(20 * abs(n) / longest):<20}")
            for name, n, figure in shown.bars
        )
        shown = Sheet(shown.caption, ("", "", ""), rows)
    return _table(shown) if isinstance(shown, Sheet) else ""


def evaluation(scored: Evaluation, w: Words) -> str:
    summary = tables.summary(scored)
    width = max(map(len, summary))
    sheets = *tables.evaluation_tables(scored, w).values(), tables.worst_mistakes(scored)
    return "\n\n".join(
        [
            "\n".join(f"{key:<{width}}  {value}" for key, value in summary.items()),
            *(_table(sheet) for sheet in sheets if sheet.rows),
        ]
    )


def drawn(pictures: Sequence[Picture]) -> Columns:
    """Each picture in Braille dots, two by four pixels to a character, over its caption."""
    from xai_engine.handwriting.ink import INK_LEVEL

    dots = ((1, 8), (2, 16), (4, 32), (64, 128))
    cells = []
    for picture in pictures:
        rows, columns = picture.pixels.shape
        blocks = (
            (picture.pixels > INK_LEVEL)
            .reshape(rows // 4, 4, columns // 2, 2)
            .transpose(0, 2, 1, 3)
        )
        lines = ["".join(map(chr, row)) for row in 0x2800 + (blocks * dots).sum((2, 3))]
        cells.append(
            Text.assemble("\n".join(lines), "\n", (textwrap.fill(picture.caption, 14), "dim"))
        )
    return Columns(cells, padding=(0, 2))
