"""The pictures of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from knowledgebase.facts import Fact
from knowledgebase.queries import Query
from knowledgebase.questions import Context, UnanswerableError
from knowledgebase.store import Knowledgebase
from knowledgebase.wording import amount
from xai_engine.explanation import Explanation
from xai_engine.handwriting.form import Seen
from xai_engine.handwriting.model import HandwritingModel


@dataclass(frozen=True, eq=False)
class Sample:
    """An explained picture. `row` is its id in `samples`, unless that was not writable."""

    seen: Seen
    explanation: Explanation
    row: int | None

    @property
    def name(self) -> str:
        return self.explanation.sample


def explained(kb: Knowledgebase, seen: Sequence[Seen], names: Sequence[str]) -> list[Sample]:
    """Run both engines and keep the result."""
    explanations = cast(HandwritingModel, kb.model).explain(seen, names)
    rows = kb.keep([one.pixels.tobytes() for one in seen], explanations)
    return list(map(Sample, seen, explanations, rows, strict=True))


@dataclass
class PictureContext(Context[Sample]):
    consulted: Sample | None = None

    @property
    def model(self) -> HandwritingModel:
        return cast(HandwritingModel, self.kb.model)

    def numbered(self, number: int | None) -> Sample:
        number = len(self.samples) if number is None else number
        if 1 <= number <= len(self.samples):
            return self.samples[number - 1]
        text = "I have no picture to talk about yet. Give me one of a handwritten character first."
        if self.samples:
            text = f"I have only {amount(len(self.samples), 'picture')} in this conversation."
        raise UnanswerableError(Fact("help:sample", text))

    def sample(self, query: Query) -> Sample:
        """The sample that the query is about. An answer that uses it carries its warnings."""
        self.consulted = self.numbered(query.sample)
        return self.consulted
