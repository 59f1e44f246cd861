from argparse import Namespace
from itertools import batched

from assistant.cli.output import complain, json_line, printable, result
from assistant.folders import open_folder
from xai_engine.errors import InputError
from xai_engine.explanation import Explanation
from xai_engine.handwriting.form import Seen
from xai_engine.progress import progress_bar

_BATCH = 64


def run(options: Namespace) -> int:
    kb = open_folder(options.model, options.own_properties, options.effectiveness)
    failed = False
    with progress_bar("Explaining", len(options.files), len(options.files) > _BATCH) as bar:
        for paths in batched(options.files, _BATCH, strict=False):
            outcomes: list[tuple[str, Seen | InputError]] = []
            for path in paths:
                try:
                    outcomes.append((path, kb.model.read(path)))
                except InputError as error:
                    outcomes.append((path, error))
            read = [(path, seen) for path, seen in outcomes if isinstance(seen, Seen)]
            samples = iter(kb.explain([s for _, s in read], [p for p, _ in read]) if read else ())
            for path, outcome in outcomes:
                if isinstance(outcome, Seen):
                    _show(next(samples).explanation, options.json)
                    continue
                failed = True
                complain(f"{path}: {outcome}")
                if options.json:
                    json_line({"sample": path, "error": str(outcome)})
            bar.update(len(paths))
    return failed


def _show(explanation: Explanation, as_json: bool) -> None:
    if as_json:
        fields = explanation.model_dump()
        json_line({"sample": fields["sample"]} | fields)
    else:
        from assistant.views.terminal import rationale  # imports pandas

        result(rationale(explanation.model_copy(update={"sample": printable(explanation.sample)})))
