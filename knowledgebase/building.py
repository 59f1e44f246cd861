"""Filling a new knowledgebase with what training computed."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import numpy as np

from xai_engine.effectiveness import Counts
from xai_engine.handwriting.ink import Ink
from xai_engine.handwriting.shapes import shapes_of
from xai_engine.model import Model

type Rows = Iterator[Sequence[object]]

_BATCH = 2000


def build(model: Model, path: Path) -> None:
    tables: dict[str, Callable[[Model], Rows]] = {
        "vote": lambda model: iter([[model.classifier.panel().metric]]),
        "classes": _classes,
        "flows": _flows,
        "flow_counts": _flow_counts,
        "shapes": _shapes,
        "held_out": _held_out,
    }
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript((files("knowledgebase") / "schema.sql").read_text("utf-8"))
        for table, source in tables.items():
            rows = list(source(model))
            places = ", ".join("?" * len(rows[0]))
            database.executemany(f"INSERT INTO {table} VALUES ({places})", rows)


def build_overlay(model: Model, path: Path) -> None:
    """The track record alone, to stand in front of a knowledgebase built under another metric."""
    build(model, path)
    with closing(sqlite3.connect(path)) as database:
        for table in ("corrections", "neighbours", "votes", "samples"):
            database.execute(f"DROP TABLE {table}")


def carry_corrections(earlier: Path, path: Path) -> None:
    """Copy the corrected samples of the model that is being replaced, if they can be read."""
    if not earlier.is_file():
        return
    with closing(sqlite3.connect(path)) as database:
        try:
            database.execute("ATTACH ? AS earlier", [str(earlier)])
            database.execute("SELECT * FROM earlier.corrections JOIN earlier.samples").fetchone()
        except sqlite3.DatabaseError:
            return
        database.executescript(
            "INSERT INTO samples SELECT samples.* FROM earlier.samples "
            "JOIN earlier.corrections ON id = sample;"
            "INSERT INTO corrections SELECT * FROM earlier.corrections;"
        )


def _classes(model: Model) -> Rows:
    training, held_out = (Counter(s.labels.tolist()) for s in (model.training, model.held_out))
    for label, balance in zip(model.classes, model.cases.balance_.tolist(), strict=True):
        yield label, training[label], held_out[label], balance


def _flows(model: Model) -> Rows:
    for flow in model.classifier.flows_:
        yield flow.property.name, flow.property.description, flow.explainability


def _flow_counts(model: Model) -> Rows:
    panel = model.classifier.panel()
    counts = Counts.of(panel.flow_confusion)
    table = np.stack([counts.tp, counts.fp, counts.fn, counts.tn, panel.effectiveness], 2).tolist()
    for flow, by_class in zip(model.classifier.flows_, table, strict=True):
        for label, figures in zip(model.classes, by_class, strict=True):
            yield flow.property.name, label, *figures


def _shapes(model: Model) -> Rows:
    seen: Counter[tuple[str, str, int]] = Counter()
    for start in range(0, len(model.training), _BATCH):
        part = model.training[start : start + _BATCH]
        for label, shape in zip(part.labels.tolist(), shapes_of(Ink(part.values)), strict=True):
            seen.update((label, *measured) for measured in shape.items())
    for key, count in sorted(seen.items()):
        yield *key, count


def _held_out(model: Model) -> Rows:
    classifier, held_out = model.classifier, model.held_out
    decided = classifier.panel().decide(classifier.held_out_scores_)
    tally, shapes = decided.tally, shapes_of(Ink(held_out.values))
    answers = classifier.classes_[tally.winner]
    for at, precedents in enumerate(model.cases.explain(held_out.values, answers)):
        winner = tally.winner[at]
        figures = (
            tally.confidence[at, winner],
            decided.chance_right[at],
            tally.explainability[at, winner],
        )
        yield (
            str(held_out.ids[at]),
            str(held_out.labels[at]),
            precedents.prediction,
            *map(float, figures),
            precedents.correspondence,
            precedents.precedents_favour,
            *shapes[at].values(),
        )
