"""Groups of rows in which errors gather: found on some rows, and confirmed on others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, logsumexp

from xai_engine.arrays import Array, Mask
from xai_engine.rates import Rate
from xai_engine.tables.columns import Kind, Table
from xai_engine.tables.selecting import Filter, matching

_CUTS, _MOST_LEVELS, _PAIRED = 10, 30, 12
_MOST_TRIED, _FEWEST_ROWS = 3, 10
_PROMISING, _CHANCE_OF_A_FLUKE = 3.0, 0.02
_BETTER_BY = 1.2
"""How much a second condition must add to be worth its words."""


@dataclass(frozen=True)
class WeakSpot:
    """The rates are those of the rows on which it was confirmed."""

    filters: tuple[Filter, ...]
    inside: Rate
    outside: Rate


def _conditions(table: Table) -> Iterator[Filter]:
    for column, cells in zip(table.columns, table.values.T, strict=True):
        present = cells[~np.isnan(cells)]
        if len(present) < len(cells):
            yield column.name, "==", None
        if column.kind in {Kind.FLAG, Kind.CATEGORY}:
            distinct, counts = np.unique(present, return_counts=True)
            for number in distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]:
                yield column.name, "==", column.value(number)
        elif len(present):
            shares = np.arange(1, _CUTS) / _CUTS
            for number in np.unique(np.quantile(present, shares, method="nearest")):
                yield from ((column.name, way, column.value(number)) for way in ("<=", ">"))


def _excess(errors: Array, sizes: Array, wrong: Mask) -> Array:
    """How many standard errors each group's error rate lies above that of the rest."""
    rate, rest = wrong.mean(), len(wrong) - sizes
    spread = np.sqrt(rate * (1 - rate) * sizes * rest / len(wrong) + 1e-9)
    return np.where(np.minimum(sizes, rest) >= _FEWEST_ROWS, (errors - rate * sizes) / spread, 0)


def _promising(table: Table, wrong: Mask) -> Iterator[tuple[Filter, ...]]:
    """Each is sought among the rows that the earlier ones leave."""
    conditions = list(_conditions(table))
    members = np.array([matching(table, [[one]]) for one in conditions], np.float32)
    for _ in range(_MOST_TRIED):
        if not (conditions and wrong.any()):
            return
        single = _excess(members @ wrong.astype(np.float32), members.sum(1), wrong)
        leading = np.argsort(-single, kind="stable")[:_PAIRED]
        firsts = members[leading]
        paired = _excess((firsts * wrong) @ members.T, firsts @ members.T, wrong)
        first, second = np.unravel_index(paired.argmax(), paired.shape)
        chosen = [leading[0]]
        if paired.max() > _BETTER_BY * single.max():
            chosen = sorted([leading[first], second])
        if (single.max() if len(chosen) == 1 else paired.max()) < _PROMISING:
            return
        yield tuple(conditions[at] for at in chosen)
        left = members[chosen].min(0) == 0
        members, wrong = members[:, left], wrong[left]


def fluke_chance(inside: Rate, outside: Rate) -> float:
    """Fisher's exact test: the chance of so many of the errors falling inside at random."""

    def ways(size: int, picked: Array | int) -> Array:
        return np.asarray(gammaln(size + 1) - gammaln(picked + 1) - gammaln(size - picked + 1))

    errors = inside.count + outside.count
    counts = np.arange(inside.count, min(errors, inside.total) + 1)
    as_many = logsumexp(ways(inside.total, counts) + ways(outside.total, errors - counts))
    return float(np.exp(as_many - ways(inside.total + outside.total, errors)))


def weak_spots(
    searched: Table, searched_wrong: Mask, checked: Table, checked_wrong: Mask
) -> list[WeakSpot]:
    """The two tables must have no row in common."""
    candidates, found = list(_promising(searched, searched_wrong)), []
    for filters in candidates:
        members = matching(checked, [filters])
        inside, outside = (
            Rate(count=int(checked_wrong[part].sum()), total=int(part.sum()))
            for part in (members, ~members)
        )
        if fluke_chance(inside, outside) < _CHANCE_OF_A_FLUKE / len(candidates):
            found.append(WeakSpot(filters, inside, outside))
    return found
