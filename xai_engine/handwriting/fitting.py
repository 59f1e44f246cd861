"""Training a model of handwritten characters."""

from collections.abc import Iterator, Sequence

import numpy as np

from xai_engine.arrays import Array, Mask, Pixels
from xai_engine.effectiveness import DEFAULT_METRIC, metric_named
from xai_engine.errors import InputError
from xai_engine.families import family_named
from xai_engine.flows import scores_of
from xai_engine.handwriting.familiarity import Familiarity
from xai_engine.handwriting.form import Form
from xai_engine.handwriting.model import HandwritingModel
from xai_engine.handwriting.rebuilding import explainabilities
from xai_engine.handwriting.styles import with_other_styles
from xai_engine.handwriting.training import Plan, train_flows
from xai_engine.handwriting.voters import PictureVoters, Recipe
from xai_engine.properties import Property
from xai_engine.samples import Dataset, Samples
from xai_engine.splitting import held_out_rows
from xai_engine.spooling import chosen_rows, spooled

_MOST_AT_ONCE = 100_000


def fit_voters(
    pixels: Pixels,
    labels: Array,
    properties: Sequence[Property],
    recipe: Recipe,
    metric: str,
    verbose: bool,
) -> tuple[PictureVoters, Mask]:
    """The voters, and which samples were held out."""
    _, metric = family_named(recipe.family), metric_named(metric)
    held = held_out_rows(pixels, labels, recipe.seed)
    classes, numbers = np.unique(labels, return_inverse=True)
    count = int((~held).sum())
    taught, numbers_taught = _taught(pixels, numbers, ~held, classes, recipe.seed)
    measured = explainabilities(properties, taught[:count], pixels[held], verbose)
    flows = train_flows(
        properties,
        recipe.family,
        taught,
        numbers_taught,
        Plan.for_size(count, recipe.epochs),
        recipe.seed,
        "Training the flows" if verbose else None,
    )
    for flow, explainability in zip(flows, measured, strict=True):
        flow.explainability = explainability
    scores = scores_of(flows, pixels[held])
    return PictureVoters(classes, flows, scores, numbers[held], metric), held


def _taught(
    pixels: Pixels, numbers: Array, training: Mask, classes: Array, seed: int
) -> tuple[Pixels, Array]:
    """The training samples and, after them, their copies in other styles."""
    labels, rows = [numbers[training]], np.flatnonzero(training)

    def parts() -> Iterator[Pixels]:
        yield from chosen_rows(pixels, training)
        for some in np.array_split(rows, -(-len(rows) // _MOST_AT_ONCE)):
            styled, styled_labels = with_other_styles(pixels[some], numbers[some], classes, seed)
            labels.append(styled_labels[len(some) :])
            yield styled[len(some) :]

    return spooled(parts()), np.concatenate(labels)


def fit_model(
    data: Dataset,
    properties: Sequence[Property],
    recipe: Recipe,
    metric: str = DEFAULT_METRIC,
    verbose: bool = False,
) -> HandwritingModel:
    if (samples := data.train) is None:
        raise InputError("holds only a test split, and nothing is fitted on that")
    voters, held = fit_voters(samples.values, samples.labels, properties, recipe, metric, verbose)
    values = spooled(chosen_rows(samples.values, ~held))
    training, held_out = Samples(values, samples.labels[~held], samples.ids[~held]), samples[held]
    form = Form() if data.from_pictures else Form.of(training.values)
    some = training.subset(_MOST_AT_ONCE, recipe.seed)
    numbers = np.searchsorted(voters.classes, some.labels)
    taught, _ = with_other_styles(some.values, numbers, voters.classes, recipe.seed)
    plan = Plan.for_size(len(training), recipe.epochs)
    familiarity = Familiarity.fit(taught, held_out.values, form, plan, recipe.seed, verbose)
    return HandwritingModel(
        data.name, voters, training, held_out, form=form, familiarity=familiarity, recipe=recipe
    )
