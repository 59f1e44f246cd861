"""The one record of a decision. Every view reads it, so no two views can disagree."""

from pydantic import BaseModel, computed_field

from xai_engine.rates import Rate


class Vote(BaseModel, frozen=True):
    property: str
    vote: str
    effectiveness: float
    explainability: float
    shows: str = ""
    """What the property's picture shows, in everyday words."""


class Neighbour(BaseModel, frozen=True):
    """One class of one training case. `weight` is its whole share of the neighbour weight."""

    id: str
    label: str
    count: int
    distance: float
    weight: float


class Precedents(BaseModel, frozen=True):
    prediction: str
    neighbours: list[Neighbour]

    def correspondence_of(self, label: str) -> float:
        own = sum(n.weight for n in self.neighbours if n.label == label)
        return own / sum(n.weight for n in self.neighbours)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def correspondence(self) -> float:
        return self.correspondence_of(self.prediction)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def precedents_favour(self) -> str:
        """The class with the most neighbour weight; the prediction, if it ties for that."""
        labels = dict.fromkeys([self.prediction, *(n.label for n in self.neighbours)])
        return max(labels, key=self.correspondence_of)


class Candidate(BaseModel, frozen=True):
    """A class that got a vote, with the held-out record of answering it."""

    label: str
    weight: float
    confidence: float
    explainability: float
    correspondence: float
    properties: list[str]
    fdr: Rate
    mistaken: dict[str, int]
    """The true classes behind the false answers, commonest first."""


class Explanation(Precedents, frozen=True):
    sample: str
    confidence: float
    """The winner's share of the vote. It is not the chance of being right."""
    explainability: float
    fdr: float | None
    chance_right: float
    """Calibrated on held-out samples, so it says nothing about an unfamiliar one."""
    unfamiliar: bool
    metric: str
    votes: list[Vote]
    candidates: list[Candidate]
    """The winner first."""
    shape: dict[str, int] = {}

    def candidate(self, label: str) -> Candidate | None:
        return next((c for c in self.candidates if c.label == label), None)


class WrappedExplanation(Precedents, frozen=True):
    """The decision of a user's own model. No vote was held, so there is none to show."""

    sample: str
    confidence: float | None
    """The model's own probability for its answer, if it gives one."""
    probabilities: dict[str, float] | None
    fdr: float | None
    chance_right: float | None
    unfamiliar: bool
    explainability: None = None
    votes: tuple[()] = ()


type AnyExplanation = Explanation | WrappedExplanation
