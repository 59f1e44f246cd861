"""Searching for a small change to a picture that changes the decision."""

from collections.abc import Sequence
from itertools import batched

import numpy as np

from xai_engine.arrays import Pixels
from xai_engine.explanation import Explanation
from xai_engine.flows import scores_of
from xai_engine.handwriting.edits import Edited, small_edits
from xai_engine.handwriting.form import Seen
from xai_engine.handwriting.model import HandwritingModel

MOST_STEPS = 3
_SCREENED_AT_ONCE, _PUT_TO_THE_VOTE = 48, 16


def find_flip(
    model: HandwritingModel, pixels: Pixels, prediction: str, target: str | None
) -> tuple[Edited, Explanation] | None:
    """A change that makes the model answer `target`, or anything else, with its new explanation.

    The strongest flow screens a few hundred edits, the mildest first, and the promising ones go to
    the whole vote.
    """
    voters, panel = model.voters, model.voters.panel()
    scout = voters.flows[int(panel.effectiveness.mean(1).argmax())]
    labels = voters.classes
    wanted = labels != prediction if target is None else labels == target

    def first_flip(edits: Sequence[Edited]) -> tuple[Edited, Explanation] | None:
        if not edits:
            return None
        pictures = np.stack([edit.pixels for edit in edits])
        flips = wanted[panel.decide(voters.scores(pictures)).tally.winner]
        for at in np.flatnonzero(flips).tolist():
            (after,) = model.explain([Seen(pictures[at])], ["changed"])
            if wanted[model.classes.index(after.prediction)] and not after.unfamiliar:
                return edits[at], after
        return None

    current = Edited(pixels)
    for _ in range(MOST_STEPS):
        edits, promise, voted = list[Edited](), np.zeros(0), list[int]()
        for batch in batched(small_edits(current, model.form), _SCREENED_AT_ONCE, strict=False):
            scores = scores_of([scout], np.stack([edit.pixels for edit in batch]))[:, 0]
            lead = scores[:, wanted].max(1) - scores[:, ~wanted].max(1)
            mildest = len(edits) + np.flatnonzero(lead > 1)[: _PUT_TO_THE_VOTE // 2 - len(voted)]
            edits, promise, voted = [*edits, *batch], np.append(promise, lead), [*voted, *mildest]
            if found := first_flip([edits[at] for at in mildest]):
                return found
        ranked = np.argsort(-promise, kind="stable")
        boldest = np.setdiff1d(ranked[: _PUT_TO_THE_VOTE - len(voted)], voted)
        if found := first_flip([edits[at] for at in boldest]):
            return found
        current = edits[ranked[0]]
    return None
