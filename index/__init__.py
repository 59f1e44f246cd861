"""Finds facts and glossary entries by meaning. It can always be rebuilt from the knowledgebase."""

from index.embedder import Embedder, embedder
from index.store import FOLDER, FactIndex

__all__ = ["FOLDER", "Embedder", "FactIndex", "embedder"]
