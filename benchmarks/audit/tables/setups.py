"""An example as a user would bring it: files, perhaps a model of their own, and new rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from assistant import Assistant, train
from benchmarks.audit.tables.examples import Example
from benchmarks.audit.tables.rows import File, as_numbers

# Whose model decides, and whether held-out rows are given.
KINDS = {
    "own": (None, False),
    "own with held-out": (None, True),
    "forest with held-out": (lambda: RandomForestClassifier(12, random_state=0), True),
    "logistic": (LogisticRegression, False),
    "classes only with held-out": (RidgeClassifier, True),
    "classes only": (RidgeClassifier, False),
}


@dataclass(frozen=True)
class Setup:
    kind: str
    example: Example
    assistant: Assistant
    given: File
    held_out: File | None
    uploads: list[File]
    theirs: Any = None
    """The wrapped model."""
    unused: str | None = None
    """A column that it is handed and pays no heed to."""


def written(example: Example, folder: Path, name: str, frame: pd.DataFrame) -> File:
    frame.to_csv(folder / name, index=False)
    return File.read(folder / name, example)


def uploads(example: Example, folder: Path, new: pd.DataFrame, seen: pd.DataFrame) -> list[File]:
    """Labelled rows, some of them trained on or without a label; odd unlabelled ones; one row."""
    labelled = pd.concat([new, seen]).astype({example.target: object})
    labelled.iloc[1:3, labelled.columns.get_loc(example.target)] = None
    odd = new[:9].drop(columns=example.target).astype(object)
    for name in odd.columns.difference([example.id, *example.dates])[:4]:
        if new[name].nunique() > 2:
            odd.iloc[2, odd.columns.get_loc(name)] = (
                new[name].max() * 9 if new[name].dtype.kind in "if" else "unheard of"
            )
    frames = {"labelled.csv": labelled, "odd.csv": odd.iloc[:, ::-1], "one.csv": new[-1:]}
    return [written(example, folder, name, frame) for name, frame in frames.items()]


def _pipeline(classifier: Any, file: File, unused: str) -> Any:
    cells = file.cells.drop(columns=unused)
    words = [name for name in cells if cells[name].dtype == object]
    measured = make_pipeline(FunctionTransformer(as_numbers), SimpleImputer(), StandardScaler())
    spelled = make_pipeline(
        FunctionTransformer(lambda frame: np.char.lower(frame.to_numpy(str))),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    encoder = make_column_transformer((measured, cells.columns.difference(words)), (spelled, words))
    return make_pipeline(encoder, classifier).fit(file.cells, file.labels)


def set_up(example: Example, kind: str, folder: Path) -> Setup:
    classifier, holds_out = KINDS[kind]
    folder.mkdir(parents=True, exist_ok=True)
    frame = example.frame.sample(frac=1, random_state=0)
    ends = len(frame) * 65 // 100, len(frame) * 9 // 10
    given = written(example, folder, example.name, frame[: ends[not holds_out]])
    held = written(example, folder, "held.csv", frame[slice(*ends)]) if holds_out else None
    unused = given.cells.columns[2] if classifier else None
    theirs = classifier and _pipeline(classifier(), given, unused)
    options = {"target": example.target, "id": example.id, "fixed": example.fixed, "wrap": theirs}
    train(given.path, folder / "model", held_out=held and held.path, **options)
    assistant = Assistant.load(folder / "model", llm=None, wrap=theirs)
    new = uploads(example, folder, frame[ends[1] :], frame[:4])
    return Setup(kind, example, assistant, given, held, new, theirs, unused)
