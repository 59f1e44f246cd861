"""One turn of a conversation."""

from dataclasses import dataclass, field
from typing import Any

from knowledgebase import Exhibit, Fact, Picture, Query

_ALWAYS_GIVEN = {"intent", "label", "rows", "filters", "edits"}


@dataclass
class Answer:
    """`text` is the facts' own wording and nothing else. Notices and suggestions stand apart."""

    question: str
    queries: list[Query] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    next_questions: list[str] = field(default_factory=list)
    mode: str = ""
    seconds: float = 0.0

    @property
    def text(self) -> str:
        return " ".join(fact.text for fact in self.facts)

    @property
    def exhibits(self) -> list[Exhibit]:
        """The tables, charts and drawings that come with the facts."""
        every = (shown for fact in self.facts for shown in fact.exhibits)
        return list(dict.fromkeys(shown for shown in every if not isinstance(shown, Picture)))

    @property
    def pictures(self) -> list[Picture]:
        every = (p for fact in self.facts for p in fact.exhibits if isinstance(p, Picture))
        return list({picture.pixels.tobytes(): picture for picture in every}.values())

    def as_dict(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "answer": self.text,
            "seconds": round(self.seconds, 3),
            "queries": [
                query.model_dump(mode="json", include=_ALWAYS_GIVEN)
                | query.model_dump(mode="json", exclude_defaults=True)
                for query in self.queries
            ],
            "facts": [{"id": fact.id, "text": fact.text} for fact in self.facts],
            "next_questions": self.next_questions,
            "notices": self.notices,
            "mode": self.mode,
        }
