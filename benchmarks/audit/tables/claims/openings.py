"""Claims about which rows are meant. The rows are picked again by the answer's own words."""

import re

import numpy as np
import pandas as pd

from benchmarks.audit.tables import rows
from benchmarks.audit.tables.claims.changes import after_edits
from benchmarks.audit.tables.claims.shared import claim, columns, meeting
from benchmarks.audit.tables.scene import Scene
from benchmarks.audit.tables.subject import Subject
from benchmarks.audit.tables.truth import Source
from xai_engine.arrays import Array

_WHICH = "[ predicted as <class>][ labelled <class>][ where <conditions>]"
_EDITS = "[, with <text>]."


def _turn_to(s: Scene, source: Source, places: Array, edits: str | None) -> bool:
    s.named, s.is_edited = Subject.of(s.truth, source, places), bool(edits)
    if s.change and (s.change.source.title, *s.change.places) != (source.title, *places):
        s.change = None
    if edits:
        s.named = after_edits(s, edits)
    return len(places) > 0


def _picked(s: Scene, source: Source, answer: str, label: str, conditions: str) -> Array:
    chosen = (
        meeting(s, source.cells, conditions) if conditions else np.ones(len(source.cells), bool)
    )
    for wanted, classes in ((answer, source.answers), (label, source.labels)):
        chosen &= classes == wanted if wanted else True
    return np.flatnonzero(chosen)


@claim(f"This is about row <id>[ of <title>]{_EDITS}")
def row(s: Scene, id: str, title: str | None, edits: str | None) -> bool:
    source = s.source(title or "my table")
    places = np.flatnonzero(source.cells.index == id)
    return _turn_to(s, source, places, edits) and bool(title or not s.uploads)


@claim(f"This is about [all <count> rows][the only row] of <title>{_EDITS}")
def whole(s: Scene, count: int | None, title: str, edits: str | None) -> bool:
    size = len((source := s.source(title)).cells)
    return _turn_to(s, source, np.arange(size), edits) and size == (count or 1)


@claim(f"This is about the <count> rows{_WHICH}, out of <count> in <title>{_EDITS}")
def group(s: Scene, count: int, *rest: str) -> bool:
    *which, total, title, edits = rest
    places = _picked(s, source := s.source(title), *which)
    return _turn_to(s, source, places, edits) and (count, total) == (len(places), len(source.cells))


@claim(f"This is about row <id>, the only one{_WHICH}, out of <count> in <title>{_EDITS}")
def only_row(s: Scene, id: str, *rest: str) -> bool:
    return group(s, 1, *rest) and s.subject.cells.index[0] == id


@claim(f"That group is empty: <title> has no rows{_WHICH}.")
def empty(s: Scene, title: str, *which: str) -> bool:
    return not len(_picked(s, s.source(title), *which))


@claim(f"This is about the <count> rows of <title> that you named{_EDITS}")
def named(s: Scene, count: int, title: str, edits: str | None) -> bool:
    source = s.source(title)
    for message in reversed(s.messages):
        if listing := re.search(r"rows ((?:[\w:-]+, )+[\w:-]+)", message):
            places = np.flatnonzero(source.cells.index.isin(listing[1].split(", ")))
            return _turn_to(s, source, places, edits) and count == len(places)
    return False


@claim(f"This is about the row you typed: <text>[; it has no value for <text>]{_EDITS}")
def typed(s: Scene, listing: str, lacking: str | None, edits: str | None) -> bool:
    like = s.truth.own.cells[:1]
    given = dict(s.items("<column> = <cell>", listing))
    cells = {name: rows.value(like[name], given.get(name, "missing")) for name in like}
    row = rows.with_cells(like.set_axis(pd.Index(["typed"])), cells)
    source = s.truth.source("the row you typed", row, np.array([""]), np.zeros(1, bool))
    rest = like.columns.difference(given).tolist()
    is_whole = columns(s, lacking).fits(rest) if lacking else not rest
    return _turn_to(s, source, np.zeros(1, int), edits) and is_whole


@claim("There is no row <text> in [<title> or ]<title>.")
def no_row(s: Scene, id: str, *titles: str | None) -> bool:
    return not any(id in s.source(title).cells.index for title in titles if title)


@claim("Rows are numbered from 0, in the order of the file.")
def numbered(s: Scene) -> bool:
    return s.truth.setup.example.id is None


@claim("Rows are named by <text>, such as <id>.")
def ids(s: Scene, name: str, id: str) -> bool:
    return name == s.truth.setup.example.id and id in s.truth.own.cells.index


@claim("I can answer that for one row at a time; name one, as in “row <id>”.")
def one_at_a_time(s: Scene, id: str) -> bool:
    return any(id in source.cells.index for source in (s.truth.own, *s.uploads))
