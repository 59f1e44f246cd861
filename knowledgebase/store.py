"""The SQLite file in a model folder."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from knowledgebase.building import build_overlay
from knowledgebase.knowledge import knowledge_of
from xai_engine.errors import InputError
from xai_engine.explanation import AnyExplanation
from xai_engine.model import Model
from xai_engine.rates import Rate

FILE = "knowledgebase.sqlite"
_log = logging.getLogger("tellwhy")


class Knowledgebase:
    """Safe to share between threads and processes: each call has a connection of its own."""

    def __init__(self, folder: Path, model: Model) -> None:
        self.model, self.knowledge = model, knowledge_of(model)
        self.words = self.knowledge.words
        self.path = (folder / FILE).resolve()
        self._is_reweighted = False
        try:
            (built_under,) = self.rows("SELECT metric FROM vote")
            self.sizes: dict[str, int] = {
                row["label"]: row["training"] for row in self.rows("SELECT * FROM classes")
            }
        except sqlite3.Error as error:
            raise InputError(
                f"{folder}: its knowledgebase is missing or damaged ({error})"
            ) from error
        self._is_reweighted = built_under["metric"] != model.voters.panel().metric

    @cached_property
    def _overlay(self) -> Path:
        self._scratch = TemporaryDirectory(prefix="tellwhy-")
        build_overlay(self.model, path := Path(self._scratch.name) / FILE)
        return path

    @contextmanager
    def _connection(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        stored = f"{self.path.as_uri()}?mode=rw"
        overlaid = self._is_reweighted and not writing
        address = self._overlay.as_uri() if overlaid else stored
        with closing(sqlite3.connect(address, uri=True, timeout=30)) as database, database:
            if overlaid:
                database.execute("ATTACH ? AS stored", [stored])
            database.row_factory = sqlite3.Row
            yield database

    def rows(self, sql: str, *values: object) -> list[dict[str, Any]]:
        with self._connection() as database:
            return [dict(row) for row in database.execute(sql, values)]

    def counts(self, sql: str, *values: object) -> dict[Any, int]:
        """The result of a query with two columns, a key and a count."""
        with self._connection() as database:
            return dict(database.execute(sql, values).fetchall())

    def error_rate(self, where: str = "true", *values: object) -> Rate:
        """Among the held-out samples that meet a condition."""
        sql = (
            "SELECT total(prediction != label) AS count, count(*) AS total FROM held_out WHERE "
            f"{where}"
        )
        return Rate(**self.rows(sql, *values)[0])

    @cached_property
    def confusions(self) -> dict[tuple[str, str], int]:
        """Held-out errors by true class and answer, the commonest first."""
        sql = "SELECT * FROM confusion WHERE label != prediction ORDER BY count DESC, 1, 2"
        return {(row["label"], row["prediction"]): row["count"] for row in self.rows(sql)}

    def keep(
        self, contents: Sequence[bytes], explanations: Sequence[AnyExplanation]
    ) -> Sequence[int | None]:
        """Store explained samples, and give their ids; None where that could not be done."""
        try:
            with self._connection(writing=True) as database:
                return list(map(partial(_insert, database), contents, explanations, strict=True))
        except sqlite3.Error as error:
            _log.warning("%s: the sample was explained but not stored (%s)", self.path, error)
            return [None] * len(contents)

    def correct(self, sample: int | None, label: str | None) -> bool:
        """Record that a user disputes the answer. Says whether that could be stored."""
        if sample is None:
            return False
        try:
            self.rows(
                "INSERT INTO corrections (sample, label) VALUES (?, ?) ON CONFLICT DO UPDATE "
                "SET label = coalesce(excluded.label, label), corrected_at = CURRENT_TIMESTAMP",
                sample,
                label,
            )
        except sqlite3.Error:
            return False
        return True

    def withdraw_correction(self, sample: int | None) -> bool:
        """Says whether there was one."""
        if not self.rows("SELECT 1 FROM corrections WHERE sample = ?", sample):
            return False
        return bool(self.rows("DELETE FROM corrections WHERE sample = ? RETURNING 1", sample))

    def corrections(self) -> list[tuple[str, bytes]]:
        """Each corrected sample once, with the class that it was given last."""
        sql = (
            "SELECT * FROM corrections JOIN samples ON id = sample WHERE label NOTNULL ORDER BY id"
        )
        latest = {row.get("pixels") or row["content"]: row["label"] for row in self.rows(sql)}
        return [(label, content) for content, label in latest.items()]


def _insert(
    database: sqlite3.Connection, content: bytes, explanation: AnyExplanation
) -> int | None:
    fields = explanation.model_dump()
    name = explanation.sample.encode(errors="replace").decode()
    row = database.execute(
        "INSERT INTO samples VALUES (NULL, :name, CURRENT_TIMESTAMP, :content, :prediction, "
        ":confidence, :chance_right, :explainability, :correspondence, :fdr, :unfamiliar, :metric)",
        {"metric": None} | fields | {"content": content, "name": name},
    ).lastrowid
    database.executemany(
        "INSERT INTO votes VALUES (:row, :property, :vote, :effectiveness, :explainability)",
        [vote | {"row": row} for vote in fields["votes"]],
    )
    database.executemany(
        "INSERT INTO neighbours VALUES (:row, :id, :label, :count, :distance, :weight)",
        [neighbour | {"row": row} for neighbour in fields["neighbours"]],
    )
    return row
