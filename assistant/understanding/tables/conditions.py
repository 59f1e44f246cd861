"""What a message says about one column, before it is known to be a filter, an edit or a new row."""

from dataclasses import dataclass

from assistant.understanding.tables.english import BE, HAVE, SOMEBODY
from assistant.understanding.tables.message import Message
from xai_engine.tables.columns import Value

type Test = tuple[str, Value]

IS = rf"(?:(?:{BE}|=|:|equals?|equal to|set to|switched|turned|to|of|value|status|flag|column) )*"
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_DENIAL = (
    r"(?<!why )(?<!\bor )(?:not|no|without|never|non|lack(?:s|ing)?|except(?: for)?"
    r"|exclud(?:e|ing)|neither|nor|outside(?: of)?|besides|leav(?:e|ing) out|free of|clean"
    r"|away from"
    r"|yet to|unable to|(?:refus|declin)ed to"
    r"|not (?:counting|including)|(?:turn|switch)\w* off|disabl\w+"
    r"|(?:all|any\w*|every\w*)(?: [a-z]+)? but|nobody|no one|none of (?:them|the \w+)"
    r"|other than|apart from|zero|no longer|stop(?:s|ped)?|quits?|g[ai]ves? up"
    r"|(?:lost|sold)(?! (?:by|through|via|in|at|on|from|for)))"
    rf"(?: (?:{BE}|{HAVE}|an?|any|the|their|her|his|its|my|our|own|gets?|got|currently|yet|ever"
    r"|even|in|from"
    r"|for"
    r"|on|at|through|via|by|live|living|hold|use|possess))*"
)


_TAKEN_AWAY = r"(?:remov\w+|strip|delete|revok\w+)(?: (?:the|an?|all|her|his|their|its))*"
_DENIED_VERB = (
    r"(?:(?:not|never|no longer) (?!you|the|an?\b|only|just|sure)[a-z]+"
    r"|(?:without|stop(?:s|ped)?|quits?) [a-z]+ing)"
    r"(?: for| in| from| at| on| with| of| by| to| through| via)?(?: an?| any| the| their)?"
)


_SAID_OF_ROWS = (
    rf"(?:who|that|which|they|he|she|many|{SOMEBODY}|[a-z]{{3,}}s|and|but|N|ID)(?: do| does| did"
    rf"| {BE}| {HAVE})?"
)


@dataclass
class Condition:
    column: str
    options: list[list[Test]]
    """It holds if all the tests of any one option do."""
    places: set[int]
    at: int
    """Where its value stands."""
    edits: bool = False
    named: bool = True
    """Whether the column was named, and not only implied by its value."""
    setting: Test | None = None
    """What it would be as an edit, if its one test does not say."""

    @property
    def start(self) -> int:
        return min(self.places)

    @property
    def end(self) -> int:
        return max(self.places) + 1

    @property
    def value(self) -> tuple[Value] | None:
        """The one value that it allows, if there is only one."""
        op, value = self.setting or self.options[0][0]
        lone = self.setting or (len(self.options) == 1 and len(self.options[0]) == 1)
        return (value,) if lone and op == "==" else None


def denial_before(message: Message, at: int, past_a_verb: bool = False) -> range:
    """The words that deny what starts at `at`, as in "who do not have a"."""
    length = (
        message.before(at, _DENIAL) or message.before(at, r"or (?:not|no|without)(?: an?)?") - 1
    )
    # To ignore "smoking" is to leave a column out, but "smokers" and "tier 3" are rows.
    if length < 1 and not message.has("if|would", 0, at):
        length = message.before(at, r"ignoring(?: the)?")
    if past_a_verb and length < 1:
        length = message.before(at, _TAKEN_AWAY)
    if past_a_verb and length < 1 and (verb := message.before(at, _DENIED_VERB)):
        said = message.before(at - verb, _SAID_OF_ROWS) or message.after(
            at - verb, r"no|without|stop\w*"
        )
        length = verb * bool(said)
    words = range(at - max(length, 0), at)
    denies = message.is_free(words.start) and not message.before(words.start, "whether or")
    return words if denies else range(at, at)


def tidy(number: float) -> int | float:
    number = round(number, 10)
    return int(number) if number == int(number) and abs(number) < 1e15 else number
