"""Training on pictures, explaining them and scoring them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.domains.work import Failure, Labelled, Trained, Training, Work
from xai_engine.errors import naming
from xai_engine.explanation import Explanation
from xai_engine.progress import progress_bar
from xai_engine.spreading import spread

if TYPE_CHECKING:
    from xai_engine.arrays import Array
    from xai_engine.handwriting.batches import Batch
    from xai_engine.handwriting.model import HandwritingModel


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
        wanted: list[Any] = [*named, *own_properties(options.own_properties)]
        properties = chosen_properties(wanted, options.unexplainable)
        recipe = Recipe(options.family or "cnn", options.seed, options.epochs)
        dataset = load_dataset(data)
        with naming(data):
            model = fit_model(dataset, properties, recipe, options.effectiveness, options.verbose)
        return Trained(model, dataset.skipped)

    def explain(self, paths: Sequence[str]) -> Iterator[Explanation | Failure]:
        from xai_engine.handwriting.batches import MOST_PICTURES, read_in_batches

        with progress_bar("Explaining", len(paths), len(paths) > MOST_PICTURES) as bar:
            for outcomes, contents in spread(_explained, read_in_batches(paths), self.model):
                if contents:
                    self.kb.keep(contents, [e for e in outcomes if isinstance(e, Explanation)])
                yield from outcomes
                bar.update(len(outcomes))

    def report(self, paths: Sequence[str]) -> Iterator[str | Failure]:
        from assistant.views.terminal import rationale
        from knowledgebase.handwriting.reading_facts import reading

        for e in self.explain(paths):
            yield e if isinstance(e, Failure) else rationale(self.kb, e, reading(e))

    def labelled(self, data: str) -> Labelled:
        from xai_engine.handwriting.datasets import stream_dataset

        stream = stream_dataset(data, self.model.form, to_score=True)
        (parts,) = stream.splits.values()
        return Labelled(parts, stream.skipped)

    def export_corrections(self, out: Path) -> int:
        from assistant.domains.handwriting.corrections import export_corrections

        return export_corrections(self.kb, out)


def _explained(
    batch: Batch[Array], model: HandwritingModel
) -> tuple[list[Explanation | Failure], list[bytes]]:
    """An outcome for each picture, and the pixels of those that were explained."""
    from xai_engine.handwriting.batches import seen_in

    seen = seen_in(batch, model.see)
    read = [(path, one) for path, one in seen if not isinstance(one, str)]
    explanations = iter(model.explain([s for _, s in read], [p for p, _ in read]) if read else ())
    outcomes = [Failure(p, one) if isinstance(one, str) else next(explanations) for p, one in seen]
    return outcomes, [one.pixels.tobytes() for _, one in read]
