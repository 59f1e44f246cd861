"""Training the flows of a table."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from xai_engine.arrays import Array, Mask
from xai_engine.effectiveness import DEFAULT_METRIC, metric_named
from xai_engine.errors import InputError
from xai_engine.progress import progress_bar
from xai_engine.properties import RAW
from xai_engine.samples import case_numbers
from xai_engine.splitting import checked_classes, held_out_cases
from xai_engine.spreading import spread
from xai_engine.tables.columns import Table
from xai_engine.tables.encoding import Encoding
from xai_engine.tables.flows import (
    Blend,
    Encoded,
    Linear,
    TableFlow,
    fit_learner,
    flow_of,
    scores_of,
    voters_of,
)
from xai_engine.tables.grouping import Group, Rehearsal
from xai_engine.tables.learners import Trees
from xai_engine.tables.names import find, listed, quoted
from xai_engine.voters import Voters

FEWEST_ROWS, MOST_PROPERTIES = 20, 100
_SHARE, _MOST_HELD_OUT = 0.2, 10_000
_MOST_TAUGHT = 300_000
_NAMED_IN_FULL = 4


@dataclass(frozen=True)
class Settings:
    groups: Mapping[str, Sequence[str | int]] | None = None
    """The user's properties, by name. None has them found."""
    with_raw: bool = True
    metric: str = DEFAULT_METRIC
    seed: int = 0
    verbose: bool = False


@dataclass(frozen=True)
class Fitted:
    voters: Voters[TableFlow]
    encoding: Encoding
    held: Mask
    rehearsed: Array
    """Some training rows, and whether a flow that was not trained on each got it wrong."""
    rehearsed_wrong: Mask


def column_number(name: str | int, table: Table) -> int:
    place = find(name, table.names) if isinstance(name, str) else name
    if place is None or not 0 <= place < len(table.columns):
        raise InputError(
            f"no column in use is called {quoted(name)}; they are {listed(table.names)}"
        )
    return place


def fit_voters(table: Table, labels: Array, settings: Settings, held: Mask | None = None) -> Fitted:
    """`held` marks the rows to keep out of training, where the user has chosen them."""
    metric, classes = metric_named(settings.metric), checked_classes(labels)
    given = None if settings.groups is None else _given_groups(settings.groups, table)
    if len(table) < FEWEST_ROWS:
        raise InputError(f"holds {len(table)} rows; training needs at least {FEWEST_ROWS}")
    held = _held_out(table.values, labels, settings.seed) if held is None else held
    numbers = np.searchsorted(classes, labels)
    if np.count_nonzero(np.bincount(numbers) >= 2) < 2:
        raise InputError("training needs at least two classes of two rows or more")
    order = np.random.default_rng(settings.seed).permutation(np.flatnonzero(~held))[:_MOST_TAUGHT]
    taught, answers = table[order], numbers[order]
    with _steady():
        encoding = Encoding.fit(taught, answers)
        rehearsal = Rehearsal(encoding, taught.values, answers, len(classes))
        # One column is its own property, and there is nothing more for a raw flow to see.
        with_raw = settings.with_raw and len(table.columns) > 1
        groups = given or _named(rehearsal.groups(with_raw, metric), table.names)
    groups |= {RAW: tuple(range(len(table.columns)))} if with_raw else {}
    shared = (rehearsal.blend, encoding, taught.values, answers, len(classes))
    flows = []
    with progress_bar("Training the flows", len(groups), settings.verbose) as bar:
        for name, learners in zip(groups, spread(_learners, groups.values(), *shared), strict=True):
            flows.append(flow_of(name, groups[name], table.names, rehearsal.blend, learners))
            bar.update()
    scores = scores_of(flows, encoding, table.values[held])
    voters = voters_of(classes, flows, encoding, scores, numbers[held], metric)
    wrong = rehearsal.raw.argmax(1) != rehearsal.truth
    return Fitted(voters, encoding, held, order[rehearsal.rows], wrong)


@contextmanager
def _steady() -> Iterator[None]:
    """On one thread, so that the result is the same on any number of cores."""
    from sklearn.exceptions import ConvergenceWarning

    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


def _learners(
    columns: Group, blend: Blend, encoding: Encoding, values: Array, labels: Array, classes: int
) -> dict[str, Linear | Trees]:
    rows = Encoded(encoding, values)
    with _steady():
        return {kind: fit_learner(kind, columns, rows, labels, classes) for kind in blend}


def are_copies(values: Array) -> bool:
    """Whether equal rows must be copies. With few possible rows, they recur by chance."""
    possible = sum(np.log(len(np.unique(cells[:20_000]))) for cells in values.T)
    return bool(possible > 2 * np.log(len(values)) + 3)


def _held_out(values: Array, labels: Array, seed: int) -> Mask:
    cases = case_numbers(values) if are_copies(values) else np.arange(len(values))
    held = held_out_cases(cases, labels, min(_SHARE, _MOST_HELD_OUT / len(values)), seed, 1)
    if not held.any():
        raise InputError("holds too few different rows to keep some back for measuring")
    return held


def _given_groups(groups: Mapping[str, Sequence[str | int]], table: Table) -> dict[str, Group]:
    if not 0 < len(groups) <= MOST_PROPERTIES:
        raise InputError(f"a table takes from 1 to {MOST_PROPERTIES} properties")
    found = {}
    for name, columns in groups.items():
        if not columns or str(name) == RAW:
            raise InputError(
                f"the property {quoted(name)} needs columns, and a name other than raw"
            )
        columns = [columns] if isinstance(columns, str) else columns
        found[str(name)] = tuple(dict.fromkeys(column_number(c, table) for c in columns))
    return found


def _named(groups: Sequence[Group], names: Sequence[str]) -> dict[str, Group]:
    """A large group is named after its leading column, and two that few other groups have."""
    uses, named = Counter(at for group in groups for at in group), dict[str, Group]()
    for group in groups:
        parts = [names[at] for at in group]
        if len(group) > _NAMED_IN_FULL:
            telling = [group[0], *sorted(group[1:], key=uses.__getitem__)[:2]]
            parts = [*(names[at] for at in group if at in telling), f"{len(group) - 3} more"]
        title = " + ".join(parts)
        named[f"{title} ({len(named) + 1})" if title in (*named, RAW) else title] = group
    return named
