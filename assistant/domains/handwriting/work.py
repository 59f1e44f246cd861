"""Training on pictures, explaining them and scoring them."""

from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.domains.work import Failure, Labelled, Trained, Training, Work
from xai_engine.errors import InputError, naming
from xai_engine.explanation import Explanation
from xai_engine.progress import progress_bar

if TYPE_CHECKING:
    from xai_engine.handwriting.model import HandwritingModel  # noqa: F401

_BATCH = 64


class DomainWork(Work["HandwritingModel"]):
    options = frozenset({"family", "epochs", "own_properties"})

    @staticmethod
    def recognises(data: Any) -> bool:
        return True

    @staticmethod
    def train(data: Any, options: Training) -> Trained:
        from xai_engine.handwriting.catalogue import chosen_properties, own_properties
        from xai_engine.handwriting.datasets import load_dataset
        from xai_engine.handwriting.fitting import fit_model
        from xai_engine.handwriting.voters import Recipe

        named = [name.strip().lower() for name in str(options.properties).split(",")]
        wanted = [*named, *own_properties(options.own_properties)]
        properties = chosen_properties(wanted, options.unexplainable)
        recipe = Recipe(options.family or "cnn", options.seed, options.epochs)
        dataset = load_dataset(data)
        with naming(data):
            model = fit_model(dataset, properties, recipe, options.effectiveness, options.verbose)
        return Trained(model, dataset.skipped)

    def explain(self, paths: Sequence[str]) -> Iterator[Explanation | Failure]:
        from knowledgebase.handwriting.context import explained

        with progress_bar("Explaining", len(paths), len(paths) > _BATCH) as bar:
            for batch in batched(paths, _BATCH, strict=False):
                seen, failures = {}, {}
                for at, path in enumerate(batch):
                    try:
                        seen[at] = self.model.read(path)
                    except InputError as error:
                        failures[at] = Failure(path, str(error))
                names = [batch[at] for at in seen]
                samples = iter(explained(self.kb, list(seen.values()), names) if seen else ())
                for at in range(len(batch)):
                    yield failures.get(at) or next(samples).explanation
                bar.update(len(batch))

    def report(self, paths: Sequence[str]) -> Iterator[str | Failure]:
        from assistant.views.terminal import rationale
        from knowledgebase.handwriting.reading_facts import reading

        for e in self.explain(paths):
            yield e if isinstance(e, Failure) else rationale(self.kb, e, reading(e))

    def labelled(self, data: str) -> Labelled:
        from xai_engine.handwriting.datasets import load_dataset

        dataset = load_dataset(data, self.model.form, to_score=True)
        return Labelled(dataset.test or dataset.train or (), dataset.skipped)

    def export_corrections(self, out: Path) -> int:
        from assistant.domains.handwriting.corrections import export_corrections

        return export_corrections(self.kb, out)
