"""Inputs for timing every feature: each kind of data, small and large, made afresh from a seed."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tests.pictures import idx_bytes, on_paper
from tests.tables import wide
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.netlists.synthetic.folders import write_synthetic

_COMMON = {
    "predict": "What do you predict?",
    "confidence": "How sure are you?",
    "why": "Why?",
    "why_not": "What else did you consider?",
    "what_if": "",
    "how_to_change": "What would have to change to get another answer?",
    "similar": "Which training cases look like it?",
    "dispute": "No, that is wrong.",
    "importance": "Which features matter most overall?",
    "mistakes": "When do you fail?",
    "performance": "How accurate are you overall?",
    "data": "What were you trained on?",
    "about": "What is correspondence?",
    "chitchat": "Thanks.",
    "unsupported": "Who won the cup final?",
}
QUESTIONS = {
    "handwriting": _COMMON | {"what_if": "What if it were turned 20 degrees?"},
    "tables": _COMMON
    | {
        "predict": "What do you predict for row 7?",
        "what_if": "What if its measure 2 were 1.5 lower?",
        "importance, of a group": "Which columns matter for rows where measure 1 is over 0.5?",
        "what_if, of a group": "What if their measure 0 were 1 higher?",
        "mistakes, of a group": "What mistakes do you make where kind 1 is B?",
    },
    "netlists": _COMMON
    | {
        "predict": "Which gates are suspicious?",
        "confidence": "How sure are you about the first one?",
        "what_if": "What without the rarity vote?",
    },
}


@dataclass(frozen=True)
class Workload:
    domain: str
    title: str
    data: str
    test: str
    sample: str
    """What is explained, and brought into the conversation if `is_brought`."""
    options: dict[str, object] = field(default_factory=dict)
    is_brought: bool = True


def _handwriting(folder: Path, data: Path, seed: int) -> Iterator[Workload]:
    """One pass over the data: the time to a model of full accuracy is in `benchmarks.method`."""
    mnist = load_dataset(data / "mnist")
    for size, zoom in ((1000, 1), (10_000, 10)):
        (place := folder / f"digits-{size}").mkdir()
        for split, part in (
            ("train", mnist.train.subset(size, seed)),
            ("t10k", mnist.test.subset(size // 4, seed)),
        ):
            (place / f"{split}-images-idx3-ubyte").write_bytes(idx_bytes(part.values))
            (place / f"{split}-labels-idx1-ubyte").write_bytes(idx_bytes(part.labels.astype(int)))
        picture = on_paper(part.values[0])
        picture.resize(np.multiply(picture.size, zoom).tolist()).save(
            sample := folder / f"{size}.jpg"
        )
        yield Workload(
            "handwriting", f"{size:,} digits", *map(str, (place, place, sample)), {"epochs": 1}
        )


def _tables(folder: Path, data: Path, seed: int) -> Iterator[Workload]:
    for size, columns in ((1000, 10), (100_000, 50)):
        paths = [str(folder / f"{part}-{size}.csv") for part in ("train", "test", "new")]
        for at, (path, rows) in enumerate(zip(paths, (size, size // 4, size // 100), strict=True)):
            wide(rows, columns, 3 * seed + at).to_csv(path, index=False)
        yield Workload("tables", f"{size:,} × {columns} cells", *paths, {"target": "grade"}, False)


def _netlists(folder: Path, data: Path, seed: int) -> Iterator[Workload]:
    for hosts, gates, explained in ((3, 600, 600), (8, 3000, 6000)):
        taught, tested = (folder / f"{part}-{gates}-gates" for part in ("train", "test"))
        write_synthetic(taught, hosts, 3, gates, seed)
        write_synthetic(tested, 1, 1, explained, seed + 1)
        sample = shutil.copy(next(tested.glob("*-T1/netlist.v.gz")), folder / f"{gates}.v.gz")
        yield Workload("netlists", f"{4 * hosts} netlists", *map(str, (taught, tested, sample)))


MAKERS = {"handwriting": _handwriting, "tables": _tables, "netlists": _netlists}
