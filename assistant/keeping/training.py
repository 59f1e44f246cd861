"""Training in a process of its own, so that it holds up nobody's questions."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import BoundedSemaphore, Thread

from assistant.cli import program
from xai_engine.cache import cache_folder
from xai_engine.errors import InputError

AT_ONCE, MOST_MINUTES = 2, 30
_PROGRAM = [sys.executable, "-P", "-m", "assistant.keeping.training"]
_places = BoundedSemaphore(AT_ONCE)


class Training:
    """`arguments` are those of `tellwhy train`. Going through it gives a line a second to show."""

    def __init__(self, arguments: Sequence[str], within: Path) -> None:
        self._arguments, self._within = arguments, within
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[str]:
        while not _places.acquire(timeout=1):
            yield "waiting for other people's training to end"
        try:
            with TemporaryDirectory(prefix="tellwhy-") as scratch:
                yield from self._run(Path(scratch) / "result", Path(scratch) / "log")
        finally:
            _places.release()

    def _run(self, result: Path, log: Path) -> Iterator[str]:
        command, started = [*_PROGRAM, "train", "--json", *self._arguments], time.monotonic()
        with result.open("w") as out, log.open("w") as errors:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=errors,
                cwd=self._within,
                env=os.environ | {"TELLWHY_CACHE": str(cache_folder().resolve())},
                umask=0o077,
            )
        try:
            with suppress(AttributeError, OSError):  # Windows has no such priorities
                os.setpriority(os.PRIO_PROCESS, process.pid, 10)
            while process.poll() is None:
                if (spent := time.monotonic() - started) > 60 * MOST_MINUTES:
                    raise InputError(f"it took over {MOST_MINUTES} minutes; use tellwhy train")
                step = _last_line(log).partition("|")[0].strip()
                yield f"{spent:.0f} s so far{f' ({step})' if step.endswith('%') else ''}"
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
        finally:
            process.terminate()
            process.communicate()
        if process.returncode:
            _, named, cause = _last_line(log).partition("tellwhy: ")
            raise InputError(cause if named else f"it stopped with status {process.returncode}")
        self.notes = json.loads(result.read_bytes())["notes"]


def _last_line(log: Path) -> str:
    return log.read_text("utf-8", "replace").strip().rpartition("\n")[2]


def _end_with_the_server() -> None:
    """Its end of the pipe closes even when it is killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    Thread(target=_end_with_the_server, daemon=True).start()
    program()
