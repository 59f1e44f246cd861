"""Exact nearest rows by Euclidean distance. Equal distances go to the earlier row."""

from xai_engine.neighbours.search import ExactSearch

__all__ = ["ExactSearch"]
