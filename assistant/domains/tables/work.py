"""Training on a table, explaining its rows and scoring them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.domains.work import Failure, Labelled, Trained, Training, Work
from xai_engine.errors import InputError, naming
from xai_engine.explanation import AnyExplanation
from xai_engine.samples import Samples
from xai_engine.spreading import spread
from xai_engine.tables.columns import Table
from xai_engine.tables.formats import is_table

if TYPE_CHECKING:
    from xai_engine.tables.model import TableModel

_BATCH = 2000


def _listed(names: str | Sequence[str], table: Table) -> list[str]:
    """Commas part the names, except in a name that holds one."""
    from xai_engine.tables.names import find

    return [
        part.strip()
        for name in ([names] if isinstance(names, str) else names)
        for part in (name.split(",") if find(name, table.names) is None else [name])
    ]


def _groups(given: str | Mapping[str, Sequence[str]]) -> Mapping[str, Sequence[str]] | None:
    """From NAME=COLUMN+COLUMN,... or a JSON file that maps names to lists of columns."""
    if not isinstance(given, str):
        return given
    if given.lower() in {"all", "classic"}:
        return None
    if given.lower().endswith(".json"):
        from pydantic import TypeAdapter, ValidationError

        try:
            return TypeAdapter(dict[str, list[str]]).validate_json(
                Path(given).read_text("utf-8-sig")
            )
        except (ValidationError, UnicodeError) as error:
            raise InputError(f"{given}: it must map names to lists of columns, in JSON") from error
    parts = (part.rpartition("=") for part in given.split(",") if part.strip())
    return {
        (name or columns).strip(): [column.strip() for column in columns.split("+")]
        for name, _, columns in parts
    }


def _explained(rows: Table | Failure, model: TableModel) -> Sequence[AnyExplanation | Failure]:
    if isinstance(rows, Failure):
        return [rows]
    try:
        return model.explain(rows)
    except InputError as error:
        # A wrapped model refuses a whole batch for one row's sake.
        if len(rows) == 1:
            return [Failure(str(rows.ids[0]), str(error), f"row {rows.ids[0]}")]
        middle = len(rows) // 2
        return [*_explained(rows[:middle], model), *_explained(rows[middle:], model)]


def _with_rows(rows: Table | Failure, model: TableModel) -> list[tuple[Table, Any]]:
    outcomes = _explained(rows, model)
    table = model.like if isinstance(rows, Failure) else rows
    return [(table[at : at + 1], outcome) for at, outcome in enumerate(outcomes)]


class DomainWork(Work["TableModel"]):
    options = frozenset({"target", "id", "ignore", "fixed", "held_out", "wrap"})

    @staticmethod
    def recognises(data: Any) -> bool:
        return not isinstance(data, str | Path) or (is_table(data) and not Path(data).is_dir())

    @staticmethod
    def train(data: Any, options: Training) -> Trained:
        from assistant.domains.tables.sources import new_rows, training_rows
        from xai_engine.tables.fitting import Settings
        from xai_engine.tables.training import train_model, without

        name, table = training_rows(data, options.target, options.id)
        groups = _groups(options.properties)
        if groups and options.wrap is not None:
            raise InputError("--properties does not apply with --wrap, since no vote is held")
        with naming(name):
            table = without(table, _listed(options.ignore, table))
        held_out = None if options.held_out is None else new_rows(options.held_out, table)
        settings = Settings(
            groups, options.unexplainable, options.effectiveness, options.seed, options.verbose
        )
        with naming(name):
            fixed = _listed(options.fixed, table)
            model = train_model(name, table, settings, held_out, fixed, options.wrap)
        notes = list(model.table.notes)
        if not len(model.held_out):
            notes.append(
                "Error rates need labelled rows that your model was not trained on: give them "
                "with --held-out FILE."
            )
        return Trained(model, notes=notes)

    def _batches(self, paths: Sequence[str]) -> Iterator[Table | Failure]:
        from xai_engine.tables.reading import read_in_order

        for path in paths:
            try:
                for part in read_in_order(path, self.model.like, self.model.classes):
                    if isinstance(part, Table):
                        yield from (part[at : at + _BATCH] for at in range(0, len(part), _BATCH))
                    else:
                        yield Failure(*part, file=path)
            except InputError as error:
                yield Failure(path, str(error).removeprefix(f"{path}: "))

    def explain(self, paths: Sequence[str]) -> Iterator[AnyExplanation | Failure]:
        for outcomes in spread(_explained, self._batches(paths), self.model):
            yield from outcomes

    def _rows(self, paths: Sequence[str]) -> Iterator[tuple[Table, AnyExplanation | Failure]]:
        for pairs in spread(_with_rows, self._batches(paths), self.model):
            yield from pairs

    def report(self, paths: Sequence[str]) -> Iterator[str | Failure]:
        from assistant.domains.tables.reports import rationale

        for row, e in self._rows(paths):
            yield e if isinstance(e, Failure) else rationale(self.kb, self.model, row, e)

    def export(self, paths: Sequence[str], out: Path) -> Iterator[Failure]:
        from assistant.domains.tables.reports import write_predictions

        if out.suffix.lower() != ".csv":
            raise InputError(f"{out}: predictions are written as CSV, so the name must end in .csv")
        if any(out.exists() and Path(path).exists() and out.samefile(path) for path in paths):
            raise InputError(f"{out}: is one of the files to explain; choose another name")
        failures: list[Failure] = []

        def done() -> Iterator[tuple[Table, AnyExplanation]]:
            for row, e in self._rows(paths):
                if isinstance(e, Failure):
                    failures.append(e)
                else:
                    yield row, e

        write_predictions(out, self.model, done())
        yield from failures

    def labelled(self, data: str) -> Labelled:
        skipped: list[str] = []

        def parts() -> Iterator[Samples]:
            unlabelled = 0
            for rows in self._batches([data]):
                if isinstance(rows, Failure):
                    if rows.file is None:
                        raise InputError(rows.error)
                    skipped.append(f"{data}: {rows.error}")
                elif rows.labels is None:
                    raise InputError(f"it lacks the column {rows.target!r} to score against")
                else:
                    known = rows.labels != ""
                    unlabelled += int((~known).sum())
                    # The table itself, since a wrapped model needs the names of unseen categories.
                    yield Samples(rows[known], rows.labels[known], rows.ids[known])  # type: ignore[arg-type]
            skipped.extend([f"{data}: {unlabelled:,} rows without a label"] * bool(unlabelled))

        return Labelled(parts(), skipped)

    def export_corrections(self, out: Path) -> int:
        from xai_engine.tables.exporting import write_csv

        table, corrections = self.model.table, self.kb.corrections()
        rows = ((json.loads(content), label) for label, content in corrections)
        out.mkdir(parents=True, exist_ok=True)
        write_csv(
            out / "corrections.csv",
            [*table.names, table.target or "class"],
            ([*map(cells.get, table.names), label] for cells, label in rows),
        )
        return len(corrections)
