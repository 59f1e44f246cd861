"""The compiled loops. Each rules out what it can, and offers the other rows to `_offer`.

A query's nearest rows so far are a heap in `distances` and `found`, with the farthest on top.
"""

from math import frexp, inf, ldexp, sqrt

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.compiling import compiled

LEAF = 64
"""Points in a leaf of the tree."""
BAND = 8
"""Coordinates of a leaf that are read between two looks at whether any point is still near."""
EPS = 2.0**-23
FARTHEST = 1e15

# These loops allocate nothing, and counting references to views would double their time.
_strict = compiled(_nrt=False, fastmath=False, forceinline=True)
_any_order = compiled(_nrt=False, fastmath={"reassoc", "contract", "nsz"}, forceinline=True)


@_any_order
def _roughly_squared(row: Array, query: Array) -> float:
    total = 0.0
    for at in range(len(row)):
        gap = row[at] - query[at]
        total += gap * gap
    return total


@_strict
def _digits(gap: float, first_scale: float, second_scale: float) -> tuple[float, float]:
    """The scaled gap's square as two whole numbers: what stands before the point, and after it."""
    scaled = gap * first_scale * second_scale
    whole = np.floor(scaled * scaled)
    return whole, np.floor((scaled * scaled - whole) * 2.0**30)


@_any_order
def _sum_digits(row: Array, query: Array, first: float, second: float) -> tuple[float, float]:
    wholes = parts = 0.0
    for at in range(len(row)):
        whole, part = _digits(row[at] - query[at], first, second)
        wholes, parts = wholes + whole, parts + part
    return wholes, parts


