from argparse import Namespace

from assistant.cli.opening import work_for
from assistant.cli.output import complain, json_line, note, result
from assistant.views import terminal
from xai_engine.errors import naming
from xai_engine.evaluation import evaluate


def run(options: Namespace) -> int:
    work = work_for(options)
    data = None if options.data is None else work.labelled(options.data)
    with naming(options.data or options.model):
        scored = evaluate(work.model, data.parts if data else None, shown=True)
    if data is None and work.model.votes:
        note(
            "These are the held-out samples, on which the votes' weights and the calibration "
            "were fitted."
        )
    for line in (skipped := data.skipped if data else []):
        complain(f"left out {line}")
    if scored.trained_on:
        note(
            f"{scored.trained_on:,} of these samples were trained on, which flatters every figure."
        )
    if options.json:
        json_line(scored.model_dump(mode="json") | {"skipped": skipped})
    else:
        result(terminal.evaluation(scored, work.kb.words))
    return 0
