"""Which model a knowledgebase belongs to. `train` can change that while a chat has it open."""

import sqlite3
from typing import NamedTuple

SCHEMA = "CREATE TABLE origin (record TEXT NOT NULL, domain TEXT NOT NULL, layout TEXT NOT NULL);"


class Origin(NamedTuple):
    record: str = ""
    """A digest of everything that `train` wrote."""
    domain: str = "handwriting"
    layout: str = ""

    def shares_samples_with(self, other: Origin) -> bool:
        return (self.domain, self.layout) == (other.domain, other.layout)


def tables_of(database: sqlite3.Connection) -> dict[str, str]:
    """Each with the statement that created it."""
    return dict(database.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'table'"))


def origin_of(database: sqlite3.Connection) -> Origin:
    """The first release, which read only handwriting, wrote none."""
    if "origin" not in tables_of(database):
        return Origin()
    return Origin(*database.execute("SELECT * FROM origin").fetchone() or ())


def is_damage(error: sqlite3.Error) -> bool:
    """As against a full disk, a missing permission or a long wait."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
