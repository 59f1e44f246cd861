"""Which conversation stored a sample, so that the sample can be deleted with it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from hashlib import sha256
from pathlib import Path

from knowledgebase.origin import tables_of
from xai_engine.errors import InputError

_TABLE = """
    CREATE TABLE IF NOT EXISTS owners (
        sample INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE,
        owner TEXT NOT NULL,
        digest TEXT NOT NULL,
        UNIQUE (owner, digest)
    )
"""
_owner: ContextVar[str | None] = ContextVar("owner", default=None)


@contextmanager
def on_behalf_of(owner: str) -> Iterator[None]:
    with _owner.set(owner):
        yield


def once_for_owner(
    database: sqlite3.Connection, name: str, content: bytes, insert: Callable[[], int | None]
) -> int | None:
    """A conversation that is reopened finds its samples again, with their corrections."""
    if (owner := _owner.get()) is None:
        return insert()
    database.execute(_TABLE)
    key = owner, sha256(ascii(name).encode() + content).hexdigest()
    sql = "SELECT id FROM owners JOIN samples ON id = sample WHERE owner = ? AND digest = ?"
    if known := database.execute(sql, key).fetchone():
        return int(known[0])
    database.execute("REPLACE INTO owners VALUES (?, ?, ?)", (row := insert(), *key))
    return row


def _owned(database: sqlite3.Connection, owner: str | None) -> set[int]:
    if "owners" not in tables_of(database):
        return set()
    sql = "SELECT id FROM owners JOIN samples ON id = sample WHERE owner = ?"
    return {id for (id,) in database.execute(sql, [owner])}


def owned_now(path: Path) -> set[int]:
    """The ids of the samples of whoever is being served."""
    with closing(sqlite3.connect(path, timeout=30)) as database:
        return _owned(database, _owner.get())


def forget(path: Path, owner: str) -> None:
    """Delete an owner's samples and corrections from a knowledgebase, leaving no trace in it."""
    if not path.is_file():
        return
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            with database:
                ids = [(id,) for id in _owned(database, owner)]
                if ids:  # a folder that is read-only has none
                    database.executemany("DELETE FROM samples WHERE id = ?", ids)
    except sqlite3.Error as error:
        raise InputError(f"its samples could not be deleted from the model ({error})") from error
