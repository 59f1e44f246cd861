"""Claims about one picture's vote."""

from benchmarks.audit.arithmetic import TINY, leads
from benchmarks.audit.claims.registry import claim
from benchmarks.audit.figures import Figure, Some
from benchmarks.audit.grammar import items, read
from benchmarks.audit.scene import Scene

type Turnout = tuple[int, int]


def _turnout(s: Scene, label: str) -> Turnout:
    return len(s.ballot.backers(label)), len(s.record.voters)


@claim(
    "I read this as <class>[, not <class>].",
    "To me it looks like <class>[, not <class>].",
    "I still read it as <class>.",
    "We agree: I read it as <class> too.",
    "You may be right, but my reading stays <class>, because it comes from the vote.",
    "Nothing needs to change: I already read this as <class>.",
)
def reading(s: Scene, label: str, rival: str | None = None) -> bool:
    return label == s.winner != rival


@claim(
    "<class> got <share> of the vote; that figure is a share of the vote, not a chance of being "
    "right."
)
def share(s: Scene, label: str, figure: Figure) -> bool:
    return figure.fits(s.ballot.share(label))


@claim("<class> got <share> of the vote[, and <class> came second with <share>].")
def shares(s: Scene, label: str, figure: Figure, second: str | None, its: Figure) -> bool:
    placed = not second or (s.ballot.ranking[:2] == [label, second] and share(s, second, its))
    return bool(share(s, label, figure) and placed)


@claim(
    "I read it as <class> because <turnout> chose <class>[, which is <share> of the vote by "
    "weight]."
)
def decision(s: Scene, label: str, turnout: Turnout, chosen: str, figure: Figure | None) -> bool:
    counted = label == chosen == s.winner and turnout == _turnout(s, label)
    return counted and (not figure or figure.fits(s.ballot.share(label)))


@claim(
    "I look at the picture in <count> way[s], and each way gets a vote; <count> of them said "
    "<class>, and that won."
)
def decision_plainly(s: Scene, total: int, count: int, label: str) -> bool:
    return label == s.winner and (count, total) == _turnout(s, label)


@claim(
    "In the vote, <turnout> picked <class>[ and <count> picked <class>; the more reliable a voter "
    "is, the more it counts]."
)
def heads(s: Scene, turnout: Turnout, label: str, count: int | None, other: str | None) -> bool:
    return turnout == _turnout(s, label) and (not other or count == _turnout(s, other)[0])


@claim(
    "The strongest fully explainable vote[s] for <class> came from <voters>.",
    "It looked like <class> going by its <voters>.",
)
def reasons(s: Scene, label: str, voters: Some) -> bool:
    clear = {v: w for v, w in s.ballot.backers(label).items() if s.record.explainability[v] == 1}
    return leads(voters.named, clear)


@claim("For this sample, the {heaviest|lightest} vote[s] for <class> came from <text>.")
def heaviest(s: Scene, extreme: str, label: str, listing: str) -> bool:
    named, backers = (
        items("<voter>[ (<figure>)]", listing, s.record.voters),
        s.ballot.backers(label),
    )
    return leads([voter for voter, _ in named], backers, extreme == "lightest") and all(
        weight.fits(backers[voter]) for voter, weight in named if weight
    )


@claim("For this sample, the <voter> voter chose <class>[, with a weight of <figure>].")
def one_vote(s: Scene, voter: str, label: str, weight: Figure | None) -> bool:
    s.voter = voter
    return s.ballot.choices[voter] == label and (not weight or weight.fits(s.ballot.weights[voter]))


@claim("The vote[s] for <class> came from <voters>.")
def roll_call(s: Scene, label: str, voters: Some) -> bool:
    return sorted(voters.named) == sorted(
        v for v, vote in s.ballot.choices.items() if vote == label
    )


@claim("Its picture shows this: <text>.")
def picture_shows(s: Scene, what: str) -> bool:
    return (s.voter, what) in [(vote.property, vote.shows) for vote in s.subject.explanation.votes]


@claim(
    "No single voter was decisive: leave out any one, and the answer stays the same.",
    "The answer would change without [any one of ]<voters>.",
)
def decisive(s: Scene, voters: Some | None = None) -> bool:
    rest = {v: s.record.ballot(s.ballot.choices, without=[v]) for v in s.record.voters}
    return (voters or Some([])).fits([v for v, b in rest.items() if b.ranking[:1] != [s.winner]])


@claim(
    "None of my voters chose <class>, while <class> got <share> of the vote.",
    "Not one of my voters thought it was <class>.",
)
def no_vote(s: Scene, label: str, other: str = "", figure: Figure | None = None) -> bool:
    return not s.ballot.backers(label) and (not figure or figure.fits(s.ballot.share(other)))


@claim("<class> came <ordinal>, with <share> of the vote against <share> for <class>; <text>.")
def standing(
    s: Scene, label: str, place: int, its: Figure, theirs: Figure, winner: str, who: str
) -> bool:
    s.rival, backers = label, s.ballot.backers(label)
    pattern = "[[only ]the <voters> voter chose it][its <count> votes came from <voters>]"
    one, count, several = read(pattern, who, s.record.voters)
    return (
        (s.ballot.ranking[place - 1], s.winner) == (label, winner)
        and its.fits(s.ballot.share(label))
        and theirs.fits(s.ballot.share(winner))
        and (one or several).fits(backers)
        and count in (None, len(backers))
    )


@claim("A tie goes to the class with more voters, then to the one listed first.")
def tie(s: Scene) -> bool:
    return abs(s.ballot.weight(s.rival) - s.ballot.weight(s.winner)) < TINY


@claim("Nothing but <class> got a vote.")
def unanimous(s: Scene, label: str) -> bool:
    return s.ballot.ranking == [label]


@claim("Votes also went to <text>[<and><count> others].")
def also_rans(s: Scene, listing: str, others: int | None) -> bool:
    named = items("<class> (<share>)", listing)
    # It may leave out the runner-up, but only where a sentence before it dealt with that.
    rests = [s.ballot.ranking[1:], [c for c in s.ballot.ranking[1:] if c != s.rival]]
    listed = Some([label for label, _ in named], others or 0)
    return any(map(listed.fits, rests)) and all(share(s, *pair) for pair in named)


@claim(
    "I estimate the chance that <class> is right at <share>, going by held-out samples that were "
    "about as clear.",
    "Going by my past tests, the chance that <class> is right is <share>.",
)
def chance(s: Scene, label: str, figure: Figure) -> bool:
    e = s.subject.explanation
    return (
        label == s.winner
        and not e.unfamiliar
        and e.chance_right < 1
        and figure.fits(e.chance_right)
    )


@claim(
    "The chance that <class> is right is not known, because my track record covers only familiar "
    "samples."
)
def no_chance(s: Scene, label: str) -> bool:
    return label == s.winner and s.subject.explanation.unfamiliar


@claim(
    "The explainability of this answer is <share>: that much of its weight rests on properties "
    "that you can name and see."
)
def explainability(s: Scene, figure: Figure) -> bool:
    return figure.fits(s.ballot.explainability(s.record.explainability))


@claim("Of the support for <class>, <share> rests on things you can see and name.")
def explainability_plainly(s: Scene, label: str, figure: Figure) -> bool:
    return label == s.winner and bool(explainability(s, figure))
