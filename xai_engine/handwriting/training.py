"""Fitting flows. They all learn from one stream of varied samples, so transforms run once."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from xai_engine.arrays import Array, Pixels
from xai_engine.families import family_named, svm
from xai_engine.families.modules import as_input, weights_of
from xai_engine.families.network import Network
from xai_engine.flows import Flow, pictures_of
from xai_engine.handwriting.distortion import distorted
from xai_engine.handwriting.ink import Ink
from xai_engine.hardware import best_device, has_bfloat16, one_job_per_core
from xai_engine.progress import progress_bar
from xai_engine.properties import Property
from xai_engine.spreading import spread, workers_in_use

_STEPS_PER_ROUND = 16
_MOST_PASSES = 900_000
_SEEDING, _ALL_CORES = Lock(), Lock()


@dataclass(frozen=True)
class Plan:
    """How much training a flow of full effort gets."""

    rounds: int
    batch: int
    width: int

    @classmethod
    def for_size(cls, samples: int, epochs: float | None) -> Self:
        passes = samples * epochs if epochs else min(max(17 * samples, 6000), _MOST_PASSES)
        batch = 32 if passes < 20_000 else 64 if passes < 200_000 else 128
        rounds = math.ceil(passes / batch / _STEPS_PER_ROUND)
        return cls(rounds, batch, width=16 if samples < 10_000 else 24)


def seeded[T](seed: int, build: Callable[[], T]) -> T:
    """Build with starting weights from `seed`, and leave the caller's random state alone."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return build()


