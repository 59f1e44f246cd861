"""Users' corrections as training data."""

import hashlib
from pathlib import Path

from PIL import Image

from knowledgebase import Knowledgebase
from xai_engine.errors import InputError
from xai_engine.handwriting.ink import SIDE


def export_corrections(kb: Knowledgebase, out: Path) -> int:
    """Write `<class>/<image>` files, as `train` reads them, and say how many."""
    corrections = kb.corrections()
    for label, content in corrections:
        if label in {".", ".."} or Path(label).name != label:
            raise InputError(f"the class {label!r} cannot be the name of a folder")
        (out / label).mkdir(parents=True, exist_ok=True)
        # Named by content, so that exports from several models can share one folder.
        name = f"correction-{hashlib.sha256(content).hexdigest()[:12]}.png"
        Image.frombytes("L", (SIDE, SIDE), content).save(out / label / name)
    return len(corrections)
