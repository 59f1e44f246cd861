from argparse import Namespace
from dataclasses import fields

from assistant.cli.output import complain, json_line, note, result
from assistant.domains.work import Training
from assistant.training import train
from knowledgebase.knowledge import knowledge_of
from knowledgebase.wording import amount, percent


def run(options: Namespace) -> int:
    given = {f.name: getattr(options, f.name, None) for f in fields(Training)}
    given |= {"verbose": True, "unexplainable": not options.no_unexplainable}
    given = {name: value for name, value in given.items() if value is not None}
    trained = train(options.data, options.out, options.scheduler, **given)
    for line in trained.skipped:
        complain(f"left out {line}")
    for line in trained.notes:
        note(line)
    model = trained.model
    right, samples = model.voters.panel().accuracy, knowledge_of(model).words.samples
    if options.json:
        json_line(
            {
                "model": options.out,
                "classes": model.classes,
                "training": len(model.training),
                "held_out": right.total,
                "accuracy": right.value,
                "skipped": trained.skipped,
                "notes": trained.notes,
            }
        )
        return 0
    built = f"{amount(len(model.voters.flows), 'flow')} trained on"
    record = "its error rates are not known"
    if right.value is not None:
        figure = percent(right.value, fine=True)
        record = f"{right.count:,} of {right.total:,} held-out {samples} right ({figure})"
    result(
        f"{options.out}: {built if model.votes else 'your model, with'} {len(model.training):,} "
        f"{samples} in {len(model.classes)} classes; {record}."
    )
    return 0
