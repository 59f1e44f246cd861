"""Work for visitors, each job on a thread of its own, where it ends even if the browser leaves."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from assistant.answers import Answer
from assistant.conversation import shortened
from assistant.keeping.kept import Kept
from assistant.keeping.messages import Steps
from assistant.keeping.shelf import Shelf
from assistant.llm.access import in_background
from assistant.page.allowance import Allowance
from xai_engine.errors import InputError

# An answer that is done sooner is sent once, and not sentence by sentence.
_PAUSE = 0.25
# Twenty turns that share Python's one lock all end late. In a queue, none waits much longer than
# another. A turn leaves its place at its first sentence, or once it proves to be a long one.
_PLACES, _LONG = 2, 0.3


@dataclass
class Job[T]:
    asked: str
    """The message, which is stored only with its answer."""
    step: Answer | str | None = None
    """The answer so far, or what is being waited for."""
    refusal: str | None = None
    done: Future[T] = field(init=False)

    async def steps(self) -> AsyncIterator[Answer | str | None]:
        """Until it is done."""
        shown: object = self
        ended = asyncio.wrap_future(self.done)
        ended.add_done_callback(asyncio.Future.exception)  # the caller reads it from `done`
        while not (await asyncio.wait([ended], timeout=_PAUSE))[0]:
            if self.step is not shown:
                yield (shown := self.step)


class Desk:
    def __init__(self, shelf: Shelf, allowance: Allowance) -> None:
        self.shelf, self._allowance = shelf, allowance
        self.running: dict[tuple[str, str], Job[Any]] = {}
        """By owner and conversation, so that a page that is reloaded can follow it again."""
        self._queue = ThreadPoolExecutor(_PLACES)

    def _wait_for_a_place(self, leaving: Event) -> None:
        def hold() -> None:
            given.set()
            leaving.wait(_LONG)

        given = Event()
        self._queue.submit(hold)
        given.wait()

    def _start[T](self, owner: str, work: Callable[[], T]) -> Future[T]:
        def counted() -> T:
            try:
                return work()
            finally:
                self._allowance.end(owner)

        self._allowance.begin(owner)
        return in_background(counted)

    async def run[T](self, owner: str, work: Callable[[], T]) -> T:
        return await asyncio.shield(asyncio.wrap_future(self._start(owner, work)))

    def turn[T](
        self,
        owner: str,
        id: str,
        steps: Callable[[Kept], Steps],
        then: Callable[[Kept], T],
        asked: str = "",
    ) -> Job[T]:
        """Every answer, or the refusal, has been committed by the time that `then` is called."""
        job: Job[Any] = Job(shortened(asked).encode(errors="replace").decode())

        def work() -> T:
            with self.shelf.taken(owner, id) as kept:
                self.running[owner, id] = job
                try:
                    self._go_through(job, steps, kept)
                    return then(kept)
                finally:
                    del self.running[owner, id]

        job.done = self._start(owner, work)
        return job

    def _go_through(self, job: Job[Any], steps: Callable[[Kept], Steps], kept: Kept) -> None:
        self._wait_for_a_place(leaving := Event())
        try:
            for step in steps(kept):
                job.step = step
                if isinstance(step, Answer):
                    leaving.set()
        except InputError as error:
            job.refusal = str(error)
            kept.refuse(job.refusal, job.asked)
        finally:
            leaving.set()
