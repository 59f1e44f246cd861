"""Building a table's model: around flows of our own, or around the user's model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.errors import InputError
from xai_engine.samples import case_numbers
from xai_engine.splitting import checked_classes
from xai_engine.tables.attribution import attributions
from xai_engine.tables.columns import Table
from xai_engine.tables.encoding import Encoding
from xai_engine.tables.fitting import Settings, are_copies, column_number, fit_voters
from xai_engine.tables.leaks import telling_columns
from xai_engine.tables.model import Survey, TableModel, wrapped_scores, wrapped_voters
from xai_engine.tables.names import listed, quoted
from xai_engine.tables.selecting import spaced
from xai_engine.voters import Voters

_BATCH = 20_000


def only(table: Table, places: Sequence[int]) -> Table:
    if not places:
        raise InputError("no column is left to learn from")
    if len(places) == len(table.columns):
        return table
    columns = tuple(table.columns[at] for at in places)
    return replace(table, columns=columns, values=np.take(table.values, places, 1))


def without(table: Table, names: Sequence[str]) -> Table:
    dropped = {column_number(name, table) for name in names}
    return only(table, [at for at in range(len(table.columns)) if at not in dropped])


def unseen_rows(training: Array, rows: Array) -> Mask:
    """Those that are no copy of a training row. Rows that may recur by chance count as unseen,
    unless all of them are there in the same order."""
    if len(rows) == len(training) and np.array_equal(training, rows, equal_nan=True):
        return np.zeros(len(rows), bool)
    if not are_copies(training):
        return np.ones(len(rows), bool)
    numbers = case_numbers(np.concatenate([training, rows]))
    return np.asarray(numbers[len(training) :] > numbers[: len(training)].max())


def _joined(table: Table, held_out: Table | None) -> tuple[Table, Mask | None]:
    if held_out is None:
        return table, None
    assert table.labels is not None
    if held_out.labels is None:
        raise InputError(f"the held-out rows lack the column {quoted(table.target)}")
    held_out = held_out[held_out.labels != ""]
    assert held_out.labels is not None
    if unknown := sorted(set(held_out.labels.tolist()) - set(table.labels.tolist())):
        raise InputError(f"the held-out rows have a class that these lack: {quoted(unknown[0])}")
    unseen, notes = unseen_rows(table.values, held_out.values), table.notes
    if not unseen.any():
        raise InputError("every held-out row is a training row too; give rows that are not")
    if copies := int((~unseen).sum()):
        notes = (
            *notes,
            f"{copies:,} of the held-out rows are training rows too, and are left out.",
        )
    rest = held_out[unseen]
    assert rest.labels is not None
    ids = np.char.add("held-out:", rest.ids) if np.isin(rest.ids, table.ids).any() else rest.ids
    whole = replace(
        table,
        columns=rest.columns,
        values=np.concatenate([table.values, rest.values]),
        ids=np.append(table.ids, ids),
        labels=np.append(table.labels, rest.labels),
        notes=notes,
    )
    return whole, np.arange(len(whole)) >= len(table)


def train_model(
    source: str,
    table: Table,
    settings: Settings,
    held_out: Table | None = None,
    fixed: Sequence[str] = (),
    wrap: object = None,
) -> TableModel:
    """With `wrap`, `table` holds the rows that the user's model was trained on."""
    fixed = tuple(table.names[column_number(name, table)] for name in fixed)
    table, held = _joined(table, held_out)
    assert table.labels is not None
    labels, classes = table.labels, checked_classes(table.labels)
    wrapped, rehearsed, wrong = None, np.zeros(0, int), np.zeros(0, bool)
    voters: Voters[Any]
    if wrap is None:
        fitted = fit_voters(table, labels, settings, held)
        voters, encoding, held = fitted.voters, fitted.encoding, fitted.held
        rehearsed, wrong = (np.cumsum(~held) - 1)[fitted.rehearsed], fitted.rehearsed_wrong
    else:
        from xai_engine.tables.wrapping import Wrapped

        held = np.zeros(len(table), bool) if held is None else held
        wrapped = Wrapped.of(wrap, table[spaced(len(table), 500)], classes.tolist())
        table = _as_used(replace(table, notes=(*table.notes, *wrapped.notes)), wrapped.columns)
        numbers = np.searchsorted(classes, labels)
        encoding = Encoding.fit(table[~held], numbers[~held])
        scores = np.zeros((0, 1, len(classes)), np.float32)
        scores = wrapped_scores(wrapped, table[held], len(classes)) if held.any() else scores
        voters = wrapped_voters(wrapped, table[:1], classes, scores, numbers[held])
    warnings = [
        f"The column {quoted(name)} gives the target away: on its own it gets {share:.1%} of each "
        "class right, on average. If it is only known afterwards, leave it out with --ignore."
        for name, share in telling_columns(table, labels).items()
    ]
    places = np.argsort(held, kind="stable")
    table = replace(table[places], notes=(*table.notes, *warnings))
    batches = (table[start : start + _BATCH] for start in range(0, len(table), _BATCH))
    votes = np.concatenate([voters.scores(rows).argmax(2).astype(np.int16) for rows in batches])
    survey = Survey(places, votes, rehearsed, wrong)
    model = TableModel.of(
        source, voters, table, encoding=encoding, survey=survey, fixed=fixed, wrapped=wrapped
    )
    rows, values = attributions(model, table, effort=8 * model.effort)
    model.survey = replace(survey, attributed=rows, attributions=values.astype(np.float32))
    return model


def _as_used(table: Table, used: Sequence[str] | None) -> Table:
    """Columns that the user's model never sees take no part in its precedents either."""
    if not used or not (idle := [name for name in table.names if name not in used]):
        return table
    note = f"Your model does not use {listed(idle)}, so that is left out."
    return replace(without(table, idle), notes=(*table.notes, note))
