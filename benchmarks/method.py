"""The published method's tables, ours beside the published figures."""

import time
from argparse import ArgumentParser
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from xai_engine.arrays import Array
from xai_engine.effectiveness import METRICS
from xai_engine.evaluation import evaluate
from xai_engine.families import svm
from xai_engine.handwriting.catalogue import chosen_properties
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.handwriting.fitting import fit_model
from xai_engine.handwriting.voters import Recipe
from xai_engine.model import Model
from xai_engine.samples import Dataset, Samples
from xai_engine.storage import is_model_folder, load_model, save_model

# Raw flow alone / ten explainable flows / all eleven, from Paul Whitten's talk.
PUBLISHED = {
    "mlp": [
        "98.3 / 96.2 / 97.9",
        "74.3 / 51.0 / 73.5",
        "97.8 / 87.1 / 94.5",
        "88.7 / 67.9 / 85.6",
        "89.4 / 68.3 / 84.9",
    ],
    "svm": [
        "97.9 / 95.4 / 97.3",
        "84.3 / 75.5 / 80.2",
        "97.7 / 93.9 / 96.3",
        "91.8 / 84.1 / 88.6",
        "90.8 / 84.2 / 88.2",
    ],
    "cnn": [
        "99.4 / 97.3 / 98.7",
        "88.7 / 79.5 / 85.6",
        "98.8 / 96.2 / 97.8",
        "95.4 / 89.2 / 93.0",
        "93.5 / 89.7 / 90.8",
    ],
    "resnet50": [
        "98.9 / 97.6 / 98.8",
        "89.0 / 82.6 / 83.8",
        "98.3 / 86.9 / 96.2",
        "94.9 / 87.7 / 90.8",
        "93.4 / 85.6 / 92.1",
    ],
}
PUBLISHED_EX = {"mlp": 67.2, "svm": 76.8, "cnn": 75.5, "resnet50": 69.9}
PUBLISHED_BY_METRIC = {
    "E_PARS": "95.5 / 97.6",
    "PRS": "95.2 / 97.4",
    "precision": "94.4 / 97.0",
    "kappa": "94.1 / 96.9",
    "MCC": "92.6 / 96.2",
    "F1": "91.9 / 95.9",
    "accuracy": "85.6 / 92.6",
    "recall": "52.4 / 68.0",
}
EMNIST_COLUMNS = {
    "full": str.isalnum,
    "digits": str.isdigit,
    "capitals": str.isupper,
    "lower case": str.islower,
}
# Training samples, epochs and test samples for what two cores cannot run in full.
SUBSETS = {"resnet50": (2000, 2, 1000)}


@dataclass(frozen=True)
class Bench:
    work: Path
    in_full: bool

    def model(self, name: str, data: Dataset, properties: str = "all", **recipe) -> Model:
        """Trained once, and kept in the work folder."""
        if not is_model_folder(folder := self.work / name):
            started = time.perf_counter()
            model = fit_model(
                data, chosen_properties(properties, True), Recipe(**recipe), verbose=True
            )
            print(f"{name}: trained in {time.perf_counter() - started:.0f} s", flush=True)
            folder.mkdir(parents=True, exist_ok=True)
            save_model(model, folder)
        return load_model(folder)

    def classic(self, name: str, data: Dataset, family: str) -> tuple[Model, Samples, str]:
        assert data.train
        assert data.test
        size, epochs, tested = (None,) * 3 if self.in_full else SUBSETS.get(family, (None,) * 3)
        part, test = replace(data, train=data.train.subset(size)), data.test.subset(tested)
        run = f"subset: {size} for {epochs} epochs, {tested} tested" if size else "full"
        if family == "svm":
            run = f"fitted on at most {svm.MOST_SAMPLES}"
        return (
            self.model(
                f"{name}-classic-{family}{'-subset' * bool(size)}",
                part,
                "classic",
                family=family,
                epochs=epochs,
            ),
            test,
            run,
        )


def accuracies(
    model: Model, test: Samples, scores: Array, metric: str | None = None
) -> list[float]:
    """Raw flow alone, explainable flows alone, all flows, and the mean Ex, each in percent."""
    voters = model.voters
    truth = np.searchsorted(voters.classes, test.labels)
    opaque = voters.opaque
    clear, every = (voters.panel(metric, out).decide(scores).tally for out in (opaque, ()))
    shares = [scores[:, -1].argmax(1) == truth, clear.winner == truth, every.winner == truth]
    return [100 * s.mean() for s in (*shares, every.explainability[range(len(test)), every.winner])]


def slashed(figures: list[float]) -> str:
    return " / ".join(f"{figure:.2f}" for figure in figures)


def show(title: str, rows: list[dict[str, object]]) -> None:
    print(f"\n{title}\n{pd.DataFrame(rows).to_string(index=False)}", flush=True)


