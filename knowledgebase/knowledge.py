"""What one kind of data adds to the knowledgebase."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.resources import files
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar

from knowledgebase.facts import Exhibit, Fact
from knowledgebase.wording import Words
from xai_engine.explanation import Neighbour
from xai_engine.model import Model

if TYPE_CHECKING:
    from knowledgebase.store import Knowledgebase

type Rows = Iterable[Sequence[object]]


@dataclass(frozen=True)
class Entry:
    """A fact that can answer an open question, with the phrases that lead to it."""

    fact: Fact
    asks: tuple[str, ...]
    terms: tuple[str, ...] = ()


class Knowledge[M: Model]:
    """Each domain's package has a module `knowledge` with a subclass named `DomainKnowledge`."""

    schema: ClassVar[str] = "ALTER TABLE samples RENAME pixels TO content;"
    """Run after `schema.sql`."""
    conditions: ClassVar[Mapping[str, str]] = {}
    """Where errors may gather, as SQL over `held_out` and in words."""
    topics: ClassVar[str]
    invitations: ClassVar[tuple[str, str]]
    """What follows a greeting, before and after something was brought in."""

    def __init__(self, model: M) -> None:
        self.model = model

    @cached_property
    def words(self) -> Words:
        raise NotImplementedError

    @property
    def layout(self) -> str:
        """Equal for two models of a domain exactly if a stored sample means the same to both."""
        return ""

    @property
    def glossaries(self) -> list[str]:
        """A later file's entries replace an earlier one's; an empty entry removes one."""
        return ["glossary.toml", f"{self.model.domain}/glossary.toml"]

    @cached_property
    def glossary(self) -> dict[str, Entry]:
        source: dict[str, Any] = {}
        for name in self.glossaries:
            source |= tomllib.loads((files("knowledgebase") / name).read_text("utf-8"))
        return {
            key: Entry(
                Fact(f"glossary:{key}", entry["text"], entry.get("plain")),
                (*entry.get("asks", ()), f"What does {entry['terms'][0]} mean?"),
                tuple(entry["terms"]),
            )
            for key, entry in source.items()
            if entry
        }

    def entries(self, kb: Knowledgebase) -> list[Entry]:
        """Facts about this model that an open question may be after."""
        raise NotImplementedError

    def tables(self) -> dict[str, Rows]:
        """The rows of the tables that `schema` adds."""
        return {}

    def held_out_extras(self) -> Rows:
        """For each held-out sample, the columns that `schema` adds to `held_out`."""
        return repeat(())

    def shown_errors(self, errors: Sequence[Mapping[str, Any]]) -> tuple[Exhibit, ...]:
        """Some rows of the `errors` view, for a person to look at."""
        raise NotImplementedError

    def shown_cases(self, cases: Sequence[Neighbour]) -> tuple[Exhibit, ...]:
        raise NotImplementedError


def knowledge_of(model: Model) -> Knowledge[Any]:
    module = import_module(f"knowledgebase.{model.domain}.knowledge")
    knowledge: Knowledge[Any] = module.DomainKnowledge(model)
    return knowledge
