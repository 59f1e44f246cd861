"""Walks over a graph in linear time. Each result is the same however the nodes are numbered.

A graph is given as `starts` and `heads`: node n leads to heads[starts[n] : starts[n + 1]].
"""

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.compiling import compiled

type Links = tuple[Array, Array]

UNREACHED = -1
_HUB = 24
"""A signal with more neighbours than this, such as an enable, says nothing about nearness."""


def inputs_first(starts: Array, heads: Array) -> Array:
    """A topological order of a graph without cycles."""
    order = np.empty(len(starts) - 1, np.int32)
    _sort(starts, heads, np.bincount(heads, minlength=len(order)), order)
    return order


@compiled
def _sort(starts: Array, heads: Array, waiting: Array, order: Array) -> None:
    done = 0
    for node in range(len(order)):
        if waiting[node] == 0:
            order[done] = node
            done += 1
    for at in range(len(order)):
        for edge in range(starts[order[at]], starts[order[at] + 1]):
            waiting[heads[edge]] -= 1
            if waiting[heads[edge]] == 0:
                order[done] = heads[edge]
                done += 1


def bottlenecks(links: Links, origins: Mask, heights: Array) -> Array:
    """For each node, the greatest height that every path to it from `origins` has to climb.

    Heights are whole numbers from 0, and a node's own counts.
    """
    heights = heights.astype(np.int64)
    return _flooded(links, np.argsort(heights), heights, origins, np.zeros(len(heights), bool))


def highest_reaching(links: Links, heights: Array, passable: Mask) -> Array:
    """For each node, the greatest height that is its own or reaches it through `passable` nodes."""
    heights = heights.astype(np.int64)
    return _flooded(links, np.argsort(-heights), heights, np.ones(len(heights), bool), passable)


def _flooded(links: Links, turns: Array, heights: Array, wet: Mask, passable: Mask) -> Array:
    levels, stack = np.full(len(turns), UNREACHED), np.empty(len(turns), np.int64)
    _flood(*links, turns, heights, wet.copy(), passable.copy(), levels, stack)
    return levels


@compiled
def _flood(
    starts: Array,
    heads: Array,
    turns: Array,
    heights: Array,
    wet: Mask,
    passable: Mask,
    levels: Array,
    stack: Array,
) -> None:
    """Opens the nodes in turn. Water that has reached one runs on through all that are open."""
    for opened in turns:
        passable[opened] = True
        if not wet[opened] or levels[opened] != UNREACHED:
            continue
        levels[opened], stack[0], size = heights[opened], opened, 1
        while size:
            size -= 1
            node = stack[size]
            for edge in range(starts[node], starts[node + 1]):
                head = heads[edge]
                wet[head] = True
                if passable[head] and levels[head] == UNREACHED:
                    levels[head], stack[size] = heights[opened], head
                    size += 1


def distances(links: Links, origins: Mask, costs: Array, limit: int) -> Array:
    """The least sum of `costs`, each 0 or 1, over the nodes of a path from `origins`."""
    found = np.where(origins, 0, limit)
    queue = np.zeros(3 * len(found) + 1, np.int64)
    queue[len(found) :][: origins.sum()] = np.flatnonzero(origins)
    _search(*links, costs.astype(np.int64), found, queue, len(found) + int(origins.sum()))
    return found


@compiled
def _search(
    starts: Array, heads: Array, costs: Array, found: Array, queue: Array, last: int
) -> None:
    first = len(found)
    while first < last:
        node = queue[first]
        first += 1
        for edge in range(starts[node], starts[node + 1]):
            head = heads[edge]
            if found[node] + costs[head] < found[head]:
                found[head] = found[node] + costs[head]
                if costs[head]:
                    queue[last] = head
                    last += 1
                else:
                    first -= 1
                    queue[first] = head


def meetings(links: Links, members: Array, groups: Array, group_of: Array) -> Array:
    """For each member, 2 if another of its group is within two links, 1 within four, or else 0.

    Paths avoid the nodes that `group_of` puts in that group.
    """
    met, visits = np.zeros(len(members), np.int64), np.full((2, len(group_of)), -1)
    order = np.argsort(groups)
    members, groups = members[order].astype(np.int64), groups[order].astype(np.int64)
    _meet(*links, members, groups, group_of, visits, met)
    return met[np.argsort(order)]


@compiled
def _meet(
    starts: Array,
    heads: Array,
    members: Array,
    groups: Array,
    group_of: Array,
    visits: Array,
    met: Array,
) -> None:
    for at in range(len(members)):
        member = members[at]
        _visit(member, at, 1, groups, visits, met)
        if starts[member + 1] - starts[member] > _HUB:
            continue
        for edge in range(starts[member], starts[member + 1]):
            near = heads[edge]
            if group_of[near] == groups[at] or starts[near + 1] - starts[near] > _HUB:
                continue
            _visit(near, at, 1, groups, visits, met)
            for further in range(starts[near], starts[near + 1]):
                far = heads[further]
                if group_of[far] != groups[at] and starts[far + 1] - starts[far] <= _HUB:
                    _visit(far, at, 0, groups, visits, met)


@compiled
def _visit(node: int, visitor: int, close: int, groups: Array, visits: Array, met: Array) -> None:
    for ring in range(close + 1):
        other = visits[ring, node]
        if other >= 0 and other != visitor and groups[other] == groups[visitor]:
            met[other], met[visitor] = max(met[other], ring + 1), max(met[visitor], ring + 1)
        visits[ring, node] = visitor
