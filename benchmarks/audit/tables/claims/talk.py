"""Claims about the conversation and the kind of model, and the sentences that never vary."""

import re

from benchmarks.audit.claims.fixed import glossary_texts
from benchmarks.audit.grammar import sentences
from benchmarks.audit.tables.claims.shared import claim, columns
from benchmarks.audit.tables.scene import Scene

_TEXTS = (
    "Hello. Ask me about a row or a group of rows, or give me a file of new ones.",
    "Ask me about your rows, or give me another file.",
    "You're welcome. Goodbye. All right. Ask me more whenever you like.",
    "I don't know that. I am not sure what you mean. What should it be?",
    "I can tell you the prediction for a row or a group and why, what would change it, which "
    "columns matter, which rows are alike, how accurate I am and when I fail.",
    "That is as short as I can put it. That is as plain as I can put it.",
    "That is all I have on that.",
    "That change would give a value too large to hold.",
    "I did not find a change there that I can run.",
    "Name a column and a new value for it, or how much higher or lower it should be.",
    "That shows how the model responds, not what would happen in the world.",
    "The predictions can be saved as CSV: with the download button in the page, or with /export "
    "FILE in a terminal.",
    "I do not measure interactions pair by pair; a column's SHAP value takes in its share of them.",
    "SHAP values are estimates, made by running the model with cells swapped for those of training "
    "rows; they describe the model, not what causes what in the world.",
    "I looked for groups of rows with more errors, and found none that held up on other rows.",
)
_OF_A_VOTE = (
    "Precedents show what I was taught; they take no part in the vote.",
    "Those examples show what I learned from; they do not get a vote.",
    "With every voter left out, I would have no answer.",
)
_OF_YOUR_MODEL = (
    "Precedents show what your model was taught; they take no part in its decision.",
    "Those examples show what your model learned from; they do not decide anything.",
    "Give me a file of such rows, or train with --held-out FILE.",
)
_NO_VOTE = (
    "Your model decides on its own; no voter of mine takes part.",
    "Voters and their weights belong to the models that I train myself.",
)
_LEARNERS = {"linear": "logistic", "boosted": "gradient-boosted", "forest": "forest"}


def fixed_sentences(votes: bool) -> frozenset[str]:
    """Of a wrapped model, votes may be spoken of only to say that there are none."""
    files = ["glossary.toml", "tables/glossary.toml", *["tables/wrapped.toml"] * (not votes)]
    texts = *_TEXTS, *glossary_texts(*files), *(_OF_A_VOTE if votes else _OF_YOUR_MODEL)
    found = {sentence for text in texts for sentence in sentences(text)}
    return frozenset(found if votes else {*_NO_VOTE, *(x for x in found if "vot" not in x.lower())})


@claim(
    "You may be right, but [my][your model's] answer stays <class>[, because it comes from the "
    "vote].",
    "[My][Your model's] answer is still <class>.",
    "We agree: [my][your model's] answer is <class> too.",
)
def stays(s: Scene, label: str) -> bool:
    return label == s.winner


@claim("I have recorded that you [dispute it][say it is <class>].")
def recorded(s: Scene, label: str | None) -> bool:
    """With two classes, to dispute one is to name the other."""
    s.disputed |= {s.subject}
    if label is None or len(s.truth.decider.classes) == 2:
        return label != s.winner
    return any(label.rpartition(" = ")[2] in message for message in s.messages)


@claim("I have dropped your earlier correction.")
def dropped(s: Scene) -> bool:
    return s.subject in s.disputed


@claim("I could not match <text> to a column or a value, so what follows leaves that out.")
def unread(s: Scene, listing: str) -> bool:
    """The words must be the user's, and no column's name."""
    said, phrases = re.sub(r"\W", "", "".join(s.messages)).lower(), re.findall("“(.*?)”", listing)
    return all(
        re.sub(r"\W", "", phrase).lower() in said and phrase not in s.truth.columns
        for phrase in phrases
    )


@claim("Your model needs a value for <text> as well.")
def needs(s: Scene, listing: str) -> bool:
    return not s.truth.decider.votes and bool(columns(s, listing).named)


@claim(
    "The column <column> holds {categories|dates}, which [are not higher or lower][can be moved "
    "but not multiplied]."
)
def has_no_size(s: Scene, name: str, kind: str) -> bool:
    return s.truth.own.cells[name].dtype.kind == {"categories": "O", "dates": "M"}[kind]


@claim("The predictions are those of your own model, <text>.")
def wrapped(s: Scene, kind: str) -> bool:
    theirs = s.truth.setup.theirs
    return theirs is not None and any(type(m).__name__ in kind for m in (theirs, theirs[-1]))


@claim("Each uses <text>, and votes are weighted by <text>.")
def learners(s: Scene, listing: str, metric: str) -> bool:
    used = {kind.split()[-1] for flow in s.truth.model.voters.flows for kind in flow.learners}
    named = {kind for kind, word in _LEARNERS.items() if word in listing}
    return named == used and metric == s.record.metric
