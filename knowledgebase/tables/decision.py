"""What was predicted for a row or a group, how surely, and why."""

from dataclasses import replace

from knowledgebase import model_facts, precedent_facts, record_facts, vote_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.queries import Query
from knowledgebase.questions import UnanswerableError, voters
from knowledgebase.questions.dispute import stance
from knowledgebase.tables import group_facts, phrasing, record, row_facts, shap_facts
from knowledgebase.tables.shap_facts import Influence
from knowledgebase.tables.subjects import Subject, TableContext
from xai_engine.explanation import AnyExplanation, Explanation, Precedents

_EXPORT = Fact(
    "help:export",
    "The predictions can be saved as CSV: with the download button in the page, or with /export "
    "FILE in a terminal.",
)
_NO_INTERACTIONS = Fact(
    "help:interactions",
    "I do not measure interactions pair by pair; a column's SHAP value takes in its share of them.",
)


def one_row(subject: Subject) -> AnyExplanation:
    if not subject.is_row:
        example = phrasing.short(subject.source.table.ids[subject.rows[0]])
        text = f"I can answer that for one row at a time; name one, as in “row {example}”."
        raise UnanswerableError(Fact("help:row", text))
    return subject.explanation


def vote_of(e: AnyExplanation) -> Explanation:
    if not isinstance(e, Explanation):
        raise UnanswerableError(record.NO_VOTERS)
    return e


def _track_record(context: TableContext, e: AnyExplanation) -> Fact:
    if not context.has_record:
        return record.overall(context)
    return record_facts.false_discoveries(context.kb, e.prediction)


