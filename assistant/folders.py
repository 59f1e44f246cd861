"""Model folders as wholes: writing one so that it is never half there, and opening one."""

import logging
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from knowledgebase import Knowledgebase, building, store
from xai_engine import storage
from xai_engine.effectiveness import metric_named
from xai_engine.errors import InputError
from xai_engine.model import Model

_LEFTOVERS = {f"{store.FILE}-journal", "vectors", "vectors.lock"}
_log = logging.getLogger("tellwhy")


def open_folder(
    folder: str | Path,
    own: str | Path | None = None,
    effectiveness: str | None = None,
    wrap: object = None,
) -> Knowledgebase:
    """`own` is the user's file of properties; `effectiveness` weights the votes another way."""
    properties = []
    if own is not None:
        from xai_engine.handwriting.catalogue import own_properties

        properties = own_properties(own)
    model = storage.load_model(folder, storage.OwnCode(properties, wrap))
    model.voters.metric = metric_named(effectiveness or model.voters.metric)
    return Knowledgebase(Path(folder), model)


def write_folder(model: Model, folder: Path) -> None:
    from index import FactIndex, embedder  # slow to import, and `explain` does without

    storage.save_model(model, folder)
    building.build(model, folder / store.FILE)
    try:
        FactIndex(Knowledgebase(folder, model), embedder())
    except InputError as error:
        _log.warning("%s; the vector store will be built by the first chat", error)


@contextmanager
def staged(out: str | Path) -> Iterator[Path]:
    """A scratch folder that takes the place of `out` only if the block ends well."""
    target = Path(out).resolve()
    try:
        _check_replaceable(target, out)
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
            fresh = Path(scratch) / "new"
            fresh.mkdir()
            yield fresh
            _check_replaceable(target, out)
            _swap(fresh, target)
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        file = str(getattr(error, "filename", None) or "")
        where = f" ({file})" if file and f".{target.name}." not in file else ""
        raise InputError(f"{out}: no model was written: {cause}{where}") from error


def _check_replaceable(target: Path, shown: str | Path) -> None:
    if target.is_file():
        raise InputError(f"{shown}: is a file; a model needs a folder")
    if target.exists() and any(target.iterdir()) and not storage.is_model_folder(target):
        raise InputError(f"{shown}: holds files but no tellwhy model; choose a new or empty folder")


def _swap(fresh: Path, target: Path) -> None:
    """Corrections, and files that the user put in the folder, go over to the new model."""
    if not target.exists():
        fresh.rename(target)
        return
    building.carry_corrections(target / store.FILE, fresh / store.FILE)
    earlier = fresh.parent.with_name(f"{fresh.parent.name}.earlier")
    try:
        target.rename(earlier)
        fresh.rename(target)
    finally:
        if not target.exists():
            earlier.rename(target)
    for entry in earlier.iterdir():
        if not (target / entry.name).exists() and entry.name not in _LEFTOVERS:
            entry.rename(target / entry.name)
    shutil.rmtree(earlier)
