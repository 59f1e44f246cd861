"""The page under a team's load, through HTTP: start-up, twenty users at once, and memory.

MODEL is a handwriting model; it is copied first. Each user has a login and a picture of their own.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread

import httpx
import numpy as np
import psutil

from assistant.keeping.accounts import Accounts
from tests.pictures import on_paper
from tests.stand_in import StandIn
from tests.tables import wide
from xai_engine.storage import load_model

TELLWHY = [sys.executable, "-P", "-c", "from assistant.cli import program; program()"]
USERS, TURNS, LONG_RUN, SLOW_REPLY = 20, 20, 2000, 2.0
PASSWORD = "only for this benchmark"
TALKS = (Path(__file__).parent / "turns/dev.jsonl").read_text().splitlines()
MESSAGES = [turn["text"] for talk in TALKS for turn in json.loads(talk)["turns"]]


@dataclass
class Reply:
    first: float
    whole: float
    fields: dict


class User:
    """Speaks Gradio's protocol itself: `gradio_client` would take a core of its own."""

    def __init__(self, address: str, name: str) -> None:
        self._http = httpx.Client(base_url=address, timeout=120, verify=False)
        self._http.post("login", data={"username": name, "password": PASSWORD}).raise_for_status()
        endpoints = self._http.get("config").json()["dependencies"]
        self._ask = next(one["id"] for one in endpoints if one["api_name"] == "ask")
        self.conversation = ""

    def ask(self, question: str, picture: Path | None = None) -> Reply:
        started, first, files = time.perf_counter(), None, []
        if picture:
            form = {"files": (picture.name, picture.read_bytes())}
            (path,) = self._http.post("gradio_api/upload", files=form).json()
            files = [{"path": path, "meta": {"_type": "gradio.FileData"}}]
        session = {"session_hash": "benchmark"}
        message = session | {"fn_index": self._ask, "data": [question, files, self.conversation]}
        self._http.post("gradio_api/queue/join", json=message).raise_for_status()
        with self._http.stream("GET", "gradio_api/queue/data", params=session) as events:
            for line in filter(None, events.iter_lines()):
                event = json.loads(line.removeprefix("data: "))
                if event["msg"] in {"process_generating", "process_completed"}:
                    first, last = first or time.perf_counter() - started, event
        if not last["success"]:
            raise RuntimeError(f"{question!r}: {last['output']}")
        (fields,) = last["output"]["data"]
        self.conversation = fields["conversation"]
        return Reply(first, time.perf_counter() - started, fields)


@contextmanager
def served(place: Path, llm: str, **variables: str) -> Iterator[tuple[str, psutil.Process]]:
    options = ["--users", place / "users", "--conversations", place / "kept", "--llm", llm]
    with subprocess.Popen(
        [*TELLWHY, "chat", place / "model", *options, "--rate-limit", "100000", "--json"],
        stdout=subprocess.PIPE,
        env=os.environ | variables,
    ) as server:
        try:
            yield json.loads(server.stdout.readline())["url"], psutil.Process(server.pid)
        finally:
            server.terminate()


def pictures_for(place: Path) -> list[Path]:
    held_out = load_model(place / "model").held_out
    chosen = np.random.default_rng(0).choice(len(held_out), USERS, replace=False)
    paths = [place / f"{number}.png" for number in range(USERS)]
    for path, pixels in zip(paths, held_out.values[chosen], strict=True):
        on_paper(pixels).save(path)
    return paths


def together(users: list[User], pictures: list[Path], turns: int) -> list[list[Reply]]:
    """Everyone sends the next message as soon as the last is answered."""

    def talk(number: int) -> list[Reply]:
        user, messages = users[number], random.Random(number).sample(MESSAGES, turns - 1)
        user.conversation = ""
        return [user.ask("What is this?", pictures[number]), *map(user.ask, messages)]

    with ThreadPoolExecutor(len(users)) as pool:
        return list(pool.map(talk, range(len(users))))


def spread(seconds: list[float]) -> str:
    return "median {:.2f} s, 95th percentile {:.2f} s, most {:.2f} s".format(
        *np.percentile(seconds, [50, 95, 100])
    )


def crowd(users: list[User], pictures: list[Path], server: psutil.Process) -> None:
    before = sum(server.cpu_times()[:2])
    talks = together(users, pictures, TURNS)
    each = (sum(server.cpu_times()[:2]) - before) / (USERS * TURNS)
    print(f"{USERS} users, {TURNS} turns each: {spread([r.whole for t in talks for r in t])}")
    print(f"  {1000 * each:.0f} ms of the server's processor time a turn")
    # The same messages again, with nobody else there, must get the very same answers.
    different = 0
    for user, picture, talk in zip(users, pictures, talks, strict=True):
        user.conversation = ""
        for at, reply in enumerate(talk):
            alone = user.ask(reply.fields["question"], None if at else picture)
            different += alone.fields["answer"] != reply.fields["answer"]
    print(f"  {different} answers differ from those that each user gets alone")


