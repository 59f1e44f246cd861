"""The classes that a message names: by their spelling, by a synonym, or by the target's name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assistant.understanding.tables.english import BE, HAVE, PEOPLE, SOMEBODY
from assistant.understanding.tables.mentions import Mention
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.naming import Of

_NO, _YES = {"0", "-1", "no", "n", "false", "f", "0.0"}, {"1", "yes", "y", "true", "t", "1.0"}
_PREDICTS = r"(?:predict|classif|label|flag|mark|rate|call|judg|deem|consider)\w*"
_SPELLED = (
    rf"(?:class|label|outcome|{_PREDICTS}(?: as| to be| it| them)?|why not|should be|it is"
    r"|(?:recall|precision) (?:for|of|on)|say|said|answer|(?:as|say|said|it|not|into|be|is"
    r"|get|for) an?|instead of|rather than|confus\w+|mistaken for|and not)(?: =| of| is| :)?"
)
_SAID_OF = (
    rf"(?:(?<!how )(?:{BE}|as|an?|not|{_PREDICTS}|to|into|becomes?|than|of|many|from|why|and"
    r"|or|with))"
)
_DENIED = (
    r"(?:not|no|never|non|without|unlikely|instead of|rather than|avoid\w*"
    rf"|free of)(?: (?:{BE}|{HAVE}|to|an?|the|as|get|class|likely|it|she|he|they|you"
    rf"|diagnosed|with|{_PREDICTS})){{0,5}}"
)
_BY_THE_MODEL = (
    rf"(?:{SOMEBODY}|who|that|which|of)(?: (?:who|that|which))?(?: {BE}| you| the model| it)?"
    r" (?:predicted|classified|flagged|predicts|classifies|flags|(?<=you )(?:predict"
    r"|classify|flag))(?: as| to| will| would)?(?: be| have)?(?: not)?(?: an?| class)?"
)


@dataclass(frozen=True)
class Named:
    label: str
    at: int
    denied: bool
    selects: bool
    """Whether it picks rows by the model's answer, as in "those predicted to be late"."""


def _answers(classes: Sequence[str]) -> tuple[str, str] | None:
    """The classes for no and yes, if that is what they are."""
    no, yes = ([c for c in classes if c.lower() in words] for words in (_NO, _YES))
    return (no[0], yes[0]) if len(classes) == 2 and no and yes else None


def _named(message: Message, label: str, span: range) -> Named:
    denied = bool(message.before(span.start, _DENIED))
    lead = message.before(span.start, _BY_THE_MODEL)
    selects = bool(lead) and not message.has(
        rf"why (?:{BE}|do|did|does)|how (?:often|likely)", max(span.start - lead - 4, 0), span.start
    )
    start = span.start - message.before(span.start, "class|label")
    message.claim(range(start, span.stop), Role.CLASS)
    if selects:
        message.claim(range(span.start - lead + 1, span.stop), Role.FILTER)
    return Named(label, span.start, denied, selects)


def numbered_classes(message: Message, classes: Sequence[str]) -> Iterator[Named]:
    """Classes that are numbers, where the words before say that a class is meant."""
    last = None
    for at in message.free("N"):
        label = next((c for c in classes if c.removesuffix(".0") == message.tokens[at].text), None)
        paired = (
            last is not None
            and message.before(at, r"N (?:and|or|with|for|as|vs)(?: an?)?") == at - last
        )
        counts = message.after(at + 1, r"years?|months?|%|\+|points?|or more|more|times")
        subject = at - 1 - message.before(at, rf"{BE}(?: not| actually| really)?")
        of_a_row = subject >= 0 and message.roles[subject] is Role.ROW
        of_a_row |= message[at - 1] == "why" and message.roles[at + 2 : at + 3] == [Role.ROW]
        if label and (message.before(at, _SPELLED) or paired or of_a_row) and not counts:
            last = at
            yield _named(message, label, range(at, at + 1))


def class_of(message: Message, mention: Mention, classes: Sequence[str]) -> Named | None:
    name, word = mention.name, message[mention.start]
    if mention.plain:
        said = (
            message.before(mention.start, _SAID_OF)
            or message[mention.end] in PEOPLE
            or message.roles[mention.start - 1] in {Role.ROW, Role.FILTER}
        )
        of_the_model = message.has(
            r"how|(?:you|model) (?:\S+ )?(?:\S+ )?", max(mention.start - 1, 0), mention.start
        ) or message.after(mention.end, r"at|job|enough|model|predictions?|rates?")
        short = word in _NO | _YES or len(word) < 2
        if (
            word == "N"
            or of_the_model
            or not said
            or (short and not message.before(mention.start, _SPELLED))
        ):
            return None
    if name.of is Of.CLASS:
        others = [label for label in classes if label != name.text]
        if mention.denies and len(others) != 1:
            return None
        return _named(message, others[0] if mention.denies else name.text, mention.span)
    if answers := _answers(classes):
        return _named(message, answers[not mention.denies], mention.span)
    if mention.is_whole and not mention.plain:
        message.claim(mention.span, Role.TARGET)
    return None
