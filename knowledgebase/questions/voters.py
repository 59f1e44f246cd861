"""Questions about the voters: which count most, and what the vote would be without some."""

from knowledgebase import model_facts, vote_facts
from knowledgebase.facts import Fact, Finding
from knowledgebase.queries import Change, Query
from knowledgebase.questions import UnanswerableError
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import listed, percent
from xai_engine.explanation import Explanation, Precedents

MOST_NEIGHBOURS = 1000


def importance(
    kb: Knowledgebase, query: Query, e: Explanation | None, typical: Fact | None = None
) -> Finding:
    """`e` is given where the question is about one sample."""
    w, label, count = kb.words, query.label, query.count or 3
    weakest = "weakest" in (query.aspect or "").split()
    if query.properties:
        votes = [vote_facts.one_vote(e, p, w) for p in query.properties] if e else []
        return Finding(
            [*votes, *(model_facts.flow_standing(kb, p, label) for p in query.properties)],
            [model_facts.flow_accuracy(kb, property) for property in query.properties],
            [model_facts.definition(kb, property) for property in query.properties],
        )
    ranking = model_facts.ranking(kb, label, count, weakest)
    if e and e.candidate(label or e.prediction):
        return Finding(
            [vote_facts.heaviest(e, label or e.prediction, count, weakest, w)],
            [vote_facts.decisive(kb.model.decisive_voters(e), w)],
            [vote_facts.explainability(e, w), ranking],
        )
    return Finding(
        [ranking],
        [model_facts.ranking(kb, label, count, not weakest)],
        [typical or model_facts.explainable_alone(kb)],
    )


def vote_changes(kb: Knowledgebase, change: Change) -> list[str]:
    """How the vote is held differently, as in "without the line vote"."""
    names = kb.model.voters.names
    phrases, kept = [], [property for property in names if property not in change.without]
    if change.without:
        few = kept if len(kept) < len(change.without) else None
        which = few or list(change.without)
        noun = "votes" if which[1:] else "vote"
        phrases.append(
            f"{'with only' if few else 'without'} the {kb.words.voters(which, len(names))} {noun}"
        )
    if change.metric:
        phrases.append(f"with the votes weighted by {change.metric}")
    return phrases


def accuracy_with(kb: Knowledgebase, change: Change) -> Fact | None:
    """On held-out samples, if the change alters the vote. Refuses one that cannot be made."""
    names = kb.model.voters.names
    if absent := [property for property in change.without if property not in names]:
        missing = Fact("help:voter", f"I have no voter for {kb.words.voters(absent)}.")
        raise UnanswerableError(missing, model_facts.properties(kb))
    if len(change.without) == len(names):
        text = "With every voter left out, I would have no answer."
        raise UnanswerableError(Fact("help:voter", text))
    if change.k is not None and not 1 <= change.k <= MOST_NEIGHBOURS:
        text = f"I can look up from 1 to {MOST_NEIGHBOURS:,} neighbours."
        raise UnanswerableError(Fact("help:k", text))
    if not (phrases := vote_changes(kb, change)):
        return None
    return model_facts.accuracy_under(kb, change.metric, change.without, listed(phrases))


def other_neighbours(
    kb: Knowledgebase, k: int, before: Precedents, after: Precedents, alone: bool
) -> Fact:
    it = kb.words.name(after.prediction)
    text = f"With k = {k}, the correspondence of {it} is {percent(after.correspondence)}"
    if alone:
        text += f" (it was {percent(before.correspondence)}); the answer stays {it}, because "
        text += f"precedents take no part in {kb.words.deciding}"
    return Fact(f"outcome:k={k}", f"{text}.", values={"correspondence": after.correspondence})
