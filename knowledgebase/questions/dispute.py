"""A user says that the answer is wrong. That is recorded; the answer does not move."""

from knowledgebase import evidence_facts as evidence
from knowledgebase import record_facts, vote_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.queries import Query
from knowledgebase.questions.context import Context
from knowledgebase.wording import a, name


def dispute(context: Context, query: Query) -> Finding:
    kb, sample = context.kb, context.sample(query)
    e, label = sample.explanation, query.label
    if label == e.prediction:
        dropped = " I have dropped your earlier correction." * kb.withdraw_correction(sample)
        return Finding([Fact("correction", f"We agree: I read it as {a(label)} too.{dropped}")])
    claim = f"that you say it is {a(label)}" if label else "that you dispute it"
    stored = "have recorded" if kb.correct(sample, label) else "could not record"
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
        [stance, vote_facts.standing(e, label), evidence.disagreement(e)],
        [
            evidence.nearest(kb, sample, label),
            evidence.shape_contrast(kb, sample, label),
            record_facts.confusion_behind(kb, e.prediction, label),
        ],
        [
            evidence.shape(kb, sample, e.prediction),
            evidence.neighbours(kb, e),
            vote_facts.chance(e),
        ],
    )
