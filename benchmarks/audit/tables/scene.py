"""What a reader has in front of them, and the words in which answers speak of a table."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from benchmarks.audit import grammar
from benchmarks.audit.arithmetic import Ballot
from benchmarks.audit.record import HeldOut
from benchmarks.audit.tables.decider import Outcome
from benchmarks.audit.tables.rows import COMPARISONS
from benchmarks.audit.tables.subject import Subject
from benchmarks.audit.tables.truth import Source, Truth
from knowledgebase import Exhibit

_DATE, _NUMBER = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?", r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_CELL = f"“[^”]*”|{_DATE}|{_NUMBER}|missing|yes|no|true|false"
_THE_MODEL_ITSELF = re.compile(
    r"\bI(?= (?:\[\w+ \])*predict| (?:got|misclassified|answered|classed|took|never|gave|was|"
    r"had not learned|did (?:\{|equally)))"
)


@cache
def _slots(columns: tuple[str, ...]) -> grammar.Slots:
    column = f"(?:{'|'.join(map(re.escape, sorted(columns, key=len, reverse=True)))})"
    comparison = f"(?:{'|'.join(COMPARISONS)})"
    condition = f"{column} {comparison} (?:{_CELL})"
    regexes = {
        "column": column,
        "cell": _CELL,
        "comparison": comparison,
        "conditions": f"{condition}(?:(?: and |, or where ){condition})*",
        "id": r"[\w:-]+",
        "title": "my table|“[^”]+”",
        "points": r"[-+]?\d+|under 1",
    }
    return tuple((name, regex, str) for name, regex in regexes.items())


@cache
def _of_your_model(pattern: str) -> str:
    """What a wrapped model does is not told in the first person."""
    first, *rest = _THE_MODEL_ITSELF.split(pattern)
    if rest:
        pattern = f"{first}{'your' if first else 'Your'} model{'it'.join(rest)}"
    pattern = re.sub(r"\bMy (?=commonest|only kind)", "Your model's ", pattern)
    pattern = pattern.replace("as my answer", "as its answer").replace("In my", "In your model's")
    return re.sub(r"\bpredict\b", "predicts", pattern)


@dataclass
class Scene:
    """Sentences update the later fields as they are read."""

    truth: Truth
    uploads: tuple[Source, ...] = ()
    messages: tuple[str, ...] = ()
    exhibits: tuple[Exhibit, ...] = ()
    searches: tuple[tuple[frozenset[str], frozenset[str]], ...] = ()
    """For each search for weak spots, the ids that it looked at and those that it checked on."""
    disputed: frozenset[Subject] = frozenset()
    named: Subject | None = None
    """The rows that the answer last said it is about."""
    is_edited: bool = False
    change: Subject | None = None
    outcome: Outcome | None = None
    """Of the last change, which may have been to the vote as well as to the rows."""
    voter: str = ""
    rival: str = ""
    ahead: list[str] = field(default_factory=list)

    @property
    def subject(self) -> Subject:
        own = self.truth.own
        return self.named or Subject.of(self.truth, own, np.arange(len(own.cells)), own.cells)

    @property
    def record(self) -> HeldOut:
        """Without unseen rows, every error rate is false."""
        if self.truth.decider.record is None:
            raise LookupError("no rows were held out")
        return self.truth.decider.record

    @property
    def ballot(self) -> Ballot:
        return self.subject.ballot

    @property
    def winner(self) -> str:
        return self.subject.winner

    def source(self, title: str) -> Source:
        return {source.title: source for source in (self.truth.own, *self.uploads)}[title]

    def sentences(self, text: str) -> list[str]:
        return grammar.sentences(text, self.truth.names)

    def _words(self) -> tuple[tuple[str, ...], grammar.Slots]:
        return self.truth.decider.voters, _slots(self.truth.columns)

    def read(self, pattern: str, text: str) -> list[Any]:
        if not self.truth.decider.votes:
            if re.search(r"\bvot(?:e|ing)", text):
                raise grammar.UnreadableError(text)
            pattern = _of_your_model(pattern)
        return grammar.read(pattern, text, *self._words())

    def items(self, pattern: str, text: str) -> list[list[Any]]:
        return grammar.items(pattern, text, *self._words())
