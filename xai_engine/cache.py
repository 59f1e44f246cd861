import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Where the demo model, downloads and other things that can be rebuilt are kept."""
    folder = Path(os.environ.get("TELLWHY_CACHE") or user_cache_path("tellwhy"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder
