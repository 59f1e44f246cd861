"""Sharing work that releases the GIL among the cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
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


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def cores(wanted: bool = True) -> Iterator[Cores]:
    """As many cores as NumPy may use, so that `OMP_NUM_THREADS` and threadpoolctl limit us too.

    One caller has them at a time. Any other carries on in its own thread, and never waits.
    """
    if not (wanted and _taken.acquire(blocking=False)):
        yield Cores()
        return
    try:
        count = min((library.num_threads for library in _blas().lib_controllers), default=1)
        with _blas().limit(limits=1):
            yield Cores(count)
    finally:
        _taken.release()
