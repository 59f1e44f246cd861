"""Finding facts by meaning."""

import logging
import re
from threading import Lock
from typing import TYPE_CHECKING

from index.embedder import Embedder
from index.files import FOLDER
from knowledgebase import Fact, Knowledgebase
from knowledgebase.library import entries

if TYPE_CHECKING:
    from chromadb.api.models.Collection import Collection

_MOST_FACTS = 2
_log = logging.getLogger("tellwhy")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


class FactIndex:
    """Vectors lead to fact ids; the wording always comes from the knowledgebase.

    They are kept in the model folder, or on the Chroma server at the URL `server`.
    """

    def __init__(self, kb: Knowledgebase, embedder: Embedder, server: str | None = None) -> None:
        self._entries, self._embedder = entries(kb), embedder
        self._owners, self._texts = zip(
            *(
                (id, text)
                for id, entry in self._entries.items()
                for text in (*entry.asks, entry.fact.text)
            ),
            strict=True,
        )
        self._folder, self._server = kb.path.parent / FOLDER, server
        self._collection: Collection | None = None
        self._preparing = Lock()
        if server or not self._folder.exists():
            self.prepare()

    def prepare(self) -> Collection:
        """Open the store now, and not at the first search."""
        from index import vectors  # takes a second to import

        with self._preparing:
            if self._collection is None:
                texts = vectors.Texts(self._embedder, self._texts, self._owners)
                self._collection = (
                    vectors.from_server(self._server, texts)
                    if self._server
                    else vectors.from_folder(self._folder, texts)
                )
            return self._collection

    def nearest(self, question: str) -> dict[str, float]:
        """Fact ids with their cosine similarity to the question, the best first."""
        server, vector = self._server, self._embedder.embed([question])
        try:
            found = self.prepare().query(vector, n_results=20, include=["distances"])
        except Exception:
            if not server:
                raise
            _log.warning("%s: the Chroma server was lost; using the model's own store", server)
            with self._preparing:
                self._server = self._collection = None
            return self.nearest(question)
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
