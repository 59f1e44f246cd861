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
from xai_engine.threads import cores

# Costs are in rough nanoseconds for one query. Only their ratios matter.
_WORTH_THREADS = 3e6
_GETTING_READY = 3e8
_QUICKEST_TREE = 5e3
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
        if (to_beat := self._reader(1, self._every)[1] / 2) < _QUICKEST_TREE:
            return
        with cores(self._rows.size > _WORTH_THREADS) as shared:
            tree = Tree(self._rows, self._frame, shared)
        cost = self._trial(tree, some_of(self._rows, 16), 11, self._every, to_beat)
        if cost < to_beat:
            self._tree_cost, self._tree = cost, tree

    def nearest(self, queries: Array, k: int, among: Array | None = None) -> Nearest:
        """Distances and row numbers, nearest first. `among` marks the rows that may be chosen."""
        among = self._every if among is None else read_only(among.astype(bool, copy=False))
        if among.shape != self._every.shape or queries.shape[1:] != self._rows.shape[1:]:
            raise ValueError("the queries and `among` must match the rows in shape")
        k, count = min(k, self._count(among)), len(queries)
        if k < 1 or not count:
            return self._heaps(count, k)
        _, cost = self._reader(count, among)
        self._until_tree -= cost * count
        if self._until_tree < 0:
            self.prepare()
        # A few queries find none of the tree in the cache, and share the cost of the call.
        pruned = 2 * self._tree_cost + 5e4 / count
        if self._tree and count > 8 * _TRIAL_QUERIES:
            pruned = self._trial(self._tree, queries[:: count // _TRIAL_QUERIES], k, among, cost)
        search: Callable[[Array, int, Mask], Nearest]
        if self._tree and pruned < cost:
            search, threaded = partial(self._descend, self._tree), pruned * count > _WORTH_THREADS
        else:
            search, threaded = self._read, count >= _QUERIES_AT_ONCE
        with cores(threaded) as shared:
            parts = shared.map(
                lambda some: search(queries[some], k, among), count, _QUERIES_AT_ONCE
            )
        return _joined(parts)

    def _descend(self, tree: Tree, queries: Array, k: int, among: Mask) -> Nearest:
        heaps, patience = self._heaps(len(queries), k), len(queries) * (512.0 + 8 * k)
        if tree.search(among, _doubles(queries), *heaps, patience) < np.inf:
            return _best(*heaps, k)
        return self._read(queries, k, among)  # these queries are far from every row

    def _read(self, queries: Array, k: int, among: Mask) -> Nearest:
        """Every row, in one share for each core unless the cores are taken already."""
        (read, cost), asked = self._reader(len(queries), among), _doubles(queries)

        def search(rows: slice) -> Nearest:
            heaps = self._heaps(len(queries), k)
            read(among, rows.start, rows.stop, asked, *heaps)
            return heaps

        with cores(cost * len(queries) > _WORTH_THREADS) as shared:
            return _best(*_joined(shared.map(search, len(self._rows)), axis=1), k)

    def _count(self, among: Mask) -> int:
        return len(among) if among is self._every else int(np.count_nonzero(among))

    def _reader(self, queries: int, among: Mask) -> tuple[Reader, float]:
        """The cheaper way to read every row, and its cost."""
        count, width = self._rows.shape
        fetch = 0.05 * width / queries
        scan = self._count(among) * (4 + max(0.12 * width, fetch * self._rows.itemsize))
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
        for count, query in enumerate(_doubles(queries), 1):
            spent += tree.search(among, query[None], *self._heaps(1, k))
            if spent > to_beat * (count + 4):
                return np.inf
        return spent / len(queries)

    def _heaps(self, queries: int, k: int) -> Nearest:
        return np.full((queries, k), np.inf), np.full((queries, k), len(self._rows), np.intp)


def _doubles(queries: Array) -> Array:
    return read_only(queries.astype(np.float64, copy=False))


def _joined(parts: list[Nearest], axis: int = 0) -> Nearest:
    if len(parts) == 1:
        return parts[0]
    distances, found = zip(*parts, strict=True)
    return np.concatenate(distances, axis), np.concatenate(found, axis)


def _best(distances: Array, found: Array, k: int) -> Nearest:
    best = np.arange(len(found))[:, None], np.lexsort((found, distances))[:, :k]
    return distances[best], found[best]
