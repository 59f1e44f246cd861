"""From a message and the conversation so far to typed queries."""

from assistant.understanding.reader import Reader
from assistant.understanding.reading import Reading, Setting, Style

__all__ = ["Reader", "Reading", "Setting", "Style"]
