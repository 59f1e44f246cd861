"""One answerer for each intent. A new kind of question is one function and one line here."""

from collections.abc import Callable

from knowledgebase import vote_facts
from knowledgebase.facts import Finding
from knowledgebase.queries import Intent, Query
from knowledgebase.questions import changes, decision, dispute, model, precedents, talk
from knowledgebase.questions.context import Context, NoSampleError

_ANSWERERS: dict[Intent, Callable[[Context, Query], Finding]] = {
    Intent.PREDICT: decision.predict,
    Intent.CONFIDENCE: decision.confidence,
    Intent.WHY: decision.why,
    Intent.WHY_NOT: decision.why_not,
    Intent.WHAT_IF: changes.what_if,
    Intent.HOW_TO_CHANGE: changes.how_to_change,
    Intent.SIMILAR: precedents.similar,
    Intent.IMPORTANCE: model.importance,
    Intent.MISTAKES: model.mistakes,
    Intent.PERFORMANCE: model.performance,
    Intent.DATA: model.data,
    Intent.ABOUT: talk.about,
    Intent.DISPUTE: dispute.dispute,
    Intent.CHITCHAT: talk.chitchat,
    Intent.UNSUPPORTED: talk.unsupported,
}


def look_up(context: Context, query: Query) -> Finding:
    """The facts that answer a query."""
    for label in (query.label, query.other_label):
        if label is not None and label not in context.kb.sizes:
            return talk.unknown_class(context, label)
    try:
        finding = _ANSWERERS[query.intent](context, query)
    except NoSampleError:
        return talk.no_sample(context)
    if query.asked_as and query.label:
        finding.lead.insert(0, talk.other_case(query.asked_as, query.label))
    if sample := context.consulted:
        opening = [talk.which_sample(context, query), vote_facts.unfamiliar(sample.explanation)]
        finding.lead[:0] = [fact for fact in opening if fact]
    return finding


__all__ = ["Context", "look_up"]
