"""Turns of phrase, put into the plain words and numbers that the other rules know."""

from collections.abc import Iterator, Sequence

from assistant.understanding.tables.amounts import DECADES
from assistant.understanding.tables.comparators import LESS, MORE
from assistant.understanding.tables.english import BE, FUNCTION, HAVE, UNITS
from assistant.understanding.tables.message import Message, Token

_UNIT = "|".join(word for word in UNITS if word.isalpha())
_STEP = rf"(?:{_UNIT}|point)"
_THING = rf"(?!(?:{'|'.join(sorted(FUNCTION))})\b)[a-z]+"
_HOLDS = rf"(?:with|{HAVE}|by)(?: just| only)?"
_ENDS = r"(?:[^a-zA-Z ]|before|previously|in|or|and|already|to|will|are|is)|$"
_AMOUNT = rf"(?:(?:{MORE}|{LESS}) than |over |under |between |at least |at most )(?:\$ )?N"
_DECIDES = (
    r"determin\w+|decid\w+|tell(?:ing)?|know|(?:figur|work)\w* out|judg\w+|predicting|guessing"
)

# What stands before, the words to replace, what stands after, and what they mean.
_IDIOMS: list[tuple[str, str, str, tuple[str | float, ...]]] = [
    ("", "half a dozen", "", (6,)),
    ("", "an? dozen", "", (12,)),
    ("", "a couple(?: of)?", rf"{_UNIT}|times|more|fewer|less", (2,)),
    ("", "a half an?|half an?|a half", _STEP, (0.5,)),
    (
        rf"by|than|were|was|\w+ed|rose|fell|up|down|{MORE}|{LESS}",
        "a",
        r"point(?! of| in| with)",
        (1,),
    ),
    ("", "an (?:extra|additional)|a further|another", _STEP, ("extra", 1)),
    (r"add\w*", "an?|another", _THING, (1,)),
    (rf"{_HOLDS}|than|least|most", "a single", _THING, (1,)),
    (rf"(?:{MORE}|{LESS}) than", "an?", _THING, (1,)),
    (_HOLDS, "multiple|several", _THING, ("over", 1)),
    (r"spen[dt]|served?", "no time", "", (0,)),
    (r"ow(?:es?|ed|ing)|earn\w*|pa(?:ys?|id|ying)|spen(?:t|ds?|ding)", "nothing", "", (0,)),
    (rf"(?!at$){_THING}|just", "once", _ENDS, (1, "times")),
    (
        r"who|that|people|those|they|she|he|many|anyone|someone",
        "mak(?:es?|ing)|made",
        _AMOUNT,
        ("earn",),
    ),
    (
        rf"{_THING}|N",
        "before",
        r"[^a-zA-Z$ ]|(?:and|or|will|to|wrong|are|what|how|why)|$",
        ("previously",),
    ),
    (rf"(?<!would you )(?<!would it )(?<!model )(?:{_DECIDES})", "if", "", ("whether",)),
    ("", "g[eo]t(?:s|ting)? rid of", "", ("remove",)),
    (
        r"N(?: [a-z]+)?(?: ,)?",
        "yet|though|while",
        rf"{MORE}|{LESS}|under|over|below|above",
        ("but",),
    ),
    ("before|after|at|until|past", "noon|midday", "", (12,)),
    (rf"N (?:{_UNIT}|times)", "an?|each|every", "day|week|month|year", ("per",)),
    ("", "(?:with)?in the NTH", rf"N (?:{_UNIT})", ("within",)),
    ("", "not yet", "N", ("under",)),
    ("", r"(?:falls? |lies? |is |are )?(?:with)?in the range(?: of| from)?", r"(?:\$ )?N", ("is",)),
    ("", "t(?:akes?|aking|ook) away", "", ("remove",)),
    ("", "(?:with)?in the (?:last|past)", rf"N (?:{_UNIT})", ("lately",)),
    *(("over|under", decade, "", (10 * tens, "s")) for tens, decade in enumerate(DECADES, 2)),
    (r"(?:they|she|he|it) had", "none", r"[^a-z ]|$|at|instead", (0,)),
    (
        "",
        "had",
        rf"(?:he|she|they|it) (?:{BE}|{HAVE})|(?:the|their|her|his|its)(?: \S+){{1,3}} been",
        ("if",),
    ),
]


def _said(meaning: str | float, typed: str) -> Token:
    return Token(meaning, typed) if isinstance(meaning, str) else Token("N", typed, meaning)


def plainly(tokens: Sequence[Token]) -> Iterator[Token]:
    message, at = Message(tokens), 0
    while at < len(message):
        for before, words, after, meaning in _IDIOMS:
            length = message.after(at, words)
            if (
                length
                and (not before or message.before(at, before))
                and message.after(at, rf"(?:{words})(?= ?(?:{after})(?!\S))" if after else words)
            ):
                first, *rest = meaning
                yield _said(first, message.quoted(at, at + length))
                yield from (_said(part, "") for part in rest)
                at += length
                break
        else:
            yield tokens[at]
            at += 1
