"""Rows, groups and edits to put in questions, from a table's own columns and values."""

from random import Random

import pandas as pd

from benchmarks.audit.tables.rows import File


def _spelled(cell: object) -> str:
    if isinstance(cell, pd.Timestamp):
        return str(cell.date())
    return f"{cell:.12g}" if isinstance(cell, float) else str(cell)


class Words:
    def __init__(self, file: File, classes: list[str], random: Random) -> None:
        self._cells, self._classes, self._random = file.cells, classes, random
        self._names = list(file.cells)
        self._measured = [
            name for name, c in file.cells.items() if c.dtype != object and c.nunique() > 2
        ]

    def _value(self, name: str) -> str:
        return _spelled(self._random.choice(self._cells[name].dropna().tolist()))

    def _condition(self) -> str:
        name, random = self._random.choice(self._measured + self._names), self._random
        if self._cells[name].hasnans and random.random() < 0.2:
            return f"{name} is missing"
        ways = ["is", "is", "is not"]
        if name in self._measured:
            is_date = self._cells[name].dtype.kind == "M"
            ways = ["is before", "is after"] if is_date else ["is over", "is at most", "is under"]
        return f"{name} {random.choice(ways)} {self._value(name)}"

    def _group(self) -> str:
        one, two, three = (self._condition() for _ in range(3))
        forms = [one, one, f"{one} and {two}", f"{one} or {two}", f"{one} and {two} or {three}"]
        if self._measured:
            name = self._random.choice(self._measured)
            top = self._cells[name].dropna().sort_values().map(_spelled).tolist()
            # None, about one, and a handful.
            forms += [f"{name} is over {top[-at]}" for at in (1, 2, min(7, len(top)))]
        return f"rows where {self._random.choice(forms)}"

    def _shift(self) -> str:
        name = self._random.choice(self._measured or self._names)
        if name not in self._measured:
            return f"{name} were {self._value(name)}"
        if self._cells[name].dtype.kind == "M":
            return f"{name} were 400 days {self._random.choice(['earlier', 'later'])}"
        step = f"{float(f'{self._cells[name].std():.2g}'):.12g}"
        ways = [f"{step} lower", f"{step} higher", "doubled", "10% lower", "100 times as high"]
        return f"{name} were {self._random.choice(ways)}"

    def drawn(self, ids: list[str]) -> dict[str, object]:
        random = self._random
        column, other = random.sample(self._names, 2)
        label, other_label = random.sample(self._classes, 2)
        typed = self._cells.iloc[random.randrange(len(self._cells))].dropna()
        return {
            "row": f"row {random.choice(ids)}",
            "other_row": f"row {random.choice(ids)}",
            "rows": "rows " + ", ".join(random.choices(ids, k=5)),
            "group": self._group(),
            "column": column,
            "value": self._value(column),
            "edit": f"{column} = {self._value(column)}",
            "other_edit": f"{other} = {self._value(other)}",
            "shift": self._shift(),
            "typed": ", ".join(f"{name} = {_spelled(cell)}" for name, cell in typed.items()),
            "label": label,
            "other_label": other_label,
            "count": random.choice([1, 3, 25]),
        }
