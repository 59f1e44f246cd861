"""Where the vectors are kept: in Chroma's files in a model folder, or on a Chroma server."""

import hashlib
import shutil
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from urllib.parse import urlsplit
from urllib.request import urlopen
from uuid import uuid4

import chromadb
import numpy as np
from chromadb.api import ClientAPI
from chromadb.api.models.Collection import Collection

from index.embedder import Embedder
from index.files import locked, move_in
from xai_engine.arrays import Array
from xai_engine.errors import InputError

_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 3, 20
_OPENING = Lock()


def _settings() -> chromadb.Settings:
    return chromadb.Settings(anonymized_telemetry=False)


@dataclass(frozen=True)
class Texts:
    """What is to be found, each text with the id of its fact."""

    embedder: Embedder
    texts: Sequence[str]
    owners: Sequence[str]

    @property
    def name(self) -> str:
        digest = hashlib.sha256(repr((self.embedder.name, self.owners, self.texts)).encode())
        return f"facts-{digest.hexdigest()[:24]}"

    def filled(self, client: ClientAPI, vectors: Array | None = None, name: str = "") -> Collection:
        collection = client.get_or_create_collection(
            name or self.name,
            configuration={"hnsw": {"space": "cosine", "ef_search": 500}},
            embedding_function=None,
        )
        if collection.count() != len(self.texts):
            found = self.embedder.embed(self.texts) if vectors is None else vectors
            most = client.get_max_batch_size()
            for start in range(0, len(found), most):
                numbers = range(len(found))[part := slice(start, start + most)]
                collection.upsert(
                    list(map(str, numbers)),
                    found[part],
                    [{"fact": id} for id in self.owners[part]],
                    list(self.texts[part]),
                )
        return collection


def from_folder(folder: Path, texts: Texts) -> Collection:
    """A copy in memory, which leaves the folder free for other processes."""
    with _OPENING:
        memory = chromadb.EphemeralClient(_settings())
        collection = texts.filled(memory, _stored(folder, texts), name := uuid4().hex)
    weakref.finalize(collection, memory.delete_collection, name).atexit = False
    return collection


def _stored(folder: Path, texts: Texts) -> Array | None:
    """Rebuilt if missing or damaged. None if the folder is read-only or the disk is full."""
    with suppress(OSError), locked(folder):
        try:
            with _despite_damage():
                return _read(folder, texts)
            # Chroma remembers a path that failed to open, so a new store is built beside the old.
            with _despite_damage():
                vectors = _read(fresh := folder.with_name(f".{folder.name}.{uuid4().hex}"), texts)
                move_in(fresh, folder)
                return vectors
        finally:
            for unfinished in folder.parent.glob(f".{folder.name}.*"):
                shutil.rmtree(unfinished, ignore_errors=True)
    return None


@contextmanager
def _despite_damage() -> Iterator[None]:
    """Chroma reports it through many types, among them Rust's panic, which is no `Exception`."""
    try:
        yield
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException:
        return


def _read(folder: Path, texts: Texts) -> Array:
    client = chromadb.PersistentClient(folder, _settings())
    try:
        found = texts.filled(client).get(include=["embeddings"])
    finally:
        client.close()  # type: ignore[attr-defined]
    by_id = dict(zip(found["ids"], np.asarray(found["embeddings"]), strict=True))
    vectors = np.array([by_id[str(number)] for number in range(len(texts.texts))])
    if not np.allclose(np.linalg.norm(vectors, axis=1), 1):
        raise ValueError("the vectors are not as they were written")
    return vectors


def from_server(url: str, texts: Texts) -> Collection:
    """Models with the same facts share a collection, and no others."""
    try:
        address = (url if "://" in url else f"http://{url}").rstrip("/")
        if urlsplit(address).scheme not in {"http", "https"}:
            raise ValueError("its address must start with http:// or https://")
        # Chroma's client has no time limit, and no setting for one.
        urlopen(f"{address}/api/v2/heartbeat", timeout=_SECONDS_TO_CONNECT).close()
        with _OPENING:
            client = chromadb.HttpClient(address, settings=_settings())
        client._server._session.timeout = _SECONDS_TO_ANSWER  # type: ignore[attr-defined]
        return texts.filled(client)
    except Exception as error:
        cause = str(getattr(error, "reason", None) or error).partition("\n")[0]
        raise InputError(f"{url}: no Chroma server can be used there ({cause})") from error
