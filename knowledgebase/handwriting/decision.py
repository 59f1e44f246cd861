"""What was decided about a sample, how surely, and why."""

from knowledgebase import precedent_facts as evidence
from knowledgebase import record_facts as record
from knowledgebase import vote_facts as vote
from knowledgebase.facts import Finding
from knowledgebase.handwriting import reading_facts, shape_facts
from knowledgebase.handwriting.context import PictureContext
from knowledgebase.queries import Query


def predict(context: PictureContext, query: Query) -> Finding:
    kb, e = context.kb, context.sample(query).explanation
    rival = query.label if query.label != e.prediction else None
    return Finding(
        [reading_facts.reading(e, query.label), evidence.disagreement(kb, e), vote.doubt(e)],
        [
            vote.standing(e, rival) if rival else vote.share(e),
            record.look_alikes(kb, e.prediction),
        ],
        [
            vote.chance(e),
            reading_facts.reasons(e),
            evidence.neighbours(kb, e),
            vote.explainability(e),
        ],
    )


def confidence(context: PictureContext, query: Query) -> Finding:
    kb, e = context.kb, context.sample(query).explanation
    lead = [vote.chance(e), vote.share_is_not_chance(e)]
    if query.label is not None and query.label != e.prediction:
        lead = [vote.standing(e, query.label), vote.chance(e)]
    return Finding(
        [*lead, evidence.disagreement(kb, e)],
        [record.false_discoveries(kb, e.prediction), evidence.neighbours(kb, e), vote.also_rans(e)],
        [evidence.correspondence(kb, e), vote.explainability(e), record.calibration(kb)],
        room=1,
    )


def why(context: PictureContext, query: Query) -> Finding:
    kb, sample = context.kb, context.sample(query)
    e = sample.explanation
    if query.label is not None and query.label != e.prediction:
        contrast = why_not(context, query)
        contrast.lead.insert(0, reading_facts.reading(e, query.label))
        return contrast
    if query.aspect == "votes" and not query.properties:
        asked = e.candidates[:1] if query.label else e.candidates
        return Finding(map(vote.roll_call, asked), [vote.share(e)])
    if query.aspect == "explainability":
        return Finding(
            [vote.explainability(e)], [reading_facts.reasons(e)], [reading_facts.decision(e)]
        )
    if query.aspect == "shape" and "crossing" not in query.properties:
        shape = shape_facts.shape(kb, sample, e.prediction)
        return Finding([shape], [], [shape_facts.typical_shape(kb, e.prediction)])
    named = [vote.one_vote(e, property) for property in query.properties]
    return Finding(
        [
            *named,
            reading_facts.decision(e),
            None if named else reading_facts.reasons(e),
            evidence.disagreement(kb, e),
        ],
        [
            shape_facts.shape(kb, sample, e.prediction),
            evidence.neighbours(kb, e),
            record.false_discoveries(kb, e.prediction),
            vote.explainability(e),
        ],
        [vote.also_rans(e), evidence.correspondence(kb, e), vote.chance(e)],
        room=3,
    )


def why_not(context: PictureContext, query: Query) -> Finding:
    kb, sample = context.kb, context.sample(query)
    e, label = sample.explanation, query.label
    if label == e.prediction:
        return Finding([reading_facts.reading(e)], [vote.share(e), reading_facts.reasons(e)])
    if label is None and len(e.candidates) == 1:
        return Finding(
            [vote.also_rans(e), evidence.disagreement(kb, e)], [evidence.neighbours(kb, e)]
        )
    rival = label or e.candidates[1].label
    lead = [vote.standing(e, rival), None if label else vote.also_rans(e, skip=2)]
    alike = record.look_alikes(kb, rival)
    return Finding(
        [*lead, evidence.disagreement(kb, e) if e.precedents_favour == rival else None],
        [
            shape_facts.shape_contrast(kb, sample, rival),
            evidence.nearest(kb, sample.seen.pixels, e.prediction, rival),
            record.confusion_behind(kb, e.prediction, rival),
            alike,
        ],
        [evidence.neighbours(kb, e), evidence.disagreement(kb, e), record.misses(kb, rival)],
        room=4 if label else 1,
    )
