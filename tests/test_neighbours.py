import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

from xai_engine.neighbours import ExactSearch, loops, search, sweep, tree
from xai_engine.threads import Cores, cores


def every_way(rows, queries, k, among=None):
    """The one answer of the scan, the sweep and the tree, whichever would have been cheapest."""
    forced, answers = ExactSearch(rows), []
    forced._until_tree = np.inf
    for read in (partial(loops.scan, forced._rows), forced._sweep.read):
        forced._reader = lambda *sizes, read=read: (read, np.inf)
        answers.append(forced.nearest(queries, k, among))
    singly = [forced.nearest(query[None], k, among) for query in queries[:7]]
    for part, whole in zip(zip(*singly, strict=True), answers[0], strict=True):
        assert np.array_equal(np.concatenate(part), whole[:7])
    forced.prepare()
    assert forced._tree
    distances, found = forced.nearest(queries, k, among)
    assert all((distances == d).all() and (found == f).all() for d, f in answers)
    return distances, found


def brute_force(rows, queries, k, among=None):
    allowed = np.arange(len(rows)) if among is None else np.flatnonzero(among)
    distances = cdist(queries, rows[allowed])
    best = distances.argsort(1, stable=True)[:, :k]
    return np.take_along_axis(distances, best, 1), allowed[best]


@pytest.fixture(autouse=True, scope="module")
def small_data_fills_many_blocks_and_branches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tree, "_BRANCH_BYTES", 4096)
        patch.setattr(sweep, "_BLOCK_CELLS", 4096)
        patch.setattr(sweep, "_KEPT_CELLS", 8192)
        patch.setattr(sweep, "_WIDE", 3)
        yield


@st.composite
def grids(draw):
    """Small whole numbers in a few clumps: full of ties and copies, and exact in any arithmetic."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    count = draw(st.sampled_from([1, 2, 63, 64, 65, 129, 700]))
    width = draw(st.sampled_from([1, 3, 8, 9, 64, 65, 150]))
    clumps = random.integers(0, draw(st.sampled_from([1, 3, 250])), (5, width))
    moved = random.random((count + 6, width)) < draw(st.sampled_from([0.02, 0.5]))
    points = clumps[random.integers(0, 5, count + 6)] + moved
    share = draw(st.sampled_from([None, 0.5, 0.03]))
    among = share and random.random(count) < share
    return points[6:], points[:7], draw(st.sampled_from([1, 2, 10, 100])), among


@pytest.mark.parametrize(
    ("dtype", "scales", "offsets"),
    [
        (np.uint8, [1], [0]),
        (np.float32, [2.0**-140, 2.0**-30, 1, 2.0**100], [0, -(2**23)]),
        (np.float64, [2.0**-1000, 2.0**-520, 1, 2.0**500, 2.0**960], [0, 2**30, -(2**52)]),
    ],
)
@given(grid=grids(), data=st.data())
def test_exact_with_ties_at_any_scale_and_offset(dtype, scales, offsets, grid, data):
    rows, queries, k, among = grid
    scale, offset = (data.draw(st.sampled_from(values)) for values in (scales, offsets))
    moved = (((points + offset) * scale).astype(dtype) for points in (rows, queries))
    distances, found = every_way(*moved, k, among)
    true_distances, true_rows = brute_force(rows, queries, k, among)
    assert np.array_equal(found, true_rows)
    assert np.array_equal(distances, true_distances * scale)


@given(grids(), st.sampled_from([2**10, 2**17]))
def test_tiny_gaps_count_beside_wide_ones(grid, spread):
    rows, queries, k, among = grid
    rows, queries = (points // 2 * spread + points % 2 for points in (rows, queries))
    found = every_way(rows.astype(float), queries.astype(float), k, among)[1]
    assert np.array_equal(found, brute_force(rows, queries, k, among)[1])


@given(arrays(float, st.tuples(st.integers(3, 80), st.just(3)), elements=st.floats(-1e307, 1e307)))
def test_wild_values_of_every_size_side_by_side(rows):
    distances, found = every_way(rows, rows[:2], 3)
    for query, ours, chosen in zip(rows[:2], distances, found, strict=True):
        every = np.array([math.dist(query, row) for row in rows])
        assert ours == pytest.approx(np.sort(every)[:3], rel=1e-14, abs=1e-322)
        assert ours == pytest.approx(every[chosen], rel=1e-14, abs=1e-322)


@given(st.integers(0, 999), st.integers(2, 100))
def test_the_same_gaps_in_other_columns_tie(seed, width):
    random = np.random.default_rng(seed)
    rows = random.permuted(np.tile(random.lognormal(0, 2, width), (70, 1)), axis=1)
    distances, found = every_way(rows, np.zeros((1, width)), 20)
    assert found[0].tolist() == list(range(20))
    assert len(set(distances[0])) == 1


def test_many_threads_share_one_memory_map_while_its_tree_is_built(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_GETTING_READY", 0)
    random = np.random.default_rng(0)
    np.save(tmp_path / "rows", random.integers(0, 30, (20_000, 4)).astype(np.float32))
    rows, queries = np.load(tmp_path / "rows.npy", mmap_mode="r"), random.integers(0, 30, (80, 4))
    shared, expected = ExactSearch(rows), brute_force(rows, queries, 5)[1]
    assert np.shares_memory(shared._rows, rows)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: shared.nearest(queries, 5)[1], range(40)))
    assert shared._tree
    assert all(np.array_equal(found, expected) for found in answers)


@pytest.mark.parametrize("count", [1, 2100])
def test_the_number_of_cores_changes_nothing(count, monkeypatch):
    monkeypatch.setattr(search, "_WORTH_THREADS", 0)
    monkeypatch.setattr("xai_engine.threads.Cores", lambda count=1: Cores(3))
    points = np.random.default_rng(0).integers(0, 3, (2600, 5), np.uint8)
    rows, queries = points[:500], points[-count:]
    assert np.array_equal(every_way(rows, queries, 7)[1], brute_force(rows, queries, 7)[1])


@pytest.mark.parametrize("limit", [1, 2])
def test_thread_limits_are_honoured_and_put_back(limit):
    with threadpool_limits(limit, "blas"):
        before = threadpool_info()
        with cores() as first, cores() as second:
            assert (first.count, second.count) == (limit, 1)
        assert threadpool_info() == before


def test_queries_far_from_every_row_leave_the_tree_and_stay_exact():
    random = np.random.default_rng(0)
    rows = (random.integers(0, 16, (3000, 3)) @ random.integers(0, 3, (3, 200))).astype(float)
    rows += random.integers(0, 2, rows.shape)
    across = np.linalg.svd(rows, full_matrices=False).Vh[-2:]
    queries, prepared = np.rint(rows.mean(0) + 1e4 * across), ExactSearch(rows)
    prepared.prepare()
    heaps, asked = prepared._heaps(2, 5), search._doubles(queries)
    assert prepared._tree.search(prepared._every, asked, *heaps, 1000.0) == np.inf
    assert np.array_equal(prepared.nearest(queries, 5)[1], brute_force(rows, queries, 5)[1])


def test_no_tree_is_kept_where_it_cannot_prune():
    noise = ExactSearch(np.random.default_rng(0).random((2000, 300), np.float32))
    noise.prepare()
    assert noise._tree is None
