"""Open questions and small talk."""

from typing import Any

from knowledgebase.facts import Fact, Finding
from knowledgebase.queries import Intent, Query
from knowledgebase.questions import Context

_DO_NOT_KNOW = Fact("help:unknown", "I don't know that.")
_SMALL_TALK = {"thanks": "You're welcome.", "goodbye": "Goodbye."}


def about(context: Context[Any], query: Query) -> Finding:
    if not context.retrieved:
        return unsupported(context, query)
    glossary = context.kb.knowledge.glossary
    further = [glossary[key].fact for key in ("flow", "effectiveness", "cases") if key in glossary]
    is_method = context.retrieved[0].id == "glossary:method"
    return Finding(context.retrieved, [], further if is_method else [])


def chitchat(context: Context[Any], query: Query) -> Finding:
    knowledge, kind = context.kb.knowledge, query.aspect
    text = _SMALL_TALK.get(kind or "", "All right. Ask me more whenever you like.")
    if kind == "greeting":
        text = f"Hello. {knowledge.invitations[bool(context.samples)]}"
    return Finding([Fact(f"chat:{kind}", text)])


def unsupported(context: Context[Any], query: Query) -> Finding:
    return Finding([_DO_NOT_KNOW, Fact("help:topics", context.kb.knowledge.topics)])


TALK = {Intent.ABOUT: about, Intent.CHITCHAT: chitchat, Intent.UNSUPPORTED: unsupported}
