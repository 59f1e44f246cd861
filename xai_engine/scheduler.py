"""Reaching a Dask scheduler, or saying at once why it cannot be used."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version

from distributed import Client, Security, connect

from xai_engine.errors import InputError

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 3, 30


async def _greet(address: str) -> None:
    """`Client` waits for ever on a port that is open but silent."""
    async with asyncio.timeout(_SECONDS_TO_CONNECT):
        line = await connect(address, **Security().get_connection_args("client"))
        await line.close()


@contextmanager
def connected(address: str) -> Iterator[Client]:
    try:
        with ThreadPoolExecutor(1) as apart:  # from any event loop of the caller's
            apart.submit(asyncio.run, _greet(address)).result()
        client = Client(address, timeout=_SECONDS_TO_CONNECT * 3, set_as_default=False)
    except Exception as error:  # what is no scheduler can fail the handshake in any way
        raise InputError(f"{address}: no Dask scheduler answers there") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError as error:
            raise InputError(f"{address}: the scheduler has no workers") from error
        if not _all_have(client, ours := version("tellwhy")):
            raise InputError(f"{address}: the scheduler and its workers need tellwhy {ours}")
        yield client


def _all_have(client: Client, ours: str) -> bool:
    try:
        theirs = [client.run_on_scheduler(version, "tellwhy")]
    except ImportError:
        return False
    theirs += client.run(version, "tellwhy", on_error="return").values()
    return all(one == ours or isinstance(one, OSError) for one in theirs)  # or it has just died
