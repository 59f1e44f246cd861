"""Claims about a group of rows, and about the table as a whole."""

from collections.abc import Callable

import numpy as np

from benchmarks.audit.figures import Figure, Some
from benchmarks.audit.tables import rows
from benchmarks.audit.tables.claims.shared import claim, columns, is_as_strong, stands_for
from benchmarks.audit.tables.scene import Scene
from xai_engine.arrays import Array

_STATISTICS = {"standard deviation": "std", "minimum": "min", "maximum": "max"}


def _tally_fits(
    s: Scene, listing: str, values: Array, total: int, kind: str = "class", read: Callable = str
) -> bool:
    pattern = f"[<{kind}>][something else] for [<count> (<share>)][{{none|all of them}}]"
    named = [
        (name, total * (word != "none") if word else n, figure)
        for name, n, figure, word in s.items(pattern, listing)
    ]
    return sum(n for _, n, _ in named) == len(values) and all(
        (not name or n == (values == read(name)).sum()) and (not figure or figure.fits(n / total))
        for name, n, figure in named
    )


@claim("Among these <count> rows, I predict <text>.")
def predictions(s: Scene, total: int, listing: str) -> bool:
    return total == len(s.subject) and _tally_fits(s, listing, s.subject.outcome.answers, total)


@claim(
    "Among these <count> rows, the predicted class gets [<share> of the vote][a probability of "
    "<share>] on average."
)
def mean_strength(s: Scene, total: int, *strength: Figure | None) -> bool:
    outcome = s.subject.outcome
    won = outcome.shares[outcome.answers[:, None] == np.array(s.truth.decider.classes)]
    return total == len(won) and is_as_strong(s, won.mean(), *strength)


@claim(
    "The true labels of [these rows][{the rows of my table}][the <count> that have one] are <text>."
)
def labels(s: Scene, own: str | None, count: int | None, listing: str) -> bool:
    every = s.truth.own.labels if own else s.subject.labels
    given = every[every != ""]
    return (count or len(every)) == len(given) and _tally_fits(s, listing, given, len(given))


@claim("These rows have no labels.")
def no_labels(s: Scene) -> bool:
    return not any(s.subject.labels)


@claim("There {is|are} <count> such row[s], <share> of the table.")
def count(s: Scene, _: str, size: int, figure: Figure) -> bool:
    return size == len(s.subject) and figure.fits(size / len(s.subject.source.cells))


@claim("That table has <count> row[s].")
def size(s: Scene, total: int) -> bool:
    return total == len(s.subject.source.cells)


@claim("In these rows, <column> has <text>[; it is missing in <count> row[s]].")
def statistics(s: Scene, name: str, listing: str, missing: int | None) -> bool:
    column = s.subject.cells[name]
    named = s.items("a {mean|median|minimum|maximum|standard deviation} of <cell>", listing)
    return (missing or 0) == column.isna().sum() and all(
        stands_for(column, figure, column.agg(_STATISTICS.get(kind, kind)))
        for kind, figure in named
    )


@claim("In these rows, <column> is <text>[; it is missing in <count> row[s]].")
def categories(s: Scene, name: str, listing: str, missing: int | None) -> bool:
    column = s.subject.cells[name]
    return (missing or 0) == column.isna().sum() and _tally_fits(
        s, listing, column.dropna(), len(column), "cell", lambda text: rows.value(column, text)
    )


@claim("None of these rows has a value for <column>.")
def no_values(s: Scene, name: str) -> bool:
    return bool(s.subject.cells[name].isna().all())


@claim(
    "<count> of them {has|have} values unlike those in my table, so do not rely on [its "
    "prediction][their predictions]."
)
def strange(s: Scene, count: int, _: str) -> bool:
    return count == (s.change or s.subject).strange.any(axis=1).sum()


@claim(
    "My table has <count> rows and <count> column[s], from which I predict <text>; <count> are "
    "training rows, and <count> {was|were} held out for measuring."
)
def overview(s: Scene, total: int, width: int, target: str, taught: int, held: int, _: str) -> bool:
    own = s.truth.own
    sizes = *own.cells.shape, len(s.truth.training), own.tested.sum()
    return (total, width, taught, held) == sizes and target == s.truth.setup.example.target


@claim("The column[s are][ is] <text>.")
def every_column(s: Scene, listing: str) -> bool:
    return columns(s, listing).fits(s.truth.columns)


@claim("The classes I know are <text>.")
def classes(s: Scene, listing: str) -> bool:
    return Some([c for (c,) in s.items("<class>", listing)]).fits(s.truth.decider.classes)


@claim("The name of my data set is “<text>”.")
def source(s: Scene, name: str) -> bool:
    return name == s.truth.setup.given.path.name


@claim("<count> of the held-out rows are training rows too, and are left out.")
def copies(s: Scene, count: int) -> bool:
    return count == len(s.truth.setup.held_out.cells) - s.truth.own.tested.sum()


@claim('"<column>" was never "<text>" in training.')
def unseen(s: Scene, name: str, word: str) -> bool:
    return s.subject.cells[name].eq(word).any() and not s.truth.training[name].eq(word).any()
