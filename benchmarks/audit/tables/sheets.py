"""The rows that come with an answer: each cell, label and prediction is looked up in the files."""

from collections.abc import Iterator

from benchmarks.audit.checking import Status, Verdict
from benchmarks.audit.tables import rows
from benchmarks.audit.tables.scene import Scene
from benchmarks.audit.tables.subject import Subject
from knowledgebase.facts import Sheet


def _shows(s: Scene, sheet: Sheet, line: tuple[str, ...], candidate: Subject) -> bool:
    width, named = len(s.truth.columns), s.truth.decider.named
    extras = dict(zip(sheet.header[1:-width], line[1:-width], strict=True))
    for name, text in zip(sheet.header[-width:], line[-width:], strict=True):
        own = candidate.row[name]
        if own != text and not rows.is_same(own, rows.value(candidate.cells[name], text)):
            return False
    if "predicted" in extras and named([extras["predicted"]])[0] != candidate.winner:
        return False
    label = named([extras.get("label", "").partition(" (×")[0]])[0]
    return "label" not in extras or label == candidate.labels[0]


def wrong_lines(s: Scene) -> Iterator[Verdict]:
    """`s` is the scene after the answer was read. A sheet may show the rows as they were edited."""
    for sheet in s.exhibits:
        if not isinstance(sheet, Sheet) or sheet.header[0] == "column":
            continue
        for line in sheet.rows:
            versions = [(source, source.cells, None) for source in (s.truth.own, *s.uploads)]
            versions += [(s.named.source, s.named.cells, s.named.places)] if s.named else []
            candidates = (
                Subject.of(s.truth, source, at if places is None else places[at], cells.iloc[at])
                for source, cells, places in versions
                if len(at := (cells.index == line[0]).nonzero()[0])
            )
            if not any(_shows(s, sheet, line, candidate) for candidate in candidates):
                yield Verdict(f"{sheet.caption}: {' | '.join(line)}", Status.FALSE)
