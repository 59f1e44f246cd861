"""Filling in a query once its intent is known: the class, the count and the side that is meant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from assistant.understanding import changes
from assistant.understanding.aspects import aspect_in
from assistant.understanding.mentions import Mention, masked, mentions_in, quantities
from assistant.understanding.vocabulary import Vocabulary
from knowledgebase import Change, Intent, Query

_UNKNOWN_CLASS = re.compile(
    r"(?:why not|n't (?:it|this|that)|make it|it into) an? ([a-z]{2,20})\W*$", re.IGNORECASE
)
_NOT_A_CLASS = {"different", "other", "tie", "draw", "match", "digit", "number", "letter", "bit"}
_ONE_EACH = {
    Intent.WHY_NOT,
    Intent.HOW_TO_CHANGE,
    Intent.DATA,
    Intent.PERFORMANCE,
    Intent.IMPORTANCE,
}
_ABOUT_A_RIVAL = {Intent.WHY_NOT, Intent.HOW_TO_CHANGE, Intent.DISPUTE}
_CLASSLESS = {Intent.ABOUT, Intent.CHITCHAT, Intent.UNSUPPORTED}
_MOST_CLASSES = 4


@dataclass(frozen=True)
class Clause:
    text: str
    mentions: Sequence[Mention]

    @classmethod
    def of(cls, text: str, vocabulary: Vocabulary) -> Self:
        return cls(text, mentions_in(text, vocabulary.classes))

    @cached_property
    def masked(self) -> str:
        return masked(self.text, self.mentions)

    @cached_property
    def numbers(self) -> list[float]:
        return quantities(self.text, self.mentions)


def queries_for(
    intent: Intent, clause: Clause, prediction: str | None, vocabulary: Vocabulary
) -> list[Query]:
    """One query, or one for each class where several are asked about."""
    mentions = [] if intent in _CLASSLESS else list(clause.mentions)
    rivals = [mention for mention in mentions if mention.label != prediction]
    if intent is Intent.WHY and any(mention.negated for mention in rivals):
        intent = Intent.WHY_NOT
    if intent is Intent.DISPUTE and rivals and all(m.negated for m in mentions):
        # "It is not a 9" is no dispute when the answer was not 9.
        intent = Intent.PREDICT if len(rivals) == len(mentions) else intent
    if intent in _ABOUT_A_RIVAL:
        mentions = _rivals(intent, clause, rivals)
    fields = _fields(intent, clause, vocabulary)
    asked = list({mention.label: mention for mention in mentions}.values())[:_MOST_CLASSES]
    if not asked:
        word = _UNKNOWN_CLASS.search(clause.text) if intent in _ABOUT_A_RIVAL else None
        unknown = (
            word[1]
            if word and word[1].lower() not in _NOT_A_CLASS and not clause.mentions
            else None
        )
        return [Query(intent=intent, label=unknown, **fields)]
    if intent is Intent.MISTAKES and len(asked) > 1:
        fields["other_label"] = asked[1].label
    return [
        Query(intent=intent, label=mention.label, asked_as=mention.asked_as, **fields)
        for mention in (asked if intent in _ONE_EACH else asked[:1])
    ]


def _rivals(intent: Intent, clause: Clause, rivals: list[Mention]) -> list[Mention]:
    """The classes that are meant where the answer itself may be named too, as in "4 and not 9"."""
    if intent is Intent.WHY_NOT:
        negated = [mention for mention in clause.mentions if mention.negated]
        first = next((m for m in negated if m in rivals), None)
        return [m for m in rivals if first is None or m.start >= first.start] or negated[:1]
    if wanted := [mention for mention in rivals if not mention.negated]:
        if intent is Intent.DISPUTE or re.search(r"from (?:an? )?7", clause.masked):
            return wanted[-1:]
        return wanted
    if len(clause.mentions) == 1 and not clause.mentions[0].negated:
        agrees = re.search(r"(?:it's|is|was|make it|into|be) (?:\w+ )?(?:a )?7", clause.masked)
        said = re.sub(r"^no\b(?! way)|my mistake|i was wrong", "", clause.masked)
        rejects = re.search(r"wrong|\bnot?\b|n't|else|other|different|mistake|doubt", said)
        return list(clause.mentions) if agrees and not rejects else []
    return rivals if intent is Intent.HOW_TO_CHANGE else []


def _fields(intent: Intent, clause: Clause, vocabulary: Vocabulary) -> dict[str, Any]:
    text, numbers = clause.masked, clause.numbers
    fields: dict[str, Any] = {"aspect": aspect_in(intent, text)}
    named = tuple(name for name in vocabulary.properties_in(text) if name in vocabulary.voters)
    if intent in {Intent.WHY, Intent.IMPORTANCE, Intent.PERFORMANCE}:
        fields["properties"] = named[:3]
    if intent in {Intent.SIMILAR, Intent.IMPORTANCE, Intent.MISTAKES}:
        whole = [int(number) for number in numbers if number >= 1 and number == int(number)]
        everything = intent is Intent.IMPORTANCE and re.search(
            r"\b(?:all|every) (?:the |of the |your )?(?:propert|voter|flow|feature)", text
        )
        fields["count"] = whole[0] if whole else len(vocabulary.voters) if everything else None
    if intent is Intent.WHAT_IF:
        fields["change"] = changes.change_in(text, numbers, vocabulary)
    if intent is Intent.PERFORMANCE:
        metric = changes.metric_in(text) if re.search(r"weigh|metric|effectiveness", text) else None
        without = named if re.search(r"without|remov|drop|ignor|exclud|minus", text) else ()
        fields["change"] = Change(metric=metric, without=without) if metric or without else None
    if intent is Intent.ABOUT:
        fields["topic"] = clause.text
    return fields
