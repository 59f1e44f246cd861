"""Keeps what the engines computed, answers typed queries, and words each fact once."""

from knowledgebase.facts import Fact, Finding, Picture
from knowledgebase.queries import Change, Intent, Query
from knowledgebase.store import Knowledgebase, Sample

__all__ = ["Change", "Fact", "Finding", "Intent", "Knowledgebase", "Picture", "Query", "Sample"]
