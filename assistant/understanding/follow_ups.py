"""Messages that lean on the last question, such as "and eights?" or "45?"."""

import re

from assistant.understanding import changes
from assistant.understanding.aspects import aspect_in
from assistant.understanding.details import Clause, queries_for
from assistant.understanding.reading import Setting
from assistant.understanding.references import without_references
from assistant.understanding.vocabulary import Vocabulary
from knowledgebase import Change, Intent, Query

_FILLER = re.compile(
    r"a|an|the|and|or|but|so|ok|okay|now|then|also|too|as|well|what|what's|how|about|for|of|on|in"
    r"|into|to|at|with|just|only|please|same|question|thing|again|instead|specifically|their|your"
    r"|that|matter|those|these|class|digit|letter|number|hmm|um|oh|right|maybe|try|one|ones|vs"
    r"|versus|next|case|particular|cool|thanks|fine|alright|sevens|go|back|return|switch|let's"
)
_ADJUSTMENT = re.compile(
    r"without|minus|degrees?|deg|other|opposite|way|direction|(?:anti|counter)?clockwise|left|vote"
    r"|voter|flow|property|k|neighbou?rs|top|most|least|useful|important|best|worst|weakest"
    r"|strongest|overall|all|together|altogether|total|general|here|this|closest|nearest"
)
_WHOLE_MODEL = r"overall|together|total|general"
_ABOUT_CLASSES = {Intent.IMPORTANCE, Intent.PERFORMANCE, Intent.MISTAKES, Intent.DATA}
_POINTS_AT_A_CLASS = r"\b(?:them|those|they|that (?:digit|class|letter|number))\b"
_POINTS_AT_A_RIVAL = (
    r"\b(?:that|one|so|then)\b|(?:pick|choose|say|reject|rule) it|why not\W*$|to win|agree"
)


def is_elliptical(clause: Clause, setting: Setting, vocabulary: Vocabulary) -> bool:
    """Whether it names something new, and says nothing about what is wanted of it."""
    text = without_references(clause.masked)
    rest = vocabulary.property_pattern.sub("", changes.METRIC.sub("", text))
    words = {word for word in re.findall(r"[^\W\d]+(?:'s)?", rest) if not _FILLER.fullmatch(word)}
    if not words and (clause.mentions or text != clause.masked):
        return text == rest
    last = setting.previous[-1].intent if setting.previous else None
    if not all(map(_ADJUSTMENT.fullmatch, words)) or last is None:
        return False
    if last is Intent.WHAT_IF:
        return bool(
            rest != text
            or clause.numbers
            or words & {"way", "direction", "clockwise", "anticlockwise"}
        )
    if words & {"without", "minus", "k", "degrees", "degree", "neighbours", "neighbors"}:
        return False
    opens_as_one = re.match(r"(?:ok\W+)?(?:and|what about|how about|now)\b", text)
    if last in {Intent.SIMILAR, Intent.IMPORTANCE, Intent.MISTAKES} and clause.numbers:
        return True
    if last in _ABOUT_CLASSES:
        names_property = bool(vocabulary.properties_in(text)) and last is not Intent.DATA
        return bool(opens_as_one and (names_property or words - {"this", "here"} or clause.numbers))
    return bool(opens_as_one and rest != text and last in {Intent.ABOUT, Intent.WHY})


def followed_up(
    clause: Clause, setting: Setting, prediction: str | None, vocabulary: Vocabulary
) -> list[Query]:
    """The last question again, with what the clause names put in."""
    last = setting.previous[-1] if setting.previous else Query(intent=Intent.PREDICT)
    intent, text = last.intent, clause.masked
    if not clause.mentions and re.search(r"\b(?:back|return|switch)\b", text):
        return [Query(intent=Intent.PREDICT)]
    if intent is Intent.WHAT_IF:
        before = last.change or Change()
        bare = not re.search(r"\ban? 7|sevens", text) and (before.k or before.turn)
        numbers = clause.numbers or [
            int(m.label) for m in clause.mentions if bare and m.label.isdecimal()
        ]
        change = changes.adjusted(before, clause.text, numbers, vocabulary)
        if change != Change():
            return [Query(intent=intent, change=change)]
    if clause.mentions:
        is_rival = clause.mentions[0].label != prediction
        if intent in {Intent.PREDICT, Intent.WHY, Intent.WHY_NOT, Intent.ABOUT}:
            # A bare class after "is it a 3?" asks the same again; otherwise it asks for a contrast.
            asks_again = intent is Intent.PREDICT and last.label is not None
            intent = intent if asks_again else Intent.WHY_NOT if is_rival else Intent.WHY
        elif intent is Intent.DISPUTE and re.search(r"\?|about", text) and is_rival:
            intent = Intent.WHY_NOT
    elif intent is Intent.ABOUT:
        return [Query(intent=intent, topic=clause.text)]
    kept: dict[str, object] = {"sample": last.sample}
    if intent is last.intent:
        kept = last.model_dump(
            exclude={"intent", "label", "other_label", "asked_as", "other_sample"}
        )
        kept |= {"change": last.change, "aspect": aspect_in(intent, text) or last.aspect}
        if not clause.mentions and not re.search(_WHOLE_MODEL, text):
            kept |= {"label": last.label, "other_label": last.other_label}
        if intent is Intent.IMPORTANCE and re.search(r"most|best|strongest", text):
            kept |= {"aspect": aspect_in(intent, text), "properties": ()}
    return [
        query.model_copy(
            update={
                field: value
                for field, value in kept.items()
                if getattr(query, field) in (None, (), Change())
            }
        )
        for query in queries_for(intent, clause, prediction, vocabulary)
    ]


def class_behind_pronoun(
    clause: Clause, query: Query, setting: Setting, same_message: bool
) -> str | None:
    """As in "it's a 9" and then "why didn't you pick it?", or "sixes" and then "them"."""
    label, text = setting.previous[-1].label if setting.previous else None, clause.masked
    if query.label or not label or clause.mentions:
        return None
    if query.intent in {Intent.WHY_NOT, Intent.HOW_TO_CHANGE}:
        wants_any = re.search(
            r"else|other|second|runner|alternativ|different|\bany|flip|mind", text
        )
        points: object = same_message or re.search(_POINTS_AT_A_RIVAL, text)
        is_rival = label != setting.prediction(setting.focus)
        return label if points and is_rival and not wants_any else None
    if query.intent in _ABOUT_CLASSES:
        points = re.search(_POINTS_AT_A_CLASS, text) or (
            same_message and re.search(r"\bit\b|how many (?:did|do|were|have|are)", text)
        )
        return label if points and "which of" not in text else None
    return None