def mnist_tables(bench: Bench, mnist: Dataset, families: list[str]) -> None:
    rows = []
    for family in families:
        model, test, run = bench.classic("mnist", mnist, family)
        scores = model.voters.scores(test.values)
        *ours, ex = accuracies(model, test, scores)
        published = {"published": PUBLISHED[family][0], "published Ex": PUBLISHED_EX[family]}
        rows.append(
            {"family": family, "ours": slashed(ours), "Ex": round(ex, 1), **published, "run": run}
        )
        if family == "mlp":
            by_metric: list[dict[str, object]] = [
                {
                    "metric": metric,
                    "ours": slashed(accuracies(model, test, scores, metric)[1:3]),
                    "published": PUBLISHED_BY_METRIC.get(metric, ""),
                }
                for metric in METRICS
            ]
            show("MNIST with MLPs by effectiveness metric: ten / eleven flows", by_metric)
    show("MNIST, classic properties: raw alone / ten explainable / all eleven", rows)


def emnist_table(bench: Bench, emnist: Dataset | None, families: list[str]) -> None:
    rows: list[dict[str, object]] = []
    for family in families:
        for (column, keeps), published in zip(
            EMNIST_COLUMNS.items(), PUBLISHED[family][1:], strict=True
        ):
            ours, run = "", "not run"
            if emnist and emnist.train and emnist.test:
                parts = (s[np.vectorize(keeps)(s.labels)] for s in (emnist.train, emnist.test))
                model, test, run = bench.classic(
                    f"emnist-{column}", Dataset(column, *parts), family
                )
                ours = slashed(accuracies(model, test, model.voters.scores(test.values))[:3])
            rows.append(
                {
                    "family": family,
                    "EMNIST": column,
                    "ours": ours,
                    "published": published,
                    "run": run,
                }
            )
    show("Official EMNIST, classic properties", rows)


def scored(name: str, model: Model, test: Samples | None) -> dict[str, object]:
    result = evaluate(model, test, shown=True)
    caught = result.errors_among_least_sure
    shares = {
        "raw alone": result.accuracy_unexplainable_only,
        "explainable alone": result.accuracy_explainable_only,
        "all": result.accuracy,
        "mean Ex": result.explainability,
        "correspondence": result.correspondence,
        "calibration error": result.calibration_error,
        "unfamiliar": result.unfamiliar,
    }
    return {
        "model and data": name,
        "samples": result.samples,
        **{key: f"{100 * (share or 0):.2f}" for key, share in shares.items()},
        "errors in least sure 2%": f"{caught.count} of {caught.total}",
    }


def default_table(bench: Bench, mnist: Dataset, emnist47: str | None, uploads: Path | None) -> None:
    full = bench.model("mnist-default", mnist)
    demo = bench.model("demo", load_dataset("demo"))
    rows = [scored("MNIST", full, mnist.test), scored("demo, on MNIST", demo, mnist.test)]
    for folder in sorted(filter(Path.is_dir, uploads.iterdir())) if uploads else ():
        pictures = load_dataset(folder, full.form)
        for name, model in (("MNIST", full), ("demo", demo)):
            rows.append(scored(f"{name}, on {folder.name}", model, pictures.train))
        print(*pictures.skipped, sep="\n")
    if emnist47:
        letters = load_dataset(emnist47)
        default = bench.model("emnist47-default", letters)
        raw = bench.model("emnist47-raw", letters, "raw", epochs=25)
        rows += [
            scored("emnist47", default, letters.test),
            scored("emnist47, raw CNN", raw, letters.test),
        ]
    show("Default settings, in percent", rows)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="where trained models are kept between runs")
    parser.add_argument(
        "--mnist", default="mnist", help="a folder of IDX files (default: download)"
    )
    parser.add_argument("--emnist", help="the official byclass split: emnist-byclass or a folder")
    parser.add_argument("--emnist47", help="a folder with a 47-class subset of EMNIST")
    parser.add_argument("--uploads", type=Path, help="a folder of <set>/<digit>/<image> files")
    parser.add_argument("--families", nargs="*", default=list(PUBLISHED), choices=list(PUBLISHED))
    parser.add_argument("--only", choices=["published", "default"], help="one group of tables")
    parser.add_argument("--in-full", action="store_true", help="no subsets; meant for a GPU")
    options = parser.parse_args()
    bench, mnist = Bench(options.work, options.in_full), load_dataset(options.mnist)
    if options.only != "default":
        mnist_tables(bench, mnist, options.families)
        emnist_table(
            bench, load_dataset(options.emnist) if options.emnist else None, options.families
        )
    if options.only != "published":
        default_table(bench, mnist, options.emnist47, options.uploads)


if __name__ == "__main__":
    main()
