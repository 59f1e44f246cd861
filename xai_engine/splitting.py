"""Setting samples aside, so that effectiveness and error rates come from unseen ones."""

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.errors import InputError
from xai_engine.samples import case_numbers

FEWEST_PER_CLASS = 5
MOST_CLASSES = 500
_SHARE, _MOST = 0.15, 5000


def checked_classes(labels: Array) -> Array:
    classes = np.unique(labels)
    if len(classes) < 2:
        only = f"only the class {str(classes[0])!r}" if len(classes) else "no samples"
        raise InputError(f"the data holds {only}; training needs at least two classes")
    if len(classes) > MOST_CLASSES:
        raise InputError(f"the data holds {len(classes):,} classes; the limit is {MOST_CLASSES}")
    return classes


def held_out_rows(values: Array, labels: Array, seed: int) -> Mask:
    share = min(_SHARE, _MOST / max(len(values), 1))
    return held_out_cases(case_numbers(values), labels, share, seed, FEWEST_PER_CLASS)


def held_out_cases(case_of: Array, labels: Array, share: float, seed: int, fewest: int) -> Mask:
    """A like share of each class. Copies of one sample all go to the same side."""
    classes, random, chosen = checked_classes(labels), np.random.default_rng(seed), []
    for label in classes:
        cases = np.unique(case_of[labels == label])
        if len(cases) < fewest:
            raise InputError(
                f"the class {str(label)!r} has too few different samples ({len(cases)}); "
                f"each class needs at least {fewest}"
            )
        size = min(max(2, round(share * len(cases))), len(cases) // 2)
        chosen.append(random.permutation(cases)[:size])
    held_out = np.isin(case_of, np.concatenate(chosen))
    if len(np.unique(labels[~held_out])) < len(classes):
        raise InputError("the same samples stand under several classes, leaving one with none")
    return held_out
