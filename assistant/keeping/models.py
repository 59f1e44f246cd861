"""The server's model, and the few others that conversations have turned to."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from threading import Lock

from cachetools import LRUCache
from filelock import FileLock, Timeout

from assistant.keeping.private import known_as
from assistant.keeping.training import Training
from assistant.loading import Assistant
from xai_engine.cache import cache_folder
from xai_engine.errors import InputError
from xai_engine.evaluation import Evaluation, evaluate
from xai_engine.storage import MANIFEST

NETLIST_DEMO, MOST_OPEN = "demo-netlists", 4


@dataclass(eq=False)
class Opened:
    assistant: Assistant
    _scoring: Lock = field(default_factory=Lock)

    def __post_init__(self) -> None:
        kb = self.assistant.kb
        self.folder, self.domain = kb.path.parent, kb.model.domain
        identity = (self.folder / MANIFEST).read_bytes() + kb.model.voters.panel().metric.encode()
        self.fingerprint = sha256(identity).hexdigest()
        voters = [flow.property.name for flow in kb.model.voters.flows]
        names = ascii((self.domain, kb.knowledge.layout, kb.model.classes, voters))
        self.vocabulary = sha256(names.encode()).hexdigest()

    @cached_property
    def _scores(self) -> Evaluation:
        return evaluate(self.assistant.kb.model)

    def scores(self) -> Evaluation:
        with self._scoring:
            return self._scores


class Models:
    """All of them share the server's language model."""

    def __init__(self, assistant: Assistant) -> None:
        self.own, self.netlist_demo = Opened(assistant), cache_folder() / NETLIST_DEMO
        self._others: LRUCache[Path, Opened] = LRUCache(MOST_OPEN)
        self._lock = Lock()

    def named(self, name: str, conversation: Path) -> Opened:
        """The server's own has no name, and one that was trained in a conversation is in there."""
        if not name:
            return self.own
        folder = self.netlist_demo if name == NETLIST_DEMO else conversation / name
        with self._lock:
            if opened := self._others.get(folder):
                return opened
        with known_as(folder, "the conversation's model"):
            opened = Opened(self.own.assistant.beside(folder))
        with self._lock:
            return self._others.setdefault(folder, opened)

    def is_open(self, opened: Opened) -> bool:
        with self._lock:
            return opened is self.own or any(key.resolve() == opened.folder for key in self._others)

    def close_under(self, folder: Path) -> None:
        with self._lock:
            for key in [key for key in self._others if key.is_relative_to(folder)]:
                del self._others[key]

    def _has_netlist_demo(self) -> bool:
        with suppress(InputError):
            return bool(self.named(NETLIST_DEMO, self.netlist_demo))
        return False

    def building_netlist_demo(self) -> Iterator[str]:
        """Gives lines of progress until it is there. One that is damaged is built again."""
        folder = self.netlist_demo
        while not self._has_netlist_demo():
            with suppress(Timeout), FileLock(folder.with_suffix(".lock"), 1):
                if not self._has_netlist_demo():
                    yield from Training([NETLIST_DEMO, f"--out={folder.name}"], folder.parent)
                return
            yield "it is being built for someone else"
