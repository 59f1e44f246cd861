"""How well Trojans are found in host circuits that the model has not seen, and how quickly."""

import resource
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from copy import copy
from pathlib import Path

import numpy as np

from xai_engine.effectiveness import DEFAULT_METRIC, confusion_matrix, effectiveness
from xai_engine.netlists.datasets import Design, read_designs
from xai_engine.netlists.fitting import fit, fit_lessons
from xai_engine.netlists.lessons import Lesson, lessons_from
from xai_engine.netlists.model import NetlistModel
from xai_engine.netlists.properties import as_scores, scores_of, views
from xai_engine.netlists.record import Outcome, Record, by_host
from xai_engine.netlists.synthetic.hosts import host_circuit
from xai_engine.netlists.training import fit_flows
from xai_engine.panel import Panel
from xai_engine.rates import Rate

PARTS = ("hosts", "random", "demo", "speed")


def left_out(designs: Sequence[Design], classic: bool, seed: int) -> list[Outcome]:
    """Each host's designs under a whole model, weights and all, that was made without that host."""
    lessons, outcomes = lessons_from(designs, classic, seed=seed), []
    for host in sorted({design.host for design in designs}):
        model = fit_lessons([one for one in lessons if one.host != host], "", classic, seed=seed)
        outcomes += [model.outcome(design) for design in designs if design.host == host]
    return outcomes


def _share(rate: Rate) -> str:
    return "n/a" if rate.value is None else f"{rate.value:.2f}"


def report(columns: dict[str, list[Outcome]]) -> None:
    titles = [f"{name} {what}" for name in columns for what in ("precision", "recall", "F1")]
    print("| host | Trojan gates |", " | ".join(titles), "|")
    print("| --- " * (2 + len(titles)) + "|")
    records = [by_host(outcomes) | {"all": Record.of(outcomes)} for outcomes in columns.values()]
    for host, first in records[0].items():
        own = [record[host] for record in records]
        cells = [f"{_share(r.precision)} | {_share(r.recall)} | {r.f1 or 0:.2f}" for r in own]
        print(f"| {host} | {first.recall.total} |", " | ".join(cells), "|")
    for name, record in zip(columns, records, strict=True):
        top, alarms = record["all"].top_ten, record["all"].false_alarms
        print(
            f"{name}: a Trojan gate in the top ten in {top.count} of {top.total} infected designs;",
            f"{alarms.count} false alarms in {alarms.total:,} gates of Trojan-free designs",
            f"({1000 * (alarms.value or 0):.2f} per 1,000)",
        )


def random_split(designs: Sequence[Design], seed: int) -> None:
    """The published test: a random fifth of all cells, whose near copies are in the training."""
    random, fifths = np.random.default_rng(seed), []
    for whole in lessons_from(designs, classic=True):
        part_of = random.integers(5, size=len(whole.trojan))
        for part in range(5):
            sheet, rows = copy(whole.sheet), part_of[whole.sheet.cells] == part
            kept, sheet.cells = np.unique(sheet.cells[rows], return_inverse=True)
            sheet.values = sheet.values[rows]
            fifths.append(Lesson(str(part), sheet, whole.trojan[kept], whole.design))
    taught, tested = [f for f in fifths if f.host != "0"], [f for f in fifths if f.host == "0"]
    fitted = fit_flows(taught, views(classic=True), classic=True, seed=seed)
    truth, flows = np.concatenate([f.trojan for f in taught]).astype(int), fitted.flows
    explainability = np.array([flow.explainability for flow in flows])
    panel = Panel(
        as_scores(fitted.log_odds), truth, explainability, DEFAULT_METRIC, range(len(flows))
    )
    rows = [f.sheet.values[f.sheet.telling_rows(f.sheet.log_odds(flows))] for f in tested]
    answers = panel.tally(scores_of(flows, np.concatenate(rows))).winner
    confusion = confusion_matrix(np.concatenate([f.trojan for f in tested]), answers, 2)
    figures = (f"{m} {effectiveness(confusion, m)[1]:.2f}" for m in ("precision", "recall", "F1"))
    print("classic, random 80/20 split:", ", ".join(figures))


def speed(model: NetlistModel, seed: int) -> None:
    """Processor seconds, after a first small circuit has loaded the compiled code."""
    for gates in (500, 6000, 60_000, 600_000):
        circuit = host_circuit("timed", gates, np.random.default_rng(seed))
        start = time.process_time()
        found = model.assess(circuit)
        suspects, seconds = len(found.suspects), time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        if gates > 500:
            print(f"{len(circuit):,} gates: {seconds:.2f} s, {suspects} suspects, {peak:.1f} GiB")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of labelled netlists")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    designs, seed = read_designs(options.data, skip=print), options.seed
    if "hosts" in options.only:
        setups = {"default": False, "classic": True}
        report({name: left_out(designs, classic, seed) for name, classic in setups.items()})
    if "random" in options.only:
        random_split(designs, seed)
    if {"demo", "speed"} & set(options.only):
        start, demo = time.process_time(), fit(seed=seed)
        print(f"the demo trained in {time.process_time() - start:.0f} processor seconds")
        if "demo" in options.only:
            report({"demo": [demo.outcome(design) for design in designs]})
        if "speed" in options.only:
            speed(demo, seed)


if __name__ == "__main__":
    main()
