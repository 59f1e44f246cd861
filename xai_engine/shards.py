"""The exact case search, with the rows dealt out to a cluster's workers when there is one."""

import numpy as np

from xai_engine.arrays import Array
from xai_engine.neighbours import ExactSearch
from xai_engine.spreading import workers_in_use

SHARD_BYTES = 2**28
"""A model with more than this in cases is never sent to a worker whole."""


class Search(ExactSearch):
    """Every shard measures as the whole does, so the result is the same, ties included."""

    def nearest(self, queries: Array, k: int, among: Array | None = None) -> tuple[Array, Array]:
        rows, workers = self._rows, workers_in_use()
        if workers is None or rows.nbytes <= SHARD_BYTES:
            return super().nearest(queries, k, among)
        count = max(workers.count, -(-rows.nbytes // SHARD_BYTES))
        shards = workers.dealt(self, map(Search, np.array_split(rows, count)))
        sizes = [len(shard) for shard in np.array_split(rows, len(shards))]
        starts = np.cumsum([0, *sizes[:-1]])
        asked = (
            (queries, k, None if among is None else among[start : start + size], start)
            for start, size in zip(starts, sizes, strict=True)
        )
        distances, found = map(np.hstack, zip(*workers.ask(_nearest, asked, shards), strict=True))
        best = np.arange(len(queries))[:, None], np.lexsort((found, distances))[:, :k]
        return distances[best], found[best]


def _nearest(asked: tuple[Array, int, Array | None, int], shard: Search) -> tuple[Array, Array]:
    queries, k, among, start = asked
    distances, found = shard.nearest(queries, k, among)
    return distances, found + start
