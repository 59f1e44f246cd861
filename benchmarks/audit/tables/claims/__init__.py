"""Every kind of sentence about a table that the audit can read."""

from benchmarks.audit.tables.claims import changes, groups, influence, openings, record, row, talk
from benchmarks.audit.tables.claims.shared import CLAIMS

__all__ = ["CLAIMS", "changes", "groups", "influence", "openings", "record", "row", "talk"]
