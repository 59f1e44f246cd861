"""What a reader has in front of them, and so what each sentence is taken to be about."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from benchmarks.audit import grammar
from benchmarks.audit.arithmetic import Ballot
from benchmarks.audit.record import Record
from xai_engine.arrays import Array, Pixels
from xai_engine.explanation import Explanation
from xai_engine.handwriting.form import Seen


@dataclass(eq=False)
class Subject:
    """One picture. Its vote and its precedents are worked out here, from each voter's choice."""

    record: Record
    pixels: Pixels
    explanation: Explanation

    @classmethod
    def rerun(cls, record: Record, pixels: Pixels) -> Self:
        return cls(record, pixels, record.model.explain([Seen(pixels)], ["rerun"])[0])

    @cached_property
    def ballot(self) -> Ballot:
        return self.record.ballot({vote.property: vote.vote for vote in self.explanation.votes})

    @cached_property
    def distances(self) -> Array:
        return next(self.record.training.distances(self.pixels[None]))

    def correspondence(self, k: int | None = None) -> dict[str, float]:
        return self.record.training.correspondence(self.distances, k or self.record.model.k)

    def distance_to(self, label: str) -> float:
        return self.record.training.distance_to(self.distances, label)


@dataclass
class Scene:
    """Sentences update the later fields as they are read, for "it" and "that change"."""

    record: Record
    subjects: tuple[Subject, ...] = ()
    messages: tuple[str, ...] = ()
    changed_pictures: tuple[Subject, ...] = ()
    """Those that the answer shows and that no sentence has described yet."""
    change: tuple[Subject, Ballot] | None = None
    compared: tuple[int, ...] = ()
    disputed: frozenset[Subject] = frozenset()
    number: int = 0
    """Of the picture under discussion, from 1; 0 is the newest."""
    voter: str = ""
    rival: str = ""
    ahead: list[str] = field(default_factory=list)
    """The sentences still to come."""

    @property
    def subject(self) -> Subject:
        return self.subjects[self.number - 1]

    @property
    def ballot(self) -> Ballot:
        return self.subject.ballot

    @property
    def winner(self) -> str:
        return self.ballot.winner

    @property
    def changed(self) -> tuple[Subject, Ballot]:
        if self.change is None:
            raise LookupError("no change was described")
        return self.change

    def sentences(self, text: str) -> list[str]:
        return grammar.sentences(text)

    def read(self, pattern: str, text: str) -> list[Any]:
        return grammar.read(pattern, text, self.record.voters)

    def next_turn(
        self, subjects: Sequence[Subject], message: str, shown: Sequence[Pixels]
    ) -> Scene:
        """Each answer is about the newest picture, unless it says otherwise."""
        return replace(
            self,
            change=self.change if len(subjects) == len(self.subjects) else None,
            subjects=tuple(subjects),
            messages=(*self.messages, message),
            changed_pictures=tuple(Subject.rerun(self.record, pixels) for pixels in shown),
            number=0,
            voter="",
        )

    def next_changed_picture(self) -> Subject:
        picture, self.changed_pictures = self.changed_pictures[0], self.changed_pictures[1:]
        return picture
