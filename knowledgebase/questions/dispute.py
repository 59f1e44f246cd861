"""A user says that the answer for a row or a gate is wrong. That is recorded; it does not move."""

from hashlib import sha256
from typing import Any

from knowledgebase.facts import Fact
from knowledgebase.questions import Context
from knowledgebase.wording import capitalised
from xai_engine.explanation import AnyExplanation


def stance(
    context: Context[Any], key: str, content: bytes, e: AnyExplanation, label: str | None
) -> Fact:
    """`key` tells the sample from others of the same content, which is what gets stored."""
    kb, w = context.kb, context.kb.words
    key = sha256(key.encode(errors="replace") + content).hexdigest()
    if label == e.prediction:
        was_dropped = kb.withdraw_correction(context.kept.get(key))
        dropped = " I have dropped your earlier correction." * was_dropped
        return Fact("correction", f"We agree: {w.whose} answer is {w.name(label)} too.{dropped}")
    if key not in context.kept and (row := kb.keep([content], [e])[0]) is not None:
        context.kept[key] = row
    claim = f"that you say it is {w.a(label)}" if label else "that you dispute it"
    stored = "have recorded" if kb.correct(context.kept.get(key), label) else "could not record"
    because = f", because it comes from {w.deciding}" * kb.model.votes
    return Fact(
        f"correction:{label}",
        f"You may be right, but {w.whose} answer stays {w.name(e.prediction)}{because}. I {stored} "
        f"{claim}.",
        f"I {stored} {claim}. {capitalised(w.whose)} answer is still {w.name(e.prediction)}.",
        {"prediction": e.prediction, "label": label},
    )