def long_run(users: list[User], pictures: list[Path], server: psutil.Process) -> None:
    """Two conversations side by side, each with a new picture every 20 turns."""
    turns, sizes = count(1), {0: server.memory_info().rss}

    def talk(user: User) -> None:
        user.conversation = ""
        for at in range(LONG_RUN // 2):
            picture = None if at % 20 else pictures[at // 20 % USERS]
            user.ask(MESSAGES[at % len(MESSAGES)], picture)
            if (done := next(turns)) % (LONG_RUN // 4) == 0:
                sizes[done] = server.memory_info().rss

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(talk, users[:2]))
    print("memory:", ", ".join(f"{size / 1e6:.0f} MB at {done}" for done, size in sizes.items()))


def beside_a_long_job(users: list[User], pictures: list[Path], place: Path) -> None:
    """One user sends 100,000 rows to train on. The server is stopped before that is done."""

    def train() -> None:
        with suppress(httpx.HTTPError, RuntimeError):
            users[0].ask("grade", table)

    wide(100_000).to_csv(table := place / "wide.csv", index=False)
    users[0].conversation = users[1].conversation = ""
    users[1].ask("", pictures[1])
    (job := Thread(target=train, daemon=True)).start()
    seconds = []
    for message in MESSAGES[:60]:
        seconds.append(users[1].ask(f"well, {message}").whole)
        time.sleep(0.15)
    assert job.is_alive()
    print(f"one user's questions while another's table is read and trained on: {spread(seconds)}")


def with_a_slow_model(place: Path, pictures: list[Path]) -> None:
    """The stand-in takes one request at a time, as a model on one machine does."""
    model, alone, delay = StandIn(), Lock(), 0.0

    def reply(options: list[str]) -> str:
        with alone:
            time.sleep(delay)
        return json.dumps({"choice": options[0]})

    model.reply = reply
    Thread(target=model.serve_forever, daemon=True).start()
    with served(place, "ollama:stand-in", OLLAMA_HOST=model.url) as (address, _):
        users = logged_in(address)
        while not model.requests:
            users[0].ask("Explain why you picked that answer for my picture", pictures[0])
        for delay in (SLOW_REPLY, 0.0):
            model.requests.clear()
            replies = [reply for talk in together(users, pictures, 6) for reply in talk]
            print(f"with a model that takes {delay:g} s, asked {len(model.requests)} times:")
            print(f"  first sentences: {spread([reply.first for reply in replies])}")
            print(f"  whole answers: {spread([reply.whole for reply in replies])}")


def logged_in(address: str) -> list[User]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda number: User(address, f"user{number}"), range(USERS)))


def cold_question(place: Path, picture: Path) -> None:
    command = [*TELLWHY, "ask", place / "model", "--llm", "none", "--sample", picture, "why?"]
    # First once to build what is built only once, such as the vector store of an older model.
    subprocess.run([*command, "what is correspondence?"], check=True, capture_output=True)
    started, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, check=True, capture_output=True)
    spent = sum(os.times()[2:4]) - before
    print(f"ask --llm none: {time.perf_counter() - started:.1f} s ({spent:.1f} s of processor)")


def main() -> None:
    parts = ["crowd", "memory", "job", "llm"]
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("--only", choices=parts, nargs="*", default=parts)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        place = Path(scratch)
        shutil.copytree(options.model, place / "model")
        pictures = pictures_for(place)
        for number in range(USERS):
            Accounts(place / "users").set(f"user{number}", PASSWORD)
        cold_question(place, pictures[0])
        started = time.perf_counter()
        with served(place, "none") as (address, server):
            up, spent = time.perf_counter() - started, sum(server.cpu_times()[:2])
            User(address, "user0").ask("why?", pictures[0])
            print(
                f"start: the page in {up:.1f} s ({spent:.1f} s of processor), a login and a first "
                f"answer in {time.perf_counter() - started:.1f} s"
            )
            users = logged_in(address)
            if "crowd" in options.only:
                crowd(users, pictures, server)
            if "memory" in options.only:
                long_run(users, pictures, server)
            if "job" in options.only:
                beside_a_long_job(users, pictures, place)
        if "llm" in options.only:
            with_a_slow_model(place, pictures)


if __name__ == "__main__":
    main()
