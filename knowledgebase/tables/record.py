"""Questions about the track record, for the whole model, a group or a file."""

import numpy as np

from knowledgebase import record_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.queries import Change, Query
from knowledgebase.questions import UnanswerableError, record
from knowledgebase.tables import row_facts, weaknesses
from knowledgebase.tables.subjects import Subject, TableContext
from knowledgebase.tables.trials import Trial
from knowledgebase.wording import with_interval

_MOST_CLASSES = 4
NOT_KNOWN = Fact(
    "record:unknown",
    "How often your model is wrong is not known, because I have no labelled rows that it was not "
    "trained on. Give me a file of such rows, or train with --held-out FILE.",
)
NO_VOTERS = Fact("wrapped:voters", "Your model decides on its own; no voter of mine takes part.")


def _untested(context: TableContext, subject: Subject) -> Fact:
    if not (context.has_record or context.tested_upload):
        return NOT_KNOWN
    kind = "was held out" if subject.source.is_own else "is both labelled and new to me"
    return Fact(
        "accuracy:group", f"None of these rows {kind}, so the accuracy for them is not known."
    )


def accuracy(context: TableContext, subject: Subject) -> Fact:
    trial = Trial.of(subject)
    return trial.accuracy(context.kb.words) if trial else _untested(context, subject)


def _on_the_upload(context: TableContext) -> Fact | None:
    if (upload := context.tested_upload) is None:
        return None
    every = np.arange(len(upload.table))
    return accuracy(context, Subject(context.model, upload, every, "", is_whole=True))


def overall(context: TableContext) -> Fact:
    """The accuracy on the held-out rows, or else on a labelled file."""
    if context.has_record:
        return record_facts.accuracy(context.kb)
    return _on_the_upload(context) or NOT_KNOWN


def _for_comparison(context: TableContext) -> Fact:
    rate = record_facts.hits(context.kb.error_rate())
    return Fact(
        "accuracy:overall",
        f"Overall, {context.kb.words.who} got {rate.count:,} of {rate.total:,} held-out rows "
        f"right: an accuracy of {with_interval(rate)}.",
        record_facts.accuracy(context.kb).plain,
    )


def _is_about_the_model(context: TableContext, subject: Subject) -> bool:
    if subject.is_whole and subject.source.is_own and not context.has_record:
        raise UnanswerableError(NOT_KNOWN)
    return subject.is_whole and subject.source.is_own


def _of_a_row(context: TableContext, subject: Subject) -> Finding:
    w = context.kb.words
    lead = [row_facts.label(w, subject, judged=True), row_facts.prediction(w, subject.explanation)]
    return Finding(lead, [], [overall(context)])


def _of_the_model(context: TableContext, query: Query) -> Finding:
    kb, no_voters = context.kb, None
    if not kb.model.votes:
        is_of_voters = query.aspect == "explainable" or query.change not in (None, Change())
        no_voters = NO_VOTERS if is_of_voters else None
        query = query.model_copy(update={"change": Change(), "properties": ()})
    if query.aspect == "precision" and not query.label:
        each = [record_facts.precision(kb, label) for label in list(kb.sizes)[:_MOST_CLASSES]]
        if any(each):
            return Finding(each, [record_facts.recalls(kb), record_facts.accuracy(kb)])
    finding = record.performance(kb, query)
    lead = [no_voters, *finding.lead, _on_the_upload(context)]
    return Finding(lead, finding.support, finding.detail)


def performance(context: TableContext, query: Query, subject: Subject) -> Finding:
    if _is_about_the_model(context, subject):
        return _of_the_model(context, query)
    if subject.is_row:
        return _of_a_row(context, subject)
    kb, trial = context.kb, Trial.of(subject)
    labels = [query.label] if query.label else list(kb.sizes)[:_MOST_CLASSES]
    by_class = [trial.of_class(kb.words, label) for label in labels if trial]
    is_asked = bool(query.label or query.aspect in {"precision", "classes", "hardest", "easiest"})
    return Finding(
        [accuracy(context, subject), trial.few(), *by_class * is_asked],
        [_for_comparison(context) if context.has_record else None],
        by_class,
    )


def mistakes(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, trial = context.kb, Trial.of(subject)
    if _is_about_the_model(context, subject):
        finding = record.mistakes(kb, query)
        if query.label or query.aspect in {"hardest", "pairs"}:
            return finding
        if query.aspect == "answered":
            labels = list(kb.sizes)[:_MOST_CLASSES]
            return Finding(record_facts.false_discoveries(kb, label, True) for label in labels)
        first, *spots = weaknesses.found(subject, trial) or [weaknesses.NONE_FOUND]
        return Finding(
            [finding.lead[0], first],
            [*spots, *finding.support, *finding.lead[1:]],
            [*finding.detail, _on_the_upload(context)],
        )
    if subject.is_row:
        return _of_a_row(context, subject)
    if not trial:
        return Finding([_untested(context, subject)])
    spots = weaknesses.found(subject, trial) or [weaknesses.NONE_FOUND] * subject.is_whole
    return Finding([trial.errors(kb.words), trial.few(), trial.confusions(kb.words)], spots)
