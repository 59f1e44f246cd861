"""Keeps what the engines computed, answers typed queries, and words each fact once."""

from knowledgebase.facts import Exhibit, Fact, Finding, Picture
from knowledgebase.queries import Change, Intent, Query
from knowledgebase.store import Knowledgebase

__all__ = ["Change", "Exhibit", "Fact", "Finding", "Intent", "Knowledgebase", "Picture", "Query"]
