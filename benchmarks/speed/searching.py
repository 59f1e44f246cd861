"""The exact case search beside faiss, scikit-learn, NumPy and case-explainer."""

import tracemalloc
from functools import partial

import case_explainer
import faiss
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from benchmarks.speed.races import Peer, Runner, Track
from xai_engine import CaseExplainer
from xai_engine.arrays import Array, Pixels
from xai_engine.handwriting.ink import shifted
from xai_engine.threads import one_blas_thread

K, BATCH = 10, 1000


def _unnested(runner: Runner) -> Runner:
    """scikit-learn runs threads of its own, which BLAS threads inside them would only slow."""

    def run(given: Array) -> object:
        with one_blas_thread:
            return runner(given)

    return run


def _peers(rows: Array, batch: int) -> dict[str, Peer]:
    """All get float32, which is quickest, although its rounding can cost them a neighbour."""
    index, half_lengths = faiss.IndexFlatL2(rows.shape[1]), np.vecdot(rows, rows) / 2
    index.add(rows)

    def with_faiss(blas_from: int, queries: Array) -> object:
        faiss.cvar.distance_compute_blas_threshold = blas_from
        return index.search(queries, K)

    def with_numpy(queries: Array) -> None:
        for start in range(0, len(queries), 250):
            scores = queries[start : start + 250] @ rows.T
            best = np.subtract(half_lengths, scores, out=scores).argpartition(K)[:, :K]
            np.take_along_axis(best, np.take_along_axis(scores, best, 1).argsort(), 1)

    def fitted(algorithm: str) -> Runner:
        jobs = faiss.omp_get_max_threads() if batch > 1 else 1
        return (
            NearestNeighbors(n_neighbors=K, algorithm=algorithm, n_jobs=jobs).fit(rows).kneighbors
        )

    trees = [fitted("kd_tree")] if rows.shape[1] <= 20 else []
    return {
        "faiss": [partial(with_faiss, size) for size in ((0, 2**30) if batch == 1 else (0,))],
        "scikit-learn": [_unnested(fitted("brute")), *trees],
        "NumPy": with_numpy,
    }


def check(ours: CaseExplainer, rows: Array, queries: Array, count: int) -> None:
    """Stop unless a batch, and single queries, find what brute force finds in double precision."""
    some = queries[:count].astype(float)
    every = np.hstack([cdist(some, rows[at : at + 10_000]) for at in range(0, len(rows), 10_000)])
    expected = every.argsort(1, stable=True)[:, :K]
    singly = np.vstack([ours.kneighbors(query[None])[1] for query in queries[:count]])
    if (singly != expected).any() or (ours.kneighbors(queries)[1][:count] != expected).any():
        raise SystemExit("the neighbours differ from those of brute force")


def race_searches(
    track: Track, name: str, rows: Array, queries: Array, targets: tuple[float | None, ...]
) -> None:
    """`targets` are for one query, for a batch, and (if given) against case-explainer."""
    labels, name = np.arange(len(rows)) % 2, f"{name}, {len(rows):,} × {rows.shape[1]}"
    ours = CaseExplainer(K).fit(rows, labels)
    check(ours, rows, queries[:BATCH], 20)
    floats, asked = rows.astype(np.float32, copy=False), queries[:BATCH].astype(np.float32)
    for size, work, target in ((1, "one query", targets[0]), (BATCH, "in a batch", targets[1])):
        inputs = asked.reshape(-1, size, rows.shape[1])
        track.race(f"{name}: {work}", inputs, ours.kneighbors, _peers(floats, size), target, size)
    if len(targets) > 2:
        settings = [
            case_explainer.CaseExplainer(
                floats, labels, K, algorithm="brute", scale_data=False, n_jobs=jobs
            )
            for jobs in {1, faiss.omp_get_max_threads()}
        ]
        theirs = [_unnested(partial(s.explain_instance, predicted_class=0)) for s in settings]
        track.race(
            f"{name}: one sample's precedents",
            asked,
            lambda query: ours.explain(query[None], [0]),
            {"case-explainer": theirs},
            targets[2],
        )


def made_up_table(count: int, columns: int) -> Array:
    """A few hidden causes and noise, seen through number columns and twice as many yes-no ones."""
    random, causes = np.random.default_rng(1), max(3, columns // 10)
    mixing = random.normal(0, causes**-0.5, (causes, columns))
    table = random.normal(size=(count, causes)) @ mixing + random.normal(0, 0.4, (count, columns))
    table[:, columns // 3 :] = table[:, columns // 3 :] > 0.8
    return table.astype(np.float32)


def a_million(track: Track, pictures: Pixels, queries: Pixels) -> str:
    """The cases are the pictures, moved by up to two pixels each way."""
    moves = sorted(np.ndindex(5, 5), key=lambda move: abs(move[0] - 2) + abs(move[1] - 2))
    needed = moves[: -(-(10**6) // len(pictures))]
    rows = np.concatenate([shifted(pictures, down - 2, right - 2) for down, right in needed])
    rows, asked = rows[: 10**6].reshape(-1, 784), queries[:BATCH].reshape(-1, 784)
    started = track.clock()
    ours = CaseExplainer(K).fit(rows, np.arange(len(rows)) % 2)
    building = track.clock() - started
    check(ours, rows, asked, 4)
    one, batch = (track.milliseconds(ours.kneighbors, x) for x in (asked[:, None], [asked]))
    tracemalloc.start()  # slows the build, so it is built again
    again = CaseExplainer(K).fit(rows, np.arange(len(rows)) % 2)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (
        f"{again.n_samples_fit_:,} cases of 784 bytes: built in {building:.1f} s; {one:.2g} ms for "
        f"one query and {batch / BATCH:.2g} ms each in a batch; {kept / 1e6:,.0f} MB kept, with "
        f"a copy of the rows, and {peak / 1e6:,.0f} MB at the peak."
    )
