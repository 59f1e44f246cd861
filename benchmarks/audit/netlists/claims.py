"""The sentence patterns that only netlists have."""

import re

from benchmarks.audit.claims.registry import Claims
from benchmarks.audit.figures import Some

OWN = Claims()
claim = OWN.claim


def names(listing: str) -> Some:
    """As in "U1, U2 and 7 others"."""
    *named, last = re.split(r",? and |, ", listing)
    others = re.fullmatch(r"([\d,]+) others?", last)
    return Some(named, int(others[1].replace(",", ""))) if others else Some([*named, last])
