"""The Chroma store in a model folder."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import chromadb
import numpy as np
from chromadb.api import ClientAPI
from chromadb.api.models.Collection import Collection
from filelock import FileLock

from index.embedder import Embedder
from knowledgebase import Fact, Knowledgebase
from knowledgebase.library import entries
from xai_engine.arrays import Array

FOLDER = "vectors"
_MOST_FACTS = 2
_OPENING = Lock()


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


@contextmanager
def _client(folder: Path) -> Iterator[ClientAPI]:
    """Chroma misses another process's writes, so one process at a time has the folder open."""
    with _OPENING, FileLock(folder.with_suffix(".lock")):
        client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
        try:
            yield client
        finally:
            client.close()  # type: ignore[attr-defined]


class FactIndex:
    """Vectors lead to fact ids; the wording always comes from the knowledgebase."""

    def __init__(self, kb: Knowledgebase, embedder: Embedder) -> None:
        self._entries, self._embedder = entries(kb), embedder
        self._owners, self._texts = zip(
            *(
                (id, text)
                for id, entry in self._entries.items()
                for text in (*entry.asks, entry.fact.text)
            ),
            strict=True,
        )
        digest = hashlib.sha256(repr((embedder.name, self._owners, self._texts)).encode())
        self._name = f"facts-{digest.hexdigest()[:24]}"
        vectors = self._stored(kb.path.parent / FOLDER)
        # Searches run on a copy in memory, which leaves the folder free for other processes.
        memory = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
        self._collection = self._filled(memory, lambda: vectors)

    def _stored(self, folder: Path) -> Array:
        # Chroma reports damage through many types, and nothing in the store is unique.
        with suppress(Exception):
            return self._read(folder)
        # It also remembers a path that failed to open, so a new store is built beside the old.
        with suppress(Exception), TemporaryDirectory(None, f".{FOLDER}.", folder.parent) as scratch:
            vectors = self._read(fresh := Path(scratch) / FOLDER)
            with FileLock(folder.with_suffix(".lock")):
                shutil.rmtree(folder, ignore_errors=True)
                fresh.rename(folder)
            return vectors
        # The folder is read-only or the disk is full.
        return self._embedder.embed(self._texts)

    def _read(self, folder: Path) -> Array:
        with _client(folder) as client:
            collection = self._filled(client, lambda: self._embedder.embed(self._texts))
            found = collection.get(include=["embeddings"])
            return np.asarray(found["embeddings"])[np.argsort([int(id) for id in found["ids"]])]

    def _filled(self, client: ClientAPI, vectors: Callable[[], Array]) -> Collection:
        collection = client.get_or_create_collection(
            self._name,
            configuration={"hnsw": {"space": "cosine", "ef_search": 500}},
            embedding_function=None,
        )
        if collection.count() != len(self._texts):
            collection.upsert(
                [str(number) for number in range(len(self._texts))],
                vectors(),
                [{"fact": id} for id in self._owners],
                list(self._texts),
            )
        return collection

    def nearest(self, question: str) -> dict[str, float]:
        """Fact ids with their cosine similarity to the question, the best first."""
        found = self._collection.query(self._embedder.embed([question]), n_results=20)
        similarity: dict[str, float] = {}
        for number, distance in zip(found["ids"][0], (found["distances"] or [])[0], strict=True):
            similarity.setdefault(self._owners[int(number)], 1 - distance)
        return similarity

    def named(self, question: str) -> list[str]:
        """The ids of the facts whose terms the question uses, in its own order."""
        text = _plain(question)
        places: dict[str, int] = {}
        terms = [(_plain(t), id) for id, entry in self._entries.items() for t in entry.terms]
        for term, id in sorted(terms, key=lambda pair: -len(pair[0])):
            if term and (match := re.search(rf"\b{re.escape(term)}(e?s)?\b", text)):
                places.setdefault(id, match.start())
                text = text[: match.start()] + " " * len(match[0]) + text[match.end() :]
        return sorted(places, key=places.__getitem__)

    def search(self, question: str, least: float = 0.42, by_term: bool = True) -> list[Fact]:
        """What answers an open question; nothing, if no entry is at least that similar."""
        similarity, named = self.nearest(question), self.named(question) if by_term else []
        best, top = next(iter(similarity.items()))
        # A term may be used in passing, so it yields to an entry that fits clearly better.
        scores = {id: similarity.get(id, 0) for id in named}
        if named and (top < 0.6 or best in named or max(scores.values()) > top - 0.1):
            kept = sorted(named, key=lambda id: -scores[id])[:_MOST_FACTS]
            return [self._entries[id].fact for id in named if id in kept]
        return [self._entries[best].fact] if top >= least else []
