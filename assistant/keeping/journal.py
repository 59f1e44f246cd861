"""One conversation's SQLite file: its turns, and where it stands after the last of them."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Any

from pydantic import BaseModel, Field

from assistant.conversation import Memory
from assistant.keeping.private import private_database
from assistant.views.html import Entry
from xai_engine.errors import InputError

FILE = "conversation.sqlite"
_SCHEMA = """
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS turns (
        heading TEXT NOT NULL, html TEXT NOT NULL, thumbnail TEXT, fields TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS standing (only INTEGER PRIMARY KEY, fields TEXT NOT NULL);
"""


class Source(BaseModel, frozen=True):
    """Something that was brought in: a kept file, or the id of a held-out sample."""

    name: str
    file: str = ""
    size: int = 0
    held_out: str = ""


class Offer(BaseModel, frozen=True):
    """A table that waits for its target to be picked."""

    table: Source
    columns: list[str]


class Standing(BaseModel):
    version: str = Field(default_factory=lambda: token_hex(8))
    """New with each commit, so that a process can tell when another has carried on."""
    model: str = ""
    """Empty for the server's own."""
    trained: str = ""
    """The latest model that was trained in this conversation."""
    trained_on: list[str] = []
    """The data of each model that has answered."""
    fingerprint: str = ""
    vocabulary: str = ""
    sources: list[Source] = []
    offer: Offer | None = None
    memory: Memory = Memory()
    next_questions: list[str] = []


@dataclass(frozen=True)
class Turn:
    """An answer under its question, or, with a thumbnail, an upload's panel under its name."""

    heading: str
    html: str
    thumbnail: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    """What the HTTP API gives for it."""

    @property
    def entry(self) -> Entry:
        return Entry(self.heading, self.html, self.thumbnail is not None)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    @contextmanager
    def _database(self, done: str, schema: str = "") -> Iterator[sqlite3.Connection]:
        try:
            with private_database(self.path, schema) as database:
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(f"The conversation could not be {done}: {error}.") from error

    def commit(self, turns: Sequence[Turn], standing: Standing) -> None:
        standing.version = token_hex(8)
        rows = [(t.heading, t.html, t.thumbnail, json.dumps(t.fields)) for t in turns]
        with self._database("saved", _SCHEMA) as database:
            database.executemany("INSERT INTO turns VALUES (?, ?, ?, ?)", rows)
            fields = standing.model_dump_json(exclude_defaults=True)
            database.execute("REPLACE INTO standing VALUES (1, ?)", [fields])

    def _rows(self, sql: str) -> Iterator[Any]:
        if not self.path.exists():
            return
        with self._database("read") as database:
            # The tables are missing if the first commit was cut off.
            if database.execute("PRAGMA table_info(standing)").fetchone():
                yield from database.execute(sql).fetchall()

    def standing(self) -> Standing:
        for (fields,) in self._rows("SELECT fields FROM standing"):
            return Standing.model_validate_json(fields)
        return Standing()

    def turns(self, latest: int = -1) -> list[Turn]:
        rows = self._rows(f"SELECT * FROM turns ORDER BY rowid DESC LIMIT {latest}")
        return [
            Turn(heading, html, shown, json.loads(given)) for heading, html, shown, given in rows
        ][::-1]

    def title(self) -> str:
        sql = "SELECT heading FROM turns WHERE heading != '' ORDER BY rowid LIMIT 2"
        try:
            return " · ".join(heading[:60] for (heading,) in self._rows(sql)) or "Untitled"
        except InputError:
            return "Damaged"
