"""What decided: facts about one sample's vote."""

from knowledgebase.facts import Fact
from knowledgebase.wording import (
    CHARACTERS,
    Words,
    listed,
    ordinal,
    percent,
    some_of,
)
from xai_engine.explanation import AnyExplanation, Candidate, Explanation, Vote


def unfamiliar(e: AnyExplanation, w: Words = CHARACTERS) -> Fact | None:
    if not e.unfamiliar:
        return None
    return Fact(
        "unfamiliar",
        f"This {w.upload} is unlike the {w.samples} I was trained on, so do not rely on my "
        f"{w.reading} it.",
    )


def turnout(e: Explanation, candidate: Candidate) -> str:
    count, total = len(candidate.properties), len(e.votes)
    if total == 1:
        return "my only voter"
    return f"all {total} of my voters" if count == total else f"{count} of my {total} voters"


def share(e: Explanation, w: Words = CHARACTERS) -> Fact:
    text = f"{w.subject(e.prediction)} got {percent(e.confidence)} of the vote"
    if len(e.candidates) > 1:
        second = e.candidates[1]
        text += f", and {w.name(second.label)} came second with {percent(second.confidence)}"
    return Fact(
        "votes:share",
        f"{text}.",
        f"In the vote, {turnout(e, e.candidates[0])} picked {w.name(e.prediction)}.",
        {"confidence": e.confidence},
    )


def strongest(e: Explanation, label: str) -> list[Vote]:
    return sorted((v for v in e.votes if v.vote == label), key=lambda v: -v.effectiveness)


def heaviest(e: Explanation, label: str, count: int, weakest: bool, w: Words = CHARACTERS) -> Fact:
    votes = strongest(e, label)[:: -1 if weakest else 1][:count]
    extreme = "lightest" if weakest else "heaviest"
    opening = (
        f"For this {w.sample}, the {extreme} {'votes' if votes[1:] else 'vote'} for {w.name(label)}"
    )
    weights = listed(f"{w.voter(v.property)} ({v.effectiveness:.2f})" for v in votes)
    return Fact(
        f"properties:{extreme}:{label}",
        f"{opening} came from {weights}.",
        f"{opening} came from {listed(w.voter(v.property) for v in votes)}.",
        {vote.property: vote.effectiveness for vote in votes},
    )


def roll_call(candidate: Candidate, w: Words = CHARACTERS) -> Fact:
    noun = "votes" if candidate.properties[1:] else "vote"
    return Fact(
        f"properties:all:{candidate.label}",
        f"The {noun} for {w.name(candidate.label)} came from "
        f"{listed(map(w.voter, candidate.properties))}.",
        values={"properties": candidate.properties},
    )


def one_vote(e: Explanation, property: str, w: Words = CHARACTERS) -> Fact:
    vote = next(vote for vote in e.votes if vote.property == property)
    shows = f" Its {w.upload} shows this: {vote.shows}." if vote.shows else ""
    opening = f"For this {w.sample}, the {w.voter(property)} voter chose {w.name(vote.vote)}"
    return Fact(
        f"votes:{property}",
        f"{opening}, with a weight of {vote.effectiveness:.2f}.{shows}",
        f"{opening}.",
        vote.model_dump(),
    )


def decisive(properties: list[str], w: Words = CHARACTERS) -> Fact:
    text = "No single voter was decisive: leave out any one, and the answer stays the same."
    if properties:
        which = "any one of " if properties[1:] else ""
        text = f"The answer would change without {which}{w.voters(properties, 4)}."
    return Fact("decisive", text, values={"properties": properties})


def standing(e: Explanation, label: str, w: Words = CHARACTERS) -> Fact:
    """Where a class other than the winner came in the vote."""
    winner, it = f"{percent(e.confidence)} for {w.name(e.prediction)}", w.name(label)
    if (rival := e.candidate(label)) is None:
        return Fact(
            f"votes:{label}",
            f"None of my voters chose {it}, while {w.name(e.prediction)} got "
            f"{percent(e.confidence)} of the vote.",
            f"Not one of my voters thought it was {w.a(label)}.",
            {"label": label, "confidence": 0.0},
        )
    place, who = ordinal(e.candidates.index(rival) + 1), w.voters(rival.properties)
    only = "only " * (len(rival.properties) < len(e.candidates[0].properties))
    chose = f"{only}the {who} voter chose it"
    if len(rival.properties) > 1:
        chose = f"its {len(rival.properties)} votes came from {who}"
    tie = " A tie goes to the class with more voters, then to the one listed first."
    return Fact(
        f"votes:{label}",
        f"{w.subject(label)} came {place}, with {percent(rival.confidence)} of the vote against "
        f"{winner}; {chose}.{tie * (rival.weight == e.candidates[0].weight)}",
        f"In the vote, {turnout(e, rival)} picked {it} and {len(e.candidates[0].properties)} "
        f"picked {w.name(e.prediction)}; the more reliable a voter is, the more it counts.",
        {"label": label, "confidence": rival.confidence, "voters": rival.properties},
    )


def also_rans(e: Explanation, skip: int = 1, w: Words = CHARACTERS) -> Fact | None:
    """The classes that got a vote, after the first `skip`."""
    if len(e.candidates) == 1 and skip == 1:
        return Fact("alternatives", f"Nothing but {w.name(e.prediction)} got a vote.")
    others = [f"{w.name(c.label)} ({percent(c.confidence)})" for c in e.candidates[skip:]]
    if not others:
        return None
    return Fact("alternatives", f"Votes also went to {some_of(others, 4)}.")


def chance(e: AnyExplanation, w: Words = CHARACTERS) -> Fact:
    if e.unfamiliar:
        return Fact(
            "chance",
            f"The chance that {w.name(e.prediction)} is right is not known, because my track "
            "record "
            f"covers only familiar {w.samples}.",
        )
    if e.chance_right is None:
        return Fact("chance", f"The chance that {w.name(e.prediction)} is right is not known.")
    figure = percent(e.chance_right)
    return Fact(
        "chance",
        f"I estimate the chance that {w.name(e.prediction)} is right at {figure}, going by "
        "held-out "
        f"{w.samples} that were about as clear.",
        f"Going by my past tests, the chance that {w.name(e.prediction)} is right is {figure}.",
        {"chance_right": e.chance_right},
    )


def doubt(e: AnyExplanation, w: Words = CHARACTERS) -> Fact | None:
    is_doubtful = e.chance_right is not None and e.chance_right < 0.9
    return chance(e, w) if is_doubtful and not e.unfamiliar else None


def share_is_not_chance(e: Explanation, w: Words = CHARACTERS) -> Fact:
    return Fact(
        "votes:meaning",
        f"{w.subject(e.prediction)} got {percent(e.confidence)} of the vote; that figure is "
        "a share of the vote, not a chance of being right.",
        share(e, w).plain,
        {"confidence": e.confidence},
    )


def explainability(e: Explanation, w: Words = CHARACTERS) -> Fact:
    figure = percent(e.explainability)
    return Fact(
        "explainability",
        f"The explainability of this answer is {figure}: that much of its weight rests on "
        "properties that you can name and see.",
        f"Of the support for {w.name(e.prediction)}, {figure} rests on things you can see and "
        "name.",
        {"explainability": e.explainability},
    )
