"""Model folders as wholes: writing one so that it is never half there, and opening one."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from assistant import replacing
from knowledgebase import Knowledgebase, building, store
from xai_engine import storage
from xai_engine.effectiveness import metric_named
from xai_engine.errors import InputError
from xai_engine.model import Model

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

    def opened() -> Knowledgebase:
        model = storage.load_model(folder, storage.OwnCode(properties, wrap))
        model.voters.metric = metric_named(effectiveness or model.voters.metric)
        return Knowledgebase(Path(folder), model)

    return _of_one_model(Path(folder), opened)


def _of_one_model[T](folder: Path, read: Callable[[], T]) -> T:
    """Reads again if `train` replaced the model meanwhile. So opening needs no lock."""

    def manifest() -> bytes | None:
        with suppress(OSError):
            return (folder / storage.MANIFEST).read_bytes()
        return None

    def is_still(before: bytes | None) -> bool:
        return not replacing.is_being_replaced(folder) and manifest() == before

    while True:
        try:
            replacing.finish_replacing(folder)
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"{folder}: a new model is not yet all in place, and moving it in failed "
                f"({_cause(error)}); try again, as a user who may write there"
            ) from error
        before = manifest()
        try:
            found = read()
        except InputError:
            if is_still(before):
                raise
        else:
            if is_still(before):
                return found


def write_folder(model: Model, folder: Path) -> None:
    from index import FactIndex, embedder  # slow to import, and `explain` does without

    storage.save_model(model, folder)
    building.build(model, folder / store.FILE)
    try:
        FactIndex(Knowledgebase(folder, model), embedder())
    except InputError as error:
        _log.warning("%s; the vector store will be built by the first chat", error)


def check_destination(out: str | Path) -> None:
    """Refuse now what `staged` would refuse after the training."""
    with _scratch(out):
        pass


@contextmanager
def staged(out: str | Path, say: replacing.Say = _log.warning) -> Iterator[Path]:
    """A scratch folder whose model goes to `out` only if the block ends well."""
    with _scratch(out) as fresh:
        yield fresh
        _check_replaceable(out)
        replacing.put_in_place(fresh, Path(out).resolve(), say)


@contextmanager
def _scratch(out: str | Path) -> Iterator[Path]:
    try:
        _check_replaceable(out)
        with replacing.scratch_for(Path(out).resolve()) as fresh:
            yield fresh
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(f"{out}: no model was written: {_cause(error)}") from error


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error


def _check_replaceable(out: str | Path) -> None:
    if (target := Path(out)).is_file():
        raise InputError(f"{out}: is a file; a model needs a folder")
    is_empty = not target.exists() or all(map(replacing.is_leftover, target.iterdir()))
    # A model whose manifest is damaged or on its way in is known by its other files.
    is_ours = replacing.is_being_replaced(target) or all(
        (target / name).exists() for name in (storage.CASES, store.FILE)
    )
    if not (is_empty or is_ours or storage.is_model_folder(target)):
        raise InputError(f"{out}: holds files but no tellwhy model; choose a new or empty folder")
