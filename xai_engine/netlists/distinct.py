"""Most gates measure exactly like some other gate, and need to be dealt with only once."""

import numpy as np

from xai_engine.arrays import Array
from xai_engine.samples import case_numbers


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The first of each set of equal rows, and for every row the number of its set."""
    numbers = case_numbers(rows)
    return np.unique(numbers, return_index=True)[1], numbers
