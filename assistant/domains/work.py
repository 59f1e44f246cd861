"""What the commands need from one kind of data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, cast

from knowledgebase import Knowledgebase
from xai_engine.effectiveness import DEFAULT_METRIC
from xai_engine.errors import InputError
from xai_engine.explanation import AnyExplanation
from xai_engine.model import Model
from xai_engine.samples import Samples


@dataclass(frozen=True)
class Training:
    """The options of `train`."""

    properties: str | Mapping[str, Sequence[str]] = "all"
    unexplainable: bool = True
    effectiveness: str = DEFAULT_METRIC
    seed: int = 0
    verbose: bool = False
    family: str | None = None
    epochs: float | None = None
    own_properties: str | Path | None = None
    target: str | None = None
    id: str | None = None
    ignore: Sequence[str] = ()
    fixed: Sequence[str] = ()
    held_out: Any = None
    wrap: Any = None
    liberty: str | Path | None = None


@dataclass(frozen=True)
class Trained:
    model: Model
    skipped: Sequence[str] = ()
    """One line for each file that could not be read."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Failure:
    """A sample that could not be explained."""

    sample: str
    error: str
    file: str | None = None
    """Given where the sample is only a part of a file."""


@dataclass
class Labelled:
    """`skipped` is complete once `parts` has been gone through."""

    parts: Samples | Iterable[Samples]
    skipped: list[str] = field(default_factory=list)


class Work[M: Model]:
    """The subclass is named `DomainWork`. Its module imports nothing slow until it is needed."""

    options: ClassVar[frozenset[str]]
    """The fields of `Training` without a default that it has a use for."""

    def __init__(self, kb: Knowledgebase, liberty: str | Path | None = None) -> None:
        self.kb, self.model, self.liberty = kb, cast(M, kb.model), liberty

    @staticmethod
    def recognises(data: Any) -> bool:
        raise NotImplementedError

    @staticmethod
    def train(data: Any, options: Training) -> Trained:
        raise NotImplementedError

    def explain(self, paths: Sequence[str]) -> Iterator[AnyExplanation | Failure]:
        """One for each sample, in the order of the input."""
        raise NotImplementedError

    def report(self, paths: Sequence[str]) -> Iterator[str | Failure]:
        """The same for a person to read."""
        raise NotImplementedError

    def export(self, paths: Sequence[str], out: Path) -> Iterator[Failure]:
        """The same as a file for a spreadsheet."""
        raise InputError("--export is for tables and netlists; use --json")

    def labelled(self, data: str) -> Labelled:
        """What `evaluate` scores."""
        raise NotImplementedError

    def export_corrections(self, out: Path) -> int:
        """Write them into a folder, and say how many."""
        raise NotImplementedError
