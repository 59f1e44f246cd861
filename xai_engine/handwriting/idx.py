"""Folders of IDX files, as MNIST and EMNIST are published."""

import gzip
import math
import re
import zlib
from pathlib import Path

import numpy as np

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.samples import Samples

MAX_BYTES = 2**31
_IMAGES = re.compile(r"(.*?)[-_.]?(train|t10k|test)?[-_.]?images[-_.]idx3[-_.]ubyte(\.gz)?", re.I)


def image_files(folder: Path) -> dict[str, Path]:
    """The IDX image files in a folder, by split: `train` or `test`."""
    found: dict[str, Path] = {}
    names = set()
    for path in sorted(folder.iterdir()):
        if path.is_file() and path.name[0] != "." and (match := _IMAGES.fullmatch(path.name)):
            names.add(match[1].lower())
            found["train" if (match[2] or "train").lower() == "train" else "test"] = path
    if len(names) > 1:
        listed = ", ".join(sorted(names))
        raise InputError(f"{folder}: holds several IDX data sets ({listed}); keep one per folder")
    return found


def read_idx(path: Path, dimensions: int) -> Array:
    try:
        # Browsers unpack a download and keep its name, so the name does not say.
        with path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            header = file.read(4 + 4 * dimensions)
            if len(header) < 4 + 4 * dimensions or header[:4] != bytes([0, 0, 8, dimensions]):
                raise InputError(f"{path}: not an IDX file of bytes in {dimensions} dimensions")
            shape = np.frombuffer(header[4:], ">u4").tolist()
            if (size := math.prod(shape)) > MAX_BYTES:
                raise InputError(f"{path}: holds more than {MAX_BYTES // 2**30} GB")
            body = file.read(size + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the file is cut off or damaged") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(body) > size:
        raise InputError(f"{path}: holds more than the {size:,} values that its header promises")
    if not size:
        raise InputError(f"{path}: holds no samples")
    if len(body) < size:
        raise InputError(f"{path}: the header promises {size:,} values, but it holds {len(body):,}")
    return np.frombuffer(body, np.uint8).reshape(shape)


def read_split(images: Path, split: str) -> Samples:
    siblings = {_plain(path.name): path for path in images.parent.iterdir() if path.is_file()}
    labels_name = _plain(images.name).replace("images-idx3", "labels-idx1")
    if labels_name not in siblings:
        raise InputError(f"{images}: its labels file, {labels_name}, is missing")
    pixels, labels = read_idx(images, 3), read_idx(siblings[labels_name], 1)
    if len(pixels) != len(labels):
        raise InputError(f"{images}: holds {len(pixels):,} images for {len(labels):,} labels")
    prefix = re.sub(r"-?(train|t10k|test)?-?images-idx3-ubyte", "", _plain(images.name))
    mapping = siblings.get(f"{prefix}-mapping-txt".lstrip("-"))
    if prefix.startswith("emnist"):
        if mapping is None:
            raise InputError(f"{images}: its class names, {prefix}-mapping.txt, are missing")
        pixels = np.ascontiguousarray(pixels.transpose(0, 2, 1))
    return Samples.numbered(pixels, _named(labels, mapping) if mapping else labels, split)


def _plain(name: str) -> str:
    return re.sub(r"[_.]", "-", name.lower().removesuffix(".gz"))


def _named(labels: Array, mapping: Path) -> Array:
    """Each line is `label code`; EMNIST's letters split adds the code of the lower case."""
    names: dict[int, str] = {}
    for line in mapping.read_text("utf-8-sig", errors="replace").splitlines():
        if match := re.match(r"\s*(\d{1,3})[\s,;|]+(\d{1,5})\b", line):
            label, name = int(match[1]), chr(int(match[2]))
            if not name.isprintable() or names.setdefault(label, name) != name:
                raise InputError(f"{mapping}: `{match[0].strip()}` is a wrong or second code")
    if missing := sorted(set(labels.tolist()) - set(names)):
        raise InputError(f"{mapping}: no `label code` line, in UTF-8, for the label {missing[0]}")
    return np.take([names.get(label, "") for label in range(256)], labels)
