"""`python -m benchmarks.kills`: `kill -9` at random moments of training and of chatting.

Half of the kills hit `tellwhy train` over a model with corrections: in turn at any moment of the
run, and within milliseconds of the swap. The others hit `tellwhy chat` while a client uploads rows,
asks and corrects. After each, the model must open whole, with every answer and correction so far.
"""

import argparse
import json
import multiprocessing
import os
import random
import socket
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, redirect_stderr
from io import StringIO
from itertools import count
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer

import numpy as np
from gradio_client import Client, handle_file

from assistant.cli import main as tellwhy
from assistant.folders import open_folder
from assistant.replacing import INCOMING

# Imported once, in the process that the victims are forked from.
_SLOW = ["assistant.cli.chat", "assistant.cli.train", "sentence_transformers", "chromadb"]
_SECONDS_OF_CHAT, _SECONDS_OF_SWAP = 3.0, 0.03
_processes = multiprocessing.get_context("forkserver")


def _quietly(arguments: list[str]) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(tellwhy(arguments))


@contextmanager
def _running(*arguments: object) -> Iterator[BaseProcess]:
    (process := _processes.Process(target=_quietly, args=[list(map(str, arguments))])).start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def _wait(process: BaseProcess, until: Callable[[], bool], step: float) -> None:
    while process.is_alive() and not until():
        time.sleep(step)


class Trial:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.model, self.random = folder, folder / "model", random.Random(seed)
        self.answers: dict[str, list[str]] = {}
        self.corrected: set[int] = set()
        self.outcomes: Counter[str] = Counter()
        self._sizes, self._rows = count(200), count(1000)
        self._train(lambda process: process.join())  # once, to warm the caches
        started = time.monotonic()
        self._train(lambda process: process.join())
        self._seconds = time.monotonic() - started
        (self.model / "notes.txt").write_text("mine")

    def _train(self, wait: Callable[[BaseProcess], object]) -> bool:
        """Each table has another size, which tells the models apart. Says whether it was killed."""
        self._size = next(self._sizes)
        rows = np.random.default_rng(self._size).integers(100, size=(self._size, 3))
        lines = (f"{a},{b},{c},{'yes' if a + b + c / 3 > 115 else 'no'}\n" for a, b, c in rows)
        (table := self.folder / "loans.csv").write_text("age,income,debt,paid\n" + "".join(lines))
        with _running("train", table, "--target", "paid", "--out", self.model) as process:
            wait(process)
        assert process.exitcode in {0, -9}, "training failed"
        return process.exitcode != 0

    def kill_training(self, in_swap: bool) -> None:
        def wait(process: BaseProcess) -> None:
            if in_swap:
                _wait(process, (self.model / INCOMING).exists, 0.0005)
            process.join(self.random.random() * (_SECONDS_OF_SWAP if in_swap else self._seconds))

        while not self._train(wait):
            pass
        was_moving = (self.model / INCOMING).exists()
        is_new = self.check_model() == self._size
        self.outcomes[
            "training: " + ("mid-swap" if was_moving else "after" if is_new else "before")
        ] += 1

    def check_model(self) -> int:
        kb = open_folder(self.model)
        assert sum(kb.sizes.values()) == len(kb.model.training), "parts of two models"
        kept = {int(json.loads(content)["debt"]) for _, content in kb.corrections()}
        assert self.corrected <= kept, "a correction was lost"
        assert (self.model / "notes.txt").read_text() == "mine"
        with closing(sqlite3.connect(kb.path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return len(kb.model.training) + len(kb.model.held_out)

    @contextmanager
    def chat(self) -> Iterator[tuple[BaseProcess, Client]]:
        """A restarted server, which has been checked to hold every answer that was ever given."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = free.getsockname()

        def listens() -> bool:
            with socket.socket() as probe:
                return probe.connect_ex(address) == 0

        options = "--port", address[1], "--conversations", self.folder / "conversations"
        with _running("chat", self.model, "--llm", "none", "--no-browser", *options) as process:
            _wait(process, listens, 0.05)
            assert process.is_alive(), "the chat did not start"
            url = "http://{}:{}".format(*address)
            with closing(Client(url, verbose=False, analytics_enabled=False)) as client:
                for id, answers in self.answers.items():
                    turns = iter(client.predict(id, api_name="/reopen")["turns"])
                    stored = (turn.get("answer") for turn in turns)
                    assert all(answer in stored for answer in answers), "a turn was lost"
                yield process, client

    def kill_chatting(self) -> None:
        # The client prints a traceback when its server dies.
        with redirect_stderr(StringIO()), self.chat() as (process, client):
            id = self._ask(client, "How accurate are you?", next(reversed(self.answers), ""))[0]
            id = self._round(client, "" if self.random.random() < 0.3 else id)
            (timer := Timer(self.random.random() * _SECONDS_OF_CHAT, process.kill)).start()
            try:
                while True:
                    self._round(client, id)
            except Exception:
                if not timer.finished.wait(0.1):
                    raise
        self.check_model()
        self.outcomes["chatting"] += 1

    def _round(self, client: Client, id: str) -> str:
        (row := self.folder / "row.csv").write_text(
            f"age,income,debt\n1,2,{(n := next(self._rows))}"
        )
        id, _ = self._ask(client, "Why?", id, row)
        if "have recorded" in self._ask(client, "That is wrong, it should be yes.", id)[1]:
            self.corrected.add(n)
        return id

    def _ask(self, client: Client, question: str, id: str, *paths: Path) -> tuple[str, str]:
        job = client.submit(question, list(map(handle_file, paths)), id, api_name="/ask")
        answer = job.result(timeout=60)
        if not answer["complete"]:
            raise ConnectionError("the answer was cut off")
        self.answers.setdefault(answer["conversation"], []).append(answer["answer"])
        return answer["conversation"], answer["answer"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    _processes.set_forkserver_preload(["__main__", *_SLOW])
    with TemporaryDirectory() as scratch:
        trial = Trial(Path(scratch), options.seed)
        for kill in range(options.kills):
            if kill % 2:
                trial.kill_training(in_swap=kill % 4 == 1)
            else:
                trial.kill_chatting()
            print(dict(trial.outcomes), file=sys.stderr)
        with trial.chat():
            assert trial.corrected, "no correction was ever recorded"
        turns = sum(map(len, trial.answers.values()))
        print(f"Nothing was lost of {turns} answers and {len(trial.corrected)} corrections.")
        for moment, kills in sorted(trial.outcomes.items()):
            print(f"{kills:3} kills, {moment}")


if __name__ == "__main__":
    main()
