"""Folders of IDX files, as MNIST and EMNIST are published."""

import gzip
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.progress import progress_bar
from xai_engine.samples import Samples
from xai_engine.spooling import gathered, spooled

MAX_BYTES = 2**31
_PART_ROWS, _PART_BYTES = 1000, 2**24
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
    return spooled(part for part, _ in _parts(path, dimensions))


def _parts(path: Path, dimensions: int) -> Iterator[tuple[Array, int]]:
    """Some rows at a time, each with the number of rows in all."""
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
            if not size:
                raise InputError(f"{path}: holds no samples")
            row = size // shape[0]
            step = row * max(1, min(_PART_ROWS, _PART_BYTES // row))
            for start in range(0, size, step):
                if len(body := file.read(wanted := min(step, size - start))) < wanted:
                    held = f"but it holds {start + len(body):,}"
                    raise InputError(f"{path}: the header promises {size:,} values, {held}")
                if start + wanted == size and file.read(1):
                    raise InputError(
                        f"{path}: holds more than the {size:,} values that its header promises"
                    )
                yield np.frombuffer(body, np.uint8).reshape(-1, *shape[1:]), shape[0]
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the file is cut off or damaged") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_split(images: Path, split: str) -> Samples:
    return gathered(split_in_parts(images, split))


def split_in_parts(images: Path, split: str) -> Iterator[Samples]:
    siblings = {_plain(path.name): path for path in images.parent.iterdir() if path.is_file()}
    labels_name = _plain(images.name).replace("images-idx3", "labels-idx1")
    if labels_name not in siblings:
        raise InputError(f"{images}: its labels file, {labels_name}, is missing")
    prefix = re.sub(r"-?(train|t10k|test)?-?images-idx3-ubyte", "", _plain(images.name))
    mapping = siblings.get(f"{prefix}-mapping-txt".lstrip("-"))
    if (is_emnist := prefix.startswith("emnist")) and mapping is None:
        raise InputError(f"{images}: its class names, {prefix}-mapping.txt, are missing")
    labels, start = read_idx(siblings[labels_name], 1), 0
    names = _names(labels, mapping) if mapping else np.arange(256).astype("U3")
    with progress_bar("Reading pictures", len(labels)) as bar:
        for pixels, count in _parts(images, 3):
            if count != len(labels):
                raise InputError(f"{images}: holds {count:,} images for {len(labels):,} labels")
            upright = np.ascontiguousarray(pixels.transpose(0, 2, 1)) if is_emnist else pixels
            yield numbered(upright, names[labels[start : start + len(pixels)]], split, start)
            start += len(pixels)
            bar.update(len(pixels))


def numbered(pixels: Array, labels: Array, split: str, start: int) -> Samples:
    ids = np.array([f"{split}:{row}" for row in range(start, start + len(pixels))])
    return Samples(pixels, labels, ids)


def _plain(name: str) -> str:
    return re.sub(r"[_.]", "-", name.lower().removesuffix(".gz"))


def _names(labels: Array, mapping: Path) -> Array:
    """Each line is `label code`; EMNIST's letters split adds the code of the lower case."""
    names: dict[int, str] = {}
    for line in mapping.read_text("utf-8-sig", errors="replace").splitlines():
        if match := re.match(r"\s*(\d{1,3})[\s,;|]+(\d{1,5})\b", line):
            label, name = int(match[1]), chr(int(match[2]))
            if not name.isprintable() or names.setdefault(label, name) != name:
                raise InputError(f"{mapping}: `{match[0].strip()}` is a wrong or second code")
    if missing := sorted(set(np.unique(labels).tolist()) - set(names)):
        raise InputError(f"{mapping}: no `label code` line, in UTF-8, for the label {missing[0]}")
    return np.array([names.get(label, "") for label in range(256)])
