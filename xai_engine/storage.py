"""A model's part of a model folder: one manifest and plain arrays. Nothing in it is ever run."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from xai_engine.arrays import Array
from xai_engine.domains import DOMAINS
from xai_engine.errors import InputError
from xai_engine.model import Model
from xai_engine.properties import Property

FORMAT = 1
MANIFEST, WEIGHTS, CASES = "manifest.json", "weights.safetensors", "cases.safetensors"
_MOST_READ_WHOLE = 2**28

type Arrays = Mapping[str, Array]


class Manifest(BaseModel):
    """Each domain adds fields of its own."""

    product: Literal["tellwhy"] = "tellwhy"
    format: int = FORMAT
    domain: str
    source: str
    classes: list[str]
    effectiveness: str
    k: int
    checksums: dict[str, int] = {}

    @staticmethod
    def fields_of(model: Model) -> dict[str, Any]:
        return {
            "domain": model.domain,
            "source": model.source,
            "classes": model.classes,
            "effectiveness": model.voters.panel().metric,
            "k": model.k,
        }


@dataclass(frozen=True)
class OwnCode:
    """What the user names again at each opening, because a folder never brings code with it."""

    properties: Sequence[Property] = ()
    wrap: object = None


def is_model_folder(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / MANIFEST).read_bytes())["product"] == "tellwhy")
    except OSError, ValueError, LookupError, TypeError:
        return False


def under(owner: str, arrays: Arrays) -> dict[str, Array]:
    return {f"{owner}/{name}": array for name, array in arrays.items()}


def owned_by(owner: str, arrays: Arrays) -> dict[str, Array]:
    prefix = f"{owner}/"
    return {k.removeprefix(prefix): array for k, array in arrays.items() if k.startswith(prefix)}


def packed(texts: Array) -> Array:
    """Strings as bytes, since a file of arrays holds only numbers."""
    return np.frombuffer(json.dumps(texts.tolist()).encode(), np.uint8)


def unpacked(array: Array) -> Array:
    return np.array(json.loads(array.tobytes()), str)


def _checksum(path: Path) -> int:
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(2**22), b"")
        return reduce(lambda so_far, block: zlib.crc32(block, so_far), blocks, 0)


def save_model(model: Model, folder: Path) -> None:
    manifest, *parts = import_module(f"xai_engine.{model.domain}.storage").taken_apart(model)
    for name, arrays in zip((WEIGHTS, CASES), parts, strict=True):
        (path := folder / name).touch()
        mode = path.stat().st_mode
        try:
            save_file({key: np.asarray(array, order="C") for key, array in arrays.items()}, path)
        except SafetensorError as error:
            raise OSError(None, str(error)) from error
        path.chmod(mode)  # it leaves a file that only its owner can read
        manifest.checksums[name] = _checksum(path)
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2), "utf-8")


def load_model(folder: str | Path, own: OwnCode | None = None) -> Model:
    folder = Path(folder)
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "no such folder"
        raise InputError(f"{folder}: not a tellwhy model: {cause}")
    try:
        return _assembled(folder, own or OwnCode())
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    except (ValueError, LookupError, TypeError, RuntimeError, OSError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{folder}: the model is damaged ({cause}); train it again") from error


def _cases(path: Path) -> Arrays:
    """A large file is mapped, so that processes share it and only what is searched is in memory."""
    if path.stat().st_size <= _MOST_READ_WHOLE:
        return load_file(path)
    with safe_open(path, "np") as file:  # checks that the arrays follow each other to the end
        slices = {name: file.get_slice(name) for name in file.offset_keys()}
        kinds = {name: (part.get_dtype(), part.get_shape()) for name, part in slices.items()}
    whole = np.memmap(path, np.uint8, "c")
    arrays, start = {}, 8 + int.from_bytes(whole[:8].tobytes(), "little")
    for name, (kind, shape) in kinds.items():
        dtype = "bool" if kind == "BOOL" else f"<{kind[0].lower()}{int(kind[1:]) // 8}"
        arrays[name] = np.ndarray(shape, dtype, whole, start)
        start += arrays[name].nbytes
    return arrays


def _assembled(folder: Path, own: OwnCode) -> Model:
    fields = json.loads((folder / MANIFEST).read_bytes())
    if fields["format"] > FORMAT:
        raise InputError(f"the model has format {fields['format']}; upgrade tellwhy to open it")
    manifest = Manifest(**fields)
    if manifest.domain not in DOMAINS:
        raise InputError(f"the model is one of {manifest.domain!r}; upgrade tellwhy to open it")
    for name in manifest.checksums.keys() & {WEIGHTS, CASES}:
        if _checksum(folder / name) != manifest.checksums[name]:
            raise ValueError(f"{name} is not as it was written")
    model: Model = import_module(f"xai_engine.{manifest.domain}.storage").put_together(
        fields, load_file(folder / WEIGHTS), _cases(folder / CASES), own
    )
    if own.wrap is not None and model.votes:
        raise InputError("this model was not built around one of yours; leave out --wrap")
    return model
