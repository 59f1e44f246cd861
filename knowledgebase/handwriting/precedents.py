"""Which training cases a sample is like, and how it compares with an earlier sample."""

import numpy as np

from knowledgebase import precedent_facts as evidence
from knowledgebase.facts import Fact, Finding, Picture
from knowledgebase.handwriting.context import PictureContext
from knowledgebase.queries import Query
from knowledgebase.questions.voters import MOST_NEIGHBOURS
from knowledgebase.wording import CHARACTERS, a, listed, name, ordinal, percent
from xai_engine.explanation import Precedents
from xai_engine.handwriting.measures import counted
from xai_engine.handwriting.shapes import NOUNS


def similar(context: PictureContext, query: Query) -> Finding:
    if query.other_sample is not None:
        return _compare(context, query)
    kb, sample = context.kb, context.sample(query)
    e = sample.explanation
    listing: Precedents = e
    if query.count:
        k = min(query.count, MOST_NEIGHBOURS)
        (listing,) = kb.model.precedents(sample.seen.pixels[None], [e.prediction], k)
    lead = [evidence.neighbours(kb, listing, shown=query.label is None)]
    if query.label is not None:
        lead.insert(0, evidence.nearest(kb, sample.seen.pixels, e.prediction, query.label))
    if query.aspect == "correspondence" and not query.count:
        figure = evidence.correspondence(kb, e, query.label)
        return Finding(
            [figure, evidence.disagreement(kb, e)], lead[-1:], [evidence.do_not_decide(kb)]
        )
    if query.count:
        return Finding(lead, [], [evidence.do_not_decide(kb)])
    return Finding(
        [*lead, evidence.disagreement(kb, e) or evidence.correspondence(kb, e, query.label)],
        [evidence.do_not_decide(kb)],
        [
            None
            if query.label
            else evidence.nearest(kb, sample.seen.pixels, e.prediction, e.neighbours[0].label)
        ],
    )


def _compare(context: PictureContext, query: Query) -> Finding:
    numbers = (query.sample or len(context.samples), query.other_sample or 0)
    samples = [context.numbered(number) for number in numbers]
    if numbers[0] == numbers[1]:
        return Finding(
            [Fact("help:compare", "Give me another picture, and I can compare the two.")]
        )
    names = [f"the {ordinal(number)} picture" for number in numbers]
    one, other = explanations = [sample.explanation for sample in samples]
    pairs = list(zip(names, explanations, strict=True))
    readings = [
        f"{it} as {a(e.prediction)}, with {percent(e.confidence)} of the vote" for it, e in pairs
    ]
    shapes = [
        f"{it} has {listed(counted(value, NOUNS[feature]) for feature, value in e.shape.items())}"
        for it, e in pairs
    ]
    differing = [
        v.property for v, w in zip(one.votes, other.votes, strict=True) if v.vote != w.vote
    ]
    votes = "Every voter chose the same for both."
    if differing:
        votes = f"Of my {len(one.votes)} voters, {len(differing)} chose differently for the two"
        votes += f": {CHARACTERS.voters(differing)}." if len(differing) < 5 else "."
    distance = np.linalg.norm((samples[0].seen.pixels - samples[1].seen.pixels.astype(float)) / 255)
    warnings = [
        Fact(f"unfamiliar:{it}", f"T{it[1:]} is unlike my training samples, so do not rely on it.")
        for it, e in pairs
        if e.unfamiliar
    ]
    pictures = tuple(
        Picture(f"{it}, read as {name(s.explanation.prediction)}", s.seen.pixels)
        for it, s in zip(names, samples, strict=True)
    )
    return Finding(
        [*warnings, Fact("comparison", f"I read {', and '.join(readings)}.", exhibits=pictures)],
        [Fact("shape:both", f"T{'; '.join(shapes)[1:]}."), Fact("votes:both", votes)],
        [Fact("distance", f"The two are at a distance of {distance:.1f} from each other.")],
    )