class Learner:
    """One network on its way through a fixed number of steps."""

    def __init__(
        self,
        network: nn.Module,
        steps: int,
        loss: Callable[[Tensor, Tensor], Tensor],
        rate: float,
        device: torch.device | None = None,
    ) -> None:
        self._device = device or best_device()
        self._network = network.to(self._device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self._optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
        self._schedule = torch.optim.lr_scheduler.OneCycleLR(
            self._optimiser, rate, total_steps=steps, pct_start=0.15
        )
        self._loss = loss

    def learn(self, inputs: Tensor, targets: Tensor, batch: int) -> None:
        inputs, targets = inputs.to(self._device), targets.to(self._device)
        for given, wanted in zip(inputs.split(batch), targets.split(batch), strict=True):
            with torch.autocast(self._device.type, torch.bfloat16, has_bfloat16(self._device)):
                outputs = self._network(given)
            self._optimiser.zero_grad()
            self._loss(outputs.float(), wanted).backward()
            self._optimiser.step()
            self._schedule.step()

    def finish(self) -> None:
        self._optimiser.zero_grad()
        self._network.cpu().eval()


@dataclass
class _Untrained:
    property: Property
    network: nn.Module
    layers: int
    width: int


@dataclass(frozen=True)
class _Lessons:
    pixels: Pixels
    labels: Array
    order: Array
    """The rows that are taught."""
    plan: Plan
    seed: int
    title: str | None


def train_flows(
    properties: Sequence[Property],
    family: str,
    pixels: Pixels,
    labels: Array,
    plan: Plan,
    seed: int,
    title: str | None = None,
) -> list[Flow]:
    """Fit one flow per property. `labels` are class numbers; `title` shows a progress bar."""
    flows, build, classes = [], family_named(family), int(labels.max()) + 1
    for number, property in enumerate(properties):
        layers = pictures_of(property, Ink(pixels[:2])).shape[1]
        width = plan.width if property.effort > 0.3 else 16
        network = seeded(seed + number, partial(build, layers, classes, width))
        flows.append(_Untrained(property, network, layers, width))
    if build is svm.SupportVectors:
        order = _support_rows(labels, seed)
    else:
        order = _balanced_order(labels, plan.rounds * plan.batch * _STEPS_PER_ROUND, seed)
    lessons = _Lessons(pixels, labels, order, plan, seed, title)
    if workers := workers_in_use():  # they are sent only what is taught
        rows, order = np.unique(order, return_inverse=True)
        lessons = _Lessons(pixels[rows], labels[rows], order, plan, seed, None)
    # A flow learns the same in any team. There is one for each worker, since each has to vary
    # and transform the samples anew.
    count = min(workers.count if workers else 1, len(flows))
    costliest_first = sorted(flows, key=lambda flow: -flow.property.effort * flow.layers)
    teams = [costliest_first[start::count] for start in range(count)]
    weights: dict[str, Mapping[str, Array]] = {}
    with progress_bar(title or "", count, bool(title and workers)) as bar:
        for learnt in spread(_fit_team, teams, lessons):
            weights |= learnt
            bar.update()
    return [
        Flow(
            flow.property,
            Network(family, flow.layers, classes, flow.width, weights[flow.property.name]),
            flow.property.explainability or 0.0,
        )
        for flow in flows
    ]


def _fit_team(flows: list[_Untrained], lessons: _Lessons) -> dict[str, Mapping[str, Array]]:
    is_svm = isinstance(flows[0].network, svm.SupportVectors)
    with _ALL_CORES:  # a second team on one worker would reset the first one's thread limits
        (_fit_support_vectors if is_svm else _fit_networks)(flows, lessons)
    return {flow.property.name: weights_of(flow.network) for flow in flows}


def _fit_networks(flows: list[_Untrained], lessons: _Lessons) -> None:
    pixels, labels, plan, title = lessons.pixels, lessons.labels, lessons.plan, lessons.title
    order = lessons.order.reshape(plan.rounds, -1)
    loss = partial(nn.functional.cross_entropy, label_smoothing=0.05)

    def prepare(round: int) -> Ink:
        generator = torch.Generator().manual_seed(lessons.seed * 1_000_003 + round)
        # Ending on milder variations lets the flows settle on handwriting as it is.
        strength = 1.0 if round < 0.7 * plan.rounds else 0.6
        return Ink(distorted(pixels[order[round]], generator, strength))

    def lesson(flow: _Untrained, learner: Learner, ink: Ink, targets: Tensor) -> None:
        learner.learn(as_input(pictures_of(flow.property, ink)), targets, plan.batch)

    # Beside each weight are its gradient and the optimiser's two averages.
    device = best_device(4 * sum(p.nbytes for flow in flows for p in flow.network.parameters()))
    timetable = []
    for flow in flows:
        count = min(plan.rounds, max(3, round(plan.rounds * flow.property.effort)))
        rounds = set(np.linspace(plan.rounds - 1, 0, count).round().astype(int).tolist())
        steps = len(rounds) * _STEPS_PER_ROUND
        learner = Learner(flow.network, steps, loss, rate=6e-3, device=device)
        timetable.append((flow, learner, rounds))
    with one_job_per_core() as pool, progress_bar(title or "", plan.rounds, bool(title)) as bar:
        coming = pool.submit(prepare, 0)
        for at in range(plan.rounds):
            ink, targets = coming.result(), torch.from_numpy(labels[order[at]]).long()
            jobs = [
                pool.submit(lesson, flow, learner, ink, targets)
                for flow, learner, rounds in timetable
                if at in rounds
            ]
            coming = pool.submit(prepare, min(at + 1, plan.rounds - 1))
            for job in jobs:
                job.result()
            bar.update()
    for _, learner, _ in timetable:
        learner.finish()


def _balanced_order(labels: Array, length: int, seed: int) -> Array:
    """Shuffled passes over the samples, with those of rare classes up to 8 times as often."""
    random, sizes = np.random.default_rng(seed), np.bincount(labels)
    repeats = np.minimum(sizes.max() / sizes[labels], 8)
    passes, total = [], 0
    while total < length:
        times = (repeats + random.random(len(labels))).astype(int)
        passes.append(random.permutation(np.repeat(np.arange(len(labels)), times)))
        total += len(passes[-1])
    return np.concatenate(passes)[:length]


def _support_rows(labels: Array, seed: int) -> Array:
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    _, one_of_each = np.unique(labels, return_index=True)
    return np.union1d(shuffled[: svm.MOST_SAMPLES], one_of_each)


def _fit_support_vectors(flows: list[_Untrained], lessons: _Lessons) -> None:
    rows, title = lessons.order, lessons.title
    ink, targets = Ink(lessons.pixels[rows]), torch.from_numpy(lessons.labels[rows])
    with progress_bar(title or "", len(flows), bool(title)) as bar:
        for flow in flows:
            assert isinstance(flow.network, svm.SupportVectors)
            flow.network.fit(as_input(pictures_of(flow.property, ink)), targets)
            bar.update()
