"""A character's shape in the words people use: loops, stroke ends and crossings."""

from xai_engine.handwriting import measures
from xai_engine.handwriting.ink import Ink

NOUNS = {"loops": "closed loop", "ends": "stroke end", "crossings": "crossing"}


def shapes_of(ink: Ink) -> list[dict[str, int]]:
    """Counted on the very pictures that the enclosed region, endpoint and crossing flows see."""
    return [
        {
            "loops": measures.count_holes(holes),
            "ends": int(ends.sum()),
            "crossings": measures.count_spots(crossings),
        }
        for holes, ends, crossings in zip(ink.holes, ink.ends, ink.crossings, strict=True)
    ]
