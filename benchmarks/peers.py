"""Our explanations beside LIME's and SHAP's, each reduced to its three leading reasons.

For LIME and SHAP a reason is a 4 x 4 patch that the raw flow relies on. For us it is a property.
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import cache, partial
from statistics import median

import numpy as np
import pandas as pd
from lime.lime_image import LimeImageExplainer
from scipy.special import softmax
from shap import KernelExplainer

from xai_engine.arrays import Array, Pixels
from xai_engine.families.network import Network
from xai_engine.handwriting.counterfactuals import find_flip
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.handwriting.form import Seen
from xai_engine.handwriting.model import HandwritingModel
from xai_engine.storage import load_model

REASONS, PERTURBATIONS = 3, 1000
PATCHES = np.arange(49).reshape(7, 7).repeat(4, 0).repeat(4, 1)
type Explainer = Callable[[Pixels, int], frozenset[object]]


_in_torch = cache(Network.in_torch)


def raw_chances(model: HandwritingModel, pictures: Array) -> Array:
    """In torch, which is the quickest way to run a thousand pictures through one network."""
    grey = pictures[:, None].astype(np.float32) / 255
    return softmax(_in_torch(model.voters.flows[-1].network)(grey), axis=1)


def ours(model: HandwritingModel, pixels: Pixels, seed: int) -> frozenset[object]:
    (e,) = model.explain([Seen(pixels)], ["sample"])
    clear = {vote.property for vote in e.votes if vote.explainability == 1}
    return frozenset([name for name in e.candidates[0].properties if name in clear][:REASONS])


def lime(model: HandwritingModel, pixels: Pixels, seed: int) -> frozenset[object]:
    found = LimeImageExplainer(random_state=seed).explain_instance(
        pixels,
        lambda pictures: raw_chances(model, pictures[..., 0]),
        hide_color=0,
        top_labels=1,
        num_samples=PERTURBATIONS,
        batch_size=PERTURBATIONS,
        segmentation_fn=lambda picture: PATCHES,
    )
    weights = sorted(found.local_exp[found.top_labels[0]], key=lambda pair: -pair[1])
    return frozenset(patch for patch, _ in weights[:REASONS])


def shap(model: HandwritingModel, pixels: Pixels, seed: int) -> frozenset[object]:
    np.random.seed(seed)
    answer, inked = raw_chances(model, pixels[None]).argmax(), np.unique(PATCHES[pixels > 0])

    def chance(kept: Array) -> Array:
        every = np.ones((len(kept), PATCHES.max() + 1))
        every[:, inked] = kept
        return raw_chances(model, pixels * every[:, PATCHES])[:, answer]

    explainer = KernelExplainer(chance, np.zeros((1, len(inked))))
    values = explainer.shap_values(np.ones(len(inked)), nsamples=PERTURBATIONS, silent=True)
    return frozenset(inked[np.argsort(-values)[:REASONS]].tolist())


def changes_without_patches(
    model: HandwritingModel, pixels: Pixels, patches: frozenset[object]
) -> bool:
    both = np.stack([pixels, pixels * ~np.isin(PATCHES, list(patches))])
    return len(set(raw_chances(model, both).argmax(1))) > 1


def changes_without_voters(
    model: HandwritingModel, pixels: Pixels, voters: frozenset[object]
) -> bool:
    without, scores = [str(voter) for voter in voters], model.voters.scores(pixels[None])
    return len({model.voters.panel(None, w).tally(scores).winner[0] for w in ((), without)}) > 1


def measured(explain: Explainer, changes: Callable[..., bool], pairs: Array) -> dict[str, str]:
    rows = []
    for number, (pixels, twin) in enumerate(pairs):
        started = time.perf_counter()
        first = explain(pixels, 2 * number)
        seconds = time.perf_counter() - started
        again, near = explain(pixels, 2 * number + 1), explain(twin, 2 * number)
        rows.append((first == again, first == near, changes(pixels, first), seconds))
    repeated, similar, removed, times = zip(*rows, strict=True)
    return {
        "same reasons when run again": f"{np.mean(repeated):.0%}",
        "same for a near-identical sample": f"{np.mean(similar):.0%}",
        "decision changes without them": f"{np.mean(removed):.0%}",
        "ms": f"{1000 * median(times):.0f}",
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data")
    parser.add_argument("--samples", type=int, default=100)
    options = parser.parse_args()
    model = load_model(options.model)
    data = load_dataset(options.data, model.form, to_score=True)
    pictures = (data.test or data.train).subset(options.samples).values
    # A twin has the same strokes, with each inked pixel up to 5% lighter or darker.
    shade = np.random.default_rng(0).uniform(0.95, 1.05, pictures.shape)
    pairs = np.stack([pictures, (pictures * shade).round().clip(0, 255).astype(np.uint8)], 1)
    methods = {
        "tellwhy": (ours, changes_without_voters),
        "LIME": (lime, changes_without_patches),
        "KernelSHAP": (shap, changes_without_patches),
    }
    table = {
        name: measured(partial(explain, model), partial(changes, model), pairs)
        for name, (explain, changes) in methods.items()
    }
    print(pd.DataFrame(table).T.to_string())
    answers = model.voters.predict(pictures)
    flips = [find_flip(model, *pair, None) for pair in zip(pictures, answers, strict=True)]
    print(
        f"A change that flips the decision was found for {sum(map(bool, flips))} of {len(flips)}."
    )


if __name__ == "__main__":
    main()
