"""Opening the file of a user's model. Most formats can run code, as the user is told."""

import importlib.util
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from xai_engine.errors import InputError

_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    """Sends what it prints to standard error, and makes one line of what it raises."""
    with _ONE_AT_A_TIME, redirect_stdout(sys.stderr):
        output = os.dup(1)
        os.dup2(2, 1)  # compiled code writes past sys.stdout
        try:
            yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:240]
            raise InputError(f"{doing} ({cause})") from error
        finally:
            os.dup2(output, 1)
            os.close(output)


def load(path: Path) -> Any:
    if not path.is_file():
        raise InputError("no such file")
    with users_code("the model cannot be loaded"):
        match path.suffix.lower():
            case ".pkl" | ".pickle" | ".joblib" | ".sav":
                import joblib

                with _importing_from(path.parent):
                    return joblib.load(path)
            case ".py":
                return _from_program(path)
            case ".json" | ".ubj":
                import xgboost

                return xgboost.Booster(model_file=path)
            case ".txt":
                import lightgbm

                return lightgbm.Booster(model_file=path)
            case ".pt" | ".pth":
                import torch

                with _importing_from(path.parent):
                    return torch.load(path, map_location="cpu", weights_only=False)
            case ".pt2":
                import torch

                return torch.export.load(path).module()
    raise InputError("a model's file ends in .pkl, .joblib, .py, .json, .ubj, .txt, .pt or .pt2")


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """The model's own classes are often in a module beside it."""
    sys.path.append(entry := str(folder.resolve()))
    try:
        yield
    finally:
        sys.path.remove(entry)


def _from_program(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"wrapped_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise InputError("this is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with _importing_from(path.parent):
        spec.loader.exec_module(module)
    # Where there are both, `predict` is the one that prepares the rows for `model`.
    if callable(getattr(module, "predict", None)):
        return module
    if not hasattr(module, "model"):
        raise InputError("the file must define `model`, or a function `predict`")
    return module.model
