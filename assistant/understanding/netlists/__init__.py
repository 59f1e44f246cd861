"""Understanding messages about netlists."""

from assistant.understanding.netlists.gates import Focus
from assistant.understanding.netlists.reader import GateReader

__all__ = ["Focus", "GateReader"]
