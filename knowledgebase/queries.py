"""What can be asked."""

from enum import StrEnum, auto
from typing import Literal

from pydantic import BaseModel

from xai_engine.tables.columns import Value
from xai_engine.tables.selecting import Edit as Edit
from xai_engine.tables.selecting import Filter as Filter


class Intent(StrEnum):
    PREDICT = auto()
    CONFIDENCE = auto()
    WHY = auto()
    WHY_NOT = auto()
    WHAT_IF = auto()
    HOW_TO_CHANGE = auto()
    SIMILAR = auto()
    IMPORTANCE = auto()
    MISTAKES = auto()
    PERFORMANCE = auto()
    DATA = auto()
    ABOUT = auto()
    DISPUTE = auto()
    CHITCHAT = auto()
    UNSUPPORTED = auto()


class Change(BaseModel, frozen=True):
    """What a `what_if` does differently. `turn` is in degrees clockwise."""

    without: tuple[str, ...] = ()
    metric: str | None = None
    k: int | None = None
    turn: float | None = None
    pen: Literal["thicker", "thinner"] | None = None
    mirror: Literal["left to right", "top to bottom"] | None = None


class Query(BaseModel, frozen=True):
    intent: Intent
    label: str | None = None
    rows: tuple[int | str, ...] = ()
    """Ids of rows, or names of gates."""
    filters: tuple[Filter, ...] = ()
    """Joined by AND, unless `any_of` gives the same filters as alternatives."""
    any_of: tuple[tuple[Filter, ...], ...] = ()
    edits: tuple[Edit, ...] = ()
    predicted: str | None = None
    """Keeps only the rows that the model predicts as this class."""
    typed: tuple[tuple[str, Value], ...] = ()
    """A new row that was typed into the chat."""
    columns: tuple[str, ...] = ()
    """Those that the question is about, as in "the average of…"."""
    fixed: tuple[str, ...] = ()
    """Columns that `how_to_change` must leave alone."""
    unread: tuple[str, ...] = ()
    """Words that look like a condition or a change, but fit no column or value."""
    other_label: str | None = None
    """A second class, as in "do you confuse 4 and 9?"."""
    asked_as: str | None = None
    """The letter as it was asked for, where the model has only its other case."""
    topic: str | None = None
    """The wording of an open question, for the vector store."""
    properties: tuple[str, ...] = ()
    change: Change | None = None
    count: int | None = None
    """How many to list, as in "the 3 closest"."""
    aspect: str | None = None
    """Which side of the intent is meant, such as `weakest` for `importance`."""
    sample: int | None = None
    """Which of the conversation's samples, counted from 1."""
    other_sample: int | None = None
