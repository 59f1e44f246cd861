"""Open questions, small talk, and what is said when there is no answer."""

from knowledgebase import model_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.library import glossary
from knowledgebase.queries import Query
from knowledgebase.questions.context import Context
from knowledgebase.wording import amount, name, ordinal

_DO_NOT_KNOW = Fact("help:unknown", "I don't know that.")
_CAN_ANSWER = Fact(
    "help:topics",
    "I can tell you what a handwritten character is, why, why not another, how sure I am, what "
    "would change my answer, when I fail, and what I was trained on.",
)
_SMALL_TALK = {
    "greeting": "Hello. Give me a handwritten character, or ask me how I work.",
    "greeting again": "Hello. Ask me about your picture, or give me another.",
    "thanks": "You're welcome.",
    "goodbye": "Goodbye.",
    None: "All right. Ask me more whenever you like.",
}


def about(context: Context, query: Query) -> Finding:
    if not context.retrieved:
        return unsupported(context, query)
    further = [glossary()[key].fact for key in ("flow", "effectiveness", "cases")]
    is_method = context.retrieved[0].id == "glossary:method"
    return Finding(context.retrieved, [], further if is_method else [])


def chitchat(context: Context, query: Query) -> Finding:
    kind = "greeting again" if query.aspect == "greeting" and context.samples else query.aspect
    return Finding([Fact(f"chat:{kind}", _SMALL_TALK.get(kind, _SMALL_TALK[None]))])


def unsupported(context: Context, query: Query) -> Finding:
    return Finding([_DO_NOT_KNOW, _CAN_ANSWER])


def unknown_class(context: Context, label: str) -> Finding:
    lead = Fact("help:class", f"I have no class for {name(label)}.")
    return Finding([lead, model_facts.classes(context.kb)])


def other_case(asked: str, label: str) -> Fact:
    return Fact(
        "case", f"I have no separate class for {name(asked)}, so this is about {name(label)}."
    )


def no_sample(context: Context) -> Finding:
    text = "I have no picture to talk about yet. Give me one of a handwritten character first."
    if context.samples:
        text = f"I have only {amount(len(context.samples), 'picture')} in this conversation."
    return Finding([Fact("help:sample", text)])


def which_sample(context: Context, query: Query) -> Fact | None:
    """Says which picture is meant, unless it is the newest and no other was just spoken of."""
    number = query.sample or len(context.samples)
    if number == len(context.samples) and not context.turns_between_samples:
        return None
    return Fact("sample", f"This is about the {ordinal(number)} picture.")
