"""Claims about SHAP values. They are estimates, so they are held to a tolerance."""

from benchmarks.audit.tables.claims.shared import claim, columns, has, holdings
from benchmarks.audit.tables.scene import Scene
from knowledgebase.facts import Bars

POINTS, SHARE = 4.0, 0.25
"""A figure may be off by so many points, plus that share of its size."""

_BY = "By the estimated SHAP values[ of these rows][ of <count> of these rows, drawn at random], "
_OUTPUT = (
    "{the share of the vote for|your model's probability of|how often your model answers} "
    "[<class>][the predicted class]"
)
_ITEM = "<column>[ = <cell>] (<points> point[s])"

type Points = dict[str, float]


def _slack(points: float) -> float:
    return POINTS + SHARE * abs(points)


def _reference(s: Scene, drawn: int | None, measure: str, label: str | None) -> Points:
    decider = s.truth.decider
    wanted = "the share" if decider.votes else "your model's" if decider.has_shares else "how"
    if not measure.startswith(wanted) or (drawn or 0) >= len(s.subject):
        raise ValueError("something else was measured")
    return s.subject.influence(label)


def _is_charted(s: Scene, bar: str, figure: str, reference: Points, name: str) -> bool:
    """A chart must show the same figure."""
    bars = [b for e in s.exhibits if isinstance(e, Bars) and "SHAP" in e.caption for b in e.bars]
    for shown, length, text in bars:
        if (shown, text) == (bar, figure):
            s.truth.gaps.setdefault((s.subject, name, reference[name]), 100 * length)
            return True
    return False


def _figures_fit(s: Scene, reference: Points, named: list[list[str]]) -> bool:
    for name, cell, figure, *_ in named:
        shown = 0.25 if figure == "under 1" else float(figure)
        if (
            bool(cell) != (len(s.subject) == 1)
            or (cell and not has(s.subject, name, cell))
            or not _is_charted(s, f"{name} = {cell}" if cell else name, figure, reference, name)
            or (name == s.truth.setup.unused and shown != 0)
            or abs(shown - reference[name]) > _slack(reference[name])
        ):
            return False
    return True


def _lead(names: list[str], sizes: Points) -> bool:
    """Whether no column that comes later, or is left out, is clearly ahead."""
    return all(
        sizes[name] >= size - _slack(size)
        for at, name in enumerate(names)
        for other, size in sizes.items()
        if other not in names[: at + 1]
    )


def _push(s: Scene, names: list[str], reference: Points, is_for: bool) -> bool:
    sizes = {name: points if is_for else -points for name, points in reference.items()}
    return _lead(names, sizes) and s.truth.setup.unused not in names


def _ranked(s: Scene, names: list[str], reference: Points, side: str) -> bool:
    sizes = {name: abs(points) for name, points in reference.items()}
    if side == "least":
        return _lead(names, {name: -size for name, size in sizes.items()})
    return _lead(names, sizes) and s.truth.setup.unused not in names


@claim(
    f"{_BY}{_OUTPUT} is {{raised|lowered}} most by <text>[, and {{raised|lowered}} most by <text>]."
)
def pushes(s: Scene, *values: str) -> bool:
    reference = _reference(s, *values[:3])
    for verb, listing in (values[3:5], values[5:]):
        named = s.items(_ITEM, listing or "")
        if not (
            _figures_fit(s, reference, named)
            and all(figure.startswith("+" if verb == "raised" else "-") for *_, figure in named)
            and _push(s, [name for name, *_ in named], reference, verb == "raised")
        ):
            return False
    return True


@claim("What speaks most {for|against} <class> is <text>.")
def pushes_plainly(s: Scene, side: str, label: str, listing: str) -> bool:
    return _push(s, holdings(s, listing).named, s.subject.influence(label), side == "for")


@claim(f"{_BY}the column[s] that move[s] {_OUTPUT} {{most|least}}[ on average] {{is|are}} <text>.")
def ranking(s: Scene, *values: str) -> bool:
    reference, named = _reference(s, *values[:3]), s.items(_ITEM, values[5])
    names = [name for name, *_ in named]
    return _figures_fit(s, reference, named) and _ranked(s, names, reference, values[3])


@claim("What matters {most|least} [here][for <class>] is <text>.")
def ranking_plainly(s: Scene, side: str, label: str | None, listing: str) -> bool:
    return _ranked(s, columns(s, listing).named, s.subject.influence(label), side)


@claim(f"{_BY}<text> of the <count> columns in moving {_OUTPUT}.")
def places(s: Scene, drawn: int | None, listing: str, width: int, *output: str) -> bool:
    reference = _reference(s, drawn, *output)
    named = s.items(f"{_ITEM} comes <ordinal>", listing)
    sizes = sorted(map(abs, reference.values()), reverse=True)
    return (
        width == len(sizes)
        and _figures_fit(s, reference, named)
        and all(
            abs(abs(reference[name]) - sizes[place - 1]) <= _slack(sizes[place - 1])
            for name, *_, place in named
        )
    )


@claim(f"{_BY}no column moves {_OUTPUT} by as much as half a point.")
def nothing(s: Scene, *values: str) -> bool:
    return all(abs(points) <= _slack(points) for points in _reference(s, *values).values())
