"""The track record, for a whole table or a group, from rows that the model was not trained on."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from knowledgebase import record_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.queries import Change, Query
from knowledgebase.questions import UnanswerableError, record
from knowledgebase.tables import phrasing, row_facts
from knowledgebase.tables.subjects import Rows, Subject, TableContext
from knowledgebase.wording import Words, amount, percent, some_of, times, with_interval
from xai_engine.arrays import Array, Mask
from xai_engine.rates import Rate
from xai_engine.tables.columns import Table
from xai_engine.tables.selecting import spaced
from xai_engine.tables.weak_spots import weak_spots

_FEW, _MOST_SHOWN, _MOST_SEARCHED = 30, 8, 10_000
NOT_KNOWN = Fact(
    "record:unknown",
    "How often your model is wrong is not known, because I have no labelled rows that it was not "
    "trained on. Give me a file of such rows, or train with --held-out FILE.",
)
_NO_WEAK_SPOT = Fact(
    "conditions:none",
    "I found no values of the columns for which a higher error rate held up when I checked it "
    "on other rows.",
)


@dataclass(frozen=True)
class _Test:
    """The subject's rows that can test the model."""

    table: Table
    truth: Array
    answers: Array
    noun: str
    scope: str

    @classmethod
    def of(cls, subject: Subject) -> Self:
        source = subject.source
        rows = subject.rows[source.tested[subject.rows]]
        table, answers = source.table[rows], subject.model.voters.classes[source.answers[rows]]
        truth = answers if table.labels is None else table.labels
        noun = "held-out row" if source.is_own else "labelled new row"
        scope = "" if source.is_own else f" in {source.title}"
        return cls(table, truth, answers, noun, scope if subject.is_whole else " in this group")

    @property
    def wrong(self) -> Mask:
        return np.asarray(self.truth != self.answers)

    def counted(self, count: int) -> str:
        return f"{amount(count, self.noun)}{self.scope}"


def _rate(hits: Mask) -> Rate:
    return Rate(count=int(hits.sum()), total=len(hits))


def _untested(context: TableContext, subject: Subject) -> Fact:
    if not context.has_record and not subject.source.tested.any():
        return NOT_KNOWN
    kind = "was held out" if subject.source.is_own else "is both labelled and new to me"
    return Fact(
        "accuracy:group", f"None of these rows {kind}, so my accuracy for them is not known."
    )


def _few(test: _Test) -> Fact | None:
    if not 0 < len(test.table) < _FEW:
        return None
    return Fact("case:few", f"With only {amount(len(test.table), 'row')} to go by, that is rough.")


def accuracy(context: TableContext, subject: Subject) -> Fact:
    if not len((test := _Test.of(subject)).table):
        return _untested(context, subject)
    rate = _rate(~test.wrong)
    opening = f"I got {rate.count:,} of {test.counted(rate.total)} right"
    text = f"{opening}: an accuracy of {with_interval(rate)}."
    return Fact("accuracy:group", text, f"{opening}.", rate.model_dump())


def _of_class(w: Words, test: _Test, label: str) -> Fact:
    found, meant = (_rate(~test.wrong[side == label]) for side in (test.truth, test.answers))
    return Fact(
        f"precision:group:{label}",
        f"Of {test.counted(len(test.table))}, I found {found.count:,} of the {found.total:,} "
        "labelled "
        f"{w.name(label)} (recall), and was right on {meant.count:,} of the {meant.total:,} that I "
        "predicted so (precision).",
    )


def _errors(test: _Test) -> Fact:
    rate, rows = _rate(test.wrong), np.flatnonzero(test.wrong)[:_MOST_SHOWN]
    shown = phrasing.sheet(
        "Mistakes" if len(rows) == rate.count else f"The first {len(rows)} mistakes",
        test.table[rows],
        label=test.truth[rows].tolist(),
        predicted=test.answers[rows].tolist(),
    )
    opening = (
        f"I misclassified {f'{rate.count:,}' if rate.count else 'none'} of "
        f"{test.counted(rate.total)}"
    )
    text = f"{opening} ({with_interval(rate)})."
    return Fact("errors:group", text, f"{opening}.", rate.model_dump(), (shown,) * bool(len(rows)))


def _confusions(w: Words, test: _Test) -> Fact | None:
    wrong = test.wrong
    pairs = Counter(zip(test.truth[wrong].tolist(), test.answers[wrong].tolist(), strict=True))
    parts = [
        f"{w.name(t)} classed as {w.name(a)} ({times(n)})" for (t, a), n in pairs.most_common()
    ]
    if not parts:
        return None
    return Fact("confusions:group", f"Those mistakes were {some_of(parts, 3, 'other kind')}.")


