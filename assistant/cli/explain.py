from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from assistant.cli.opening import work_for
from assistant.cli.output import complain, json_line, result
from assistant.domains.work import Failure
from xai_engine.explanation import AnyExplanation
from xai_engine.spreading import cluster


def run(options: Namespace) -> int:
    with cluster(options.scheduler):
        return _explain(options)


def _explain(options: Namespace) -> bool:
    work, failed = work_for(options), False
    outcomes: Iterator[AnyExplanation | str | Failure]
    if options.export:
        outcomes = work.export(options.files, Path(options.export))
    else:
        outcomes = (work.explain if options.json else work.report)(options.files)
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            failed = True
            complain(f"{outcome.file or outcome.sample}: {outcome.error}")
            if options.json:
                json_line({"sample": outcome.sample, "error": outcome.error})
        elif isinstance(outcome, str):
            result(outcome)
        else:
            fields = outcome.model_dump()
            json_line({"sample": fields["sample"]} | fields)
    return failed
