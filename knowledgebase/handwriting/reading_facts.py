"""What a picture was read as, and by which votes."""

from knowledgebase.facts import Fact
from knowledgebase.vote_facts import strongest, turnout
from knowledgebase.wording import a, amount, listed, name, percent
from xai_engine.explanation import Explanation


def reading(e: Explanation, asked: str | None = None) -> Fact:
    contrast = f", not {a(asked)}" if asked not in (None, e.prediction) and asked else ""
    return Fact(
        "reading",
        f"I read this as {a(e.prediction)}{contrast}.",
        f"To me it looks like {a(e.prediction)}{contrast}.",
        {"prediction": e.prediction},
    )


def decision(e: Explanation) -> Fact:
    winner = e.candidates[0]
    weighted = f", which is {percent(e.confidence)} of the vote by weight" * (len(e.candidates) > 1)
    return Fact(
        "decision",
        f"I read it as {a(e.prediction)} because {turnout(e, winner)} chose {name(e.prediction)}"
        f"{weighted}.",
        f"I look at the picture in {amount(len(e.votes), 'way')}, and each way gets a vote; "
        f"{len(winner.properties)} of them said {name(e.prediction)}, and that won.",
        {"prediction": e.prediction, "confidence": e.confidence, "voters": winner.properties},
    )


def reasons(e: Explanation) -> Fact | None:
    clear = [vote for vote in strongest(e, e.prediction) if vote.explainability == 1][:3]
    if not clear:
        return None
    names = listed(vote.property for vote in clear)
    return Fact(
        "properties:reasons",
        f"The strongest fully explainable {'votes' if clear[1:] else 'vote'} for "
        f"{name(e.prediction)} came from {names}.",
        f"It looked like {a(e.prediction)} going by its {names}.",
        {"properties": [vote.property for vote in clear]},
    )
