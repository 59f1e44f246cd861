"""One answerer for each intent. A new kind of question is one function and one line here."""

from collections.abc import Callable

from knowledgebase import vote_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.handwriting import changes, decision, dispute, overview, precedents
from knowledgebase.handwriting.context import PictureContext
from knowledgebase.queries import Intent, Query
from knowledgebase.questions import answered, record
from knowledgebase.questions.talk import TALK
from knowledgebase.wording import name, ordinal

_ANSWERERS: dict[Intent, Callable[[PictureContext, Query], Finding]] = {
    Intent.PREDICT: decision.predict,
    Intent.CONFIDENCE: decision.confidence,
    Intent.WHY: decision.why,
    Intent.WHY_NOT: decision.why_not,
    Intent.WHAT_IF: changes.what_if,
    Intent.HOW_TO_CHANGE: changes.how_to_change,
    Intent.SIMILAR: precedents.similar,
    Intent.IMPORTANCE: overview.importance,
    Intent.MISTAKES: overview.mistakes,
    Intent.PERFORMANCE: lambda context, query: record.performance(context.kb, query),
    Intent.DATA: overview.data,
    Intent.DISPUTE: dispute.dispute,
    **TALK,
}


def look_up(context: PictureContext, query: Query) -> Finding:
    """The facts that answer a query."""
    finding = answered(_ANSWERERS, context, query)
    if query.asked_as and query.label:
        text = (
            f"I have no separate class for {name(query.asked_as)}, so this is about "
            f"{name(query.label)}."
        )
        finding.lead.insert(0, Fact("case", text))
    if sample := context.consulted:
        opening = [_which_sample(context, query), vote_facts.unfamiliar(sample.explanation)]
        finding.lead[:0] = [fact for fact in opening if fact]
    return finding


def _which_sample(context: PictureContext, query: Query) -> Fact | None:
    """Says which picture is meant, unless it is the newest and no other was just spoken of."""
    number = query.sample or len(context.samples)
    if number == len(context.samples) and not context.turns_between_samples:
        return None
    return Fact("sample", f"This is about the {ordinal(number)} picture.")
