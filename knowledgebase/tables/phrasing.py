"""Cells, conditions and changes in the user's own words."""

import re
from collections.abc import Sequence

import numpy as np

from knowledgebase.facts import Sheet
from knowledgebase.queries import Edit, Filter
from knowledgebase.wording import Words, listed
from xai_engine.properties import RAW
from xai_engine.tables.columns import Column, Kind, Table, Value
from xai_engine.tables.model import TableModel
from xai_engine.tables.selecting import edited

_LONGEST, _MOST_COLUMNS = 80, 40
_SAYS_NOTHING = re.compile(r"[-+]?[\d.,]+|yes|no|true|false|\w", re.IGNORECASE)
_COMPARISONS = {
    "==": ("is", "is"),
    "!=": ("is not", "is not"),
    "<": ("is under", "is before"),
    "<=": ("is at most", "is on or before"),
    ">": ("is over", "is after"),
    ">=": ("is at least", "is on or after"),
}


def words_for(model: TableModel) -> Words:
    """A class such as 1 or yes means something only beside the name of the target."""
    target = model.table.target or "class"
    is_bare = all(_SAYS_NOTHING.fullmatch(label) for label in model.classes)

    def name(label: str) -> str:
        return f"“{target} = {label}”" if is_bare else f"“{label}”"

    return Words(
        "row",
        "row",
        name,
        a=name,
        plural=lambda label: f"{name(label)} rows",
        subject=lambda label: f"The class {name(label)}",
        voter=lambda property: "all-columns" if property == RAW else f"“{property}”",
        deciding="the vote" if model.votes else "your model's decision",
        who="I" if model.votes else "your model",
        decimals=2,
    )


def short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1]}…"


def column_named(table: Table, name: str) -> Column:
    return table.columns[table.names.index(name)]


def cell(column: Column, number: float) -> str:
    text = short(column.shown(number))
    return f"“{text}”" if column.kind is Kind.CATEGORY and not np.isnan(number) else text


def typed_cell(column: Column, value: Value) -> str:
    is_word = column.kind is Kind.CATEGORY and value is not None
    return f"“{short(str(value))}”" if is_word else cell(column, column.number(value))


def figure(column: Column, number: float) -> str:
    """A statistic, with a decimal or two more than the cells have, and three figures at least."""
    if column.kind is Kind.DATE:
        return column.shown(np.floor(number))
    significant = 2 - int(np.floor(np.log10(abs(number)))) if number else 0
    text = f"{number:.{max(min(column.decimals + 2, 3), significant)}f}"
    return text.rstrip("0").removesuffix(".")


def holding(row: Table, at: int) -> str:
    return f"{row.columns[at].name} = {cell(row.columns[at], row.values[0, at])}"


def condition(table: Table, one: Filter) -> str:
    name, comparison, value = one
    column = column_named(table, name)
    return (
        f"{name} {_COMPARISONS[comparison][column.kind is Kind.DATE]} {typed_cell(column, value)}"
    )


def conditions(table: Table, any_of: Sequence[Sequence[Filter]]) -> str:
    return ", or where ".join(
        " and ".join(condition(table, one) for one in filters) for filters in any_of
    )


def _change(table: Table, edit: Edit) -> str:
    name, action, value = edit
    column = column_named(table, name)
    if action == "set":
        return f"{name} set to {typed_cell(column, value)}"
    assert isinstance(value, int | float)
    if action == "multiply":
        return f"{name} multiplied by {value:.12g}"
    if column.kind is Kind.DATE:
        days = f"{abs(value):.12g} day{'s' * (abs(value) != 1)}"
        return f"{name} moved {days} {'earlier' if value < 0 else 'later'}"
    return f"{name} {'lowered' if value < 0 else 'raised'} by {abs(value):.12g}"


def changes(table: Table, edits: Sequence[Edit]) -> str:
    return listed(_change(table, edit) for edit in edits)


def changes_to(row: Table, edits: Sequence[Edit]) -> str:
    """Each with what it does to the row, as in "size raised by 2 (from 3 to 5)"."""
    parts = []
    for edit in edits:
        at, before, row = row.names.index(edit[0]), row, edited(row, [edit])
        old, new = (cell(version.columns[at], version.values[0, at]) for version in (before, row))
        effect = f"from {old}" if edit[1] == "set" else f"from {old} to {new}"
        parts.append(f"{_change(row, edit)} ({f'which leaves it {old}' if old == new else effect})")
    return listed(parts)


def moves(before: Table, after: Table) -> list[str]:
    """How one row differs from another, as in "size from 3 to 5"."""
    old, new = before.values[0], after.values[0]
    return [
        f"{column.name} from {cell(before.columns[at], old[at])} to {cell(column, new[at])}"
        for at, column in enumerate(after.columns)
        if not np.array_equal(old[at], new[at], equal_nan=True)
    ]


def sheet(caption: str, table: Table, **leading: Sequence[str]) -> Sheet:
    """`leading` are columns to put between the ids and the cells."""
    columns = table.columns[:_MOST_COLUMNS]
    if len(columns) < len(table.columns):
        caption += f" (the first {_MOST_COLUMNS} columns)"
    lines = zip(table.ids.tolist(), table.values.tolist(), *leading.values(), strict=True)
    return Sheet(
        caption,
        (table.id_column or "row", *leading, *(column.name for column in columns)),
        tuple(
            (short(id), *extra, *(short(c.shown(v)) for c, v in zip(columns, values, strict=False)))
            for id, values, *extra in lines
        ),
    )
