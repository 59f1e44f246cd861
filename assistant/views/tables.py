"""Tables that the terminal and the page share."""

import pandas as pd

from knowledgebase.wording import CHARACTERS, Words, percent
from xai_engine.evaluation import Evaluation
from xai_engine.explanation import Explanation


def _share(value: float | None) -> str:
    return "not known" if value is None else percent(value, fine=True)


def matrix(e: Explanation, w: Words = CHARACTERS) -> pd.DataFrame:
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
    return pd.DataFrame(rows, columns=["flow", "vote", e.metric, "X", "WE", "confidence", "Ex"])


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
        {"trained on, which flatters every figure": f"{scored.trained_on:,} of the samples"}
        if scored.trained_on
        else {}
    )


def _figure(accuracy: float | None) -> str:
    return "no such flow" if accuracy is None else f"{accuracy:.2%}"


def by_class(scored: Evaluation) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "class": score.label,
            "samples": score.samples,
            "recall": _share(score.recall.value),
            "false answers": f"{score.fdr.count} of {score.fdr.total}",
            "FDR": _share(score.fdr.value),
            "95% interval": " to ".join(map(_share, score.fdr.interval or ())),
            "really": ", ".join(f"{c} ×{n}" for c, n in list(score.mistaken.items())[:3]),
        }
        for score in scored.classes
    )


def by_flow(scored: Evaluation, w: Words) -> pd.DataFrame:
    """Each flow's effectiveness for each class."""
    rows = [
        [
            w.voter(flow.property),
            f"{round(flow.explainability, 2):g}",
            _share(flow.accuracy),
            *(f"{figure:.2f}" for figure in flow.effectiveness.values()),
        ]
        for flow in scored.flows
    ]
    return pd.DataFrame(
        rows, columns=["flow", "its X", "accuracy", *(c.label for c in scored.classes)]
    )


def confusion(scored: Evaluation) -> pd.DataFrame:
    labels = [score.label for score in scored.classes]
    table = pd.DataFrame(scored.confusion, columns=labels).astype(str).replace("0", "·")
    table.insert(0, "true class", labels, allow_duplicates=True)
    return table


def calibration(scored: Evaluation) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "chance of being right": f"{band.low:.0%} to {band.high:.0%}",
            "samples": band.right.total,
            "mean estimate": _share(band.chance_right),
            "really right": _share(band.right.value),
        }
        for band in scored.calibration
    )


def worst_mistakes(scored: Evaluation) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "sample": mistake.id,
            "true class": mistake.label,
            "answer": mistake.prediction,
            "share of the vote": _share(mistake.confidence),
            "chance of being right": _share(mistake.chance_right),
        }
        for mistake in scored.worst_mistakes
    ).drop(columns=[] if scored.flows else "share of the vote", errors="ignore")


def evaluation_tables(scored: Evaluation, w: Words) -> dict[str, pd.DataFrame]:
    every = {
        "Confusion matrix (answers in columns)": confusion(scored),
        "By class": by_class(scored),
        f"Effectiveness of each flow by class ({scored.metric})": by_flow(scored, w),
        "Calibration": calibration(scored),
    }
    return {title: table for title, table in every.items() if len(table)}
