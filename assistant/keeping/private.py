"""Folders and files that only their owner's account on this machine can read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from xai_engine.errors import InputError


def private_folder(path: Path) -> Path:
    if not path.parent.is_dir():
        private_folder(path.parent)
    path.mkdir(0o700, exist_ok=True)
    return path


def private_file(path: Path) -> Path:
    private_folder(path.parent)
    # Closing any handle on a file drops SQLite's locks on it, so one that exists is not opened.
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    return path


def bytes_under(folder: Path) -> int:
    total = 0
    for parent, _, names in folder.walk():
        for name in names:
            with suppress(FileNotFoundError):
                total += (parent / name).stat().st_size
    return total


@contextmanager
def private_database(path: Path, schema: str = "") -> Iterator[sqlite3.Connection]:
    """One transaction. With a schema, the file is made if it is missing."""
    if schema:
        private_file(path)
    address = f"{path.absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, uri=True, timeout=30)) as database, database:
        database.executescript(schema)
        yield database


@contextmanager
def known_as(path: Path, name: str) -> Iterator[None]:
    """Errors then give the name that a visitor knows, and not the place on the server."""
    try:
        yield
    except InputError as error:
        cause = str(error).replace(str(path), name).removeprefix(f"{name}: ")
        raise InputError(f"{name}: {cause}") from error
