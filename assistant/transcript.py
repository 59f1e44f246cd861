"""Every turn of a conversation for its report, with only the latest ones held in memory."""

import json
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO

from assistant.views.html import Entry

_IN_MEMORY = 50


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
