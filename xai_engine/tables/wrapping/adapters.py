"""What each library's models say about themselves, and how they are called."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np

from xai_engine.arrays import Array
from xai_engine.errors import InputError

type Vocabularies = dict[str | int, list[Any]]


@dataclass(frozen=True)
class Adapter:
    kind: str
    predict: Callable[[Any], Any]
    probabilities: Callable[[Any], Any] | None = None
    names: Sequence[str] | None = None
    width: int | None = None
    classes: Sequence[Any] | None = None
    vocabularies: Vocabularies = field(default_factory=dict)
    """The values that it knows, for a column's name or place."""
    categorical: bool = False
    """Whether the columns with a vocabulary must have pandas' category type."""
    open_to_categories: bool = False
    """Whether to try that type on other text. Boosted trees would take its codes for numbers."""
    scores: bool = False
    """Whether floats from `predict` are scores even when they are whole."""
    network: bool = False
    containers: tuple[str, ...] = ("frame", "array")


def adapt(model: Any) -> Adapter:
    if _is(model, "torch.nn", "Module"):
        return _torch(model)
    if _is(model, "xgboost", "Booster"):
        return _xgboost(model)
    if _is(model, "lightgbm", "Booster"):
        return _lightgbm(model)
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; give a trained model")
    if hasattr(model, "fit") and hasattr(model, "predict"):
        return _estimator(model)
    predict = getattr(model, "predict", model)
    if not callable(predict):
        if isinstance(model, dict):
            raise InputError("this is a dict, perhaps of weights only; save the whole model")
        raise InputError(f"a {type(model).__name__} is not a model: it has no `predict`")
    is_function = predict is model or isinstance(model, ModuleType)
    tensor = ("tensor",) if "torch" in sys.modules else ()
    return Adapter(
        "a Python function" if is_function else f"a {type(model).__name__} object",
        predict,
        getattr(model, "predict_proba", None),
        classes=getattr(model, "classes_", None),
        containers=("frame", "array", *tensor, "dicts", "vectors", "series", "keywords"),
    )


def _is(model: Any, library: str, name: str) -> bool:
    """A library that is not imported yet has no models about."""
    return library in sys.modules and isinstance(model, getattr(sys.modules[library], name))


def _estimator(model: Any) -> Adapter:
    name = type(model).__name__
    if _is(model, "sklearn.base", "BaseEstimator"):
        from sklearn.base import is_clusterer, is_regressor

        if is_regressor(model) or is_clusterer(model):
            raise InputError(f"{name} is not a classifier")
    names = getattr(model, "feature_names_in_", None)
    names = None if names is None else list(map(str, names))
    width = getattr(model, "n_features_in_", None)
    booster = None
    if _is(model, "xgboost", "XGBModel"):
        booster, kind = _xgboost(model.get_booster(), checked=False), f"an XGBoost {name}"
    elif _is(model, "lightgbm", "LGBMModel"):
        booster, kind = _lightgbm(model.booster_, checked=False), f"a LightGBM {name}"
    else:
        is_standard = type(model).__module__.startswith("sklearn")
        kind = f"a scikit-learn {name}" if is_standard else f"a {name} object"
    if booster is None:
        vocabularies = dict(_encoded(model, names or range(width or 0)))
    else:
        names, vocabularies = booster.names, booster.vocabularies
    is_frame = names or width is None or (booster and vocabularies)
    return Adapter(
        kind,
        model.predict,
        getattr(model, "predict_proba", None),
        names,
        width,
        getattr(model, "classes_", None),
        vocabularies,
        categorical=booster is not None,
        open_to_categories=bool(names) if booster is None else booster.open_to_categories,
        containers=("frame", "array") if is_frame else ("array", "frame"),
    )


def _encoded(step: Any, columns: Sequence[Any]) -> Iterator[tuple[str | int, list[Any]]]:
    """The categories that the encoders anywhere inside a scikit-learn model were fitted on."""
    columns = list(getattr(step, "feature_names_in_", columns))
    if isinstance(known := getattr(step, "categories_", None), list):
        if len(known) == len(columns):
            yield from zip(columns, map(list, known), strict=True)
    elif hasattr(step, "transformers_"):
        for _, part, chosen in step.transformers_:
            chosen = [chosen] if isinstance(chosen, str | int) else chosen
            if not isinstance(chosen, slice) and all(isinstance(c, str) for c in chosen):
                yield from _encoded(part, chosen)
            else:
                yield from _encoded(part, np.array(columns, object)[chosen].tolist())
    elif hasattr(step, "steps"):
        for _, part in step.steps:
            yield from _encoded(part, columns)
            if not type(part).__name__.endswith("Imputer"):
                break  # any other step may change the columns or their values
    elif hasattr(step, "calibrated_classifiers_"):
        yield from _encoded(step.calibrated_classifiers_[0].estimator, columns)
    elif hasattr(step, "named_estimators_"):
        for part in step.named_estimators_.values():
            yield from _encoded(part, columns)
    elif (inner := getattr(step, "best_estimator_", getattr(step, "estimator_", None))) is not None:
        yield from _encoded(inner, columns)


def _check_objective(objective: str) -> None:
    if not re.match("binary|multi|reg:logistic|cross_entropy$|custom", objective):
        raise InputError(f"the model is not a classifier: its objective is {objective}")


def _xgboost(booster: Any, checked: bool = True) -> Adapter:
    import xgboost

    objective = json.loads(booster.save_config())["learner"]["objective"]["name"]
    if checked:
        _check_objective(objective)
    known = {}
    if "c" in (booster.feature_types or ()):
        known = dict(booster.get_categories(export_to_arrow=True).to_arrow() or ())
    return Adapter(
        "an XGBoost Booster",
        lambda rows: booster.predict(xgboost.DMatrix(rows, enable_categorical=True)),
        names=booster.feature_names,
        width=booster.num_features(),
        vocabularies={name: words.to_pylist() for name, words in known.items() if words},
        categorical=True,
        open_to_categories="c" in (booster.feature_types or ()) and not any(known.values()),
        scores=objective not in {"multi:softmax", "binary:hinge"},
        containers=("frame",) if booster.feature_names else ("array",),
    )


def _lightgbm(booster: Any, checked: bool = True) -> Adapter:
    text = booster.model_to_string(num_iteration=1)
    if checked and (objective := re.search(r"^objective=(\w+)", text, re.MULTILINE)):
        _check_objective(objective[1])
    names, known = booster.feature_name(), booster.pandas_categorical or []
    listing = re.search(r"^\[categorical_feature: ([\d,]+)\]", text, re.MULTILINE)
    places = sorted(map(int, listing[1].split(","))) if listing else []
    return Adapter(
        "a LightGBM Booster",
        booster.predict,
        names=None if names[0] == "Column_0" else names,
        width=len(names),
        vocabularies=dict(zip(places, known, strict=True)) if len(places) == len(known) else {},
        categorical=True,
        open_to_categories=bool(known) and len(places) != len(known),
        scores=True,
    )


def _torch(module: Any) -> Adapter:
    import torch

    floats = (tensor for tensor in module.parameters() if tensor.is_floating_point())
    weight = next(floats, torch.zeros(0))

    def predict(rows: Array) -> Any:
        modes = [(part, part.training) for part in module.modules()]
        try:
            with suppress(NotImplementedError):  # an exported program has one mode
                module.eval()
            with torch.no_grad():
                return module(torch.tensor(rows, dtype=weight.dtype, device=weight.device))
        finally:
            for part, training in modes:
                part.training = training

    return Adapter(
        "a torch module", predict, scores=True, network=True, containers=("array", "singles")
    )
