"""Sharing work that releases the GIL among the cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_taken = Lock()


@dataclass(frozen=True)
class Cores:
    count: int = 1

    def map[T](self, work: Callable[[slice], T], length: int, most: int | None = None) -> list[T]:
        """`work` on each part of `range(length)`: a part for each core, none longer than `most`."""
        step = max(1, min(-(-length // self.count), most or length))
        parts = [slice(start, min(start + step, length)) for start in range(0, length, step)]
        if self.count == 1 or len(parts) < 2:
            return [work(part) for part in parts]
        with ThreadPoolExecutor(self.count) as pool:
            return list(pool.map(work, parts))


class _OneBlasThread:
    """The limit is the whole process's, so the first to come sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._limit = Lock(), ExitStack()
        self._inside = self._threads = 0

    @cached_property
    def _blas(self) -> Any:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> int:
        """Gives the number of threads that there were before."""
        with self._lock:
            if not self._inside:
                libraries = self._blas.lib_controllers
                self._threads = min((library.num_threads for library in libraries), default=1)
                self._limit.enter_context(self._blas.limit(limits=1))
            self._inside += 1
            return self._threads

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.close()


one_blas_thread = _OneBlasThread()


@contextmanager
def cores(wanted: bool = True) -> Iterator[Cores]:
    """As many cores as NumPy may use, so that `OMP_NUM_THREADS` and threadpoolctl limit us too.

    One caller has them at a time. Any other carries on in its own thread, and never waits.
    """
    if not (wanted and _taken.acquire(blocking=False)):
        yield Cores()
        return
    try:
        with one_blas_thread as count:
            yield Cores(count)
    finally:
        _taken.release()
