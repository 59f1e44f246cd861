"""Which side of an intent a message is after, and in which style it wants the answer."""

import re
from collections.abc import Mapping

from assistant.understanding.reading import Style
from knowledgebase import Intent

_WORST = (
    r"worst|hardest|weakest|toughest|trickiest|least (?:accurate|reliable)|lowest|struggle"
    r"|most (?:trouble|grief|difficult)"
)
ASPECTS = {
    Intent.WHY: {
        "explainability": r"how (?:explainable|interpretable)|explainability",
        "votes": (
            r"who voted|(?:each|every|all the) (?:vote|propert|flow)|(?:list|show)\D{,9}votes"
            r"|which (?:voters|flows|properties) (?:voted|chose|picked|backed)"
        ),
        "shape": r"(?:how many|does (?:it|this) have|is there|are there)\D{0,12}(?:loop|hole|end)",
    },
    Intent.SIMILAR: {"correspondence": r"correspondence"},
    Intent.IMPORTANCE: {
        "weakest": (
            r"least(?! afford)|weakest|worst|useless|dead weight|lowest|bottom|unimportant"
            r"|pointless|n't matter|redundant"
        ),
        "sample": (
            r"\b(?:this|here|my|mine)\b(?! (?:model|system|classifier|thing))|decisive"
            r"|\bdid\b.*\b(?:vote|say|pick|choose)\W*$"
        ),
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


def style_in(text: str) -> Style:
    return next((style for style, words in _STYLES.items() if re.search(words, text)), Style.USUAL)


def aspect_in(
    intent: Intent, text: str, aspects: Mapping[Intent, Mapping[str, str]] = ASPECTS
) -> str | None:
    found = [a for a, words in aspects.get(intent, {}).items() if re.search(words, text)]
    return " ".join(found if intent is Intent.IMPORTANCE else found[:1]) or None
