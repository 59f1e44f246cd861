"""Questions about a class or the whole model."""

import numpy as np

from knowledgebase import model_facts
from knowledgebase.facts import Finding, Picture
from knowledgebase.handwriting.context import PictureContext
from knowledgebase.handwriting.shape_facts import typical_shape
from knowledgebase.queries import Query
from knowledgebase.questions import record, voters
from knowledgebase.wording import name


def importance(context: PictureContext, query: Query) -> Finding:
    kb, here = context.kb, "sample" in (query.aspect or "").split() and context.samples
    e = context.sample(query).explanation if here else None
    return voters.importance(kb, query, e, typical_shape(kb, query.label) if query.label else None)


def mistakes(context: PictureContext, query: Query) -> Finding:
    answer = context.numbered(query.sample).explanation.prediction if context.samples else None
    return record.mistakes(context.kb, query, answer)


def data(context: PictureContext, query: Query) -> Finding:
    kb, training = context.kb, context.model.training
    if label := query.label:
        examples = training.values[np.flatnonzero(training.labels == label)[:6]]
        pictures = tuple(Picture(f"training {name(label)}", pixels) for pixels in examples)
        size, shape = model_facts.class_size(kb, label, pictures), typical_shape(kb, label)
        if query.aspect == "shape":
            return Finding([shape], [size])
        return Finding([size], [], [shape, model_facts.balance(kb)])
    facts = {
        "size": model_facts.training_data(kb),
        "source": model_facts.source(kb),
        "balance": model_facts.balance(kb),
        "classes": model_facts.classes(kb),
    }
    lead = facts.pop(query.aspect or "size", None) or facts.pop("size")
    return Finding([lead], facts.values())
