"""SHAP values again, without the shap library and against many more training rows."""

import numpy as np
import pandas as pd

from benchmarks.audit.tables.truth import Truth
from xai_engine.arrays import Array

WALKS, MOST_ROWS, FEWEST_WALKS = 2000, 80, 50


def estimate(truth: Truth, cells: pd.DataFrame) -> tuple[Array, Array]:
    """Some of the rows, and their values as rows x columns x classes.

    Each walk starts at a training row and takes on the row's cells one by one, in random order.
    For one row, every training row is a start equally often.
    """
    random, training, width = np.random.default_rng(1), truth.training, cells.shape[1]
    rows = random.permutation(len(cells))[:MOST_ROWS]
    walks = max(FEWEST_WALKS, WALKS // len(rows))
    if len(rows) == 1:
        walks = -(-walks // len(training)) * len(training)
    starts = np.resize(random.permutation(len(training)), walks * len(rows))
    ends = len(training) + rows.repeat(walks)
    turns = random.random((len(starts), width)).argsort(1)
    picks = np.where(
        turns[:, None] < np.arange(width + 1)[:, None], ends[:, None, None], starts[:, None, None]
    ).reshape(-1, width)
    pool = pd.concat([training, cells], ignore_index=True)
    # A step that swaps a cell for an equal one need not be run.
    codes = np.stack([pool[name].factorize()[0] for name in pool], 1)
    moves = np.diff(np.take_along_axis(codes, picks, 0), axis=0, prepend=-2).any(1)
    steps = {name: pool[name].iloc[picks[moves, at]].array for at, name in enumerate(pool)}
    shares = truth.decider.run(pd.DataFrame(steps).astype(pool.dtypes)).shares[moves.cumsum() - 1]
    gains = np.diff(shares.reshape(len(starts), width + 1, -1), axis=1)
    values = np.take_along_axis(gains, turns[..., None], 1)
    return rows, values.reshape(len(rows), walks, width, -1).mean(1)
