from argparse import Namespace

from assistant import batch
from assistant.cli.opening import work_for
from assistant.cli.output import complain, json_line, note, result
from assistant.views import terminal
from xai_engine.spreading import cluster


def run(options: Namespace) -> int:
    with cluster(options.scheduler):
        work = work_for(options)
        scored, skipped = batch.scored(work, options.model, options.data, shown=True)
    if options.data is None and work.model.votes:
        note(
            "These are the held-out samples, on which the votes' weights and the calibration "
            "were fitted."
        )
    for line in skipped:
        complain(f"left out {line}")
    if scored.trained_on:
        note(
            f"{scored.trained_on:,} of these samples are in the training data too, which can "
            "flatter every figure."
        )
    if options.json:
        json_line(scored.model_dump(mode="json") | {"skipped": skipped})
    else:
        result(terminal.evaluation(scored, work.kb.words))
    return 0
