"""Running the engines again with something changed."""

from knowledgebase import evidence_facts as evidence
from knowledgebase import model_facts, vote_facts
from knowledgebase.facts import Fact, Finding, Picture
from knowledgebase.queries import Change, Query
from knowledgebase.questions.context import Context
from knowledgebase.questions.precedents import MOST_NEIGHBOURS
from knowledgebase.wording import a, capitalised, listed, name, percent, voters
from xai_engine.counterfactuals import MOST_STEPS, find_flip
from xai_engine.explanation import Explanation
from xai_engine.handwriting import edits
from xai_engine.handwriting.form import Form, Seen

_WHICH_CHANGE = Fact(
    "help:what_if",
    "I did not find a change there that I can run. I can leave out a voter, weight the votes by "
    "another metric, look up another number of neighbours, or turn, mirror, thicken or thin the "
    "picture.",
)
_STILL_UNFAMILIAR = Fact(
    "outcome:unfamiliar",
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


def vote_changes(change: Change, names: list[str]) -> list[str]:
    """How the vote is held differently, as in "without the line vote"."""
    phrases, kept = [], [property for property in names if property not in change.without]
    if change.without:
        few = kept if len(kept) < len(change.without) else None
        which = few or list(change.without)
        noun = "votes" if which[1:] else "vote"
        phrases.append(
            f"{'with only' if few else 'without'} the {voters(which, len(names))} {noun}"
        )
    if change.metric:
        phrases.append(f"with the votes weighted by {change.metric}")
    return phrases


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


def what_if(context: Context, query: Query) -> Finding:
    kb, model, change = context.kb, context.kb.model, query.change or Change()
    names = [flow.property.name for flow in model.classifier.flows_]
    if change == Change():
        return Finding([_WHICH_CHANGE])
    if absent := [property for property in change.without if property not in names]:
        missing = Fact("help:voter", f"I have no voter for {voters(absent)}.")
        return Finding([missing, model_facts.properties(kb)])
    if len(change.without) == len(names):
        return Finding([Fact("help:voter", "With every voter left out, I would have no answer.")])
    if change.k is not None and not 1 <= change.k <= MOST_NEIGHBOURS:
        return Finding([Fact("help:k", f"I can look up from 1 to {MOST_NEIGHBOURS:,} neighbours.")])
    phrases, overall = vote_changes(change, names), None
    if phrases:
        overall = model_facts.accuracy_under(kb, change.metric, change.without, listed(phrases))
        if not context.samples:
            return Finding([overall])
    sample = context.sample(query)
    before, edited = (
        sample.explanation,
        _edited(edits.Edited(sample.seen.pixels), change, model.form),
    )
    panel = model.classifier.panel(change.metric, change.without)
    seen = Seen(edited.pixels, sample.seen.cluttered)
    (after,) = model.explain([seen], [before.sample], panel, change.k)
    if edited.steps:
        phrases.insert(0, f"after {listed(edited.steps)}")
    lead = [_outcome(listed(phrases), before, after, edited) if phrases else None]
    if edited.steps and after.unfamiliar:
        lead.append(_STILL_UNFAMILIAR)
    if change.k is not None:
        lead.append(_other_neighbours(change.k, before, after, alone=not phrases))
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


def _other_neighbours(k: int, before: Explanation, after: Explanation, alone: bool) -> Fact:
    it = name(after.prediction)
    text = f"With k = {k}, the correspondence of {it} is {percent(after.correspondence)}"
    if alone:
        text += f" (it was {percent(before.correspondence)}); the answer stays {it}, because "
        text += "precedents take no part in the vote"
    return Fact(f"outcome:k={k}", f"{text}.", values={"correspondence": after.correspondence})


def how_to_change(context: Context, query: Query) -> Finding:
    kb, sample = context.kb, context.sample(query)
    e, target = sample.explanation, query.label
    if target == e.prediction:
        text = f"Nothing needs to change: I already read this as {a(e.prediction)}."
        return Finding([Fact("change:none", text)], [vote_facts.share(e)])
    found = find_flip(kb.model, sample.seen.pixels, e.prediction, target)
    if found is None:
        text = (
            f"I found no small change that makes it {a(target) if target else 'anything else'}. I "
            "tried turning, leaning, thickening and thinning it, and adding and rubbing out "
            f"strokes, up to {MOST_STEPS} changes in a row."
        )
        contrast = (
            [evidence.shape_contrast(kb, sample, target), evidence.nearest(kb, sample, target)]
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
    return Finding([flip], [], [evidence.shape_contrast(kb, sample, after.prediction)])
