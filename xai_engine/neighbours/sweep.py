"""Every row against the queries by matrix products, for data on which no tree helps."""

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.neighbours import loops
from xai_engine.neighbours.sketch import Frame, read_only, squared_lengths

_BLOCK_CELLS = 2**21
_KEPT_CELLS = 2**27
_WIDE = 48


class Sweep:
    """Multiplies float32 rows near the origin as they are, and centred copies of any others."""

    def __init__(self, rows: Array, frame: Frame) -> None:
        self._rows, self._frame = rows, frame
        self._plain = rows.dtype == np.float32 and frame.scale == 1 and not frame.centre.any()
        self._kept: dict[int, tuple[Array, Array]] = {}
        self._coarse: dict[int, tuple[Array, Array, Array]] = {}
        self._block_rows = max(1, _BLOCK_CELLS // rows.shape[1])
        # Leaves room for all that rounding can add to a squared gap that comes from a product.
        self._shrink = 1 - (2 * rows.shape[1] + 16) * loops.EPS

    @property
    def copied_each_time(self) -> float:
        """The share of the rows whose centred copy there is no room to keep."""
        return 0 if self._plain else max(0, 1 - _KEPT_CELLS / self._rows.size)

    def _block(self, number: int) -> tuple[Array, Array]:
        if block := self._kept.get(number):
            return block
        rows = self._rows[number * self._block_rows : (number + 1) * self._block_rows]
        plain = self._plain and max(rows.max(), -rows.min()) < loops.FARTHEST
        points = rows if plain else self._frame.centred(rows)
        block = points, squared_lengths(points) * self._shrink
        if plain or number * _BLOCK_CELLS < _KEPT_CELLS:
            self._kept[number] = block
        return block

    def _least_products(self, number: int, rows: slice, point: Array, length: float) -> Array:
        """One query is as slow as memory, so it reads a copy with a byte for each cell."""
        if number not in self._coarse:
            points, _ = self._kept[number]
            coarse = np.empty(points.shape, np.int8)
            steps, slips = np.empty((2, len(points)), np.float32)
            loops.coarsen(read_only(points), coarse, steps, slips)
            self._coarse[number] = coarse, steps, slips
        coarse, steps, slips = (part[rows] for part in self._coarse[number])
        products = np.empty((1, len(coarse)), np.float32)
        loops.least_products(coarse, steps, slips, point, length, products[0])
        return products

    def read(
        self, among: Mask, start: int, stop: int, queries: Array, distances: Array, found: Array
    ) -> None:
        asked = self._frame.centred(queries)
        squared = squared_lengths(asked.astype(np.float64))
        own, lengths, asked = squared * self._shrink, np.sqrt(squared), -2 * asked
        # Wide rows need large products to run at full speed; narrow ones, results that fit a cache.
        height, cells = (1024, 2**20) if asked.shape[1] > 128 else (128, 2**17)
        is_one_wide = len(asked) == 1 and asked.shape[1] >= _WIDE
        while start < stop:
            number, first = divmod(start, self._block_rows)
            rows = slice(first, first + min(cells // min(height, len(asked)), stop - start))
            # The copy is made only for a block that is read a second time.
            coarsely = is_one_wide and number in self._kept and number * _BLOCK_CELLS < _KEPT_CELLS
            points, terms = (part[rows] for part in self._block(number))
            for at in range(0, len(asked), height):
                some = slice(at, at + height)
                products = (
                    self._least_products(number, rows, asked[0], 2 * lengths[0])
                    if coarsely
                    else asked[some] @ points.T
                )
                sums = products, terms, own[some], lengths[some], self._frame.scale
                heaps = distances[some], found[some]
                loops.sift(self._rows, among, start, *sums, queries[some], *heaps)
            start += len(points)
