"""`python -m benchmarks.memory [KIND...]`: peak memory of the commands at two sizes of input.

"Own" is what the process cannot give back. "In all" adds mapped files and libraries, which the
system drops when it runs short. Linux only.
"""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from tests.pictures import idx_bytes
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.netlists.synthetic.folders import write_synthetic

type Run = tuple[str, int, list[object]]


def peaks(arguments: list[object], folder: Path) -> dict[str, int]:
    """In megabytes, looked at 200 times a second."""
    command = [sys.executable, "-c", "from assistant.cli import program; program()"]
    found = {"RssAnon": 0, "VmHWM": 0}
    with subprocess.Popen(
        [*command, *map(str, arguments)], cwd=folder, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            for name, size in re.findall(r"(RssAnon|VmHWM):\s+(\d+)", status):
                found[name] = max(found[name], int(size) // 1024)
            time.sleep(0.005)
    if process.returncode:
        raise SystemExit(f"{arguments[:4]} failed")
    return found


def handwriting(folder: Path) -> Iterator[Run]:
    digits, random = load_dataset("demo").train, np.random.default_rng(0)
    assert digits is not None

    def idx(count: int) -> str:
        """The demo digits over and over, each with its ink faded in another way."""
        rows = random.integers(len(digits), size=count)
        pixels = digits.values[rows]
        pixels -= np.minimum(pixels, random.integers(16, size=pixels.shape, dtype=np.uint8))
        (folder / "train-images-idx3-ubyte").write_bytes(idx_bytes(pixels))
        (folder / "train-labels-idx1-ubyte").write_bytes(idx_bytes(digits.labels[rows].astype(int)))
        return "."

    quick = ["--properties", "stroke", "--no-unexplainable", "--epochs"]
    for count in (1000, 150_000, 450_000):
        yield "train, IDX", count, ["train", idx(count), "--out", count, *quick, 2000 / count]
    for count in (5000, 50_000):
        yield "evaluate, IDX", count, ["evaluate", 1000, idx(count)]
    Image.fromarray(digits.values[digits.labels == "1"][3]).save(folder / "one.png")
    for count in (1000, 10_000):
        yield "explain, files", count, ["explain", 1000, *["one.png"] * count, "--json"]


def tables(folder: Path) -> Iterator[Run]:
    def csv(count: int) -> str:
        rows = np.random.default_rng(count).integers(1000, size=(count, 11))
        rows[:, 10] = rows[:, :3].sum(1) + rows[:, 10] / 3 > 1700
        np.savetxt(
            folder / "rows.csv", rows, "%d", ",", header=",".join("abcdefghijy"), comments=""
        )
        return "rows.csv"

    for count in (1000, 30_000, 300_000):
        yield "train, CSV", count, ["train", csv(count), "--target", "y", "--out", count]
    for count in (300_000, 1_500_000):
        yield "evaluate, CSV", count, ["evaluate", 1000, csv(count)]
    for count in (10_000, 100_000):
        yield "explain, CSV", count, ["explain", 1000, csv(count), "--json"]


def netlists(folder: Path) -> Iterator[Run]:
    for hosts in (3, 15):
        write_synthetic(data := folder / f"hosts-{hosts}", hosts, 3, 1200)
        count = len(designs := sorted(data.glob("*/netlist.v*")))
        yield "train, designs", count, ["train", data, "--out", hosts]
        yield "evaluate, designs", count, ["evaluate", 3, data]
        yield "explain, designs", count, ["explain", 3, *designs]


def main() -> None:
    print("| data | command | size | own MB | in all MB |\n| --- | --- | --- | --- | --- |")
    for kind in (handwriting, tables, netlists):
        if kind.__name__ in (sys.argv[1:] or [kind.__name__]):
            with TemporaryDirectory() as scratch:
                for title, count, arguments in kind(Path(scratch)):
                    own, whole = peaks(arguments, Path(scratch)).values()
                    print(
                        f"| {kind.__name__} | {title} | {count:,} | {own} | {whole} |", flush=True
                    )


if __name__ == "__main__":
    main()
