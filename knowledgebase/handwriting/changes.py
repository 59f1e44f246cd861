"""Running the engines again with something changed."""

from knowledgebase import precedent_facts as evidence
from knowledgebase import vote_facts
from knowledgebase.facts import Fact, Finding, Picture
from knowledgebase.handwriting import shape_facts
from knowledgebase.handwriting.context import PictureContext
from knowledgebase.queries import Change, Query
from knowledgebase.questions import voters
from knowledgebase.wording import a, capitalised, listed, name, percent
from xai_engine.explanation import Explanation
from xai_engine.handwriting import edits
from xai_engine.handwriting.counterfactuals import MOST_STEPS, find_flip
from xai_engine.handwriting.form import Form, Seen

_WHICH_CHANGE = Fact(
    "help:what_if",
    "I did not find a change there that I can run. I can leave out a voter, weight the votes by "
    "another metric, look up another number of neighbours, or turn, mirror, thicken or thin the "
    "picture.",
)
_STILL_UNFAMILIAR = Fact(
    "unfamiliar:changed",
    "The changed picture is unlike my training samples, so do not rely on that reading.",
)


def _edited(start: edits.Edited, change: Change, form: Form) -> edits.Edited:
    if change.mirror:
        start = edits.mirrored(start, change.mirror == "top to bottom", form)
    if change.turn is not None:
        start = edits.turned(start, change.turn, form)
    if change.pen:
        start = edits.repenned(start, change.pen == "thicker", form)
    return start


def _outcome(how: str, before: Explanation, after: Explanation, edited: edits.Edited) -> Fact:
    same = after.prediction == before.prediction
    verdict = f"I still read it as {a(after.prediction)}"
    shares = f"{percent(after.confidence)} of the vote (it had {percent(before.confidence)})"
    if not same:
        verdict = f"I read it as {a(after.prediction)} instead of {a(before.prediction)}"
        shares = f"{percent(after.confidence)} of the vote"
    caption = f"changed, read as {name(after.prediction)}"
    return Fact(
        f"outcome:{how}",
        f"{capitalised(how)}, {verdict}, with {shares}.",
        f"{capitalised(how)}, {verdict}.",
        {"prediction": after.prediction, "confidence": after.confidence},
        (Picture(caption, edited.pixels),) if edited.steps else (),
    )


def what_if(context: PictureContext, query: Query) -> Finding:
    kb, model, change = context.kb, context.model, query.change or Change()
    if change == Change():
        return Finding([_WHICH_CHANGE])
    overall, phrases = voters.accuracy_with(kb, change), voters.vote_changes(kb, change)
    if overall and not context.samples:
        return Finding([overall])
    sample = context.sample(query)
    before, edited = (
        sample.explanation,
        _edited(edits.Edited(sample.seen.pixels), change, model.form),
    )
    panel = model.voters.panel(change.metric, change.without)
    seen = Seen(edited.pixels, sample.seen.cluttered)
    (after,) = model.explain([seen], [before.sample], panel, change.k)
    if edited.steps:
        phrases.insert(0, f"after {listed(edited.steps)}")
    lead = [_outcome(listed(phrases), before, after, edited) if phrases else None]
    if edited.steps and after.unfamiliar:
        lead.append(_STILL_UNFAMILIAR)
    if change.k is not None:
        lead.append(voters.other_neighbours(kb, change.k, before, after, alone=not phrases))
        return Finding(lead, [] if edited.steps else [evidence.neighbours(kb, after)])
    if query.label not in (None, after.prediction) and query.label:
        rival = after.candidate(query.label)
        share = f"{percent(rival.confidence)} of the vote" if rival else "no vote"
        lead.append(Fact("votes:changed", f"With that change, {name(query.label)} gets {share}."))
    if change.without and after.explainability != before.explainability:
        figures = [percent(e.explainability) for e in (before, after)]
        text = (
            f"With that change, the answer's explainability is {figures[1]} (it was {figures[0]})."
        )
        return Finding(lead, [overall, Fact("explainability:changed", text)])
    return Finding(lead, [overall])


def how_to_change(context: PictureContext, query: Query) -> Finding:
    kb, sample = context.kb, context.sample(query)
    e, target = sample.explanation, query.label
    if target == e.prediction:
        text = f"Nothing needs to change: I already read this as {a(e.prediction)}."
        return Finding([Fact("change:none", text)], [vote_facts.share(e)])
    found = find_flip(context.model, sample.seen.pixels, e.prediction, target)
    if found is None:
        text = (
            f"I found no small change that makes it {a(target) if target else 'anything else'}. I "
            "tried turning, leaning, thickening and thinning it, and adding and rubbing out "
            f"strokes, up to {MOST_STEPS} changes in a row."
        )
        contrast = (
            [
                shape_facts.shape_contrast(kb, sample, target),
                evidence.nearest(kb, sample.seen.pixels, e.prediction, target),
            ]
            if target
            else []
        )
        return Finding([Fact(f"change:{target}", text)], contrast)
    edited, after = found
    steps = ", then ".join(edited.steps)
    flip = Fact(
        f"change:{target}",
        f"{capitalised(steps)} makes it {a(after.prediction)}: I ran that change, and "
        f"{name(after.prediction)} won with {percent(after.confidence)} of the vote.",
        f"{capitalised(steps)} makes me read it as {a(after.prediction)}. I tried it.",
        {"prediction": after.prediction, "confidence": after.confidence},
        (
            Picture(f"as it is, read as {name(e.prediction)}", sample.seen.pixels),
            Picture(f"changed, read as {name(after.prediction)}", edited.pixels),
        ),
    )
    return Finding([flip], [], [shape_facts.shape_contrast(kb, sample, after.prediction)])
