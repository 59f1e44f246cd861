"""What a conversation needs from one kind of data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

from assistant.understanding import Reading
from assistant.understanding.chances import Adviser
from index import FactIndex
from knowledgebase import Finding, Intent, Knowledgebase, Query
from knowledgebase.questions import Context

_OFFERS = 3
ABOUT_THE_MODEL = {
    Intent.MISTAKES: "When do you fail?",
    Intent.PERFORMANCE: "How accurate are you?",
    Intent.ABOUT: "How do you work?",
    Intent.IMPORTANCE: "Which properties matter most?",
    Intent.DATA: "What were you trained on?",
}


class Upload(Protocol):
    @property
    def name(self) -> str: ...


@dataclass
class State[U: Upload]:
    """Where a conversation stands."""

    samples: list[U] = field(default_factory=list)
    """What was brought in, the newest last."""
    focus: int | None = None
    """The one under discussion, counted from 1, when it is not the newest."""
    previous: tuple[Query, ...] = ()
    """The last real questions, which a follow-up builds on."""
    history: dict[Query, None] = field(default_factory=dict)
    """The latest different questions, the newest last."""
    asked: set[Intent] = field(default_factory=set)
    """Since something was last brought in."""
    kept: dict[str, int] = field(default_factory=dict)
    """The ids in `samples` of the rows or gates that were disputed here."""

    @property
    def sample(self) -> U | None:
        return self.samples[(self.focus or 0) - 1] if self.samples else None


class Talk[U: Upload]:
    """The subclass is named `DomainTalk`. One is shared by all conversations, so it keeps none."""

    welcome: ClassVar[str]
    placeholder: ClassVar[str]
    examples: ClassVar[Mapping[Intent, str]]
    """A question of each kind, to offer when a message is unclear."""

    def __init__(
        self, kb: Knowledgebase, index: FactIndex, liberty: str | Path | None = None
    ) -> None:
        self.kb, self.index, self.liberty = kb, index, liberty

    def open(self, path: Path, name: str, state: State[U]) -> U:
        raise NotImplementedError

    def read(self, message: str, state: State[U], adviser: Adviser | None) -> Reading:
        raise NotImplementedError

    def look_up(self, context: Context[U], query: Query) -> Finding:
        raise NotImplementedError

    def questions(self, state: State[U]) -> Mapping[Intent, str]:
        """Those that make sense now, the most inviting first."""
        raise NotImplementedError

    def next_questions(self, state: State[U]) -> list[str]:
        """Those not yet asked come first."""
        questions = self.questions(state)
        return [questions[i] for i in sorted(questions, key=state.asked.__contains__)][:_OFFERS]

    def thumbnail(self, upload: U) -> str:
        """HTML that stands for it among the messages."""
        raise NotImplementedError

    def panel(self, state: State[U]) -> str:
        """HTML on what is under discussion, for beside the chat."""
        raise NotImplementedError

    def exports(self, state: State[U]) -> Mapping[str, Callable[[Path], Any]]:
        """By file name, what can be downloaded now, and how to write it to a path."""
        return {}
