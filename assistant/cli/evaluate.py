from argparse import Namespace

from assistant.cli.output import complain, json_line, note, result
from assistant.folders import open_model
from assistant.views import terminal
from xai_engine.errors import naming
from xai_engine.evaluation import evaluate
from xai_engine.handwriting.datasets import load_dataset


def run(options: Namespace) -> int:
    model = open_model(options.model, options.own_properties, options.effectiveness)
    samples, skipped = None, []
    if options.data is None:
        note(
            "Scoring the held-out samples, on which the votes' weights and the calibration "
            "were fitted."
        )
    else:
        data = load_dataset(options.data, model.form, to_score=True)
        samples, skipped = data.test or data.train, data.skipped
    for line in skipped:
        complain(f"left out {line}")
    with naming(options.data or options.model):
        scored = evaluate(model, samples, shown=True)
    if scored.trained_on:
        note(
            f"{scored.trained_on:,} of these samples were trained on, which flatters every figure."
        )
    if options.json:
        json_line(scored.model_dump(mode="json") | {"skipped": skipped})
    else:
        result(terminal.evaluation(scored))
    return 0
