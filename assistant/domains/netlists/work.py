"""Training on labelled netlists, searching netlists for Trojans and scoring that."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.domains.work import Failure, Labelled, Trained, Training, Work
from xai_engine.errors import InputError, naming
from xai_engine.explanation import Explanation
from xai_engine.samples import Samples
from xai_engine.spreading import spread

if TYPE_CHECKING:
    from knowledgebase.netlists.context import Netlist
    from xai_engine.netlists.assessment import Assessment
    from xai_engine.netlists.circuit import Circuit
    from xai_engine.netlists.datasets import Design
    from xai_engine.netlists.model import NetlistModel

DEMO = "demo-netlists"
NETLISTS, LIBRARIES = (".v", ".vg", ".gv", ".sv"), (".lib",)


def has_suffix(name: object, suffixes: tuple[str, ...]) -> bool:
    return str(name).lower().removesuffix(".gz").endswith(suffixes)


def _assessed(circuit: Circuit | Failure, model: NetlistModel) -> Assessment | Failure:
    return circuit if isinstance(circuit, Failure) else model.assess(circuit)


def _samples(design: Design, model: NetlistModel) -> Samples:
    return model.labelled(design)


def _folder(data: Any) -> Path:
    if not Path(data).is_dir():
        cause = "give a folder that holds <design>/netlist.v and <design>/labels.json"
        raise InputError(f"{data}: {cause if Path(data).exists() else 'no such folder'}")
    return Path(data)


class DomainWork(Work["NetlistModel"]):
    options = frozenset({"liberty"})

    @staticmethod
    def recognises(data: Any) -> bool:
        if not isinstance(data, str | Path):
            return False
        if data == DEMO or has_suffix(data, NETLISTS + LIBRARIES):
            return True
        return any(any(Path(data).glob(f"*/{name}")) for name in ("netlist.v", "netlist.v.gz"))

    @staticmethod
    def train(data: Any, options: Training) -> Trained:
        from knowledgebase.netlists import design_facts, host_facts
        from xai_engine.netlists.datasets import read_designs
        from xai_engine.netlists.fitting import DEMO_SOURCE, fit

        if options.properties not in ("all", "classic"):
            raise InputError("for netlists, --properties is all or classic")
        skipped: list[str] = []
        designs, source = None, DEMO_SOURCE
        if data != DEMO:
            designs = read_designs(_folder(data), options.liberty, skipped.append)
            source = Path(data).resolve().name
        with naming(data):
            model = fit(
                designs,
                source,
                classic=options.properties == "classic",
                unexplainable=options.unexplainable,
                metric=options.effectiveness,
                seed=options.seed,
                shown=options.verbose,
            )
        notes = host_facts.scores(model), design_facts.synthetic(model)
        return Trained(model, skipped, [fact.text for fact in notes if fact])

    def _netlists(self, paths: Sequence[str]) -> Iterator[Netlist | Failure]:
        from knowledgebase.netlists.context import Netlist
        from xai_engine.netlists.reading import liberty_cells, read_netlist

        def read(path: str) -> Circuit | Failure:
            try:
                return read_netlist(path, cells)
            except InputError as error:
                return Failure(path, str(error))

        cells = liberty_cells(self.liberty)
        for path, found in zip(paths, spread(_assessed, map(read, paths), self.model), strict=True):
            yield found if isinstance(found, Failure) else Netlist(path, self.model, found)

    def explain(self, paths: Sequence[str]) -> Iterator[Explanation | Failure]:
        from assistant.cli.output import note
        from knowledgebase.netlists import design_facts

        for netlist in self._netlists(paths):
            if isinstance(netlist, Failure):
                yield netlist
                continue
            for fact in filter(
                None, [*design_facts.oddities(netlist), design_facts.synthetic(self.model)]
            ):
                note(f"{netlist.name}: {fact.text}")
            yield from self.model.explain(netlist.found)

    def report(self, paths: Sequence[str]) -> Iterator[str | Failure]:
        from assistant.domains.netlists.report import report

        for netlist in self._netlists(paths):
            yield netlist if isinstance(netlist, Failure) else report(self.kb, netlist)

    def export(self, paths: Sequence[str], out: Path) -> Iterator[Failure]:
        from knowledgebase.netlists.exporting import WRITERS

        if out.suffix.lower() not in WRITERS:
            raise InputError(f"{out}: the name must end in {' or '.join(WRITERS)}")
        found = list(self._netlists(paths))
        yield from (one for one in found if isinstance(one, Failure))
        if netlists := [one for one in found if not isinstance(one, Failure)]:
            try:
                WRITERS[out.suffix.lower()](netlists, out)
            except OSError as error:
                raise InputError(f"{out}: {error.strerror}") from error

    def labelled(self, data: str) -> Labelled:
        from xai_engine.netlists.datasets import read_designs

        skipped: list[str] = []
        designs = read_designs(_folder(data), self.liberty, skipped.append)
        return Labelled(spread(_samples, designs, self.model), skipped)

    def export_corrections(self, out: Path) -> int:
        from xai_engine.tables.exporting import write_csv

        rows = [(*json.loads(content), label) for label, content in self.kb.corrections()]
        try:
            out.mkdir(parents=True, exist_ok=True)
            write_csv(out / "corrections.csv", ("file", "cell", "label"), rows)
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}") from error
        return len(rows)
