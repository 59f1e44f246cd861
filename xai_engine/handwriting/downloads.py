"""Fetching MNIST and EMNIST once. A data set's folder appears only when it is complete."""

import os
import zipfile
import zlib
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from filelock import FileLock

from xai_engine.cache import cache_folder
from xai_engine.errors import InputError
from xai_engine.handwriting import idx
from xai_engine.progress import progress_bar

EMNIST_SPLITS = ("balanced", "byclass", "bymerge", "digits", "letters", "mnist")
_MNIST_URL = "https://ossci-datasets.s3.amazonaws.com/mnist"
_EMNIST_URL = "https://biometrics.nist.gov/cs_links/EMNIST/gzip.zip"
_KINDS = ("images-idx3-ubyte.gz", "labels-idx1-ubyte.gz")


def mnist() -> Path:
    def fill(folder: Path) -> None:
        base = os.environ.get("TELLWHY_MNIST_URL", _MNIST_URL).rstrip("/")
        for name in (f"{split}-{kind}" for split in ("train", "t10k") for kind in _KINDS):
            _download(f"{base}/{name}", folder / name)
        _check(folder)

    return _once("mnist", fill)


def emnist(split: str) -> Path:
    if split not in EMNIST_SPLITS:
        raise InputError(f"unknown EMNIST split {split!r}; choose from {', '.join(EMNIST_SPLITS)}")

    def fill(folder: Path) -> None:
        archive = folder.parent.parent / "emnist.zip"
        if not archive.exists():
            _download(os.environ.get("TELLWHY_EMNIST_URL", _EMNIST_URL), folder / "archive")
            (folder / "archive").rename(archive)
        names = [f"{part}-{kind}" for part in ("train", "test") for kind in _KINDS]
        try:
            with zipfile.ZipFile(archive) as files:
                for name in (f"emnist-{split}-{name}" for name in [*names, "mapping.txt"]):
                    (folder / name).write_bytes(files.read(f"gzip/{name}"))
            _check(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
            archive.unlink()
            raise InputError("the archive is damaged or incomplete") from error

    return _once(f"emnist-{split}", fill)


def _check(folder: Path) -> None:
    for split, images in idx.image_files(folder).items():
        idx.read_split(images, split)


def _once(name: str, fill: Callable[[Path], None]) -> Path:
    folder = cache_folder() / "data" / name
    folder.parent.mkdir(exist_ok=True)
    with FileLock(folder.parent / "downloads.lock"):
        if not folder.exists():
            with TemporaryDirectory(dir=folder.parent) as scratch:
                staged = Path(scratch) / name
                staged.mkdir()
                try:
                    fill(staged)
                except (InputError, OSError) as error:
                    cause = str(error).replace(f"{staged}{os.sep}", "")
                    raise InputError(f"{name}: the download failed: {cause}") from error
                staged.rename(folder)
    return folder


def _download(url: str, target: Path) -> None:
    try:
        with urlopen(url, timeout=60) as response, target.open("wb") as file:
            size = int(response.headers.get("Content-Length") or 0)
            with progress_bar(f"Downloading {url.rpartition('/')[2]}", size or None) as bar:
                while chunk := response.read(2**20):
                    bar.update(file.write(chunk))
            if file.tell() < size:
                raise ConnectionError("it was cut off")
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"{url}: {getattr(error, 'reason', error)}") from error
