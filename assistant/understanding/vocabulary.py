"""One model's names for things: its classes and its properties."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from xai_engine.handwriting.catalogue import BUILT_IN
from xai_engine.model import Model
from xai_engine.properties import Property


@dataclass(frozen=True)
class Vocabulary:
    classes: Sequence[str]
    properties: Sequence[Property]
    opaque: Sequence[str]
    """The properties whose X is below 1."""

    @classmethod
    def of(cls, model: Model) -> Self:
        voters = model.voters
        return cls(model.classes, [flow.property for flow in voters.flows], voters.opaque)

    @cached_property
    def voters(self) -> list[str]:
        return [property.name for property in self.properties]

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", " ".join([*self.classes, *self._spellings]).lower()))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Built-in properties that this model lacks are known too, so that it can say so."""
        return {
            spelling.lower(): property.name
            for property in (*BUILT_IN.values(), *self.properties)
            for spelling in (property.name, property.name.removesuffix("s"), *property.aliases)
        }

    @cached_property
    def property_pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self._spellings, key=len, reverse=True)
        return re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?:e?s)?(?!\w)")

    def properties_in(self, text: str) -> tuple[str, ...]:
        found = self.property_pattern.findall(text.lower())
        return tuple(dict.fromkeys(self._spellings[spelling] for spelling in found))
