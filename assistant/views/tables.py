"""Tables that the terminal and the page share."""

from collections.abc import Iterable

from knowledgebase.facts import Sheet
from knowledgebase.wording import CHARACTERS, Words, percent
from xai_engine.evaluation import Evaluation
from xai_engine.explanation import Explanation


def _sheet(caption: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> Sheet:
    return Sheet(caption, tuple(header), tuple(tuple(map(str, row)) for row in rows))


def _share(value: float | None) -> str:
    return "not known" if value is None else percent(value, fine=True)


def matrix(e: Explanation, w: Words = CHARACTERS) -> Sheet:
    """The explainability matrix: each flow's vote, under the totals of the class it chose."""
    rows = []
    for candidate in e.candidates:
        totals = [
            f"{candidate.weight:.3f}",
            *map(_share, (candidate.confidence, candidate.explainability)),
        ]
        for vote in sorted(e.votes, key=lambda vote: -vote.effectiveness):
            if vote.vote == candidate.label:
                own = [f"{vote.effectiveness:.3f}", f"{round(vote.explainability, 2):g}"]
                rows.append([w.voter(vote.property), vote.vote, *own, *totals])
                totals = [""] * len(totals)
    header = "flow", "vote", e.metric, "X", "WE", "confidence", "Ex"
    return _sheet("Explainability matrix", header, rows)


def summary(scored: Evaluation) -> dict[str, str]:
    low, high = map(_share, scored.accuracy_interval or (None, None))
    caught = scored.errors_among_least_sure
    of_the_vote = {
        "explainable flows alone": _figure(scored.accuracy_explainable_only),
        "raw flow alone": _figure(scored.accuracy_unexplainable_only),
        "mean explainability": _share(scored.explainability),
    }
    of_the_chance = {
        "calibration error of the chance of being right": _figure(scored.calibration_error),
        "errors among the least sure 2%": f"{caught.count} of {caught.total}",
    }
    return {
        "samples": f"{scored.samples:,}",
        "accuracy": f"{scored.accuracy:.2%} (95% interval {low} to {high})",
        **(of_the_vote if scored.flows else {}),
        "mean correspondence": _share(scored.correspondence),
        "imbalance ratio of the training data": f"{scored.imbalance_ratio:.2f}",
        **(of_the_chance if scored.calibration else {}),
        "marked unfamiliar": _share(scored.unfamiliar),
    } | (
        {"in the training data too, which can flatter": f"{scored.trained_on:,} of the samples"}
        if scored.trained_on
        else {}
    )


def _figure(accuracy: float | None) -> str:
    return "no such flow" if accuracy is None else f"{accuracy:.2%}"


def by_class(scored: Evaluation) -> Sheet:
    header = "class", "samples", "recall", "false answers", "FDR", "95% interval", "really"
    rows = [
        [
            score.label,
            score.samples,
            _share(score.recall.value),
            f"{score.fdr.count} of {score.fdr.total}",
            _share(score.fdr.value),
            " to ".join(map(_share, score.fdr.interval or ())),
            ", ".join(f"{c} ×{n}" for c, n in list(score.mistaken.items())[:3]),
        ]
        for score in scored.classes
    ]
    return _sheet("By class", header, rows)


def by_flow(scored: Evaluation, w: Words) -> Sheet:
    header = "flow", "its X", "accuracy", *(score.label for score in scored.classes)
    rows = [
        [
            w.voter(flow.property),
            f"{round(flow.explainability, 2):g}",
            _share(flow.accuracy),
            *(f"{figure:.2f}" for figure in flow.effectiveness.values()),
        ]
        for flow in scored.flows
    ]
    return _sheet(f"Effectiveness of each flow by class ({scored.metric})", header, rows)


def confusion(scored: Evaluation) -> Sheet:
    labels = [score.label for score in scored.classes]
    rows = [
        [label, *(count or "·" for count in counts)]
        for label, counts in zip(labels, scored.confusion, strict=True)
    ]
    return _sheet("Confusion matrix (answers in columns)", ["true class", *labels], rows)


def calibration(scored: Evaluation) -> Sheet:
    header = "chance of being right", "samples", "mean estimate", "really right"
    rows = [
        [
            f"{band.low:.0%} to {band.high:.0%}",
            band.right.total,
            _share(band.chance_right),
            _share(band.right.value),
        ]
        for band in scored.calibration
    ]
    return _sheet("Calibration", header, rows)


def worst_mistakes(scored: Evaluation) -> Sheet:
    voted = bool(scored.flows)
    header = ["sample", "true class", "answer", *["share of the vote"] * voted]
    rows = [
        [m.id, m.label, m.prediction, *[_share(m.confidence)] * voted, _share(m.chance_right)]
        for m in scored.worst_mistakes
    ]
    return _sheet("Worst mistakes", [*header, "chance of being right"], rows)


def evaluation_tables(scored: Evaluation, w: Words) -> dict[str, Sheet]:
    every = confusion(scored), by_class(scored), by_flow(scored, w), calibration(scored)
    return {sheet.caption: sheet for sheet in every if sheet.rows}
