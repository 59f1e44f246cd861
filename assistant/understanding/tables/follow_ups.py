"""Which rows a message is about when it leans on the last question, as "why?" or "and men?" do."""

import re
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

from assistant.understanding.tables.english import SOMEBODY
from assistant.understanding.tables.parsing import Parsed
from knowledgebase import Intent, Query
from knowledgebase.queries import Edit, Filter
from xai_engine.tables.columns import Value

_PLACEHOLDER = r"row 7|group g|x is changed|a new row|class 7|\bx\b|\b7\b"
_FILLER = re.compile(
    r"a|an|the|and|or|but|so|ok|okay|now|then|also|too|as|well|what|how|about|for|of|on|in|to|at"
    r"|with|just|only|please|same|question|thing|again|instead|that|those|these|them|hmm|oh|try|is"
    r"|are|who|among|by|ones?|her|his|their|it|were|was|next|do|top|overall|everyone|everybody|all"
    r"|rows|people|whole|table|data|if|thanks|least|most"
)
_POINTS = re.compile(
    r"\b(?:he|she|him|his|her|hers|they|them|their|these|those|here|that (?:one|row"
    r"|group|case)|(?:this"
    r"|that|the same|the) (?:\w+ )?(?:subset|subgroup|group(?! g)|selection)|(?:this"
    rf"|that|such|same) {SOMEBODY}"
    r"|(?:for|on|about|of|to|like|in) (?:this|that|it)\W*$|(?:this|that) (?:prediction"
    r"|decision|answer)"
    r"|this one|(?:is|was) it\b.*(?:correct\w*|right|wrong\w*|misclassified|accurate\w*)"
    r"|it (?:correctly|accurately|wrongly)"
    r"|how many (?:are there|is that)|(?:get|got) (?:it|this|that) (?:right|wrong))\b"
)
_NARROWS = re.compile(
    r"\b(?:of|among|amongst|within|from|out of) (?:th[eo]se|them|(?:that|this) (?:group|subset))\b"
    r"|^(?:and |now )?(?:only|just)\b|\b(?:narrow|also)\b"
)
_EVERYTHING = re.compile(
    r"overall|in general|generally|altogether|in total|every(?:one|body)|globally"
    r"|(?:whole|entire|full) "
    r"(?:data|table|set)|all (?:the |of the )?(?:rows|data|people)|(?:in|on"
    r"|across) (?:the|this) (?:data|table)"
)
_OF_ONE_DECISION = {
    Intent.PREDICT,
    Intent.CONFIDENCE,
    Intent.WHY,
    Intent.WHY_NOT,
    Intent.WHAT_IF,
    Intent.HOW_TO_CHANGE,
    Intent.SIMILAR,
    Intent.DISPUTE,
}
_NEED_A_ROW = {Intent.DISPUTE, Intent.SIMILAR, Intent.HOW_TO_CHANGE}
_ONE_ROW = re.compile(
    r"^(?!.*\b(?:every\w*|each|all|overall)\b).*\b(?:s?he|her|his|him|if it had|if its)\b", re.I
)
_MOST_GROUPS = 64


@dataclass(frozen=True)
class Subject:
    rows: tuple[int | str, ...] = ()
    groups: tuple[tuple[Filter, ...], ...] = ()
    predicted: str | None = None
    typed: tuple[tuple[str, Value], ...] = ()

    @classmethod
    def of(cls, query: Query) -> Self:
        groups = query.any_of or ((query.filters,) if query.filters else ())
        return cls(query.rows, groups, query.predicted, query.typed)

    @property
    def fields(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "filters": tuple(dict.fromkeys(one for group in self.groups for one in group)),
            "any_of": self.groups if len(self.groups) > 1 else (),
            "predicted": self.predicted,
            "typed": self.typed,
        }

    def narrowed(self, other: Subject) -> Self:
        pairs = product(self.groups or [()], other.groups or [()])
        groups = [tuple(dict.fromkeys(old + new)) for old, new in pairs if old + new]
        return replace(
            self, groups=tuple(groups[:_MOST_GROUPS]), predicted=other.predicted or self.predicted
        )


