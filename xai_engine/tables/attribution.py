"""How far each column moves the model's output, as SHAP values."""

from collections.abc import Callable
from threading import Lock

import numpy as np

from xai_engine.arrays import Array
from xai_engine.tables.columns import Table
from xai_engine.tables.model import TableModel
from xai_engine.tables.selecting import spaced, variants

_MOST_PASSES, _MOST_ROWS = 12, 40
# shap draws from NumPy's global generator.
_DRAWING = Lock()


def _one_pass(run: Callable[[Array], Array], row: Array, background: Array, seed: int) -> Array:
    """Through the columns in one random order, and back."""
    import shap  # takes seconds

    steps, masker = 2 * len(row) + 1, shap.maskers.Independent(background, len(background))
    with _DRAWING:
        state = np.random.get_state()
        try:
            explainer = shap.PermutationExplainer(run, masker, seed=seed)
            found = explainer(row[None], max_evals=steps, batch_size=steps, silent=True)
        finally:
            np.random.set_state(state)
    return np.asarray(found.values[0])


def attributions(model: TableModel, table: Table, effort: int | None = None) -> tuple[Array, Array]:
    """The rows that there was time for, and their values as rows x columns x classes.

    A row's values add up to its `model.shares`, less the mean over some training rows.
    """
    walks = (effort or model.effort) // (2 * len(table.columns) + 1)
    rows = spaced(len(table), int(np.clip(walks // 10, 8, 200 if effort else _MOST_ROWS)))
    passes = max(1, min(walks // 10, _MOST_PASSES) // len(rows))
    size = int(np.clip(walks // (passes * len(rows)), 10, 60))
    # Each pass has training rows of its own, evenly spread over the model's answers. Sharing them
    # would give every pass the same error.
    ranked = np.argsort(model.answers[: len(model.training)], kind="stable")
    count = passes * len(rows)
    picks = np.linspace(0, len(ranked), size * count, endpoint=False).astype(int)
    backgrounds = ranked[picks].reshape(size, count).T

    def run(values: Array) -> Array:
        return model.shares(variants(table, values))

    found = [
        _one_pass(run, table.values[rows[at // passes]], model.training.values[background], at)
        for at, background in enumerate(backgrounds)
    ]
    return rows, np.reshape(found, (len(rows), passes, *found[0].shape)).mean(1)
