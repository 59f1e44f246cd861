"""A user says that the answer is wrong. That is recorded; the answer does not move."""

from knowledgebase import precedent_facts as evidence
from knowledgebase import record_facts, vote_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.handwriting import shape_facts
from knowledgebase.handwriting.context import PictureContext
from knowledgebase.queries import Query
from knowledgebase.wording import a, name


def dispute(context: PictureContext, query: Query) -> Finding:
    kb, sample = context.kb, context.sample(query)
    e, label = sample.explanation, query.label
    if label == e.prediction:
        dropped = " I have dropped your earlier correction." * kb.withdraw_correction(sample.row)
        return Finding([Fact("correction", f"We agree: I read it as {a(label)} too.{dropped}")])
    claim = f"that you say it is {a(label)}" if label else "that you dispute it"
    stored = "have recorded" if kb.correct(sample.row, label) else "could not record"
    stance = Fact(
        f"correction:{label}",
        f"You may be right, but my reading stays {name(e.prediction)}, because it comes from the "
        f"vote. I {stored} {claim}.",
        f"I {stored} {claim}. I still read it as {a(e.prediction)}.",
        {"prediction": e.prediction, "label": label},
    )
    if label is None:
        ask = Fact("help:dispute", "What should it be?")
        return Finding([stance, vote_facts.share(e), ask])
    return Finding(
        [stance, vote_facts.standing(e, label), evidence.disagreement(kb, e)],
        [
            evidence.nearest(kb, sample.seen.pixels, e.prediction, label),
            shape_facts.shape_contrast(kb, sample, label),
            record_facts.confusion_behind(kb, e.prediction, label),
        ],
        [
            shape_facts.shape(kb, sample, e.prediction),
            evidence.neighbours(kb, e),
            vote_facts.chance(e),
        ],
    )