@_strict
def _distance(row: Array, query: Array, squared: float) -> float:
    """Whole numbers add up alike in any order, so the same gaps in other columns tie."""
    first = 1.0
    if squared < 1e-280 or squared > 1e280:
        first, squared = 2.0**600 if squared < 1 else 2.0**-600, 0.0
        for at in range(len(row)):
            squared += ((row[at] - query[at]) * first) ** 2
        if squared == inf:
            return inf
    second = ldexp(1.0, 25 - frexp(squared)[1] // 2)  # brings the sum to just under 2 ** 52
    wholes, parts = _sum_digits(row, query, first, second)
    return sqrt(wholes + parts * 2.0**-30) / second / first


@_strict
def _after(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    return distance > other_distance or (distance == other_distance and row > other_row)


@_strict
def _offer(rows: Array, row: int, query: Array, distances: Array, found: Array) -> None:
    squared = _roughly_squared(rows[row], query)
    if squared > distances[0] * distances[0] * (1 + 1e-9) + 1e-290:
        return
    distance = _distance(rows[row], query, squared)
    if _after(distance, row, distances[0], found[0]):
        return
    at = 0
    while 2 * at + 1 < len(found):
        left, right = 2 * at + 1, min(2 * at + 2, len(found) - 1)
        farther = _after(distances[right], found[right], distances[left], found[left])
        child = right if farther else left
        if _after(distance, row, distances[child], found[child]):
            break
        distances[at], found[at], at = distances[child], found[child], child
    distances[at], found[at] = distance, row


@_strict
def _limit(distance: float, length: float, width: int) -> float:
    """A squared gap between sketches that no row within `distance` of the query can reach."""
    # Rounding moves a sketch by this share of its length at most, mainly through the rest's root.
    slip = EPS + 6e-8 * sqrt(width)
    reach = distance + slip * (distance + 2 * length) + 1e-17
    return reach * reach * (1 + (width + 8) * EPS)


@_strict
def centre_rows(rows: Array, centre: Array, scale: float, points: Array) -> None:
    """Clipping moves no two rows apart, and keeps squares finite in single precision."""
    for row in range(len(rows)):
        for at in range(len(centre)):
            points[row, at] = min(max((rows[row, at] - centre[at]) * scale, -FARTHEST), FARTHEST)


@_strict
def scan(
    rows: Array, among: Mask, start: int, stop: int, queries: Array, distances: Array, found: Array
) -> None:
    for row in range(start, stop):
        if among[row]:
            for at in range(len(queries)):
                _offer(rows, row, queries[at], distances[at], found[at])


@_strict
def coarsen(points: Array, coarse: Array, steps: Array, slips: Array) -> None:
    """Each point as bytes times a step, and the length of what that leaves out."""
    for row in range(len(points)):
        largest = left_out = 0.0
        for value in points[row]:
            largest = max(largest, abs(value))
        steps[row] = max(largest / 127, 1e-30)
        for at in range(points.shape[1]):
            coarse[row, at] = np.rint(points[row, at] / steps[row])
            left_out += (points[row, at] - np.float64(steps[row]) * coarse[row, at]) ** 2
        slips[row] = 1.001 * sqrt(left_out)


@_any_order
def least_products(
    coarse: Array, steps: Array, slips: Array, point: Array, length: float, products: Array
) -> None:
    """No more than the products of a point of that length with those that were coarsened."""
    for row in range(len(coarse)):
        total = np.float32(0)
        for at in range(len(point)):
            total += np.float32(coarse[row, at]) * point[at]
        products[row] = total * steps[row] - length * slips[row]


@_strict
def _any_under(scores: Array, added: Array, limit: float) -> bool:
    under, rounded = np.int32(0), np.float32(limit)
    for at in range(len(scores)):
        under = np.int32(under + (scores[at] + added[at] <= rounded))
    return bool(under)


@_strict
def sift(
    rows: Array,
    among: Mask,
    start: int,
    products: Array,
    row_terms: Array,
    query_terms: Array,
    lengths: Array,
    scale: float,
    queries: Array,
    distances: Array,
    found: Array,
) -> None:
    """A product and its two terms add up to a squared gap between sketches, or a little less."""
    width = rows.shape[1]
    for at in range(len(queries)):
        limit = _limit(distances[at, 0] * scale, lengths[at], width) - query_terms[at]
        for first in range(0, len(row_terms), 2 * LEAF):
            some, terms = products[at, first : first + 2 * LEAF], row_terms[first:]
            for lane in range(len(some) if _any_under(some, terms, limit) else 0):
                if some[lane] + terms[lane] <= limit and among[start + first + lane]:
                    _offer(rows, start + first + lane, queries[at], distances[at], found[at])
                    limit = _limit(distances[at, 0] * scale, lengths[at], width) - query_terms[at]


@_any_order
def _gap_to_box(boxes: Array, node: int, point: Array) -> float:
    total = np.float32(0)
    for at in range(len(point)):
        below, above = boxes[node, 0, at] - point[at], point[at] - boxes[node, 1, at]
        gap = below if below > above else above
        gap = gap if gap > np.float32(0) else np.float32(0)
        total += gap * gap
    return float(total)


@_strict
def gaps_to_boxes(boxes: Array, points: Array, gaps: Array) -> None:
    for at in range(len(points)):
        for node in range(len(boxes)):
            gaps[at, node] = _gap_to_box(boxes, node, points[at])


@_any_order
def _add_band(band: Array, point: Array, gaps: Array, limit: float) -> bool:
    """Adds a band's part to a leaf's squared gaps. Is any still under the limit?"""
    under, rounded = np.int32(0), np.float32(limit)
    values = point[0], point[1], point[2], point[3], point[4], point[5], point[6], point[7]
    for lane in range(LEAF):
        total = gaps[lane]
        for at in range(BAND):
            gap = band[at * LEAF + lane] - values[at]
            total += gap * gap
        gaps[lane] = total
        under = np.int32(under + (total <= rounded))
    return bool(under)


@_strict
def descend(
    rows: Array,
    among: Mask,
    tree: tuple[Array, Array, Array],
    visits: Array,
    first_branch: int,
    branch_gaps: Array,
    points: Array,
    lengths: Array,
    scale: float,
    queries: Array,
    distances: Array,
    found: Array,
    scratch: tuple[Array, Array, Array],
    patience: float,
) -> float:
    """Each visit takes one query down one branch. Returns the work, in rough nanoseconds.

    Gives up, with infinite work, once it has read `patience` rows more than half those it met.
    """
    (boxes, bands, order), (waiting, bounds, gaps) = tree, scratch
    first_leaf, width = len(boxes) // 2, rows.shape[1]
    work = 0.0
    for visit in range(visits.shape[1]):
        at, branch = visits[0, visit], visits[1, visit]
        point, limit = points[at], _limit(distances[at, 0] * scale, lengths[at], width)
        waiting[0], bounds[0], depth = first_branch + branch, branch_gaps[at, branch], 1
        while depth:
            depth -= 1
            node = waiting[depth]
            if bounds[depth] >= limit:
                continue
            if node < first_leaf:
                left = _gap_to_box(boxes, 2 * node, point)
                right = _gap_to_box(boxes, 2 * node + 1, point)
                waiting[depth], bounds[depth] = 2 * node + (left <= right), max(left, right)
                waiting[depth + 1], bounds[depth + 1] = 2 * node + (left > right), min(left, right)
                depth += 2
                work += 40
                continue
            if patience < 0:
                return inf
            leaf, patience = node - first_leaf, patience + LEAF / 2
            for lane in range(LEAF):
                gaps[lane] = 0
            for band in range(bands.shape[1]):
                work += 50
                if not _add_band(bands[leaf, band], point[band * BAND :], gaps, limit):
                    break
            else:
                for lane in range(min(LEAF, len(order) - leaf * LEAF)):
                    row = order[leaf * LEAF + lane]
                    if gaps[lane] < limit and among[row]:
                        _offer(rows, row, queries[at], distances[at], found[at])
                        limit = _limit(distances[at, 0] * scale, lengths[at], width)
                        work, patience = work + 80 + 0.35 * width, patience - 1
    return work
