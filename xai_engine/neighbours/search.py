"""Chooses among three ways to search. All measure alike, so the choice never changes a result."""

from collections.abc import Callable
from functools import cached_property, partial
from threading import Lock

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.neighbours import loops
from xai_engine.neighbours.sketch import Frame, read_only, some_of
from xai_engine.neighbours.sweep import Sweep
from xai_engine.neighbours.tree import Tree
from xai_engine.threads import Cores, cores

# Costs are in rough nanoseconds for one query. Only their ratios matter.
_WORTH_THREADS = 3e6
_GETTING_READY = 3e8
_TRIAL_QUERIES = 8
_QUERIES_AT_ONCE = 2048

type Nearest = tuple[Array, Array]
type Reader = Callable[[Mask, int, int, Array, Array, Array], None]


class ExactSearch:
    """Searches finite rows, which it neither copies nor changes. Threads may share one.

    The tree is built by `prepare`, or once the searches so far have cost as much as building it.
    """

    def __init__(self, rows: Array) -> None:
        known = rows.dtype in (np.uint8, np.float32, np.float64)
        self._rows = read_only(rows if known else rows.astype(np.float64))
        self._every = read_only(np.ones(len(rows), bool))
        self._tree: Tree | None = None
        self._tree_cost = np.inf
        self._until_tree = _GETTING_READY + len(rows) * (600.0 + 6 * rows.shape[1])
        self._built = Lock()

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return type(self), (self._rows,)

    @cached_property
    def _frame(self) -> Frame:
        return Frame.of(self._rows)

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep(self._rows, self._frame)

    def prepare(self) -> None:
        """Build the tree now, and keep it if it beats reading every row."""
        # Never released: there is one build, and other threads search on while it lasts.
        if not (len(self._rows) and self._built.acquire(blocking=False)):
            return
        with cores(self._rows.size > _WORTH_THREADS) as shared:
            tree = Tree(self._rows, self._frame, shared)
        to_beat = self._reader(1, len(self._rows))[1] / 2
        cost = self._trial(tree, some_of(self._rows, 16), 11, self._every, to_beat)
        if cost < to_beat:
            self._tree_cost, self._tree = cost, tree

    def nearest(self, queries: Array, k: int, among: Array | None = None) -> Nearest:
        """Distances and row numbers, nearest first. `among` marks the rows that may be chosen."""
        allowed = len(self._rows) if among is None else int(np.count_nonzero(among))
        among = self._every if among is None else read_only(among.astype(bool, copy=False))
        if among.shape != self._every.shape or queries.shape[1:] != self._rows.shape[1:]:
            raise ValueError("the queries and `among` must match the rows in shape")
        k, count = min(k, allowed), len(queries)
        if k < 1 or not count:
            return self._heaps(count, k)
        read, cost = self._reader(count, allowed)
        self._until_tree -= cost * count
        if self._until_tree < 0:
            self.prepare()
        pruned = 2 * self._tree_cost  # a few queries find none of the tree in the cache
        if self._tree and count > 8 * _TRIAL_QUERIES:
            pruned = self._trial(self._tree, queries[:: count // _TRIAL_QUERIES], k, among, cost)
        with cores(min(pruned, cost) * count > _WORTH_THREADS) as shared:
            if self._tree and pruned < cost:
                search = partial(self._filled, partial(self._tree.search, among), k)
            elif count >= 256 * shared.count:
                search = partial(self._shards, read, among, Cores(), k)
            else:
                search, shared = partial(self._shards, read, among, shared, k), Cores()
            parts = shared.map(
                lambda some: _best(*search(queries[some]), k), count, _QUERIES_AT_ONCE
            )
        return _joined(parts)

    def _reader(self, queries: int, allowed: int) -> tuple[Reader, float]:
        """The cheaper way to read every row, and its cost."""
        count, width = self._rows.shape
        fetch = 0.05 * width / queries
        scan = allowed * (4 + max(0.12 * width, fetch * self._rows.itemsize))
        # Until there is reason to expect more queries, the first sweep bears all its copying.
        copied = self._sweep.copied_each_time if self._built.locked() else 1
        fetch *= (3.9 if queries == 1 else 9) + 10 * copied
        sweep = count * (0.4 + 0.025 * width * (queries > 1) + fetch) + 2e4 + 1e5 / queries
        return (
            (partial(loops.scan, self._rows), scan) if scan < sweep else (self._sweep.read, sweep)
        )

    def _trial(self, tree: Tree, queries: Array, k: int, among: Mask, to_beat: float) -> float:
        """The tree's cost for queries like these. Gives up once that is clearly too high."""
        spent = 0.0
        for count, query in enumerate(read_only(queries.astype(np.float64)), 1):
            spent += tree.search(among, query[None], *self._heaps(1, k))
            if spent > to_beat * (count + 4):
                return np.inf
        return spent / len(queries)

    def _heaps(self, queries: int, k: int) -> Nearest:
        return np.full((queries, k), np.inf), np.full((queries, k), len(self._rows), np.intp)

    def _filled(self, fill: Callable[..., object], k: int, queries: Array) -> Nearest:
        heaps = self._heaps(len(queries), k)
        fill(read_only(queries.astype(np.float64, copy=False)), *heaps)
        return heaps

    def _shards(self, read: Reader, among: Mask, shared: Cores, k: int, queries: Array) -> Nearest:
        """The nearest of each core's share of the rows, side by side."""

        def search(rows: slice) -> Nearest:
            return self._filled(partial(read, among, rows.start, rows.stop), k, queries)

        return _joined(shared.map(search, len(self._rows)), axis=1)


def _joined(parts: list[Nearest], axis: int = 0) -> Nearest:
    distances, found = zip(*parts, strict=True)
    return np.concatenate(distances, axis), np.concatenate(found, axis)


def _best(distances: Array, found: Array, k: int) -> Nearest:
    best = np.arange(len(found))[:, None], np.lexsort((found, distances))[:, :k]
    return distances[best], found[best]
