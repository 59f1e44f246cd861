"""From a message about a table, and the conversation so far, to typed queries."""

from assistant.understanding.tables.reader import TableReader

__all__ = ["TableReader"]
