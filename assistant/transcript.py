"""Every turn of a conversation for its report, with only the latest ones held in memory."""

import json
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from assistant.views import html

_IN_MEMORY = 50


class Entry(NamedTuple):
    heading: str
    html: str
    is_upload: bool = False


def report(source: str, entries: Iterable[Entry]) -> str:
    return html.report(source, [(entry.heading, entry.html) for entry in entries])


class Transcript:
    """A turn is rendered only once it has to leave memory, or a report is wanted."""

    def __init__(self, wanted: bool = True) -> None:
        self._latest: deque[Callable[[], Entry]] = deque(maxlen=None if wanted else 0)
        self._written = 0

    @cached_property
    def _file(self) -> IO[str]:
        file = TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def add(self, rendered: Callable[[], Entry]) -> None:
        self._latest.append(rendered)
        if len(self._latest) > _IN_MEMORY:
            print(json.dumps(self._latest.popleft()()), file=self._file)
            self._written += 1

    def __iter__(self) -> Iterator[Entry]:
        if self._written:
            self._file.seek(0)
            yield from (Entry(*json.loads(line)) for line in self._file)
        yield from (rendered() for rendered in self._latest)
