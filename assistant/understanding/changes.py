"""Reading what a "what if" would do differently."""

import re
from collections.abc import Sequence
from typing import Any

from assistant.understanding.mentions import number_value
from assistant.understanding.vocabulary import Vocabulary
from knowledgebase import Change
from knowledgebase.wording import DIGIT_WORDS
from xai_engine.effectiveness import metric_named

METRIC = re.compile(
    r"\b(e[ _-]?pars|balanced accuracy|f1|kappa|mcc|matthews|auc|precision|recall|specificity"
    r"|p[·*. ]?r[·*. ]?s|p[·*]?r|p[·*]?s|s[·*]?r|accuracy)\b"
)
_NUMBER = rf"(\d{{1,6}}|{'|'.join(DIGIT_WORDS)}|ten|eleven|twelve)"
_K = re.compile(
    rf"\bk\W*(?:(?:of|is|was|were|to|at|equals?|equal to|set to|up to|down to) )*{_NUMBER}\b"
    rf"|\b{_NUMBER}[ -](?:(?:nearest|closest|training) )*(?:neighbou?r|case|precedent|nn\b"
    r"|nearest|closest)"
)
_DEGREES = re.compile(r"(?<![\w.])(-?\d{1,4}(?:\.\d+)?) ?(?:°|deg)")
_TURNING = (
    r"\b(?:rotat|tilt|turn(?!s? (?:off|out|into|it off|it into))|spin|spun|twist|angle|skew"
    r"|crooked)"
)
_NAMED_TURNS = {
    r"upside[- ]down|half a? ?turn|on its head": 180,
    r"sideways|its side|quarter (?:of a )?turn|ninety": 90,
    r"forty[- ]five": 45,
    r"thirty": 30,
    r"twenty": 20,
}
_SLIGHT_TURN = 15
_BACKWARDS = r"anti[- ]?clockwise|counter[- ]?clockwise|\bccw\b|\bleft\b(?! out| edge| side)"
_THICKER = r"thick|\bbold|\bfat|heavier|marker|sharpie|dilat|wider|chunk|broader|press\w* harder"
_MIRRORED = r"mirror|reflect|backwards|flipped|\bflip (?:it |the \w+ )?(?:hor|vert|left|top|over)"
_THINNER = r"\bthin(?:ner|ned|ly|ning)?\b|\bfiner?\b|skinn|erod|narrower"
_ONLY = (
    r"\b(?:only|just|solely|nothing but|except|apart from|but)\W+(?:\w+ ){{0,3}}(?:{0})"
    r"|(?:{0})(?: \w+){{0,2}} (?:alone|only|by itself|on its own)\b"
)
_REMOVING = (
    r"without|remov|drop|ignor|exclud|minus|\bno\b|\bout\b|\boff\b|away|disabl|n't|\bnot\b|skip|rid"
)


def change_in(text: str, numbers: Sequence[float], vocabulary: Vocabulary) -> Change:
    """`numbers` are those in the text that name no class."""
    text = text.lower()
    fields: dict[str, Any] = {"metric": metric_in(text), "turn": _turn(text, numbers)}
    if match := _K.search(text):
        fields["k"] = int(number_value(match[1] or match[2]))
    elif re.search(r"(?:single|only the|just the) (?:nearest|closest)", text):
        fields["k"] = 1
    if re.search(_THICKER, text) or re.search(_THINNER, text):
        thicker = bool(re.search(_THICKER, text)) != bool(re.search(r"less (?:thi|bold)", text))
        fields["pen"] = "thicker" if thicker else "thinner"
    if re.search(_MIRRORED, text) and (fields["turn"] != 180 or "mirror" in text):
        upright = re.search(r"vertical|top to bottom|upside", text)
        fields["mirror"] = "top to bottom" if upright else "left to right"
        fields["turn"] = fields["turn"] if _DEGREES.search(text) else None
    # "Thicker strokes" and "tilt the line" name no voter.
    edits_picture = fields.get("pen") or fields.get("mirror") or fields["turn"] is not None
    if not edits_picture or re.search(r"without|remov|drop|ignor|exclud|\b(?:vote|flow)", text):
        drawn = re.sub(rf"(?:{_THICKER}|{_THINNER})\w* (?:the |my )?(?:stroke|line)s?", "", text)
        fields["without"] = left_out(drawn, vocabulary)
    return Change(**fields)


