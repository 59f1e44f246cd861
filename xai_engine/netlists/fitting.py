"""From labelled designs to a model."""

from collections.abc import Sequence

import numpy as np

from xai_engine.effectiveness import DEFAULT_METRIC, metric_named
from xai_engine.netlists.datasets import Design
from xai_engine.netlists.lessons import Lesson, lessons_from
from xai_engine.netlists.model import NetlistModel, Taught, samples_of, voters_of
from xai_engine.netlists.properties import as_scores, views
from xai_engine.netlists.synthetic.folders import synthetic_designs
from xai_engine.netlists.training import fit_flows
from xai_engine.progress import progress_bar

DEMO_SOURCE = "synthetic netlists with made-up Trojans"
_FAMILIAR = 0.999


def fit(
    designs: Sequence[Design] | None = None,
    source: str = DEMO_SOURCE,
    *,
    classic: bool = False,
    unexplainable: bool = True,
    metric: str = DEFAULT_METRIC,
    seed: int = 0,
    practice: bool = True,
    shown: bool = False,
) -> NetlistModel:
    """Without `designs`, the synthetic demo. `practice` adds made-up Trojans to learn from."""
    metric = metric_named(metric)
    taught = (
        list(synthetic_designs(hosts=12, infected=3, seed=seed)) if designs is None else designs
    )
    lessons = lessons_from(taught, classic, practice, seed)
    model = fit_lessons(lessons, source, classic, unexplainable, metric, seed, shown)
    model.synthetic = designs is None
    model.familiar_within = float(np.quantile(model.held_out_support()[1], _FAMILIAR))
    return model


def fit_lessons(
    lessons: Sequence[Lesson],
    source: str,
    classic: bool,
    unexplainable: bool = True,
    metric: str = DEFAULT_METRIC,
    seed: int = 0,
    shown: bool = False,
) -> NetlistModel:
    """For fitting many models on parts of one data set, which is then measured only once."""
    chosen = views(classic, unexplainable)
    with progress_bar("Training", len(chosen), shown) as bar:
        fitted = fit_flows(lessons, chosen, classic, seed, bar.update)
    designs = [lesson.design for lesson in lessons if lesson.design]
    gates, scores = samples_of(designs, fitted.values), as_scores(fitted.log_odds)
    return NetlistModel(
        source,
        training=gates,
        held_out=gates,
        voters=voters_of(fitted.flows, scores, gates.labels, metric),
        designs=[Taught(name=d.name, host=d.host, gates=len(d.circuit)) for d in designs],
        classic=classic,
        synthetic=False,
        practised=len(lessons) > len(designs),
    )
