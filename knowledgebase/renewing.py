"""Putting a new model's knowledgebase in the place of one that others may be writing to."""

import sqlite3
from contextlib import closing
from pathlib import Path

from knowledgebase.origin import is_damage, origin_of, tables_of

_OF_THE_EARLIER_MODEL = {"votes", "neighbours"}
_PER_SAMPLE = (
    "SELECT DISTINCT t.name FROM sqlite_schema t, pragma_foreign_key_list(t.name) k "
    "WHERE k.\"table\" = 'samples'"
)


def renew(path: Path, fresh: Path, spare: Path) -> None:
    """Use up `fresh`, with the samples and corrections of `path`. May be repeated if cut off.

    If those cannot go over, and there are corrections or may be some, `path` is kept as `spare`.
    """
    if path.exists():
        try:
            _overwrite(path, fresh, spare)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            spare.parent.mkdir(exist_ok=True)
            path.replace(spare)
        else:
            fresh.unlink()
            return
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    fresh.replace(path)


def _overwrite(path: Path, fresh: Path, spare: Path) -> None:
    """In one transaction on the same file: renaming over an open database can corrupt it."""
    with closing(sqlite3.connect(path, timeout=60)) as live, closing(sqlite3.connect(fresh)) as new:
        # Held until the end, so that a correction comes either before the copy or after the swap.
        live.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT")
        if _fits(live, new):
            _carry(live, new)
        elif _columns(live, "corrections") and live.execute("SELECT 1 FROM corrections").fetchall():
            spare.parent.mkdir(exist_ok=True)
            with closing(sqlite3.connect(spare)) as kept:
                live.backup(kept)
        new.backup(live)


def _columns(database: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])]


def _fits(live: sqlite3.Connection, new: sqlite3.Connection) -> bool:
    return origin_of(live).shares_samples_with(origin_of(new)) and all(
        _columns(live, table) == _columns(new, table) for table in ("samples", "corrections")
    )


def _carry(live: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """Samples keep their ids, which running conversations hold."""
    attached = {name for (name,) in live.execute(_PER_SAMPLE)} - _OF_THE_EARLIER_MODEL
    with new:
        for table in ["samples", *sorted(attached)]:
            if table not in tables_of(new):
                new.execute(tables_of(live)[table])
            name = '"{}"'.format(table.replace('"', '""'))
            places = ", ".join("?" * len(_columns(live, table)))
            new.execute(f"DELETE FROM {name}")
            rows = live.execute(f"SELECT * FROM {name}")
            new.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
