"""Our case search, transforms and explanations, timed beside their peers in one run."""

import io
import os
import platform
import time
from argparse import ArgumentParser
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path

import faiss
import numpy as np
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.peers import PERTURBATIONS, lime
from benchmarks.speed.plain_transforms import plain_transforms
from benchmarks.speed.races import HEADING, Track
from benchmarks.speed.searching import BATCH, a_million, made_up_table, race_searches
from xai_engine.arrays import Pixels
from xai_engine.cases import flat
from xai_engine.flows import pictures_of
from xai_engine.handwriting.catalogue import BUILT_IN
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.handwriting.fitting import fit_model
from xai_engine.handwriting.form import Seen
from xai_engine.handwriting.ink import Ink
from xai_engine.handwriting.model import HandwritingModel
from xai_engine.handwriting.voters import Recipe
from xai_engine.storage import load_model

PARTS = ("mnist", "emnist47", "noise", "tables", "transforms", "explanation", "million")


def race_transforms(track: Track, pictures: Pixels) -> None:
    def ours(batch: Pixels) -> object:
        ink = Ink(batch)
        return [pictures_of(property, ink) for property in BUILT_IN.values()]

    def plain(batch: Pixels) -> object:
        return [plain_transforms(pixels) for pixels in batch]

    batches, work = pictures[:1280].reshape(-1, 128, 28, 28), "all transforms of one image"
    track.race(work, batches, ours, {"scikit-image loop": plain}, 50, per=128)


def barely_trained() -> HandwritingModel:
    """The demo model's networks and cases. What they have learnt does not change their speed."""
    properties = [replace(p, explainability=p.explainability or 0) for p in BUILT_IN.values()]
    return fit_model(load_dataset("demo"), properties, Recipe(epochs=0.1))


def race_explanations(track: Track, model: HandwritingModel, pictures: Pixels) -> None:
    def with_lime(pixels: Pixels) -> object:
        with redirect_stderr(io.StringIO()):  # its progress bar has no switch
            return lime(model, pixels, 0)

    track.race(
        f"one full explanation, {len(model.voters.flows)} flows",
        pictures,
        lambda pixels: model.explain([Seen(pixels)], ["sample"]),
        {f"LIME ({PERTURBATIONS:,} samples)": with_lime},
        5,
    )


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    kernels = {
        f"{library['internal_api']} {library['version']} ({library.get('architecture')})"
        for library in threadpool_info()
        if library["user_api"] == "blas"
    }
    processor = names[0] if names else platform.processor()
    return f"{processor}, {os.process_cpu_count()} cores; {', '.join(sorted(kernels))}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds mnist/ and emnist47/")
    parser.add_argument("--model", help="a handwriting model; default: one like the demo's")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--threads", type=int, default=os.process_cpu_count())
    parser.add_argument("--seconds", type=float, default=0.6, help="for each runner")
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    threadpool_limits(options.threads)
    faiss.omp_set_num_threads(options.threads)
    torch.set_num_threads(options.threads)
    track = Track(
        time.process_time if options.processor_time else time.perf_counter, options.seconds
    )
    print(f"{options.threads} threads each on {hardware()}.\n\n{HEADING}")
    mnist = load_dataset(options.data / "mnist")
    for name in ("mnist", "emnist47"):
        if name in options.only:
            data = mnist if name == "mnist" else load_dataset(options.data / name)
            rows, queries = data.train.subset(60_000).values, data.test.subset(BATCH).values
            race_searches(track, name, flat(rows), flat(queries), (4, 2.5, 20))
    if "noise" in options.only:
        noise = np.random.default_rng(1).standard_normal((60_000 + BATCH, 784), np.float32)
        race_searches(track, "Gaussian noise", noise[BATCH:], noise[:BATCH], (0.8, 0.8))
    for columns in (8, 60, 200) if "tables" in options.only else ():
        table = made_up_table(100_000 + BATCH, columns)
        race_searches(track, "made-up table", table[BATCH:], table[:BATCH], (None, None))
    if "transforms" in options.only:
        race_transforms(track, mnist.test.values)
    if "explanation" in options.only:
        model = load_model(options.model) if options.model else barely_trained()
        race_explanations(track, model, mnist.test.values)
    if "million" in options.only:
        print(f"\n{a_million(track, mnist.train.values, mnist.test.values)}")
    print("\nEvery search that was timed found the same neighbours as brute force.")


if __name__ == "__main__":
    main()
