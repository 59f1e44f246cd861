"""Questions about the track record."""

from knowledgebase import model_facts
from knowledgebase import record_facts as record
from knowledgebase.facts import Finding
from knowledgebase.queries import Query
from knowledgebase.questions.voters import vote_changes
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import listed


def mistakes(kb: Knowledgebase, query: Query, answer: str | None = None) -> Finding:
    """`answer` is what the sample under discussion was classed as."""
    label, other = query.label, query.other_label
    if label and other and label != other:
        return Finding(
            [record.confusion_between(kb, label, other)],
            [],
            [record.misses(kb, label), record.misses(kb, other)],
        )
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


def performance(kb: Knowledgebase, query: Query) -> Finding:
    change, names = query.change, kb.model.voters.names
    if label := query.label:
        both = [record.recall(kb, label), record.precision(kb, label)]
        if query.aspect == "precision" and both[1]:
            both.reverse()
        return Finding(both[:1], both[1:], [record.misses(kb, label), record.accuracy(kb)])
    if change and set(change.without) < set(names) and (how := vote_changes(kb, change)):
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
        "raw": model_facts.raw_alone(kb) if kb.model.votes else None,
    }
    if query.aspect == "classes":
        return Finding([record.recalls(kb)], [facts["overall"]], [facts["hardest"]])
    lead = facts.pop(query.aspect or "overall", None) or facts.pop("overall")
    return Finding([lead], facts.values())
