"""The Dask side of `spread`."""

import copy
import hashlib
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import cloudpickle
from distributed import Client, Future, KilledWorker
from distributed.client import FutureCancelledError

from xai_engine import shards
from xai_engine.errors import InputError
from xai_engine.model import Model

_CALLS_PER_THREAD = 2

type Parcels = Sequence[Future[Any]]


class _Parcel:
    """Travels as bytes, and is unpacked once on each worker that uses it.

    It is made by a task, not scattered, so the scheduler can make it again if its worker is lost.
    """

    def __init__(self, packed: bytes) -> None:
        self._packed, self._opening = packed, Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _parcel, (self._packed,)

    def __sizeof__(self) -> int:
        return len(self._packed)

    def contents(self) -> Any:
        with self._opening:
            if not hasattr(self, "_contents"):
                self._contents = pickle.loads(self._packed)
        return self._contents


_here: WeakValueDictionary[bytes, _Parcel] = WeakValueDictionary()


def _parcel(packed: bytes) -> _Parcel:
    """A worker that takes over another's calls is sent their parcels, and may have them already."""
    return _here.setdefault(hashlib.sha256(packed).digest(), _Parcel(packed))


def _call(packed: bytes, *parcels: _Parcel) -> bytes:
    function, item = pickle.loads(packed)
    return bytes(cloudpickle.dumps(function(item, *(parcel.contents() for parcel in parcels))))


class Workers:
    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        self._threads: dict[str, int] = client.nthreads()
        self._copies: dict[str, dict[str, Future[Any]]] = {}
        self._dealt: WeakKeyDictionary[object, Parcels] = WeakKeyDictionary()

    @property
    def count(self) -> int:
        return len(self._threads)

    def map[R](
        self, function: Callable[..., R], items: Iterable[object], shared: Sequence[object]
    ) -> Iterator[R]:
        if any(map(_is_too_large, shared)):
            return (function(item, *shared) for item in items)  # its searches are spread instead
        copies = [self._on_each_worker(part) for part in shared]
        turns = [
            [by_worker[worker] for by_worker in copies]
            for turn in range(max(self._threads.values()))
            for worker, threads in self._threads.items()
            if turn < threads
        ]
        return self._results(function, zip(items, cycle(turns)))

    def dealt(self, owner: object, parts: Iterable[object]) -> Parcels:
        """`parts`, each on one worker. They are sent only the first time that `owner` asks."""
        if owner not in self._dealt:
            parcels = []
            for part, worker in zip(parts, cycle(self._threads)):
                parcels.append(self._submit(_parcel, cloudpickle.dumps(part), at=worker))
                with self._faults_named():
                    parcels[-1].exception()  # waits, or all would queue up in our memory
            self._dealt[owner] = parcels
        return self._dealt[owner]

    def ask[R](
        self, function: Callable[..., R], items: Iterable[object], dealt: Parcels
    ) -> Iterator[R]:
        """`function(item, part)` for each item and its part, where that part is."""
        return self._results(function, zip(items, ([part] for part in dealt), strict=True))

    def _on_each_worker(self, contents: object) -> dict[str, Future[Any]]:
        """Each copy has a name of its own, since Dask drops replicas that lie idle for seconds."""
        packed = cloudpickle.dumps(contents)
        if (digest := hashlib.sha256(packed).hexdigest()) not in self._copies:
            first, *others = self._threads
            sent = self._submit(_parcel, packed, at=first)
            copies = {other: self._submit(copy.copy, sent, at=other) for other in others}
            self._copies[digest] = {first: sent} | copies
        return self._copies[digest]

    def _submit(self, *call: Any, at: str | None = None) -> Future[Any]:
        where: dict[str, Any] = {"workers": [at], "allow_other_workers": True} if at else {}
        with warnings.catch_warnings(), self._faults_named():
            warnings.filterwarnings("ignore", "Sending large graph")
            future: Future[Any] = self._client.submit(*call, pure=False, **where)
        return future

    def _results[R](
        self, function: Callable[..., R], calls: Iterator[tuple[object, Parcels]]
    ) -> Iterator[R]:
        running: deque[Future[Any]] = deque()
        fault = None
        while True:
            try:
                item, parcels = next(calls)
            except StopIteration:
                break
            except InputError as error:  # what came before it is given first, as in one process
                fault = error
                break
            running.append(self._submit(_call, cloudpickle.dumps((function, item)), *parcels))
            if len(running) >= _CALLS_PER_THREAD * sum(self._threads.values()):
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())
        if fault:
            raise fault

    def _result(self, call: Future[Any]) -> Any:
        with self._faults_named():
            return pickle.loads(call.result())

    @contextmanager
    def _faults_named(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise InputError(
                f"{self._address}: every worker that took one part of the work died; "
                "they may need more memory"
            ) from error
        except Exception as error:
            if isinstance(error, FutureCancelledError) or self._client.status != "running":
                raise InputError(f"{self._address}: the scheduler was lost") from error
            raise


def _is_too_large(part: object) -> bool:
    return isinstance(part, Model) and part.training.values.nbytes > shards.SHARD_BYTES
