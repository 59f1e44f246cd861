"""Filling a new knowledgebase with what training computed."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from importlib.resources import files
from itertools import batched
from operator import concat
from pathlib import Path

import numpy as np

from knowledgebase import origin
from knowledgebase.knowledge import Rows, knowledge_of
from xai_engine.effectiveness import Counts
from xai_engine.model import Model


def build(model: Model, path: Path) -> None:
    knowledge = knowledge_of(model)
    tables: dict[str, Rows] = {
        "vote": [[model.voters.panel().metric]],
        "classes": _classes(model),
        "flows": _flows(model) if model.votes else (),
        "flow_counts": _flow_counts(model) if model.votes else (),
        "held_out": map(
            concat, _held_out(model), map(tuple, knowledge.held_out_extras()), strict=False
        ),
        **knowledge.tables(),
    }
    with closing(sqlite3.connect(path)) as database, database:
        schema = (files("knowledgebase") / "schema.sql").read_text("utf-8")
        database.executescript(f"BEGIN; {schema} {origin.SCHEMA} {knowledge.schema} COMMIT;")
        digest = hashlib.sha256()
        for table, source in tables.items():
            for rows in batched(map(tuple, source), 10_000, strict=False):
                places = ", ".join("?" * len(rows[0]))
                database.executemany(f"INSERT INTO {table} VALUES ({places})", rows)
                digest.update(repr(rows).encode())
        built = origin.Origin(digest.hexdigest(), model.domain, knowledge.layout)
        database.execute("INSERT INTO origin VALUES (?, ?, ?)", built)


def _classes(model: Model) -> Rows:
    training, held_out = (Counter(s.labels.tolist()) for s in (model.training, model.held_out))
    for label, balance in zip(model.classes, model.cases.balance.tolist(), strict=True):
        yield label, training[label], held_out[label], balance


def _flows(model: Model) -> Rows:
    for flow in model.voters.flows:
        yield flow.property.name, flow.property.description, flow.explainability


def _flow_counts(model: Model) -> Rows:
    panel = model.voters.panel()
    counts = Counts.of(panel.flow_confusion)
    table = np.stack([counts.tp, counts.fp, counts.fn, counts.tn, panel.effectiveness], 2).tolist()
    for flow, by_class in zip(model.voters.flows, table, strict=True):
        for label, figures in zip(model.classes, by_class, strict=True):
            yield flow.property.name, label, *figures


def _held_out(model: Model) -> Iterator[tuple[object, ...]]:
    voters, held_out = model.voters, model.held_out
    decided = voters.panel().decide(voters.held_out_scores)
    tally, (support, _) = decided.tally, model.held_out_support()
    own = np.arange(len(held_out)), tally.winner
    favoured = np.where(support[own] == support.max(1), tally.winner, support.argmax(1))
    of_the_vote = (tally.confidence[own], tally.explainability[own])
    confidence, explainability = (f if model.votes else np.full(len(f), None) for f in of_the_vote)
    columns = (
        *(held_out.ids, held_out.labels, voters.classes[tally.winner]),
        *(confidence, decided.chance_right, explainability, support[own], voters.classes[favoured]),
    )
    return zip(*(column.tolist() for column in columns), strict=True)
