"""Exact nearest rows by Euclidean distance. Equal distances go to the earlier row."""

import numpy as np

from xai_engine.arrays import Array

_CELLS_AT_ONCE = 2**24


class ExactSearch:
    """Shortlists in single precision, with room for its rounding, then measures in double."""

    def __init__(self, rows: Array) -> None:
        self._rows = rows
        self._centre = rows.mean(0, dtype=np.float64)
        self._scale = float(rows.max()) - float(rows.min()) or 1.0
        self._rough = np.empty(rows.shape, np.float32)
        for start in range(0, len(rows), 4096):
            self._rough[start : start + 4096] = self._roughly(rows[start : start + 4096])
        self._lengths = np.einsum("ij,ij->i", self._rough, self._rough)
        self._rounding = 4 * (rows.shape[1] + 4) * float(np.finfo(np.float32).eps)

    def _roughly(self, rows: Array) -> Array:
        return np.asarray((rows - self._centre) / self._scale, dtype=np.float32)

    def nearest(self, queries: Array, k: int, among: Array | None = None) -> tuple[Array, Array]:
        """Distances and row numbers, nearest first. `among` marks the rows that may be chosen."""
        k = min(k, len(self._rows) if among is None else int(among.sum()))
        distances, found = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)
        lengths = self._lengths if among is None else np.where(among, self._lengths, np.inf)
        longest, step = self._lengths.max(), max(1, _CELLS_AT_ONCE // len(self._rows))
        for start in range(0, len(queries), step):
            rough = self._roughly(queries[start : start + step])
            scores = (-2 * rough) @ self._rough.T
            scores += lengths
            slack = self._rounding * (longest + (rough**2).sum(1))
            for at, (score, room) in enumerate(zip(scores, slack, strict=True), start):
                shortlist = np.flatnonzero(score <= np.partition(score, k - 1)[k - 1] + room)
                gaps = self._rows[shortlist] - queries[at].astype(np.float64)
                squared = np.einsum("ij,ij->i", gaps, gaps)
                best = np.argsort(squared, kind="stable")[:k]
                distances[at], found[at] = np.sqrt(squared[best]), shortlist[best]
        return distances, found
