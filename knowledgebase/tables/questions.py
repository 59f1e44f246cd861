"""One answerer for each intent. Each is given the rows that the question is about."""

from collections.abc import Callable
from dataclasses import replace

from knowledgebase import model_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.queries import Intent, Query
from knowledgebase.questions import UnanswerableError, answered
from knowledgebase.questions.talk import TALK
from knowledgebase.tables import changes, decision, group_facts, phrasing, record, row_facts
from knowledgebase.tables.subjects import Subject, TableContext
from knowledgebase.wording import listed
from xai_engine.errors import InputError
from xai_engine.tables.selecting import edited

type Answerer = Callable[[TableContext, Query, Subject], Finding]

_STATISTICS = {"mean", "median", "min", "max", "spread"}
_MOST_LISTED = 50


def _data(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, w, model, aspect = context.kb, context.kb.words, context.model, query.aspect
    if subject.is_row:
        cells = row_facts.cells(subject, query.columns)
        label = row_facts.label(w, subject, judged=aspect == "labels")
        lead = {"count": group_facts.count(subject), "labels": label}.get(aspect or "", cells)
        return Finding([lead], [label, cells])
    labels = group_facts.labels(w, subject, query.label)
    names = query.columns or (subject.table.names[:4] if aspect in _STATISTICS else ())
    if names and aspect not in {"count", "labels", "show"}:
        return Finding([group_facts.statistic(subject, name, aspect) for name in names[:4]])
    if aspect == "labels" or (query.label and aspect != "show"):
        return Finding([labels or Fact("labels", "These rows have no labels.")])
    if not (subject.is_whole and subject.source.is_own) or aspect == "show":
        shown = min(query.count or group_facts.MOST_SHOWN, _MOST_LISTED) * (aspect != "count")
        overview = group_facts.overview(model) if subject.is_whole else None
        return Finding([group_facts.count(subject, shown)], [labels, overview])
    facts = {
        "size": group_facts.overview(model),
        "balance": labels,
        "source": model_facts.source(kb),
        "columns": group_facts.columns(model),
    }
    lead = facts.pop(aspect or "size", None) or facts.pop("size")
    return Finding([lead], [*group_facts.notes(model.table), *facts.values()], room=3)


_ANSWERERS: dict[Intent, Answerer] = {
    Intent.PREDICT: decision.predict,
    Intent.CONFIDENCE: decision.confidence,
    Intent.WHY: decision.why,
    Intent.WHY_NOT: decision.why_not,
    Intent.WHAT_IF: changes.what_if,
    Intent.HOW_TO_CHANGE: changes.how_to_change,
    Intent.SIMILAR: decision.similar,
    Intent.IMPORTANCE: decision.importance,
    Intent.MISTAKES: record.mistakes,
    Intent.PERFORMANCE: record.performance,
    Intent.DATA: _data,
    Intent.DISPUTE: decision.dispute,
}
_ON_CHANGED_ROWS = {
    *(Intent.PREDICT, Intent.CONFIDENCE, Intent.WHY, Intent.WHY_NOT),
    *(Intent.SIMILAR, Intent.IMPORTANCE, Intent.HOW_TO_CHANGE),
}
_NOT_ABOUT_ROWS = {"help", "data", "source", "strongest", "weakest", "effectiveness"}
_PLAIN_WITHOUT_AN_OPENING = {Intent.MISTAKES, Intent.PERFORMANCE}


def _finding(context: TableContext, query: Query, subject: Subject) -> Finding:
    if query.edits and query.intent in _ON_CHANGED_ROWS:
        opening = f"{subject.opening}, with {phrasing.changes(subject.table, query.edits)}"
        subject = replace(subject, opening=opening, changed=edited(subject.table, query.edits))
    try:
        finding = _ANSWERERS[query.intent](context, query, subject)
    except UnanswerableError as error:
        if subject.is_whole:
            raise
        finding = error.finding
    if subject.is_row and (strange := row_facts.strange(context.model, subject.table)):
        finding.lead.insert(0, strange)
    is_plain = query.intent in _PLAIN_WITHOUT_AN_OPENING or finding.lead[0].topic in _NOT_ABOUT_ROWS
    if not (subject.is_whole and subject.source.is_own and is_plain):
        finding.lead.insert(0, Fact("sample", f"This is about {subject.opening}."))
    return finding


def _kept(fact: Fact) -> Fact:
    """Every style keeps a case, so that no row is announced and then passed over."""
    return fact if fact.topic == "sample" else replace(fact, id=f"case:{fact.id}")


def _about_rows(context: TableContext, query: Query) -> Finding:
    try:
        findings = [_finding(context, query, subject) for subject in context.subjects(query)]
    except InputError as error:
        # Such as a wrapped model that refuses a value.
        return Finding([Fact("help:failed", f"I could not run that: {error}.")])
    except OverflowError:
        return Finding([Fact("help:failed", "That change would give a value too large to hold.")])
    if len(findings) == 1:
        return findings[0]
    first, *later = findings
    return Finding([*first.lead, *(_kept(fact) for finding in later for fact in finding.lead)])


def look_up(context: TableContext, query: Query) -> Finding:
    """The facts that answer a query."""
    finding = answered({**dict.fromkeys(_ANSWERERS, _about_rows), **TALK}, context, query)
    if query.unread and query.intent not in TALK:
        words = listed(f"“{phrasing.short(phrase)}”" for phrase in query.unread)
        text = f"I could not match {words} to a column or a value, so what follows leaves that out."
        finding.lead.insert(0, Fact("case:unread", text))
    return finding
