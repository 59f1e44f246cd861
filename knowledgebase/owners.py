"""Which conversation stored a sample, so that the sample can be deleted with it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from hashlib import sha256
from pathlib import Path

from xai_engine.errors import InputError

TABLE = """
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
    database.execute(TABLE)
    key = owner, sha256(ascii(name).encode() + content).hexdigest()
    sql = "SELECT id FROM owners JOIN samples ON id = sample WHERE owner = ? AND digest = ?"
    if known := database.execute(sql, key).fetchone():
        return int(known[0])
    database.execute("REPLACE INTO owners VALUES (?, ?, ?)", (row := insert(), *key))
    return row


def forget(path: Path, owner: str) -> None:
    """Delete an owner's samples and corrections from a knowledgebase, leaving no trace in it."""
    if not path.is_file():
        return
    owned = "SELECT sample FROM owners WHERE owner = ?"
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            has_owners = database.execute("PRAGMA table_info(owners)").fetchone()
            if has_owners and database.execute(owned, [owner]).fetchone():
                with database:
                    database.execute(f"DELETE FROM samples WHERE id IN ({owned})", [owner])
    except sqlite3.Error as error:
        raise InputError(f"its samples could not be deleted from the model ({error})") from error
