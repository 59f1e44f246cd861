"""Putting a finished model in an earlier one's place, so that a crash leaves one of the two.

The new model is renamed to `.incoming` inside the folder. From then on it is the model, and whoever
comes next finishes moving it in. The folder itself, and the user's files in it, never move.
"""

import logging
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from knowledgebase import store
from knowledgebase.renewing import renew
from xai_engine.storage import CASES, MANIFEST, WEIGHTS

INCOMING, _LOCK, _SCRATCH = ".incoming", ".incoming.lock", ".tellwhy-training-"
_FILES = (WEIGHTS, CASES, MANIFEST)
_SECONDS_TO_LOCK = 60
_log = logging.getLogger("tellwhy")

type Say = Callable[[str], object]


def is_leftover(entry: Path) -> bool:
    return entry.name in {INCOMING, _LOCK} or entry.name.startswith(_SCRATCH)


def is_being_replaced(folder: Path) -> bool:
    return os.path.isdir(folder / INCOMING) and not os.path.islink(folder / INCOMING)


@contextmanager
def scratch_for(target: Path) -> Iterator[Path]:
    """An empty folder on the same disk. Those of trainings that were killed are cleared away."""
    for place in (target, target.parent):
        for earlier in place.glob(f"{_SCRATCH}*"):
            with suppress(OSError):
                _clear_unless_in_use(earlier)
    scratch = (target if target.exists() else target.parent) / f"{_SCRATCH}{uuid4().hex[:8]}"
    try:
        with FileLock(scratch / _LOCK):
            (fresh := scratch / "model").mkdir(parents=True)
            yield fresh
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _clear_unless_in_use(scratch: Path) -> None:
    # One that is new and empty may be about to be locked.
    if (scratch / "model").exists() or time.time() - scratch.stat().st_mtime >= _SECONDS_TO_LOCK:
        with FileLock(scratch / _LOCK, blocking=False):
            shutil.rmtree(scratch)


def put_in_place(fresh: Path, target: Path, say: Say) -> None:
    _flush(*(fresh / name for name in (*_FILES, store.FILE)), fresh)
    if not target.exists():
        with suppress(OSError):  # another training got there first
            fresh.rename(target)
        if not fresh.exists():
            _flush(target.parent)
            return
    with FileLock(target / _LOCK):
        _move_in(target, say)
        fresh.rename(target / INCOMING)
        try:
            _move_in(target, say)
        except sqlite3.Error:  # the first step failed, as on a full disk, so nothing has changed
            (target / INCOMING).rename(fresh)
            raise


def finish_replacing(folder: Path) -> None:
    """Wait for a training that is moving its model in, or do the rest for one that was killed."""
    if is_being_replaced(folder):
        with FileLock(folder / _LOCK):
            _move_in(folder, _log.warning)


def _move_in(folder: Path, say: Say) -> None:
    """Each step uses up what it moves, so that running this again does only what is left."""
    if not is_being_replaced(folder):
        return
    from index import files  # slow to import, and most openings do without

    incoming = folder / INCOMING
    spare = incoming / "earlier"
    _flush(folder)
    if (incoming / store.FILE).exists():
        renew(folder / store.FILE, incoming / store.FILE, spare / store.FILE)
    if spare.exists():
        _move(folder, spare)
        kept = next(path for n in count(1) if not (path := folder / f"earlier-{n}").exists())
        spare.rename(kept)
        say(
            "The earlier model's corrections could not go over to this one. "
            f"That model is kept, with them, in {kept}."
        )
    _move(incoming, folder)
    if (incoming / files.FOLDER).exists():
        with files.locked(folder / files.FOLDER):
            files.move_in(incoming / files.FOLDER, folder / files.FOLDER)
    shutil.rmtree(incoming)


def _move(source: Path, destination: Path) -> None:
    for name in _FILES:
        if (source / name).exists():
            (source / name).replace(destination / name)
    _flush(destination, source)


def _flush(*paths: Path) -> None:
    """So that a power cut cannot undo one step and keep a later one."""
    for path in paths if os.name == "posix" else ():
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