def _weak_spots(subject: Subject, test: _Test) -> list[Fact]:
    """Sought on rehearsed training rows if there are any, and else on half of the test rows."""
    survey, source = subject.model.survey, subject.source
    checked = spaced(len(test.table), 10 * _MOST_SEARCHED)
    if source.is_own and len(survey.rehearsed):
        within = np.isin(survey.rehearsed, subject.rows)
        searched = source.table[survey.rehearsed[within]], survey.rehearsed_wrong[within]
        where = "training rows"
    else:
        half = spaced(len(checked), min(len(checked) // 2, _MOST_SEARCHED))
        searched = test.table[checked[half]], test.wrong[checked[half]]
        checked, where = np.delete(checked, half), f"some of the {test.noun}s"
    spots = weak_spots(*searched, test.table[checked], test.wrong[checked])
    others = f"{test.noun}s" if where == "training rows" else "others"
    return [
        Fact(
            f"conditions:group:{number}",
            "Errors gather where "
            f"{(words := phrasing.conditions(source.table, [spot.filters]))}: I "
            f"noticed that on {where}, and confirmed it on {others}, with {spot.inside.count:,} "
            f"wrong in {spot.inside.total:,} there ({percent(spot.inside.value or 0)}) against "
            f"{spot.outside.count:,} in the other {spot.outside.total:,} "
            f"({percent(spot.outside.value or 0)}).",
            f"I am wrong more often where {words}.",
            {"filters": spot.filters, "inside": spot.inside, "outside": spot.outside},
        )
        for number, spot in enumerate(spots)
    ] or [_NO_WEAK_SPOT]


def _on_the_upload(context: TableContext) -> Fact | None:
    uploads: list[Rows] = [rows for rows in context.samples[-1:] if rows.tested.any()]
    if not uploads:
        return None
    every = np.arange(len(uploads[0].table))
    return accuracy(context, Subject(context.model, uploads[0], every, "", is_whole=True))


def is_about_the_model(context: TableContext, subject: Subject) -> bool:
    if subject.is_whole and subject.source.is_own and not context.has_record:
        raise UnanswerableError(NOT_KNOWN)
    return subject.is_whole and subject.source.is_own


def _of_a_row(context: TableContext, subject: Subject) -> Finding:
    w = context.kb.words
    lead = [row_facts.prediction(w, subject.explanation), row_facts.label(w, subject, judged=True)]
    return Finding(
        lead, [], [record_facts.accuracy(context.kb) if context.has_record else NOT_KNOWN]
    )


def performance(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, test = context.kb, _Test.of(subject)
    if is_about_the_model(context, subject):
        if not kb.model.votes:
            query = query.model_copy(update={"change": Change(), "properties": ()})
        if query.aspect == "precision" and not query.label:
            each = [record_facts.precision(kb, label) for label in list(kb.sizes)[:4]]
            return Finding(each, [record_facts.recalls(kb), record_facts.accuracy(kb)])
        finding = record.performance(kb, query)
        return Finding([*finding.lead, _on_the_upload(context)], finding.support, finding.detail)
    if subject.is_row:
        return _of_a_row(context, subject)
    labels = [query.label] if query.label else list(kb.sizes)[:4]
    by_class = [_of_class(kb.words, test, label) for label in labels if len(test.table)]
    is_asked = bool(query.label or query.aspect in {"precision", "classes"})
    overall = record_facts.accuracy(kb) if context.has_record and not subject.is_whole else None
    return Finding(
        [accuracy(context, subject), _few(test), *by_class * is_asked],
        [overall and Fact("accuracy:overall", f"Over all groups, {overall.text}", overall.plain)],
        by_class,
    )


def mistakes(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, test = context.kb, _Test.of(subject)
    if is_about_the_model(context, subject):
        finding = record.mistakes(kb, query)
        if query.label or query.aspect in {"hardest", "pairs"}:
            return finding
        if query.aspect == "answered":
            rates = [record_facts.false_discoveries(kb, c, True) for c in list(kb.sizes)[:4]]
            return Finding(rates)
        first, *spots = _weak_spots(subject, test)
        return Finding(
            [finding.lead[0], first],
            [*spots, *finding.support, *finding.lead[1:]],
            [*finding.detail, _on_the_upload(context)],
        )
    if subject.is_row:
        return _of_a_row(context, subject)
    if not len(test.table):
        return Finding([_untested(context, subject)])
    spots = [fact for fact in _weak_spots(subject, test) if fact.values or subject.is_whole]
    return Finding([_errors(test), _few(test), _confusions(kb.words, test)], spots)
