"""The SQLite file in a model folder."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from knowledgebase.building import build
from knowledgebase.knowledge import knowledge_of
from knowledgebase.origin import is_damage, origin_of
from knowledgebase.owners import once_for_owner
from xai_engine.errors import InputError
from xai_engine.explanation import AnyExplanation
from xai_engine.model import Model
from xai_engine.rates import Rate

FILE = "knowledgebase.sqlite"
_REMEMBERED = 1024
_log = logging.getLogger("tellwhy")


class Knowledgebase:
    """Safe to share between threads and processes: each call has a connection of its own.

    It keeps describing its own model, even after `train` has put another in the folder.
    """

    def __init__(self, folder: Path, model: Model) -> None:
        self.model, self.knowledge = model, knowledge_of(model)
        self.words = self.knowledge.words
        self.path = (folder / FILE).resolve()
        self._folder, self._building = folder, Lock()
        self._scratch: TemporaryDirectory[str] | None = None
        # Answers ask for the same few counts again and again, and no count ever changes.
        self._counted = lru_cache(_REMEMBERED)(self.rows)
        try:
            with _transaction(self.path) as database:
                self._origin = origin_of(database)
                ((built_under,),) = database.execute("SELECT metric FROM vote")
                self.sizes: dict[str, int] = dict(
                    database.execute("SELECT label, training FROM classes")
                )
        except (sqlite3.Error, ValueError) as error:
            raise self._damaged(error) from error
        self._is_reweighted = built_under != model.voters.panel().metric

    def _damaged(self, error: Exception) -> InputError:
        return InputError(
            f"{self._folder}: its knowledgebase is missing or damaged ({error}); train it again"
        )

    def _own_record(self) -> Path:
        """Built from the model, for when the stored one is another model's or another metric's."""
        with self._building:
            if self._scratch is None:
                scratch = TemporaryDirectory(prefix="tellwhy-")
                build(self.model, Path(scratch.name) / FILE)
                self._scratch = scratch
            return Path(self._scratch.name) / FILE

    @contextmanager
    def _record(self) -> Iterator[sqlite3.Connection]:
        if not self._is_reweighted and self.path.exists():
            try:
                with _transaction(self.path) as database:
                    if origin_of(database) == self._origin:
                        yield database
                        return
            except sqlite3.Error as error:
                raise self._damaged(error) if is_damage(error) else error from None
        with _transaction(self._own_record()) as database:
            yield database

    @contextmanager
    def stored(self, writing: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction on the samples and corrections. Raises `sqlite3.Error`."""
        with _transaction(self.path, "IMMEDIATE" if writing else "") as database:
            if not origin_of(database).shares_samples_with(self._origin):
                raise sqlite3.DatabaseError("the folder now holds a model of other data")
            yield database

    def rows(self, sql: str, *values: object) -> list[dict[str, Any]]:
        """Reads what `train` wrote."""
        with self._record() as database:
            return [dict(row) for row in database.execute(sql, values)]

    def counts(self, sql: str, *values: object) -> dict[Any, int]:
        """The result of a query with two columns, a key and a count."""
        return dict(tuple(row.values()) for row in self._counted(sql, *values))

    def error_rate(self, where: str = "true", *values: object) -> Rate:
        """Among the held-out samples that meet a condition."""
        sql = (
            "SELECT total(prediction != label) AS count, count(*) AS total FROM held_out WHERE "
            f"{where}"
        )
        return Rate(**self._counted(sql, *values)[0])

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
            with self.stored() as database:
                return [
                    once_for_owner(database, e.sample, one, partial(_insert, database, one, e))
                    for one, e in zip(contents, explanations, strict=True)
                ]
        except sqlite3.Error as error:
            _log.warning("%s: the sample was explained but not stored (%s)", self.path, error)
            return [None] * len(contents)

    def _changes(self, sql: str, *values: object) -> bool:
        try:
            with self.stored() as database:
                return database.execute(sql, values).rowcount > 0
        except sqlite3.Error:
            return False

    def correct(self, sample: int | None, label: str | None) -> bool:
        """Record that a user disputes the answer. Says whether that could be stored."""
        return self._changes(
            "INSERT INTO corrections (sample, label) SELECT id, ? FROM samples WHERE id = ? "
            "ON CONFLICT DO UPDATE "
            "SET label = coalesce(excluded.label, label), corrected_at = CURRENT_TIMESTAMP",
            label,
            sample,
        )

    def withdraw_correction(self, sample: int | None) -> bool:
        """Says whether there was one."""
        return self._changes("DELETE FROM corrections WHERE sample = ?", sample)

    def corrections(self) -> list[tuple[str, bytes]]:
        """Each corrected sample once, with the class that it was given last."""
        sql = (
            "SELECT * FROM corrections JOIN samples ON id = sample WHERE label NOTNULL ORDER BY id"
        )
        try:
            with self.stored(writing=False) as database:
                rows = list(map(dict, database.execute(sql)))
        except sqlite3.Error as error:
            raise self._damaged(error) from error
        latest = {row.get("pixels") or row["content"]: row["label"] for row in rows}
        return [(label, content) for content, label in latest.items()]


@contextmanager
def _transaction(path: Path, kind: str = "") -> Iterator[sqlite3.Connection]:
    address = f"{path.as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, uri=True, timeout=30)) as database, database:
        database.row_factory = sqlite3.Row
        database.execute(f"BEGIN {kind}")
        yield database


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
