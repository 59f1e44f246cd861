"""Columns that give the target away."""

import numpy as np

from xai_engine.arrays import Array
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.selecting import spaced

_TELLING = 0.98


def telling_columns(table: Table, labels: Array) -> dict[str, float]:
    """Those that alone get nearly every class right, with the mean of the classes' shares.

    Each half of the rows is judged by the other: a cell gets the class of the nearest value there.
    """
    rows = np.random.default_rng(0).permutation(spaced(len(table), 20_000))
    labels = np.unique(labels[rows], return_inverse=True)[1]
    halves = np.array_split(np.arange(len(rows)), 2)
    sizes, found = np.bincount(labels), {}
    for at, column in enumerate(table.columns):
        cells = table.values[rows, at]
        cells = np.nan_to_num(cells, nan=2 * np.nan_to_num(abs(cells)).max() + 1)
        right = np.zeros(len(rows))
        for known, judged in (halves, halves[::-1]):
            values, places = np.unique(cells[known], return_inverse=True)
            pairs, counts = np.unique(places * len(sizes) + labels[known], return_counts=True)
            order = np.argsort(counts / sizes[pairs % len(sizes)], kind="stable")
            usual = np.zeros(len(values), int)
            usual[pairs[order] // len(sizes)] = pairs[order] % len(sizes)
            nearest = np.searchsorted((values[1:] + values[:-1]) / 2, cells[judged])
            is_seen = (column.kind is not Kind.CATEGORY) | (values[nearest] == cells[judged])
            right[judged] = (usual[nearest] == labels[judged]) & is_seen
        share = float(
            (np.bincount(labels, right) / sizes)[sizes >= min(5, int(sizes.max()))].mean()
        )
        if share >= _TELLING and len(table.columns) > 1:
            found[column.name] = share
    return found
