"""Whether each condition picks rows, changes them or describes a new one, and how they combine."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

from assistant.understanding.tables.conditions import Condition
from assistant.understanding.tables.english import BE, FUNCTION, HAVE, PAST, PEOPLE, ROWS, SOMEBODY
from assistant.understanding.tables.message import Message, Role
from xai_engine.tables.columns import Value

type Group = tuple[tuple[str, str, Value], ...]

_SUPPOSES = (
    r"what if|what about if|suppos\w+|imagin\w+|assum\w+|pretend\w*|hypothetically"
    r"|(?:^|(?<=[,.?!] )|now |lets? )say"
    r"|(?:happens?|happened|changes?|differ\w*|affected) (?:\S+ ){0,8}(?:if|when|were)|were to"
    r"|had been"
    r"|if (?:we|you|i)(?! (?:look|consider|take|filter|only|have|are|focus))"
)
_CHANGES = (
    r"(?:re)?set|sets|setting|chang\w+|switch\w*|turn\w*|mov\w+|swap\w*|convert\w*|flip\w*|put"
    r"|(?:up|down)grad\w+|transfer\w*|relocat\w+|reassign\w*|promot(?:e|ed|ing)"
)
_ONTO = r"(?:to|into|put (?:\w+ )?[io]n)(?: be| an?| the)?"
_ORDERS = (
    r"(?:(?:now|please|ok|,) )*(?:make|set|give|put|move|switch|turn|remove|strip|delete|add"
    r"|mark|assign"
    r"|grant|try)"
    r"(?! me| us| an? prediction| your| the (?:prediction|reason|chance))"
)
_TAKES_AWAY = r"remov\w+|revok\w+|disabl\w+|(?:turn|switch)\w* off"
_BECOMES = r"bec[ao]mes?|becoming|start(?:s|ed)|stop(?:s|ped)|quit|instead"
_ANYBODY = r"if (?:an? \S+|someone|somebody|anyone|one|people)"
_RESTRICTS = {"with", "without", "whose", "who", "where", "that", "which", "among", "aged"}
_PREPOSITIONS = {"for", "of", "in", "on", "from", "at"}
_NEW = (
    r"(?:new|hypothetical|imaginary|fictional|made up|following) (?:\S+ )?(?:with|who|whose"
    r"|where|that|aged|:|,)"
)
_FOR_ALL = r"for every(?:one|body)(?! who| with| over| under)|instead(?! of)"
_TO_ALL = r"(?:to|for|from|on) (?:every\w*|all|each|any\w*)|everywhere"
_AS_IF = r"(?:with|as|at|on)(?: an?)?|would (?:\S+ ){1,4}with(?:out)?"
_ONLY_LOOKS = r"(?:look|consider|filter|focus|restrict|limit|ask)\w*|only|just"
_ENDS_A_CLAUSE = r"(?:,|or|who|whose|that|for|among|would|what|how) "
_LISTS = {"or", "and", ",", "a", "an", "the", "by", "via", "through", *_PREPOSITIONS}
_MOST_GROUPS = 64


def typed_row(message: Message, conditions: Sequence[Condition], has_rows: bool) -> bool:
    if has_rows or not conditions or not all(c.value and not c.edits for c in conditions):
        return False
    first = conditions[0].start
    if len({condition.column for condition in conditions}) < len(conditions):
        return False
    if message.has(
        rf"(?:an?|this|the) {_NEW}|new (?:{PEOPLE.pattern}|{ROWS.pattern})(?<!s)", 0, first + 1
    ):
        return True
    if message.has(
        rf"{_SUPPOSES}|if|where|whose|or|{SOMEBODY}(?<=s)|people|how many|and for|what about"
    ):
        return False
    assigned = sum(message.has("[=:]", c.start, c.end) for c in conditions)
    rest = [word for at, word in enumerate(message.words) if message.is_free(at) and word.isalpha()]
    listed = all(word in FUNCTION or word in {"predict", "classify", "score"} for word in rest)
    one = message.has(r"an? \S+ (?:with|who|aged)|an?|someone|somebody|i am|my", 0, first + 1)
    lone = listed and not message.has("for|and|why|how|with", 0, first)
    return len(conditions) > 1 and (assigned > 1 or lone or bool(one and len(conditions) > 2))


def with_edits(
    message: Message, conditions: Sequence[Condition], has_rows: bool
) -> list[Condition]:
    """Turns "if she were married" into an edit, and leaves "for those who are married" a filter."""
    kept = []
    for condition in conditions:
        if not condition.edits and condition.value and _is_supposed(message, condition, has_rows):
            condition.options, condition.edits = [[("set", *condition.value)]], True
            message.claim(condition.places, Role.EDIT)
        kept.append(condition)
    if not any(c.edits for c in kept) and kept and _is_all_there_is_to_suppose(message, kept):
        last = kept[-1]
        last.options, last.edits = [[("set", value) for value in last.value or ()]], True
        message.claim(last.places, Role.EDIT)
    kept = [c for c in kept if not _is_replaced(message, c, kept)]
    kept += _undone(message, kept)
    for first, second in pairwise(kept):
        left = message.before(first.start, r"from(?: an?| the| being)?") and first.edits
        if left and message[first.end] == "to" and first.options == [[("set", 1)]]:
            # In "from one flag to another", the first no longer holds.
            first.options = [[("set", 0)]]
        ops = {first.options[0][0][0], second.options[0][0][0]}
        if first.column == second.column and ops == {"set"} and not has_rows:
            # In "if red ones turned blue", the first value says which rows change.
            first.options, first.edits = [[("==", first.options[0][0][1])]], False
            message.claim(first.places, Role.FILTER)
    return kept


def _undone(message: Message, conditions: Sequence[Condition]) -> Iterator[Condition]:
    """As in "for those who smoke, what if they did not?"."""
    for at in message.free("if"):
        length = message.after(at, r"if they (?:did|were|had|do|are)(?: not)?(?= [,.?]|$)")
        last = next((c for c in reversed(conditions) if c.at < at and not c.edits), None)
        holds = message[at + length - 1] != "not"
        if length and last and last.value == (int(not holds),):
            message.claim(places := set(range(at + 1, at + length)), Role.EDIT)
            yield Condition(last.column, [[("set", int(holds))]], places, at + 1, edits=True)


def _is_all_there_is_to_suppose(message: Message, conditions: Sequence[Condition]) -> bool:
    """A "what if" changes something, most likely the last thing said after its verb."""
    last = conditions[-1]
    start = message.sentence_start(last.at)
    if not last.value or Role.EDIT in message.roles or message.has(_ONLY_LOOKS, start, last.at):
        return False
    again = any(c.column == last.column for c in conditions[:-1]) and message.has("would")
    opening = "if" if again else r"what if|suppose|imagine"
    return message.has(
        rf"(?:{opening}) (?:(?!{_ENDS_A_CLAUSE})\S+ )*(?:{PAST})"
        rf"(?: (?!{_ENDS_A_CLAUSE})\S+)*$",
        start,
        last.at + 1,
    )


def _is_replaced(message: Message, condition: Condition, every: Sequence[Condition]) -> bool:
    """As in "from red to blue", or "blue instead of red"."""
    old = message.before(condition.at, r"(?:from|instead of|rather than)(?: an?| being)?")
    changed = any(c.edits and c.column == condition.column and c is not condition for c in every)
    if old and changed:
        message.claim(condition.places, Role.EDIT)
    return bool(old and changed)


def _is_supposed(message: Message, condition: Condition, has_rows: bool) -> bool:
    at = condition.at
    start = max(message.sentence_start(at), at - 40)
    describes = message.before(condition.start, r"(?:who|whose|which)(?: \S+){0,2}")
    if message.before(at, _ONTO) and message.has(_CHANGES, start, at):
        done = message.before(at, rf"(?:who|that)(?: {HAVE}| {BE})? \w+ed {_ONTO}")
        return not (done or message.before(at, rf"(?:equal|compared|happens?|likely) {_ONTO}"))
    if message.before(
        condition.start,
        (
            r"(?:make|made|give|gave) (?:her|him|them|it|every\w+)(?: an?)?|set(?: the| her"
            r"| his| their)?"
        ),
    ) or (message.after(condition.start, _TAKES_AWAY) and message.has(_SUPPOSES, start, at)):
        return True
    handed = condition.start <= start + 2 and message.after(condition.end, _TO_ALL)
    if (has_rows or handed) and message.after(start, _ORDERS) and not describes:
        return True
    if message.has("with", start, at) and message.after(condition.end, _FOR_ALL):
        return True
    particular = has_rows or message.has(
        "he|she|his|her|it|its|they|their|everyone|everybody|all", start, at
    )
    inverted = has_rows and message[start] in {"were", "had"} and message.has("would|, what")
    supposes = inverted or message.has(_SUPPOSES, start, at)
    if not supposes and message.has("if", start, at):
        unreal = message.has(
            rf"if (?:\S+ ){{0,9}}(?:{_BECOMES}|(?<!have )(?<!has )(?<!are )(?<!is )(?:{PAST}))",
            start,
            condition.end + 1,
        )
        anybody = message.has(_ANYBODY, start, at) and not message.has(
            rf"were|{_BECOMES}", start, at
        )
        # "If it is red and was sold, how likely is…" states facts about some rows.
        unreal = unreal and (
            message.has("would") or not message.has(r"if .*(?:is|are|has)", start, at)
        )
        supposes = has_rows or (unreal and not anybody) or (particular and message.has("would"))
    if has_rows and _follows_the_row(message, condition):
        return True
    # A named row needs no filter, so whatever is said after the supposing is supposed.
    joined = Role.EDIT in message.roles[start : condition.start] or (
        message.after(condition.end, "and|,") and Role.EDIT in message.roles[at : condition.end + 4]
    )
    if has_rows and (supposes or joined) and not describes:
        return True
    return supposes and _is_predicate(message, condition, start)


def _follows_the_row(message: Message, condition: Condition) -> bool:
    """As in "would row 4 pass as a woman" and "row 4 with rent = 500"."""
    if message.has(r"would|what about|instead") and message.before(condition.start, _AS_IF):
        return True
    after = next(
        (at for at in range(condition.start, 0, -1) if message.roles[at - 1] is Role.ROW), 0
    )
    assigns = message[after] == "with" and message.has("=", condition.start, condition.end)
    varies = message[after] == "but" and not message.has("why|not", 0, after + 2)
    inverted = message.has(r"would .* had (?:the|her|his|its|their)", 0, condition.at)
    return bool(after) and (assigns or varies or inverted)


def _is_predicate(message: Message, condition: Condition, start: int) -> bool:
    """Whether it is what the sentence says of its subject, and no part of that subject."""
    if message[condition.end - 1] == "olds" or message.after(
        condition.end, rf"(?:{SOMEBODY} )?(?:were|was|had|got|became)"
    ):
        return False
    follows_its_subject = (
        condition.start > start and message.roles[condition.start - 1] is Role.FILTER
    )
    if message.has("was|were", condition.start + 1, condition.end) and message.before(
        condition.start, r"if(?: the| their)?"
    ):
        return True
    if follows_its_subject and message.after(condition.start, rf"{PAST} (?:an?|the|their)"):
        return True
    is_a_plural = message.has(rf"\w+s|\w*men|{SOMEBODY}", condition.end - 1, condition.end + 1)
    if is_a_plural and message.before(condition.start, r"(?<!were )(?<!are )all(?: of)?(?: the)?"):
        return False
    for at in range(condition.at - 1, start - 1, -1):
        word, own = message[at], at in condition.places
        if message.after(at, rf"{BE}|{HAVE}|do|does|did|{_BECOMES}|=|got") or (
            message.is_free(at) and message.after(at, PAST)
        ):
            subject = condition.start - message.before(condition.start, "an?|the|their")
            return message[at - 1] not in _RESTRICTS and message[min(subject, at) - 1] not in {
                "whose",
                "where",
            }
        if message.after(at, "for (?:all|every|each)|(?:what|how) (?:would|will)"):
            return False
        if word == "to" and at and message.roles[at - 1] is Role.EDIT and is_a_plural:
            return False
        if word == "with" and message.before(at, rf"{BE}(?: not)? \w+ed"):
            continue
        if word in _RESTRICTS and not (
            own and word == "without" and not message.before(at, SOMEBODY)
        ):
            return False
        if (
            word in _PREPOSITIONS
            and not own
            and not message.before(at, rf"{BE}|{PAST}|not|lives?|works?|instead")
        ):
            return False
        if word in {"if", "suppose", "imagine", "assume"}:
            stands_first = message.before(condition.start, rf"{word}(?: an?)?|the|all")
            return condition.named or not (
                stands_first or message.after(condition.end, rf"{SOMEBODY}|{BE}|{HAVE}")
            )
    return False


def alternatives(message: Message, filters: Sequence[Condition]) -> list[Group]:
    """Groups of filters, of which a row must meet one.

    An "or" joins two values of one column, and otherwise all that stands on either side of it.
    """
    shared: list[list[Group]] = []
    sides: list[list[list[Group]]] = [[]]
    for at, condition in enumerate(filters):
        options = [
            tuple((condition.column, op, value) for op, value in o) for o in condition.options
        ]
        last = filters[at - 1] if at else None
        gap = range(last.at + 1, condition.at) if last else range(0)
        between = {message[i] for i in gap if message.is_free(i)}
        same = last is not None and last.column == condition.column
        denied = same and last is not None and last.options[0][0][0] == "!=" and condition.value
        if denied and condition.value and between <= _LISTS:
            sides[-1].append([((condition.column, "!=", *condition.value),)])
        elif same and last and ("or" in between or _exclude_each_other(last, condition)):
            if _opens_a_range(message, filters[at:]) or any(word in PEOPLE for word in between):
                sides.append([options])
            else:
                sides[-1][-1] = sides[-1][-1] + options
        elif "or" in between and not message.has("or not|or no", gap.start, gap.stop):
            sides.append([options])
        elif "either" in between and len(sides) == 1:
            shared, sides = shared + sides[0], [[options]]
        else:
            sides[-1].append(options)
    groups = (sum(parts, ()) for side in sides for parts in product(*shared, *side))
    return list(dict.fromkeys(islice(groups, _MOST_GROUPS)))


def _opens_a_range(message: Message, rest: Sequence[Condition]) -> bool:
    return (
        len(rest) > 1
        and rest[1].column == rest[0].column
        and message[rest[0].end] in {"and", "but"}
        and not rest[0].value
    )


def _exclude_each_other(first: Condition, second: Condition) -> bool:
    """Then "and" means either, as in "in spring and summer" or "under 20 and over 60"."""
    (op, value), (other_op, other) = first.options[-1][-1], second.options[0][0]
    if first.value and second.value:
        return value != other
    if isinstance(value, int | float) and isinstance(other, int | float):
        ways = op[0] + other_op[0]
        return (ways == "<>" and value < other) or (ways == "><" and value > other)
    return False
