"""Searching for a small change to a picture that changes the decision."""

import numpy as np

from xai_engine.arrays import Pixels
from xai_engine.explanation import Explanation
from xai_engine.flows import scores_of
from xai_engine.handwriting.edits import Edited, small_edits
from xai_engine.handwriting.form import Seen
from xai_engine.handwriting.model import HandwritingModel

MOST_STEPS = 3
_PUT_TO_THE_VOTE = 16


def find_flip(
    model: HandwritingModel, pixels: Pixels, prediction: str, target: str | None
) -> tuple[Edited, Explanation] | None:
    """A change that makes the model answer `target`, or anything else, with its new explanation.

    The strongest flow screens a few hundred edits, and the most promising go to the whole vote.
    """
    voters, panel = model.voters, model.voters.panel()
    scout = voters.flows[int(panel.effectiveness.mean(1).argmax())]
    labels = voters.classes
    wanted = labels != prediction if target is None else labels == target
    current = Edited(pixels)
    for _ in range(MOST_STEPS):
        edits = list(small_edits(current, model.form))
        pictures = np.stack([edit.pixels for edit in edits])
        scores = scores_of([scout], pictures)[:, 0]
        promise = scores[:, wanted].max(1) - scores[:, ~wanted].max(1)
        ranked = np.argsort(-promise, kind="stable")
        mildest = np.flatnonzero(promise > 1)[: _PUT_TO_THE_VOTE // 2]
        shortlist = np.union1d(mildest, ranked[: _PUT_TO_THE_VOTE - len(mildest)])
        winners = panel.decide(voters.scores(pictures[shortlist])).tally.winner
        flips = shortlist[wanted[winners] & ~model.familiarity.is_unfamiliar(pictures[shortlist])]
        for at in flips:
            (after,) = model.explain([Seen(pictures[at])], ["changed"])
            if wanted[model.classes.index(after.prediction)]:
                return edits[at], after
        current = edits[ranked[0]]
    return None
