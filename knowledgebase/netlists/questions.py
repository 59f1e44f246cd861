"""One answerer for each intent."""

from collections.abc import Callable

from knowledgebase.facts import Finding
from knowledgebase.netlists import changes, decision, overview
from knowledgebase.netlists.context import GateContext
from knowledgebase.queries import Intent, Query
from knowledgebase.questions import answered
from knowledgebase.questions.talk import TALK

_ANSWERERS: dict[Intent, Callable[[GateContext, Query], Finding]] = {
    Intent.PREDICT: decision.predict,
    Intent.CONFIDENCE: decision.confidence,
    Intent.WHY: decision.why,
    Intent.WHY_NOT: decision.why_not,
    Intent.WHAT_IF: changes.what_if,
    Intent.HOW_TO_CHANGE: changes.how_to_change,
    Intent.SIMILAR: decision.similar,
    Intent.IMPORTANCE: overview.importance,
    Intent.MISTAKES: overview.mistakes,
    Intent.PERFORMANCE: overview.performance,
    Intent.DATA: overview.data,
    Intent.DISPUTE: changes.dispute,
    **TALK,
    Intent.ABOUT: overview.about,
}


def look_up(context: GateContext, query: Query) -> Finding:
    """The facts that answer a query. A warning about "this gate" follows the gate's name."""
    finding = answered(_ANSWERERS, context, query)
    remarks = {fact.text: fact for fact in context.remarks}.values()
    finding.lead[1:1] = [fact for fact in remarks if fact.topic == "unfamiliar"]
    finding.lead[:0] = [fact for fact in remarks if fact.topic != "unfamiliar"]
    return finding
