"""The vector store as a folder."""

import shutil
from pathlib import Path

from filelock import FileLock

FOLDER = "vectors"


def locked(folder: Path) -> FileLock:
    """Chroma misses another process's writes, so one process at a time has the folder open."""
    return FileLock(folder.with_suffix(".lock"))


def move_in(fresh: Path, folder: Path) -> None:
    """The caller has `folder` locked."""
    if folder.is_dir(follow_symlinks=False):
        shutil.rmtree(folder)
    folder.unlink(missing_ok=True)
    fresh.rename(folder)