def means_one_row(intent: Intent, message: str) -> bool:
    return intent in _NEED_A_ROW or (intent in _OF_ONE_DECISION and bool(_ONE_ROW.search(message)))


def is_elliptical(parsed: Parsed) -> bool:
    """Whether it names something new, and says nothing about what is wanted of it."""
    rest = re.sub(_PLACEHOLDER, "", parsed.masked)
    names = rest != parsed.masked or re.match(
        r"(?:and|what about|how about) .*(?:overall|every|all|least|most)", rest
    )
    return bool(names) and all(map(_FILLER.fullmatch, re.findall(r"[^\W\d]+", rest)))


def recent_column(last: Query | None) -> str | None:
    """The column that "and over 60?" or "30 lower?" would be about."""
    tests = [*last.filters, *last.edits] if last else []
    dated = r"\d{4}-\d\d-\d\d"
    counted = [
        column
        for column, op, value in tests
        if (isinstance(value, int | float) and (op not in {"==", "set"} or value not in {0, 1}))
        or re.match(dated, str(value))
    ]
    return counted[-1] if counted else None


def subject_of(parsed: Parsed, intents: set[Intent], last: Query | None) -> Subject:
    predicted = next((one.label for one in parsed.classes if one.selects), None)
    new = Subject(tuple(parsed.rows), tuple(parsed.groups), predicted, tuple(parsed.typed))
    if last is None or new.rows or new.typed:
        return new
    old = Subject.of(last)
    if new != Subject():
        if _NARROWS.search(parsed.words):
            return old.narrowed(new)
        return _varied(old, new) if is_elliptical(parsed) and not parsed.supposes else new
    if _EVERYTHING.search(parsed.masked):
        return new
    # A group that could not be read is still another one than the last.
    if "group g" in parsed.masked and not _NARROWS.search(parsed.words):
        return new
    leans = intents & _OF_ONE_DECISION or is_elliptical(parsed) or _POINTS.search(parsed.masked)
    return old if leans else new


def _varied(old: Subject, new: Subject) -> Subject:
    """After "women over 50", "and men?" is about men over 50; another column starts afresh."""
    changed = {column for group in new.groups for column, _, _ in group}
    if not changed or not changed <= {column for group in old.groups for column, _, _ in group}:
        return new
    kept = (tuple(one for one in group if one[0] not in changed) for group in old.groups)
    return replace(old, groups=tuple(dict.fromkeys(kept))).narrowed(new)


def edits_of(parsed: Parsed, last: Query | None) -> tuple[Edit, ...]:
    """The message's own, on top of the last ones where it says "too" or only names other rows."""
    own = tuple(parsed.edits)
    adds = own and re.search(r"\b(?:too|also|as well|on top)\b", parsed.words)
    if last is None or not (adds or (is_elliptical(parsed) and not parsed.supposes)):
        return own
    changed = {column for column, _, _ in own}
    return (*(edit for edit in last.edits if edit[0] not in changed), *own)


def as_another_edit(parsed: Parsed, last: Query | None) -> Parsed:
    """After "what if it were 90?", "and 100?" is no filter."""
    edited = {column: (op, value) for column, op, value in last.edits} if last else {}
    tests = [test for group in parsed.groups for test in group]
    if (
        not tests
        or not is_elliptical(parsed)
        or re.search(r"\b(?:for|among|people|those)\b", parsed.words)
    ):
        return parsed
    if not all(op == "==" and column in edited for column, op, _ in tests):
        return parsed
    edits: list[Edit] = []
    for column, _, value in tests:
        op, before = edited[column]
        bare = not re.search(
            r"[a-z]", re.sub(r"\b(?:and|what|how|about|or|try|now|ok)\b", "", parsed.words)
        )
        if (
            op == "add"
            and bare
            and isinstance(value, int | float)
            and isinstance(before, int | float)
        ):
            edits.append((column, "add", -abs(value) if before < 0 else value))
        else:
            edits.append((column, "set", value))
    masked = parsed.masked.replace("group g", "x is changed")
    return replace(parsed, groups=[], edits=edits, supposes=True, masked=masked)
