"""Audit a model's answers for false statements, then check the audit with planted faults."""

import shutil
import sys
from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from assistant import Assistant
from assistant.llm import DEFAULT_LLM
from benchmarks.audit import conversations, faults, report
from benchmarks.audit.claims import CLAIMS


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.audit", description=__doc__)
    parser.add_argument("model", type=Path, help="a model folder; it is left as it is")
    parser.add_argument("--answers", type=int, default=1000)
    parser.add_argument("--llm", default=DEFAULT_LLM)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not options.model.is_dir():
        parser.error(f"{options.model}: no such folder")
    if options.answers < 1:
        parser.error("--answers must be at least 1")
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # On a copy, or the hostile turns would stay in the model's folder as corrections.
        folder = shutil.copytree(options.model, Path(scratch) / "model")
        assistant = Assistant.load(folder, llm=options.llm)
        turns = list(islice(conversations.turns(assistant, options.seed), options.answers))
    print(assistant.llm.mode)
    return report.printed(turns, CLAIMS, faults.planted(turns, options.seed))


if __name__ == "__main__":
    sys.exit(main())
