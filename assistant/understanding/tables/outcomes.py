"""Words that spell out what is predicted, and so pick no rows even if a column has them too."""

from collections.abc import Iterator

from assistant.understanding.tables.comparators import BEFORE
from assistant.understanding.tables.english import (
    BE,
    DESCRIBES_PEOPLE,
    FUNCTION,
    HAVE,
    SOMEBODY,
    UNITS,
    is_plain,
)
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.names import Hits
from assistant.understanding.tables.naming import Of

_CHANCE = r"(?:chances?|likelihood|odds|risks?|probabilit(?:y|ies)|possibility)"
_FORESEES = rf"{_CHANCE}|(?:un)?likely|going|prone|(?:predict|expect|project)(?:s|ed)?"
_DOES = r"(?:be|get|have|become|commit|develop|make|file|cause|suffer|face|receive)"
_DOING = r"(?:being|getting|having|becoming|committing|developing|making|filing|causing)"
_MORE = r"(?: (?:an?|another|any|more|further|future|new|additional|other))*"
_NAMES_IT = rf"(?:{_CHANCE} of|how (?:likely|probable) is|(?<=\w )predict(?:s|ing)?){_MORE}"
_ENDS_IT = r"(?:for|in|among|if|when|given|being|by|would|be|go|correctly|accurately|[^a-zA-Z ])"
_HAS_AN_AMOUNT = rf"(?:(?:{BE}|of) )?(?:(?:{'|'.join(BEFORE.values())}) )?(?:\$ )?N"
_SPAN = "|".join(word for word, unit in UNITS.items() if unit.measure == "time")
_SOON = rf"(?:with)?in (?:N|an?) (?:{_SPAN})"
_AHEAD = rf"(?:in|within|over|during|for) the (?:next|coming|following)(?: N| few)? (?:{_SPAN})"
_LONGEST = 3


def set_aside(message: Message, hits: list[Hits]) -> None:
    """Leaves such words only the classes to stand for, and drops an "in the next 2 years"."""
    for words in _outcomes(message):
        soon = message.after(words.stop, rf"(?:again )?{_SOON}")
        if soon or not message.after(words.stop, _HAS_AN_AMOUNT):
            message.claim(range(words.stop, words.stop + soon), Role.NOTHING)
            for at in words:
                hits[at] = {n: hit for n, hit in hits[at].items() if n.of in {Of.CLASS, Of.TARGET}}
    for at in message.free("in", "within", "over", "during", "for"):
        message.claim(range(at, at + message.after(at, _AHEAD)), Role.NOTHING)


def _is_content(message: Message, at: int) -> bool:
    word = message[at]
    names = word.isalpha() and word.islower() and word not in FUNCTION and word != "again"
    somebody = word in DESCRIBES_PEOPLE or message.after(at, SOMEBODY)
    return names and not somebody and message.is_free(at)


def _outcomes(message: Message) -> Iterator[range]:
    for start in range(1, len(message)):
        end = start
        while end < start + _LONGEST and _is_content(message, end):
            end += 1
        if end == start or message.after(end, SOMEBODY):
            continue
        stands_alone = end == len(message) or message.after(end, f"{_ENDS_IT}|{_SOON}")
        is_a_group = message.before(end, r"\w+(?:er|[^s]s)") or message.has(
            r"\w+ing", start + 1, end
        )
        if (
            _is_foreseen(message, start)
            or (stands_alone and message.before(start, _NAMES_IT) and not is_a_group)
            or (stands_alone and _is_in_question(message, start))
        ):
            yield range(start, end)


def _is_foreseen(message: Message, at: int) -> bool:
    """As in "will be", "likely to get a" and "the risk of having another"."""
    start = message.sentence_start(at)
    if lead := message.before(at, rf"(?:not )?{_DOES}{_MORE}"):
        verb = at - lead
        subject = verb - 1
        while subject > 0 and message.roles[subject] is Role.ROW:
            subject -= 1
        if message[subject] == "will" or message.before(verb, r"would"):
            return not message.before(verb, r"(?:what|how|there) (?:would|will)")
        if message[verb - 1] == "to":
            is_said = message.before(verb, rf"(?:were|was|happens?|used|set|changed|{HAVE}) to")
            aims = message.before(verb, r"(?:do|change|order) to")
            return not is_said and bool(aims or message.has(_FORESEES, start, verb))
        return message[verb] == "commit" and not message.before(verb, r"who|that|did|do|not|never")
    if lead := message.before(at, rf"(?<!who )(?<!that )(?:gets|becomes|commits){_MORE}"):
        return message.has(_CHANCE, start, at - lead) and not message.has("if|when", start, at)
    return bool(message.before(at, rf"{_CHANCE} of(?: them| her| him)?(?: not)? {_DOING}{_MORE}"))


def _is_in_question(message: Message, at: int) -> bool:
    """As in "whether people relapse" and "the chance that row 7 relapses"."""
    verb = at - message.before(at, "gets?")
    if message.has(_SOON, at, at + _LONGEST + 3):
        verb -= message.before(at, "is|are")
    subject = verb - message.before(verb, rf"(?:(?:the|an?) )?{SOMEBODY}|they|he|she")
    while subject > 0 and message.roles[subject - 1] is Role.ROW:
        subject -= 1
    asks = message.before(subject, rf"whether(?: or not)?|(?:{_CHANCE}|likely is it)(?: that)?")
    return subject < verb and bool(asks) and not is_plain(message[at])
