"""Facts: the only things that an answer is made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from xai_engine.arrays import Pixels

_SOURCES = {
    "The vote": "reading decision votes properties decisive alternatives explainability comparison",
    "Measured on the sample": "shape distance unfamiliar",
    "Nearest training cases": "precedents correspondence disagreement nearest",
    "Held-out record": "errors accuracy conditions confusions precision record lookalikes hardest "
    "easiest calibration chance weakest strongest effectiveness alone explainable",
    "Run again": "outcome change",
    "Training data": "data source classes balance",
    "Counted in the table": "count cells labels statistic predictions",
    "Traced in the netlist": "wiring",
    "SHAP values": "shap",
    "Your model": "wrapped probability",
    "Glossary": "glossary meaning",
}
_SOURCE_OF = {topic: source for source, topics in _SOURCES.items() for topic in topics.split()}


@dataclass(frozen=True, eq=False)
class Picture:
    caption: str
    pixels: Pixels


@dataclass(frozen=True)
class Sheet:
    """A small table, with every cell already in words."""

    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Bars:
    """A bar chart: each bar's name, length (which may be negative) and figure in words."""

    caption: str
    bars: tuple[tuple[str, float, str], ...]


@dataclass(frozen=True)
class Drawing:
    """Shown as an image, so nothing in it can act on the page."""

    caption: str
    svg: str


type Exhibit = Picture | Sheet | Bars | Drawing


@dataclass(frozen=True)
class Fact:
    """One true statement, which stays true and whole whatever stands before or after it.

    The id is a topic, then a colon and what it is about. `plain` says it without jargon.
    """

    id: str
    text: str
    plain: str | None = None
    values: Mapping[str, object] = field(default_factory=dict)
    exhibits: tuple[Exhibit, ...] = ()

    @property
    def topic(self) -> str:
        return self.id.partition(":")[0]

    @property
    def source(self) -> str:
        """Where the fact comes from, in words."""
        return _SOURCE_OF.get(self.topic.partition("+")[0], "The model")

    def plainly(self) -> Fact:
        return replace(self, text=self.plain, plain=self.text) if self.plain else self


class Finding:
    """The facts for one query: the direct answer, what supports it, and further detail.

    `room` is how many supporting facts an answer of normal length takes.
    """

    def __init__(
        self,
        lead: Iterable[Fact | None],
        support: Iterable[Fact | None] = (),
        detail: Iterable[Fact | None] = (),
        room: int = 2,
    ) -> None:
        self.lead, self.support, self.detail = (
            [fact for fact in part if fact] for part in (lead, support, detail)
        )
        self.room = room
