"""What the flows learn from: the labelled designs, and made-up Trojans to practise on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.netlists.circuit import Circuit
from xai_engine.netlists.datasets import Design
from xai_engine.netlists.sheets import Sheet
from xai_engine.netlists.synthetic.hosts import host_circuit
from xai_engine.netlists.synthetic.trojans import Inserter

_PRACTICE_HOSTS, _PRACTICE_COPIES, _TROJANS_A_COPY = 48, 6, 4
_LARGEST_FOR_PRACTICE = 50_000


@dataclass(frozen=True, eq=False)
class Lesson:
    host: str
    sheet: Sheet
    trojan: Mask
    """By cell."""
    design: Design | None = None
    """None for practice, which is learnt from but never scored or shown as a precedent."""

    @classmethod
    def of(cls, design: Design, classic: bool) -> Self:
        return cls(design.host, Sheet(design.circuit, classic), design.trojan, design)

    @property
    def labels(self) -> Array:
        """By row of the sheet."""
        return self.trojan[self.sheet.cells]


def lessons_from(
    designs: Sequence[Design], classic: bool, practice: bool = True, seed: int = 0
) -> list[Lesson]:
    """The classic setup learns from the labelled designs alone, as published."""
    lessons = [Lesson.of(design, classic) for design in designs]
    return lessons if classic or not practice else [*lessons, *_practice(designs, seed)]


def _practice(designs: Sequence[Design], seed: int) -> Iterator[Lesson]:
    for host in sorted({design.host for design in designs}):
        own = [d for d in designs if d.host == host and len(d.circuit) <= _LARGEST_FOR_PRACTICE]
        random = np.random.default_rng([seed, crc32(host.encode())])
        for at in random.integers(len(own), size=_PRACTICE_COPIES) if own else ():
            yield _infected(host, own[at].circuit, own[at].trojan, random)
    for number in range(_PRACTICE_HOSTS):
        random = np.random.default_rng([seed, 0, number])
        circuit = host_circuit("practice", int(random.integers(500, 2500)), random)
        yield _infected(f"/{number}", circuit, np.zeros(len(circuit), bool), random)


def _infected(host: str, circuit: Circuit, trojan: Mask, random: np.random.Generator) -> Lesson:
    infected = Inserter(circuit).infected(_TROJANS_A_COPY, random)
    added = np.ones(len(infected) - len(circuit), bool)
    return Lesson(host, Sheet(infected, classic=False), np.append(trojan, added))
