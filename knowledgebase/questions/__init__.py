"""Answering queries. Each domain lists its answerers, and takes from here those that all share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from knowledgebase import model_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.queries import Intent, Query
from knowledgebase.store import Knowledgebase


@dataclass
class Context[Upload]:
    """What one query is answered from."""

    kb: Knowledgebase
    samples: Sequence[Upload] = ()
    """What was brought into the conversation, the newest last."""
    retrieved: Sequence[Fact] = ()
    """What the vector store found for an open question."""
    turns_between_samples: bool = False
    history: Sequence[Query] = ()
    """Everything that was asked before."""
    kept: dict[str, int] = field(default_factory=dict)
    """The conversation's own record of what it stored in `samples`; answerers add to it."""


class UnanswerableError(Exception):
    """The question cannot be answered as it stands, and these facts say why."""

    def __init__(self, *facts: Fact | None) -> None:
        self.finding = Finding(facts)


def answered[C: Context](  # type: ignore[type-arg]
    answerers: Mapping[Intent, Callable[[C, Query], Finding]], context: C, query: Query
) -> Finding:
    kb = context.kb
    for label in (query.label, query.other_label, query.predicted):
        if label is not None and label not in kb.sizes:
            unknown = Fact("help:class", f"I have no class for {kb.words.name(label)}.")
            return Finding([unknown, model_facts.classes(kb)])
    try:
        return answerers[query.intent](context, query)
    except UnanswerableError as error:
        return error.finding
