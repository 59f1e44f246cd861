"""Accuracy on tables in cross-validation, beside scikit-learn's classifiers on the same folds."""

import time
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from xai_engine import PropertyClassifier

PEERS = {
    "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "random forest": RandomForestClassifier(random_state=0),
    "gradient boosting": HistGradientBoostingClassifier(random_state=0),
}


def tables(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    for name, target in (("diabetes", "y"), ("german_raw", "GoodCustomer")):
        frame = pd.read_csv(folder / "tables" / f"{name}.csv")
        yield name, frame.drop(columns=target), frame[target]
    for name in ("breast_cancer", "wine", "iris", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)


def scored(rows: pd.DataFrame, labels: pd.Series, repeats: int, seed: int) -> dict[str, float]:
    dummies, folds = pd.get_dummies(rows), []
    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=seed)
    for taught, tested in splits.split(rows, labels):
        started, answers, truth = time.process_time(), labels.iloc[taught], labels.iloc[tested]
        ours = PropertyClassifier().fit(rows.iloc[taught], answers)
        seconds = time.process_time() - started
        fold = {"tellwhy": 100 * ours.score(rows.iloc[tested], truth)}
        for name, peer in PEERS.items():
            fitted = clone(peer).fit(dummies.iloc[taught], answers)
            fold[name] = 100 * fitted.score(dummies.iloc[tested], truth)
        size = np.mean([len(flow.columns) for flow in ours.flows_[:-1]])
        folds.append(fold | {"columns in a property": size, "seconds to train": seconds})
    means = pd.DataFrame(folds).mean().to_dict()
    return means | {"against the best": means["tellwhy"] - max(means[name] for name in PEERS)}


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds tables/")
    parser.add_argument("--repeats", type=int, default=3, help="of the five folds")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[])
    options = parser.parse_args()
    for name, rows, labels in tables(options.data):
        if name in options.only or not options.only:
            figures = scored(rows, labels, options.repeats, options.seed)
            print(
                name,
                *(f"{key} {value:.1f}" for key, value in figures.items()),
                sep="; ",
                flush=True,
            )


if __name__ == "__main__":
    main()
