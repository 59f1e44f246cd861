"""Searching for a small change to a row that changes the decision."""

from collections.abc import Collection

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.model import TableModel
from xai_engine.tables.selecting import spaced, variants

_CHOICES, _BEAM, _MOST_STEPS, _DONORS, _FINE = 12, 3, 5, 40, 48
_COST_OF_A_COLUMN = 0.5


class _Search:
    def __init__(self, model: TableModel, row: Table, wanted: Mask, free: list[int]) -> None:
        self.model, self.row, self.wanted, self.free = model, row, wanted, free
        self.start = row.values[0]
        self.is_measured = np.array([c.kind in {Kind.NUMBER, Kind.DATE} for c in row.columns])
        self.seen = model.table.values[spaced(len(model.table), 5000)]

    def run(self, values: Array) -> tuple[Mask, Array]:
        """Which of the rows get a wanted class, and how near each comes."""
        answers, scores = self.model.classify(variants(self.row, values))
        lead = scores[:, self.wanted].max(1) - scores[:, ~self.wanted].max(1)
        return self.wanted[answers], lead

    def changed(self, values: Array) -> Mask:
        return np.asarray((values != self.start) & ~(np.isnan(values) & np.isnan(self.start)))

    def cost(self, values: Array) -> Array:
        gaps = np.nan_to_num(abs(values - self.start) / self.model.encoding.scale, nan=1)
        each = np.where(self.is_measured, gaps, 0.5) + _COST_OF_A_COLUMN
        return np.asarray((each * self.changed(values)).sum(-1))

    def choices(self, column: int) -> Array:
        cells = self.seen[:, column][~np.isnan(self.seen[:, column])]
        distinct, counts = np.unique(cells, return_counts=True)
        if len(distinct) <= _CHOICES or not self.is_measured[column]:
            return np.asarray(distinct[np.argsort(-counts, kind="stable")[: 3 * _CHOICES]])
        # The very ends of a column are often slips, or stand for "not measured".
        return np.unique(np.quantile(cells, np.linspace(0.02, 0.98, _CHOICES), method="nearest"))

    def by_steps(self) -> Array:
        """Changes one column more at each step, carrying on from the most promising rows."""
        moves = [(column, value) for column in self.free for value in self.choices(column)]
        if not moves:
            return self.row.values[:0]
        columns, values = (np.array(part) for part in zip(*moves, strict=True))
        beam = self.row.values
        for _ in range(_MOST_STEPS):
            tried = np.repeat(beam, len(columns), 0)
            tried[np.arange(len(tried)), np.tile(columns, len(beam))] = np.tile(values, len(beam))
            flips, lead = self.run(tried)
            if flips.any():
                return np.asarray(tried[flips])
            # Only the moves that did most at first stay in play, or wide tables would be slow.
            kept = np.argsort(-lead.reshape(len(beam), -1).max(0), kind="stable")[:120]
            columns, values = columns[kept], values[kept]
            ranked = tried[np.argsort(-lead, kind="stable")]
            _, firsts = np.unique(self.changed(ranked), axis=0, return_index=True)
            beam = ranked[np.sort(firsts)[:_BEAM]]
        return self.row.values[:0]

    def by_donors(self) -> Array:
        """Takes the free cells of near rows that get a wanted class. It needs no scores."""
        model = self.model
        donors = np.flatnonzero(self.wanted[model.answers])
        donors = model.table.values[donors[spaced(len(donors), 3000)]]
        tried = np.tile(self.start, (len(donors), 1))
        tried[:, self.free] = np.where(np.isnan(donors), tried, donors)[:, self.free]
        tried = tried[np.argsort(self.cost(tried), kind="stable")[: 10 * _DONORS]]
        return np.asarray(tried[self.run(tried)[0]]) if len(tried) else tried

    def pruned(self, values: Array) -> Array:
        """Undoes the changes that are not needed, the least useful first and many at a time."""
        while len(columns := np.flatnonzero(self.changed(values))) > 1:
            tried = np.tile(values, (len(columns), 1))
            tried[np.arange(len(columns)), columns] = self.start[columns]
            flips, lead = self.run(tried)
            if not flips.any():
                break
            order = columns[np.lexsort((-lead, ~flips))]
            tried = np.tile(values, (len(columns), 1))
            tried[:, order] = np.where(
                np.tri(len(order), dtype=bool), self.start[order], values[order]
            )
            values = tried[np.flatnonzero(self.run(tried)[0]).max(initial=0)]
        return values

    def shortened(self, values: Array) -> Array:
        """Moves each changed number back as far as it can go, to a value that a row has."""
        for column in np.flatnonzero(self.changed(values) & self.is_measured):
            cells, origin = np.unique(self.seen[:, column]), self.start[column]
            for _ in range(2):
                between = cells[(cells - origin) * (values[column] - cells) > 0]
                between = between[np.argsort(abs(between - origin))]
                between = between[:: len(between) // _FINE + 1]
                if not len(between):
                    break
                tried = np.tile(values, (len(between), 1))
                tried[:, column] = between
                flips = np.append(self.run(tried)[0], True)
                first = int(flips.argmax())
                values = tried[first] if first < len(tried) else values
                origin = between[first - 1] if first else values[column]
        return values

    def best(self, most: int) -> list[Array]:
        found = self.by_steps()
        found = found if len(found) else self.by_donors()
        found = found[np.argsort(self.cost(found), kind="stable")]
        _, firsts = np.unique(self.changed(found), axis=0, return_index=True)
        polished = [self.shortened(self.pruned(found[at])) for at in np.sort(firsts)[: most + 1]]
        by_columns: dict[bytes, Array] = {}
        for values in sorted(polished, key=lambda values: float(self.cost(values))):
            by_columns.setdefault(self.changed(values).tobytes(), values)
        ranked = list(by_columns.values())[:most]
        return [values for values in ranked if self.cost(values) <= 2 * self.cost(ranked[0])]


def find_flips(
    model: TableModel, row: Table, target: str | None, fixed: Collection[str], most: int = 2
) -> list[Table]:
    """Versions of one row that get `target`, or any other class; the smallest change first.

    Every new value is one that a row of the table has, and each version has been run on its own.
    """
    classes, (answer,) = model.voters.classes, model.classify(row)[0]
    wanted = classes != classes[answer] if target is None else classes == target
    free = [at for at, name in enumerate(row.names) if name not in fixed]
    versions = [variants(row, v[None]) for v in _Search(model, row, wanted, free).best(most)]
    return [version for version in versions if wanted[model.classify(version)[0][0]]]
