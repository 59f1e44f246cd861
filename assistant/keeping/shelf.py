"""Everyone's conversations with one model: a folder for each owner, and in it one for each."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from threading import Lock

from cachetools import TTLCache
from filelock import FileLock, Timeout

from assistant.keeping.journal import FILE, Journal
from assistant.keeping.kept import Kept
from assistant.keeping.models import Models, Opened
from assistant.keeping.private import private_folder
from assistant.loading import Assistant
from knowledgebase import owners, store
from xai_engine.cache import cache_folder
from xai_engine.errors import InputError, naming

# In bytes of uploads, with a flat amount for the conversation itself.
_IN_MEMORY, _EACH = 512 << 20, 8 << 20
_PATIENCE, _IDLE = 20, 3600


@dataclass(frozen=True)
class Listed:
    conversation: str
    title: str
    updated: datetime


def new_id() -> str:
    return token_hex(8)


def is_id(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"[0-9a-f]{16}", text))


def usual_place(model: Path) -> Path:
    """By the model's path, so that retraining keeps them and the model folder may be read-only."""
    digest = sha256(bytes(model)).hexdigest()[:12]
    return cache_folder() / "conversations" / f"{model.name[:40]}-{digest}"


def _weight(kept: Kept) -> int:
    return min(_IN_MEMORY, _EACH + sum(source.size for source in kept.standing.sources))


class Shelf:
    """An id means something only together with its owner, so none leads to another's folder."""

    def __init__(self, assistant: Assistant, folder: str | Path | None = None) -> None:
        self.models = Models(assistant)
        self.folder = private_folder(Path(folder or usual_place(self.models.own.folder)).resolve())
        self._live: TTLCache[Path, Kept] = TTLCache(_IN_MEMORY, _IDLE, getsizeof=_weight)
        self._lock = Lock()

    def journal(self, owner: str, id: str, existing: bool = True) -> Journal:
        if not is_id(id) or (existing and not (self.folder / owner / id / FILE).exists()):
            raise InputError("You have no such conversation.")
        return Journal(self.folder / owner / id)

    def model_of(self, owner: str, id: str) -> Opened:
        if not is_id(id):
            return self.models.own
        journal = self.journal(owner, id, existing=False)
        return self.models.named(journal.standing().model, journal.path.parent)

    def listed(self, owner: str) -> list[Listed]:
        """The latest first."""
        found = []
        for path in (self.folder / owner).glob(f"*/{FILE}"):
            with suppress(FileNotFoundError):
                updated = datetime.fromtimestamp(path.stat().st_mtime, UTC)
                found.append(Listed(path.parent.name, Journal(path.parent).title(), updated))
        return sorted(found, key=lambda listed: listed.updated, reverse=True)

    @contextmanager
    def _alone_in(self, owner: str, id: str) -> Iterator[Path]:
        """Keeps out other threads and other processes."""
        folder = self.journal(owner, id, existing=False).path.parent
        private_folder(folder.parent)
        lock = FileLock(folder.with_suffix(".lock"), _PATIENCE, mode=0o600)
        try:
            lock.acquire()
        except Timeout as error:
            raise InputError("This conversation is still busy with an earlier message.") from error
        try:
            with owners.on_behalf_of(f"{owner}/{id}"):
                yield folder
        finally:
            lock.release()

    @contextmanager
    def taken(self, owner: str, id: str) -> Iterator[Kept]:
        """A conversation, ready for its next turn. It is stored from its first turn on."""
        with self._alone_in(owner, id) as folder:
            with self._lock:
                kept = self._live.pop(folder, None)
            standing = Journal(folder).standing()
            if kept is None or kept.standing.version != standing.version:
                kept = Kept(folder, self.models, standing)
            yield kept
            with self._lock:
                self._live[folder] = kept
                # Or else they would keep any number of closed models in memory.
                if kept.model is not self.models.own:
                    for key, other in list(self._live.items()):
                        if not self.models.is_open(other.model):
                            del self._live[key]

    def delete(self, owner: str, id: str) -> None:
        """The journal goes last, so that a deletion that is cut off can be asked for again."""
        self.journal(owner, id)
        with self._alone_in(owner, id) as folder:
            with self._lock:
                self._live.pop(folder, None)
            self.models.close_under(folder)
            for shared in (self.models.own.folder, self.models.netlist_demo):
                for model in (shared, *shared.glob("earlier-*/")):
                    with naming("The conversation was not deleted"):
                        owners.forget(model / store.FILE, f"{owner}/{id}")
            for part in [*folder.glob("*/"), *folder.parent.glob(f"{id}/")]:
                shutil.rmtree(part)
            with suppress(OSError):  # Windows keeps a file that is open
                folder.with_suffix(".lock").unlink()
