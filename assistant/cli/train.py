from argparse import Namespace

from assistant.cli.output import complain, json_line, result
from assistant.folders import staged, write_folder
from knowledgebase.wording import percent
from xai_engine.classifier import PropertyClassifier
from xai_engine.effectiveness import DEFAULT_METRIC, metric_named
from xai_engine.errors import naming
from xai_engine.handwriting.catalogue import chosen_properties, own_properties
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.model import Model


def run(options: Namespace) -> int:
    named = [name.strip().lower() for name in options.properties.split(",")]
    wanted = [*named, *own_properties(options.own_properties)]
    classifier = PropertyClassifier(
        chosen_properties(wanted, with_raw=False),
        options.family,
        metric_named(options.effectiveness or DEFAULT_METRIC),
        unexplainable=not options.no_unexplainable,
        epochs=options.epochs,
        random_state=options.seed,
        verbose=True,
    )
    with staged(options.out) as folder:
        data = load_dataset(options.data)
        for line in data.skipped:
            complain(f"left out {line}")
        with naming(options.data):
            model = Model.train(data, classifier)
        write_folder(model, folder)
    right = classifier.panel().accuracy
    if options.json:
        json_line(
            {
                "model": options.out,
                "classes": model.classes,
                "training": len(model.training),
                "held_out": right.total,
                "accuracy": right.value,
                "skipped": data.skipped,
            }
        )
    else:
        result(
            f"{options.out}: {len(classifier.flows_)} flows trained on {len(model.training):,} "
            f"samples in {len(model.classes)} classes; {right.count:,} of {right.total:,} held-out "
            f"samples right ({percent(right.count / right.total, fine=True)})."
        )
    return 0
