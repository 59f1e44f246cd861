"""A message as the matcher sees it: whatever belongs to one table gives way to a placeholder."""

import re

from assistant.understanding.tables.english import BE, FUNCTION, HAVE, SOMEBODY, VAGUE, is_plain
from assistant.understanding.tables.message import Message, Role

_PLACEHOLDERS = {
    Role.ROW: "row 7",
    Role.FILTER: "group g",
    Role.EDIT: "x is changed",
    Role.TYPED: "a new row",
    Role.COLUMN: "x",
    Role.CLASS: "class 7",
    Role.TARGET: "outcome",
    Role.COUNT: "7",
    Role.NOTHING: "",
}
_WHO = (
    rf"(?:(?:the|an?|all|all the) )?(?:data )?{SOMEBODY}(?: (?:in|of|from) (?:the"
    r"|this) (?:data set|data|dataset))?"
    r"(?: (?:,|who|that|which|whose|where|with|of|in|at|from|do|does|either|an?|the"
    rf"|their|{BE}|{HAVE})){{0,5}}"
)
_SIZE_OF = r"(?:number|amount|count|total) of"
_ENDS_A_GROUP = {"what", "how", "why", "if", "would", "will", "can", "could", "you", "then", "when"}


def masked(message: Message) -> str:
    roles = list(message.roles)
    last = None
    for at, role in enumerate(message.roles):
        if role not in {Role.FILTER, Role.EDIT, Role.TYPED}:
            continue
        if last is not None and roles[last] is role and _are_joined(message, last + 1, at):
            start = last + 1
        else:
            lead = "her|his|their|the|its" if role is Role.EDIT else _WHO
            start = at - message.before(at, rf"(?:{lead})(?: {_SIZE_OF})?|(?<=with ){_SIZE_OF}")
        end = (
            at
            + 1
            + message.after(
                at + 1, "levels?|values?" if role is Role.EDIT else rf"levels?|values?|{SOMEBODY}"
            )
        )
        for place in filter(message.is_free, range(start, end)):
            roles[place] = role
        last = end - 1
    words, edited = [], False
    for at, (token, role) in enumerate(zip(message.tokens, roles, strict=True)):
        if role is None:
            words.append(
                "7"
                if token.word in {"N", "DATE"}
                else token.typed.lower()
                if token.word.isupper()
                else token.word
            )
        elif (at == 0 or roles[at - 1] is not role) and not (role is Role.EDIT and edited):
            words.append(_PLACEHOLDERS[role])
            edited |= role is Role.EDIT
    return re.sub(r" (?=[,.?!;:])", "", " ".join(filter(None, words)))


def _are_joined(message: Message, start: int, end: int) -> bool:
    return end - start < 7 and all(
        message.roles[at] is Role.NOTHING
        or (
            message.is_free(at)
            and message[at] not in _ENDS_A_GROUP
            and (
                message[at] in FUNCTION
                or message[at] in VAGUE
                or (at == start and message[at + 1] == "and" and not is_plain(message[at]))
                or message.after(
                    at,
                    (
                        r"[,:;=]|aged?|spent|(?:use|own|live|work|take|get|pay|hold|need)s?"
                        rf"|previously|(?!predict)\w+ed|{SOMEBODY}"
                    ),
                )
            )
        )
        for at in range(start, end)
    )
