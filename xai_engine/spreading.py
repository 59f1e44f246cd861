"""Doing the same to many items: in this process, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from xai_engine.extras import needing

if TYPE_CHECKING:
    from xai_engine.workers import Workers

_workers: ContextVar[Workers | None] = ContextVar("workers", default=None)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within the block, `spread` uses the Dask scheduler at `address`. None changes nothing."""
    if address is None:
        yield
        return
    with needing("cluster", "--scheduler"):
        from xai_engine.scheduler import connected
        from xai_engine.workers import Workers

    with connected(address) as client, _workers.set(Workers(client, address)):
        yield


def workers_in_use() -> Workers | None:
    return _workers.get()


def spread[T, R](function: Callable[..., R], items: Iterable[T], *shared: Any) -> Iterator[R]:
    """`function(item, *shared)` for each item, in order. Items are taken only as they are needed.

    On a cluster, `shared` is sent once, and a call may be repeated or run beside another:
    `function` must not change `shared`, read this machine's files or draw unseeded numbers.
    """
    if (workers := _workers.get()) is None:
        return (function(item, *shared) for item in items)
    return workers.map(function, items, shared)
