"""Audit a netlist model's answers for false statements, then check that with planted faults."""

import shutil
import sys
from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from assistant import Assistant
from benchmarks.audit import report
from benchmarks.audit.netlists import conversations
from benchmarks.audit.netlists.checking import NETLISTS
from xai_engine.netlists.synthetic.folders import write_synthetic


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.audit.netlists", description=__doc__)
    parser.add_argument("model", type=Path, help="a model folder; it is left as it is")
    parser.add_argument("data", type=Path, nargs="?", help="labelled netlists (default: made up)")
    parser.add_argument("--answers", type=int, default=500)
    parser.add_argument("--llm", default="none")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        data = options.data or Path(scratch) / "data"
        if options.data is None:
            write_synthetic(data, hosts=4, infected=2, seed=1000 + options.seed)
        (miswired := Path(scratch) / "miswired.v").write_text(conversations.MISWIRED)
        files = [miswired, *sorted(data.glob("*/netlist.v*"))]
        # On a copy, or the disputes would stay in the model's folder as corrections.
        folder = shutil.copytree(options.model, Path(scratch) / "model")
        assistant = Assistant.load(folder, llm=options.llm)
        turns = list(islice(conversations.turns(assistant, files, options.seed), options.answers))
    return report.printed(turns, NETLISTS.claims, conversations.planted(turns, options.seed))


if __name__ == "__main__":
    sys.exit(main())