def metric_in(text: str) -> str | None:
    """The metric to use, not the one that it replaces."""
    text = re.sub(
        rf"(?:instead of|rather than|swap|replace|from|not) (?:the )?{METRIC.pattern}", "", text
    )
    found = METRIC.findall(text)
    if not re.search(
        r"weigh|metric|effectiveness|\bus(?:e|ed|ing)\b|switch|instead|(?:with|by|for|under"
        r"|about) (?:plain )?accuracy",
        text,
    ):
        found = [name for name in found if name != "accuracy"]
    return metric_named("mcc" if found[0] == "matthews" else found[0]) if found else None


def left_out(text: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    named = vocabulary.properties_in(text)
    if re.search(r"\b(?:explainable|interpretable)\b", text) and not named:
        if re.search(
            r"(?:without|drop|remove|ignore) (?:the |all )*(?:explainable|interpretable)", text
        ):
            return tuple(name for name in vocabulary.voters if name not in vocabulary.opaque)
        return tuple(vocabulary.opaque)
    only = re.search(_ONLY.format(vocabulary.property_pattern.pattern), text)
    removes = (
        only
        and re.search(_REMOVING, text[: only.end()])
        and not re.search(r"except|apart from|\b(?:all|everything|nothing) but", text)
    )
    if only and not removes and set(named) <= set(vocabulary.voters):
        return tuple(name for name in vocabulary.voters if name not in named)
    # A question about drawing a loop or a line differently is not about that voter.
    if re.search(
        r"\b(?:add|draw|drew|clos|open|longer|shorter|bigger|smaller|round|straight|extend|eras)",
        text,
    ):
        return named if re.search(r"\b(?:vote|flow|propert|feature)", text) else ()
    return named


def _turn(text: str, numbers: Sequence[float]) -> float | None:
    way = -1 if re.search(_BACKWARDS, text) else 1
    if match := _DEGREES.search(text):
        return way * float(match[1])
    for words, degrees in _NAMED_TURNS.items():
        if re.search(words, text) and (degrees >= 90 or re.search(rf"{_TURNING}|degree", text)):
            return way * degrees
    if re.search(_TURNING, text) and not re.search(r"turn\w* (?:\w+ ){1,3}off\b", text):
        return way * (numbers[0] if numbers and not _K.search(text) else _SLIGHT_TURN)
    return None


def adjusted(before: Change, text: str, numbers: Sequence[float], vocabulary: Vocabulary) -> Change:
    """A follow-up such as "45?", "the other way" or "the ellipse too"."""
    text, new = text.lower(), change_in(text, numbers, vocabulary)
    if new != Change():
        if not re.search(r"\b(?:too|also|as well|on top)\b", text):
            return new
        without = tuple(dict.fromkeys(before.without + new.without))
        return before.model_copy(
            update=new.model_dump(exclude_defaults=True) | {"without": without}
        )
    if before.turn is not None and numbers:
        way = -1 if before.turn < 0 or re.search(rf"{_BACKWARDS}|-\d", text) else 1
        return before.model_copy(update={"turn": way * numbers[0]})
    if before.turn is not None and re.search(r"other|opposite|clockwise|left|right", text):
        backwards = re.search(_BACKWARDS, text) or (
            re.search("other|opposite", text) and before.turn > 0
        )
        return before.model_copy(
            update={"turn": -abs(before.turn) if backwards else abs(before.turn)}
        )
    if before.k is not None and numbers:
        return before.model_copy(update={"k": int(numbers[0])})
    return new
