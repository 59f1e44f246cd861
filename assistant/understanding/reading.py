"""What goes into understanding a message, and what comes out."""

from collections.abc import Container
from dataclasses import dataclass, field
from enum import StrEnum, auto

from knowledgebase import Intent, Query


class Style(StrEnum):
    USUAL = auto()
    SHORTER = auto()
    PLAINER = auto()
    MORE_DETAIL = auto()


@dataclass(frozen=True)
class Setting:
    """The conversation so far."""

    predictions: tuple[str, ...] = ()
    """One for each sample."""
    focus: int | None = None
    """The sample under discussion, counted from 1, when it is not the newest."""
    previous: tuple[Query, ...] = ()
    """The last real questions, which a follow-up builds on."""
    ids: Container[str] = ()
    """Those of the rows or gates in the files that were brought in."""

    def prediction(self, sample: int | None) -> str | None:
        number = len(self.predictions) if sample is None else sample
        return self.predictions[number - 1] if 1 <= number <= len(self.predictions) else None


@dataclass
class Reading:
    queries: list[Query]
    style: Style = Style.USUAL
    restyles: bool = False
    """Whether the message only asks for the last answer in another style."""
    unclear_between: list[Intent] = field(default_factory=list)
