from collections.abc import Sequence
from dataclasses import dataclass

from knowledgebase.facts import Fact
from knowledgebase.queries import Query
from knowledgebase.store import Knowledgebase, Sample


class NoSampleError(Exception):
    """The question is about a sample that the conversation does not have."""


@dataclass
class Context:
    """What one query is answered from. `retrieved` is what the vector store found for it."""

    kb: Knowledgebase
    samples: Sequence[Sample] = ()
    retrieved: Sequence[Fact] = ()
    turns_between_samples: bool = False
    consulted: Sample | None = None

    def numbered(self, number: int | None) -> Sample:
        number = len(self.samples) if number is None else number
        if not 1 <= number <= len(self.samples):
            raise NoSampleError
        return self.samples[number - 1]

    def sample(self, query: Query) -> Sample:
        """The sample that the query is about. An answer that uses it carries its warnings."""
        self.consulted = self.numbered(query.sample)
        return self.consulted
