"""Filling in a query once its intent is known: the class, the count and the side that is meant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from assistant.understanding import changes
from assistant.understanding.mentions import Mention, masked, mentions_in, quantities
from assistant.understanding.reading import Style
from assistant.understanding.vocabulary import Vocabulary
from knowledgebase import Change, Intent, Query

_WORST = (
    r"worst|hardest|weakest|toughest|trickiest|least (?:accurate|reliable)|lowest|struggle"
    r"|most (?:trouble|grief|difficult)"
)
_ASPECTS = {
    Intent.IMPORTANCE: {
        "weakest": (
            r"least(?! afford)|weakest|worst|useless|dead weight|lowest|bottom|unimportant"
            r"|pointless|n't matter|redundant"
        ),
        "sample": r"\b(?:this|here|my|mine)\b(?! (?:model|system|classifier|thing))|decisive",
    },
    Intent.MISTAKES: {
        "answered": (
            r"\bfdr\b|false (?:discover|positive|alarm)|when you (?:\w+ )?(?:say|answer|call"
            r"|predict|pick)|(?:mistaken|misread|mistake \w+) (?:for|as) (?:a )?(?:7|sevens)"
        ),
        "hardest": (
            r"(?:which|what) (?:digit|class|number|letter|character)\b(?! pair)"
            rf"|(?:{_WORST}) (?:digit|class|number|letter)"
        ),
        "pairs": r"pair|confus|mix|muddle",
    },
    Intent.PERFORMANCE: {
        "explainable": r"\b(?:explainable|interpretable)",
        "hardest": _WORST,
        "easiest": r"\bbest\b|easiest|strongest|most (?:accurate|reliable)|highest",
        "calibration": r"calibrat",
        "classes": r"(?:per|each|every|by)[ -](?:class|digit|letter|character)\b|breakdown",
    },
    Intent.DATA: {
        "shape": r"look like|typical|usual|shape",
        "balance": (
            r"balanc|\beven|equal|rare|commonest|most (?:common|of)|fewest|skew|represent|(?:per"
            r"|each) (?:class|digit)|distribut|short-changed|more \w+ than"
        ),
        "source": (
            r"\bwhere\b|source|come from|came from|\bwho(?:se)?\b|(?:what|which) data|mnist"
            r"|origin"
        ),
        "classes": (
            r"(?:which|what|many) (?:classes|labels|characters|digits|letters"
            r"|categories)(?! (?:did|were|was))|letters"
        ),
    },
    Intent.CHITCHAT: {
        "thanks": r"thank|\bcheers|\bta\b|\bty\b|appreciate|merci",
        "goodbye": r"\bbye|goodbye|good ?night|see (?:you|ya)(?! again)|that's all|farewell",
        "greeting": r"\b(?:hi+|hello|hey+|hiya|howdy|yo|morning|afternoon|evening|greetings)\b",
    },
}
_STYLES = {
    Style.SHORTER: (
        r"\bbrief|\bin short\b|keep it short|short (?:answer|version)|(?:one"
        r"|a single) (?:sentence|line)\b|tl;?dr|concise"
    ),
    Style.PLAINER: (
        r"plain (?:words|english|terms|language)|simple (?:words|terms|english|language)"
        r"|\bsimply\b|jargon|layman|like i'?m (?:5|five)|eli5"
    ),
    Style.MORE_DETAIL: (
        r"in (?:more |full |great )?(?:detail|depth)|\bdetailed\b|long version|thorough"
    ),
}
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

    @property
    def masked(self) -> str:
        return masked(self.text, self.mentions)

    @property
    def numbers(self) -> list[float]:
        return quantities(self.text, self.mentions)


def style_in(text: str) -> Style:
    return next((style for style, words in _STYLES.items() if re.search(words, text)), Style.USUAL)


def aspect_in(intent: Intent, clause: Clause) -> str | None:
    found = [a for a, words in _ASPECTS.get(intent, {}).items() if re.search(words, clause.masked)]
    return " ".join(found if intent is Intent.IMPORTANCE else found[:1]) or None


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
        rejects = re.search(r"wrong|\bnot?\b|n't|else|other|different|mistake|doubt", clause.masked)
        return list(clause.mentions) if agrees and not rejects else []
    return rivals if intent is Intent.HOW_TO_CHANGE else []


def _fields(intent: Intent, clause: Clause, vocabulary: Vocabulary) -> dict[str, Any]:
    text, numbers = clause.masked, clause.numbers
    fields: dict[str, Any] = {"aspect": aspect_in(intent, clause)}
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
