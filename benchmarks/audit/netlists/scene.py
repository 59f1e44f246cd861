"""What a reader of an answer about a netlist has in front of them."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from benchmarks.audit.arithmetic import Ballot
from benchmarks.audit.netlists.claims import OWN
from benchmarks.audit.netlists.truth import Searched
from benchmarks.audit.scene import Scene, Subject
from xai_engine.arrays import Array

_IN_SHARED_WORDS = (
    (r"\ba (Trojan|normal) gate\b", r"“\1”"),
    (r"(“\w+”) gate\b", r"\1"),
    (r"\b(Trojan|normal) gates\b", r"“\1” samples"),
    (r"“(Trojan|Normal)”", lambda match: match[0].lower()),
    (r"^This gate is unlike(.*)my answer for it", r"This picture is unlike\1my reading of it"),
    (r"^Its summary", "Its picture"),
    (r"\bgate(s?)\b", r"sample\1"),
    (r"\bmisclassified\b", "misread"),
)
# Descriptions are quoted from the model, and stay as they are.
_QUOTING = re.compile(r"(The .* voter looks at |Its summary shows this: )(.*)")


@dataclass(eq=False)
class Gate(Subject):
    """Its `pixels` are its measurements."""

    name: str = ""
    cast: Ballot | None = None

    @cached_property
    def ballot(self) -> Ballot:
        return self.cast

    @cached_property
    def distances(self) -> Array:
        return next(self.record.training.distances(self.record.model.points(self.pixels[None])))


@dataclass
class GateScene(Scene):
    """A sentence that names a gate makes it the subject of those that follow."""

    netlist: Searched | None = None
    corrected: frozenset[str] = frozenset()

    @property
    def searched(self) -> Searched:
        if self.netlist is None:
            raise LookupError("no netlist was opened")
        return self.netlist

    def turn_to(self, name: str) -> Gate:
        searched = self.searched
        if not self.subjects or self.subject.name != name:
            cell = searched.names.index(name)
            (e,) = self.record.model.explain(searched.assessment, [cell])
            self.subjects = (
                Gate(self.record, searched.values[cell], e, name, searched.ballots[cell]),
            )
        return self.subject

    def read(self, pattern: str, text: str) -> list[Any]:
        """A shared pattern is given the sentence in the words that handwriting uses."""
        text = text.replace("raw measurements", "raw pixels")
        return super().read(pattern, text if pattern in OWN else _in_shared_words(text))


@cache
def _in_shared_words(sentence: str) -> str:
    text, quoted = match.groups() if (match := _QUOTING.fullmatch(sentence)) else (sentence, "")
    for words, others in _IN_SHARED_WORDS:
        text = re.sub(words, others, text)
    return text + quoted
