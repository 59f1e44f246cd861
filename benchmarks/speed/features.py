"""Times every feature through Python, the command line and the page, with peak memory.

Python figures leave imports out, and commands include them. The page is asked over HTTP, and has
no evaluation of other data. No language model takes part. Linux and macOS only.
"""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.speed.workloads import MAKERS, QUESTIONS, Workload

TELLWHY = [sys.executable, "-P", "-c", "from assistant.cli import program; program()"]
_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10

type Figures = dict[str, float]


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def running(figures: Figures, *arguments: object) -> Iterator[subprocess.Popen]:
    """Keeps the greatest peak memory of the commands in `figures`."""
    command = [*TELLWHY, *map(str, arguments), "--json"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with process.stdout, process.stdin:
        yield process
        process.stdin.close()
        process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{arguments} failed")
    figures["peak MB"] = max(figures.get("peak MB", 0), usage.ru_maxrss / _MEGABYTE)


def by_command(load: Workload, model: Path) -> Figures:
    figures: Figures = {}

    def run(*arguments: object) -> None:
        with running(figures, *arguments):
            pass

    def reply(process: subprocess.Popen, line: str) -> None:
        print(line, file=process.stdin, flush=True)
        json.loads(process.stdout.readline())

    options = [part for name, value in load.options.items() for part in (f"--{name}", value)]
    figures["train"] = timed(partial(run, "train", load.data, "--out", model, *options))
    figures["explain"] = timed(partial(run, "explain", model, load.sample))
    figures["evaluate"] = timed(partial(run, "evaluate", model, load.test))
    sample = ["--sample", load.sample] * load.is_brought
    with running(figures, "ask", model, *sample, "--llm", "none") as process:
        figures["start-up, to the first answer"] = timed(partial(reply, process, "Hello"))
        for intent, question in QUESTIONS[load.domain].items():
            figures[intent] = timed(partial(reply, process, question))
    return figures


def by_python(load: Workload, model: Path, trains: bool) -> Figures:
    from assistant import Assistant, evaluate, explain, train

    for module in ("work", "talk"):
        import_module(f"assistant.domains.{load.domain}.{module}")
    figures: Figures = {}
    if trains:
        figures["train"] = timed(partial(train, load.data, model, **load.options))
    started = time.perf_counter()
    chat = Assistant.load(model, llm=None).conversation()
    if load.is_brought:
        chat.open(load.sample)
    chat.ask("Hello")
    figures["start-up, to the first answer"] = time.perf_counter() - started
    for intent, question in QUESTIONS[load.domain].items():
        figures[intent] = timed(partial(chat.ask, question))
    figures["explain"] = timed(lambda: list(explain(model, [load.sample])))
    figures["evaluate"] = timed(partial(evaluate, model, load.test))
    return figures | {"peak MB": getrusage(RUSAGE_SELF).ru_maxrss / _MEGABYTE}


def by_page(load: Workload, model: Path) -> Figures:
    from gradio_client import Client, handle_file

    figures: Figures = {}
    options = ["--llm", "none", "--conversations", model.with_suffix(".kept")]
    started = time.perf_counter()
    with running(figures, "chat", model, *options) as process:
        try:
            client = Client(json.loads(process.stdout.readline())["url"], verbose=False)
            ask = partial(client.predict, api_name="/ask")
            id, other = (ask("Hello", [], "")["conversation"] for _ in range(2))
            figures["start-up, to the first answer"] = time.perf_counter() - started
            files = [handle_file(load.sample)]
            figures["explain"] = timed(partial(ask, "", files, id if load.is_brought else other))
            for intent, question in QUESTIONS[load.domain].items():
                figures[intent] = timed(partial(ask, question, [], id))
            client.close()
        finally:
            process.terminate()
    return figures


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.speed.features", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds mnist/")
    parser.add_argument("--only", nargs="+", choices=list(MAKERS), default=list(MAKERS))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(
        f"--help: {timed(lambda: subprocess.run([*TELLWHY, '--help'], capture_output=True)):.2f} s"
    )
    for domain in options.only:
        columns = {}
        with TemporaryDirectory() as scratch:
            loads = MAKERS[domain](Path(scratch), options.data, options.seed)
            for number, load in enumerate(loads):
                model = Path(scratch) / f"model{number}"
                columns[load.title, "command"] = figures = by_command(load, model)
                with ProcessPoolExecutor(1) as fresh:
                    # A long training is the same code, and would only double the wait.
                    job = fresh.submit(by_python, load, model, figures["train"] < 30)
                    columns[load.title, "Python"] = job.result()
                columns[load.title, "page"] = by_page(load, model)
        table = pd.DataFrame(columns).to_string(float_format="{:.2f}".format, na_rep="")
        print(f"\n{domain}, in seconds\n{table}", flush=True)


if __name__ == "__main__":
    main()
