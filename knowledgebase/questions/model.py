"""Questions about a class or the whole model."""

from knowledgebase import evidence_facts, model_facts, vote_facts
from knowledgebase import record_facts as record
from knowledgebase.facts import Finding
from knowledgebase.queries import Query
from knowledgebase.questions.changes import vote_changes
from knowledgebase.questions.context import Context
from knowledgebase.store import Knowledgebase, Sample
from knowledgebase.wording import listed


def _decisive_voters(kb: Knowledgebase, sample: Sample) -> list[str]:
    classifier, e = kb.model.classifier, sample.explanation
    if len(e.votes) == 1:
        return [e.votes[0].property]
    numbers = [kb.model.classes.index(vote.vote) for vote in e.votes]
    winners = classifier.panel().winners_without_each(numbers)
    pairs = zip(e.votes, classifier.classes_[winners], strict=True)
    return [vote.property for vote, winner in pairs if winner != e.prediction]


def importance(context: Context, query: Query) -> Finding:
    kb, label, count = context.kb, query.label, query.count or 3
    aspects = (query.aspect or "").split()
    weakest, here = "weakest" in aspects, "sample" in aspects and bool(context.samples)
    if query.properties:
        votes = [
            vote_facts.one_vote(context.sample(query).explanation, p)
            for p in query.properties
            if here
        ]
        return Finding(
            [*votes, *(model_facts.flow_standing(kb, p, label) for p in query.properties)],
            [model_facts.flow_accuracy(kb, property) for property in query.properties],
            [model_facts.definition(kb, property) for property in query.properties],
        )
    ranking = model_facts.ranking(kb, label, count, weakest)
    if here:
        sample = context.sample(query)
        e = sample.explanation
        if e.candidate(label or e.prediction):
            return Finding(
                [vote_facts.heaviest(e, label or e.prediction, count, weakest)],
                [vote_facts.decisive(e, _decisive_voters(kb, sample))],
                [vote_facts.explainability(e), ranking],
            )
    return Finding(
        [ranking],
        [model_facts.ranking(kb, label, count, not weakest)],
        [evidence_facts.typical_shape(kb, label) if label else model_facts.explainable_alone(kb)],
    )


def mistakes(context: Context, query: Query) -> Finding:
    kb, label, other = context.kb, query.label, query.other_label
    if label and other and label != other:
        return Finding(
            [record.confusion_between(kb, label, other)],
            [],
            [record.misses(kb, label), record.misses(kb, other)],
        )
    answer = context.numbered(query.sample).explanation.prediction if context.samples else None
    if label := label or (answer if query.aspect == "answered" else None):
        both = [record.misses(kb, label), record.false_discoveries(kb, label, in_full=True)]
        if query.aspect == "answered":
            both.reverse()
        return Finding(both[:1], [both[1], *record.conditions(kb, label)[:1]])
    conditions = record.conditions(kb)
    own = record.false_discoveries(kb, answer) if answer else None
    confusions, hardest = (
        record.commonest_confusions(kb, query.count or 3),
        record.extreme_class(kb, True),
    )
    if query.aspect == "hardest":
        return Finding([hardest], [confusions, record.error_rate(kb)], conditions)
    if query.aspect == "pairs" and confusions:
        return Finding([confusions], [record.error_rate(kb), hardest], conditions)
    return Finding(
        [record.error_rate(kb), *conditions[:1]], [confusions, own], [*conditions[1:], hardest]
    )


def performance(context: Context, query: Query) -> Finding:
    kb, change = context.kb, query.change
    names = [flow.property.name for flow in kb.model.classifier.flows_]
    if labels := [label for label in (query.label, query.other_label) if label]:
        return Finding(
            [record.recall(kb, label) for label in labels],
            [record.precision(kb, labels[0])],
            [record.misses(kb, labels[0]), record.accuracy(kb)],
        )
    if change and set(change.without) < set(names) and (how := vote_changes(change, names)):
        return Finding([model_facts.accuracy_under(kb, change.metric, change.without, listed(how))])
    if query.properties:
        alone = [model_facts.flow_accuracy(kb, property) for property in query.properties]
        return Finding(alone, [record.accuracy(kb)])
    facts = {
        "overall": record.accuracy(kb),
        "explainable": model_facts.explainable_alone(kb),
        "hardest": record.extreme_class(kb, hardest=True),
        "easiest": record.extreme_class(kb, hardest=False),
        "calibration": record.calibration(kb),
        "raw": model_facts.raw_alone(kb),
    }
    if query.aspect == "classes":
        return Finding([record.recalls(kb)], [facts["overall"]], [facts["hardest"]])
    lead = facts.pop(query.aspect or "overall", None) or facts.pop("overall")
    return Finding([lead], facts.values())


def data(context: Context, query: Query) -> Finding:
    kb = context.kb
    if labels := [label for label in (query.label, query.other_label) if label]:
        sizes = [model_facts.class_size(kb, label) for label in labels]
        shape = evidence_facts.typical_shape(kb, labels[0])
        if query.aspect == "shape":
            return Finding([shape], sizes)
        return Finding(sizes, [], [shape, model_facts.balance(kb)])
    facts = {
        "size": model_facts.training_data(kb),
        "source": model_facts.source(kb),
        "balance": model_facts.balance(kb),
        "classes": model_facts.classes(kb),
    }
    lead = facts.pop(query.aspect or "size", None) or facts.pop("size")
    return Finding([lead], facts.values())