def predict(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, w = context.kb, context.kb.words
    export = _EXPORT if query.aspect == "export" else None
    if not subject.is_row:
        strange = int(subject.model.strange_cells(subject.table).any(1).sum())
        is_a_file = subject.is_whole and not subject.source.is_own
        return Finding(
            [
                group_facts.predictions(w, subject, query.label),
                group_facts.strange_rows(strange),
                export,
                *group_facts.notes(subject.table) * is_a_file,
            ],
            [None if subject.changed else group_facts.labels(w, subject, query.label)],
            [None if subject.changed else record.accuracy(context, subject)],
        )
    e = subject.explanation
    return Finding(
        [row_facts.prediction(w, e, query.label), export],
        [vote_facts.doubt(e, w), row_facts.label(w, subject), precedent_facts.disagreement(kb, e)],
        [vote_facts.chance(e, w), precedent_facts.neighbours(kb, e), _track_record(context, e)],
        room=3,
    )


def confidence(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, w = context.kb, context.kb.words
    if not subject.is_row:
        finding = predict(context, query, subject)
        lead = [group_facts.strength(subject), *finding.lead]
        return Finding(lead, [*finding.detail, *finding.support], room=1)
    e = subject.explanation
    chance = [row_facts.other_chance(w, subject, query.label), vote_facts.chance(e, w)]
    if query.label is None and len(kb.sizes) == 2:
        chance.append(row_facts.other_chance(w, subject, _rival(subject, e)))
    if isinstance(e, Explanation):
        is_rival = query.label not in (None, e.prediction) and not chance[0]
        standing = vote_facts.standing(e, query.label, w) if is_rival and query.label else None
        lead = [standing, *chance, vote_facts.share_is_not_chance(e, w)]
    else:
        lead = [row_facts.probabilities(w, e, query.label), *chance]
    return Finding(
        [*lead, precedent_facts.disagreement(kb, e)],
        [_track_record(context, e), precedent_facts.neighbours(kb, e)],
        [precedent_facts.correspondence(kb, e), record_facts.calibration(kb)],
        room=1,
    )


def _rival(subject: Subject, e: AnyExplanation) -> str:
    """The runner-up: in the vote, or else by the model's scores."""
    if isinstance(e, Explanation) and e.candidates[1:]:
        return e.candidates[1].label
    scores = dict(
        zip(subject.model.classes, subject.model.classify(subject.table)[1][0], strict=True)
    )
    others = (label for label in scores if label != e.prediction)
    return max(others, key=lambda label: (scores[label], e.correspondence_of(label)))


def why(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, w = context.kb, context.kb.words
    if not subject.is_row:
        if query.aspect in {"votes", "explainability"}:
            vote_of(subject.model.explain(subject.table[:1])[0])
            one_row(subject)
        voting = model_facts.ranking(kb, query.label, 2, False) if kb.model.votes else None
        return Finding(
            [
                Influence.on(subject, query.label).ranking(w),
                group_facts.predictions(w, subject, query.label),
            ],
            [voting],
            [shap_facts.MEANING, record.accuracy(context, subject)],
        )
    e = subject.explanation
    if query.label not in (None, e.prediction):
        finding = why_not(context, query, subject)
        finding.lead.insert(0, row_facts.prediction(w, e, query.label))
        return finding
    if query.aspect == "votes":
        return Finding([vote_facts.roll_call(c, w) for c in vote_of(e).candidates])
    if query.aspect == "explainability":
        return Finding([vote_facts.explainability(vote_of(e), w)])
    influence = Influence.on(subject)
    lead: list[Fact | None] = [row_facts.prediction(w, e)]
    if isinstance(e, Explanation):
        named = [vote_facts.one_vote(e, name, w) for name in query.properties]
        lead = [*named, row_facts.decision(w, e), row_facts.strongest_reason(w, subject, e)]
    leading = subject.table.names.index(query.columns[0]) if query.columns else influence.ranked[0]
    return Finding(
        [*lead, influence.pushes(w), precedent_facts.disagreement(kb, e)],
        [
            row_facts.in_context(w, subject, leading, [e.prediction, _rival(subject, e)]),
            _track_record(context, e),
            precedent_facts.neighbours(kb, e),
        ],
        [
            vote_facts.chance(e, w),
            vote_facts.explainability(e, w) if isinstance(e, Explanation) else None,
            row_facts.label(w, subject),
            shap_facts.MEANING,
        ],
    )


def _standing(context: TableContext, e: AnyExplanation, label: str) -> Fact:
    if isinstance(e, Explanation):
        return vote_facts.standing(e, label, context.kb.words)
    if e.probabilities is None:
        return row_facts.prediction(context.kb.words, e, label)
    return row_facts.probabilities(context.kb.words, e, label)


def why_not(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, w = context.kb, context.kb.words
    if not subject.is_row:
        return why(context, query, subject)
    e = subject.explanation
    if query.label == e.prediction:
        return Finding([row_facts.prediction(w, e)], [Influence.on(subject).pushes(w)])
    rival = query.label or _rival(subject, e)
    influence = Influence.on(subject, rival)
    behind = record_facts.confusion_behind(kb, e.prediction, rival) if context.has_record else None
    return Finding(
        [_standing(context, e, rival), influence.pushes(w, against_first=True)],
        [
            row_facts.in_context(w, subject, int(influence.values.argmin()), [rival, e.prediction]),
            behind or record.overall(context),
            precedent_facts.nearest(kb, subject.table.values[0], e.prediction, rival),
        ],
        [precedent_facts.neighbours(kb, e), precedent_facts.disagreement(kb, e)],
    )


def similar(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, e, values = context.kb, one_row(subject), subject.table.values
    listing: Precedents = e
    if query.count:
        k = min(query.count, voters.MOST_NEIGHBOURS)
        (listing,) = kb.model.precedents(values, [e.prediction], k)
    found = precedent_facts.neighbours(kb, listing, shown=True)
    lead = [replace(found, exhibits=(phrasing.sheet("This row", subject.table), *found.exhibits))]
    if query.label:
        lead.insert(0, precedent_facts.nearest(kb, values[0], e.prediction, query.label))
    weighed = precedent_facts.disagreement(kb, e) or precedent_facts.correspondence(
        kb, e, query.label
    )
    return Finding(
        [*lead, row_facts.closest(listing), row_facts.is_own_precedent(subject)],
        [None if query.count else weighed, precedent_facts.do_not_decide(kb)],
    )


def importance(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, w, aspects = context.kb, context.kb.words, (query.aspect or "").split()
    of_voters = query.properties or "properties" in aspects
    if of_voters and kb.model.votes:
        return voters.importance(
            kb, query, vote_of(subject.explanation) if subject.is_row else None
        )
    influence, weakest = Influence.on(subject, query.label), "weakest" in aspects
    lead = influence.ranking(w, query.count or 3, weakest)
    if query.columns:
        lead = influence.of_columns(w, query.columns)
    return Finding(
        [
            record.NO_VOTERS if of_voters else None,
            lead,
            _NO_INTERACTIONS if "interactions" in aspects else None,
        ],
        [],
        [influence.ranking(w, 3, not weakest and not query.columns), shap_facts.MEANING],
    )


def dispute(context: TableContext, query: Query, subject: Subject) -> Finding:
    kb, e, label = context.kb, one_row(subject), query.label
    if label is None and len(kb.sizes) == 2:
        label = next(other for other in kb.sizes if other != e.prediction)
    said = stance(context, f"{subject.source.name}/{e.sample}", subject.content, e, label)
    if label == e.prediction:
        return Finding([said])
    if label is None:
        return Finding([said, Fact("help:dispute", "What should it be?")])
    return Finding(
        [said, _standing(context, e, label), precedent_facts.disagreement(kb, e)],
        [row_facts.label(kb.words, subject), _track_record(context, e)],
        [precedent_facts.neighbours(kb, e), vote_facts.chance(e, kb.words)],
    )
