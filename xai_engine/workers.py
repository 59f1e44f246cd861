"""The Dask side of `spread`."""

import hashlib
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker
from distributed.client import FutureCancelledError

from xai_engine.errors import InputError

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 3, 30
_CALLS_PER_THREAD = 2


class _Parcel:
    """Travels as bytes, and is unpacked once on each worker that uses it."""

    def __init__(self, packed: bytes) -> None:
        self._packed, self._opening = packed, Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self._packed,)

    def contents(self) -> Any:
        with self._opening:
            if not hasattr(self, "_contents"):
                self._contents = pickle.loads(self._packed)
        return self._contents


def _call(packed: bytes, *parcels: _Parcel) -> bytes:
    function, item = pickle.loads(packed)
    return bytes(cloudpickle.dumps(function(item, *(parcel.contents() for parcel in parcels))))


class Workers:
    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        self._sent: dict[str, Future[Any]] = {}

    def _submit(self, *call: Any, **options: Any) -> Future[Any]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*call, pure=False, **options)  # type: ignore[no-any-return]

    def _parcel(self, contents: object) -> Future[Any]:
        """A task and not scattered data, so that the scheduler can make it again if it is lost."""
        packed = cloudpickle.dumps(contents)
        if (digest := hashlib.sha256(packed).hexdigest()) not in self._sent:
            self._sent[digest] = self._submit(_Parcel, packed)
        return self._sent[digest]

    def map[T, R](
        self, function: Callable[..., R], items: Iterable[T], shared: Sequence[object]
    ) -> Iterator[R]:
        parcels = [self._parcel(part) for part in shared]
        most = _CALLS_PER_THREAD * max(1, sum(self._client.nthreads().values()))
        running: deque[Future[Any]] = deque()
        fault, remaining = None, iter(items)
        while True:
            try:
                item = next(remaining)
            except StopIteration:
                break
            except InputError as error:  # what came before it is given first, as in one process
                fault = error
                break
            running.append(self._submit(_call, cloudpickle.dumps((function, item)), *parcels))
            if len(running) >= most:
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())
        if fault:
            raise fault

    def _result(self, call: Future[Any]) -> Any:
        try:
            return pickle.loads(call.result())
        except KilledWorker as error:
            raise InputError(
                f"{self._address}: every worker that took one part of the work died; "
                "they may need more memory"
            ) from error
        except FutureCancelledError as error:
            raise InputError(f"{self._address}: the scheduler was lost") from error


@contextmanager
def connected(address: str) -> Iterator[Workers]:
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError as error:
            raise InputError(f"{address}: the scheduler has no workers") from error
        yield Workers(client, address)
