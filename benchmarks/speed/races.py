"""Timing our way of doing some work beside its peers."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

type Runner = Callable[[Any], object]
type Peer = Runner | list[Runner]
"""A list holds one runner for each setting, and the fastest counts."""

HEADING = "| work | tellwhy, ms | peers, ms | ratio | target |\n| --- | --- | --- | --- | --- |"


@dataclass(frozen=True)
class Track:
    clock: Callable[[], float]
    seconds: float
    """How long each runner is timed, after a first call that does not count."""

    def milliseconds(self, runner: Peer, inputs: Sequence[Any]) -> float:
        """The median call."""
        if isinstance(runner, list):
            return min(self.milliseconds(setting, inputs) for setting in runner)
        time.sleep(0.15)  # the idle threads of the last library spin for a while
        runner(inputs[-1])
        times: list[float] = []
        while sum(times) < self.seconds:
            given, started = inputs[len(times) % len(inputs)], self.clock()
            runner(given)
            times.append(self.clock() - started)
        return 1000 * median(times)

    def race(
        self,
        work: str,
        inputs: Sequence[Any],
        ours: Runner,
        peers: Mapping[str, Peer],
        target: float | None = None,
        per: int = 1,
    ) -> None:
        """Print one row. Each input holds `per` pieces of work, and times are for one piece."""
        own = self.milliseconds(ours, inputs) / per
        theirs = {name: self.milliseconds(peer, inputs) / per for name, peer in peers.items()}
        ratio = min(theirs.values()) / own
        listed = ", ".join(f"{name} {taken:.3g}" for name, taken in theirs.items())
        goal = "" if target is None else f"{target:g}{' (missed)' * (ratio < target)}"
        print(f"| {work} | {own:.3g} | {listed} | {ratio:.3g} | {goal} |", flush=True)
