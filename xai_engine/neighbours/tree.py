"""A k-d tree over sketches of the rows. Its leaves are stored a band of coordinates at a time."""

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.neighbours import loops
from xai_engine.neighbours.loops import BAND, LEAF
from xai_engine.neighbours.sketch import Frame, Sketch
from xai_engine.threads import Cores

_CELLS_AT_ONCE = 2**18
_BRANCH_BYTES = 2**19


class Tree:
    def __init__(self, rows: Array, frame: Frame, cores: Cores) -> None:
        self._rows, self._sketch = rows, Sketch(rows, frame)
        points = np.empty((len(rows), self._sketch.width), np.float32)

        def fill(part: slice) -> None:
            points[part] = self._sketch.points(rows[part])[0]

        cores.map(fill, len(rows), 1 + _CELLS_AT_ONCE // rows.shape[1])
        leaves, width = -(-len(rows) // LEAF), points.shape[1]
        first_leaf = 1 << (leaves - 1).bit_length()
        order = np.arange(len(rows))
        _split(points, order, first_leaf * LEAF)
        bands = np.empty((leaves, width // BAND, BAND * LEAF), np.float32)
        # Node n has the children 2n and 2n + 1. An empty box is infinitely far from everything.
        boxes = np.empty((2 * first_leaf, 2, width), np.float32)
        boxes[:] = [[np.inf], [-np.inf]]

        def pack(part: slice) -> None:
            places = np.arange(part.start * LEAF, part.stop * LEAF)
            block = points[order.take(places, mode="clip")].reshape(-1, LEAF, width)
            boxes[first_leaf:][part] = np.stack([block.min(1), block.max(1)], 1)
            bands[part] = block.mT.reshape(len(block), -1, BAND * LEAF)

        cores.map(pack, leaves, 64)
        level = first_leaf
        while level := level // 2:
            pairs = boxes[2 * level : 4 * level].reshape(level, 2, 2, width)
            boxes[level : 2 * level] = np.stack([pairs[:, :, 0].min(1), pairs[:, :, 1].max(1)], 1)
        self._arrays = boxes, bands, order
        self._branches = min(first_leaf, 256, 1 << (bands.nbytes // _BRANCH_BYTES).bit_length())

    def search(
        self, among: Mask, queries: Array, distances: Array, found: Array, patience: float = np.inf
    ) -> float:
        """Fills the queries' heaps. Returns the work done, which is infinite if it gave up."""
        points, lengths = self._sketch.points(queries)
        gaps = np.empty((len(points), self._branches), np.float32)
        loops.gaps_to_boxes(self._arrays[0][self._branches : 2 * self._branches], points, gaps)
        scratch = np.empty(64, np.intp), np.empty(64), np.empty(LEAF, np.float32)
        route = self._arrays, _visits(gaps), self._branches, gaps
        sketched = points, lengths, self._sketch.frame.scale
        return loops.descend(
            self._rows, among, *route, *sketched, queries, distances, found, scratch, patience
        )


def _visits(gaps: Array) -> Array:
    """Pairs of a query and a branch, in a few rounds that take each query's nearer branches first.

    A round goes branch by branch, so that many queries use a branch while it is in the cache.
    """
    branches = gaps.argsort(1)
    rounds = np.searchsorted([1, 4, 16], np.arange(gaps.shape[1]), "right")
    order = (rounds * gaps.shape[1] + branches).astype(np.uint16).argsort(None, stable=True)
    return np.stack([order // gaps.shape[1], branches.take(order)])


def _split(points: Array, order: Array, room: int) -> None:
    """Arranges `order` so that each half of `room` holds points that lie together."""
    if len(order) <= LEAF:
        return
    half = room // 2
    if len(order) > half:
        some = points[order[:: len(order) // 48]]
        widest = some.var(0).argmax()
        order[:] = order[points[order, widest].argpartition(half)]
    _split(points, order[:half], half)
    _split(points, order[half:], half)
