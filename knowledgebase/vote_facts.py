"""What decided: facts about one sample's vote."""

from knowledgebase.facts import Fact
from knowledgebase.wording import (
    a,
    amount,
    listed,
    name,
    ordinal,
    percent,
    some_of,
    subject,
    voter,
    voters,
)
from xai_engine.explanation import Candidate, Explanation, Vote


def unfamiliar(e: Explanation) -> Fact | None:
    if not e.unfamiliar:
        return None
    return Fact(
        "unfamiliar",
        "This picture is unlike the samples I was trained on, so do not rely on my reading of it.",
    )


def reading(e: Explanation, asked: str | None = None) -> Fact:
    contrast = f", not {a(asked)}" if asked not in (None, e.prediction) and asked else ""
    return Fact(
        "reading",
        f"I read this as {a(e.prediction)}{contrast}.",
        f"To me it looks like {a(e.prediction)}{contrast}.",
        {"prediction": e.prediction},
    )


def _turnout(e: Explanation, candidate: Candidate) -> str:
    count, total = len(candidate.properties), len(e.votes)
    if total == 1:
        return "my only voter"
    return f"all {total} of my voters" if count == total else f"{count} of my {total} voters"


def decision(e: Explanation) -> Fact:
    winner = e.candidates[0]
    weighted = f", which is {percent(e.confidence)} of the vote by weight" * (len(e.candidates) > 1)
    return Fact(
        "decision",
        f"I read it as {a(e.prediction)} because {_turnout(e, winner)} chose {name(e.prediction)}"
        f"{weighted}.",
        f"I look at the picture in {amount(len(e.votes), 'way')}, and each way gets a vote; "
        f"{len(winner.properties)} of them said {name(e.prediction)}, and that won.",
        {"prediction": e.prediction, "confidence": e.confidence, "voters": winner.properties},
    )


def share(e: Explanation) -> Fact:
    text = f"{subject(e.prediction)} got {percent(e.confidence)} of the vote"
    if len(e.candidates) > 1:
        second = e.candidates[1]
        text += f", and {name(second.label)} came second with {percent(second.confidence)}"
    return Fact(
        "votes:share",
        f"{text}.",
        f"In the vote, {_turnout(e, e.candidates[0])} picked {name(e.prediction)}.",
        {"confidence": e.confidence},
    )


def _strongest(e: Explanation, label: str) -> list[Vote]:
    return sorted((v for v in e.votes if v.vote == label), key=lambda v: -v.effectiveness)


def reasons(e: Explanation) -> Fact | None:
    clear = [vote for vote in _strongest(e, e.prediction) if vote.explainability == 1][:3]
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


def heaviest(e: Explanation, label: str, count: int, weakest: bool) -> Fact:
    votes = _strongest(e, label)[:: -1 if weakest else 1][:count]
    extreme = "lightest" if weakest else "heaviest"
    opening = f"For this sample, the {extreme} {'votes' if votes[1:] else 'vote'} for {name(label)}"
    weights = listed(f"{voter(v.property)} ({v.effectiveness:.2f})" for v in votes)
    return Fact(
        f"properties:{extreme}:{label}",
        f"{opening} came from {weights}.",
        f"{opening} came from {listed(voter(v.property) for v in votes)}.",
        {vote.property: vote.effectiveness for vote in votes},
    )


def roll_call(candidate: Candidate) -> Fact:
    noun = "votes" if candidate.properties[1:] else "vote"
    return Fact(
        f"properties:all:{candidate.label}",
        f"The {noun} for {name(candidate.label)} came from "
        f"{listed(map(voter, candidate.properties))}.",
        values={"properties": candidate.properties},
    )


def one_vote(e: Explanation, property: str) -> Fact:
    vote = next(vote for vote in e.votes if vote.property == property)
    shows = f" Its picture shows this: {vote.shows}." if vote.shows else ""
    opening = f"For this sample, the {voter(property)} voter chose {name(vote.vote)}"
    return Fact(
        f"votes:{property}",
        f"{opening}, with a weight of {vote.effectiveness:.2f}.{shows}",
        f"{opening}.",
        vote.model_dump(),
    )


def decisive(e: Explanation, properties: list[str]) -> Fact:
    text = "No single voter was decisive: leave out any one, and the answer stays the same."
    if properties:
        which = "any one of " if properties[1:] else ""
        text = f"The answer would change without {which}{voters(properties, 4)}."
    return Fact("decisive", text, values={"properties": properties})


def standing(e: Explanation, label: str) -> Fact:
    """Where a class other than the winner came in the vote."""
    winner, it = f"{percent(e.confidence)} for {name(e.prediction)}", name(label)
    if (rival := e.candidate(label)) is None:
        return Fact(
            f"votes:{label}",
            f"None of my voters chose {it}, while {name(e.prediction)} got "
            f"{percent(e.confidence)} of the vote.",
            f"Not one of my voters thought it was {a(label)}.",
            {"label": label, "confidence": 0.0},
        )
    place, who = ordinal(e.candidates.index(rival) + 1), voters(rival.properties)
    only = "only " * (len(rival.properties) < len(e.candidates[0].properties))
    chose = f"{only}the {who} voter chose it"
    if len(rival.properties) > 1:
        chose = f"its {len(rival.properties)} votes came from {who}"
    tie = " A tie goes to the class with more voters, then to the one listed first."
    return Fact(
        f"votes:{label}",
        f"{subject(label)} came {place}, with {percent(rival.confidence)} of the vote against "
        f"{winner}; {chose}.{tie * (rival.weight == e.candidates[0].weight)}",
        f"In the vote, {_turnout(e, rival)} picked {it} and {len(e.candidates[0].properties)} "
        f"picked {name(e.prediction)}; the more reliable a voter is, the more it counts.",
        {"label": label, "confidence": rival.confidence, "voters": rival.properties},
    )


def also_rans(e: Explanation, skip: int = 1) -> Fact | None:
    """The classes that got a vote, after the first `skip`."""
    if len(e.candidates) == 1 and skip == 1:
        return Fact("alternatives", f"Nothing but {name(e.prediction)} got a vote.")
    others = [f"{name(c.label)} ({percent(c.confidence)})" for c in e.candidates[skip:]]
    if not others:
        return None
    return Fact("alternatives", f"Votes also went to {some_of(others, 4)}.")


def chance(e: Explanation) -> Fact:
    if e.unfamiliar:
        return Fact(
            "chance",
            f"The chance that {name(e.prediction)} is right is not known, because my track record "
            "covers only familiar samples.",
        )
    figure = percent(e.chance_right)
    return Fact(
        "chance",
        f"I estimate the chance that {name(e.prediction)} is right at {figure}, going by held-out "
        "samples that were about as clear.",
        f"Going by my past tests, the chance that {name(e.prediction)} is right is {figure}.",
        {"chance_right": e.chance_right},
    )


def doubt(e: Explanation) -> Fact | None:
    return chance(e) if e.chance_right < 0.9 and not e.unfamiliar else None


def share_is_not_chance(e: Explanation) -> Fact:
    return Fact(
        "votes:meaning",
        f"{subject(e.prediction)} got {percent(e.confidence)} of the vote; that figure is "
        "a share of the vote, not a chance of being right.",
        share(e).plain,
        {"confidence": e.confidence},
    )


def explainability(e: Explanation) -> Fact:
    figure = percent(e.explainability)
    return Fact(
        "explainability",
        f"The explainability of this answer is {figure}: that much of its weight rests on "
        "properties that you can name and see.",
        f"Of the support for {name(e.prediction)}, {figure} rests on things you can see and name.",
        {"explainability": e.explainability},
    )
