"""How far each column moves the model's output, as SHAP values."""

from threading import Lock

import numpy as np

from xai_engine.arrays import Array
from xai_engine.tables.columns import Table
from xai_engine.tables.model import TableModel
from xai_engine.tables.selecting import spaced, variants

_MOST_ORDERS, _MOST_ROWS = 8, 200
# shap draws from NumPy's global generator.
_DRAWING = Lock()


def attributions(model: TableModel, table: Table, effort: int | None = None) -> tuple[Array, Array]:
    """The rows that there was time for, and their values as rows x columns x classes.

    A row's values add up to its `model.shares`, less the mean over some training rows.
    """
    import shap  # takes seconds

    effort, steps = effort or model.effort, 2 * len(table.columns) + 1
    usual = int(np.clip(effort // steps // min(2 * len(table), 40), 10, 60))
    rows = spaced(len(table), int(np.clip(effort // (steps * usual), 8, _MOST_ROWS)))
    orders = int(np.clip(effort // (steps * usual * len(rows)), 1, _MOST_ORDERS))
    training = model.training.values
    background = shap.maskers.Independent(training[spaced(len(training), usual)], usual)
    with _DRAWING:
        state = np.random.get_state()
        try:
            explainer = shap.PermutationExplainer(
                lambda values: model.shares(variants(table, values)), background, seed=0
            )
            found = explainer(
                table.values[rows], max_evals=steps * orders, batch_size=steps, silent=True
            )
        finally:
            np.random.set_state(state)
    return rows, np.asarray(found.values)
