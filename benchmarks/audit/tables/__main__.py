"""Audit the answers about real and invented tables, then check the audit with planted faults."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.audit import report
from benchmarks.audit.faults import planted
from benchmarks.audit.tables import conversations, examples, setups
from benchmarks.audit.tables.claims import CLAIMS, influence
from benchmarks.audit.tables.faults import FAULTS
from benchmarks.audit.tables.truth import Truth


def on_noise(truths: Sequence[Truth]) -> Iterator[str]:
    yield f"SHAP figures may be off by {influence.POINTS:g} points plus {influence.SHARE:.0%}"
    for kind, is_row in (("one row", True), ("a group", False)):
        pairs = [
            (shown, reference)
            for truth in truths
            for (subject, _, reference), shown in truth.gaps.items()
            if (len(subject) == 1) == is_row
        ]
        if pairs:
            median, most, worst = np.quantile([abs(a - b) for a, b in pairs], [0.5, 0.95, 1])
            yield (
                f"  {len(pairs):,} for {kind}: off by {median:.1f} points at the median, "
                f"{most:.1f} at the 95th percentile and {worst:.1f} at worst; "
                f"{sum(a * b < 0 for a, b in pairs)} with the other sign"
            )


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.audit.tables", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with diabetes.csv and german_raw.csv")
    parser.add_argument("--answers", type=int, default=40, help="for each table and kind of model")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.answers < 1:
        parser.error("--answers must be at least 1")
    try:
        tables = [*examples.real(options.data), *examples.invented()]
    except OSError as error:
        parser.error(str(error))
    script, truths, turns, faults = conversations.Script(options.seed), [], [], []
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for number, (example, kind) in enumerate(product(tables, setups.KINDS)):
            truths.append(truth := Truth(setups.set_up(example, kind, Path(scratch, str(number)))))
            turns += (own := list(islice(conversations.turns(truth, script), options.answers)))
            faults += planted(own, options.seed, FAULTS, conversations.checker(truth))
            print(f"{example.name}, {kind}: done", file=sys.stderr)
    print(*on_noise(truths), sep="\n")
    return report.printed(turns, CLAIMS, faults)


if __name__ == "__main__":
    sys.exit(main())
