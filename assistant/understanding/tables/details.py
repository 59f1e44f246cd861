"""Filling in a query once its intent is known: the class, the count and the side that is meant."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from assistant.understanding import aspects
from assistant.understanding.changes import metric_in
from assistant.understanding.tables.parsing import Parsed
from knowledgebase import Change, Intent, Query

_SHARED = aspects.ASPECTS
_OF_X = r"(?: \w+){0,3} x\b"
_ASPECTS = {
    Intent.DATA: {
        "median": r"\bmedian",
        "mean": (
            rf"\b(?:average|avg|mean(?!\W*$))\b|(?:typical|usual){_OF_X}|\bx\b.*(?:typically"
            r"|usually)"
        ),
        "spread": (
            r"spread|\brange\b|deviation|varian|\bvar(?:y|ies)|distribut\w+ of x"
            r"|\bx\b.*distribut|histogram|quartile|m(?:in|ax)\w* and (?:the )?m(?:in|ax)"
            r"|values (?:of|does|can) x"
        ),
        "max": r"\b(?:max|maximum|highest|largest|biggest|greatest|oldest|longest)\b(?! class)",
        "min": r"\b(?:min|minimum|lowest|smallest|youngest|shortest)\b(?! class)",
        "columns": (
            r"(?:what|which|many|list|name|the)(?: \w+){0,2} (?:columns|features|variables"
            r"|fields|attributes|inputs)"
        ),
        "balance": (
            r"balanc|skew|(?:per|each|every) class|class distribution|(?:common"
            r"|rare)\w* class"
        ),
        "labels": (
            r"\blabel|ground truth|(?:true|actual|real) (?:class|outcome|value|result)"
            r"|(?:what|which) (?:are the )?classes"
        ),
        "count": (
            r"how many|\bcount|number of|amount of|how (?:big|large|much|common)|percent"
            r"|\bshare\b|proportion|fraction|size of|(?:are|is) there any"
        ),
        "source": (
            r"\bsource|c[oa]mes? from|\borigin|who (?:collected|made|gathered)|where .*from"
            r"|(?:what|which) data(?:set)? (?:did|was|were)"
        ),
        "show": (
            r"(?:show|display|see|list|view|print|look|pull up|give|which|who"
            r"|what).*(?:row 7|group g|rows|records|them|these|those)|(?:row 7"
            r"|group g).*(?:show|display|see)|^row 7\W*$"
        ),
    },
    Intent.PREDICT: {
        "export": r"export|download|\bcsv\b|spreadsheet|\bsave\b|(?:as|to|in) (?:a file|excel)"
    },
    Intent.IMPORTANCE: {
        "weakest": _SHARED[Intent.IMPORTANCE]["weakest"] + r"|not matter",
        "properties": r"\b(?:propert(?:y|ies)|voters?|votes?|flows?|groups? of columns)\b",
        "interactions": (
            r"interact|interplay|(?:work|act|go)s? together|combin|cooperat|jointly"
            r"|each other|one another"
        ),
    },
    Intent.MISTAKES: {
        "answered": _SHARED[Intent.MISTAKES]["answered"],
        "pairs": _SHARED[Intent.MISTAKES]["pairs"],
        "hardest": r"(?:which|what) class\b|(?:worst|hardest|weakest|toughest|trickiest) class",
        "examples": (
            r"example|instances|\b(?:show|list|see|display)\b|which (?:rows|ones|cases"
            r"|records)|a few"
        ),
    },
    Intent.PERFORMANCE: {"precision": r"precision|\brecall\b|\bf 7\b|sensitivity|specificity"}
    | _SHARED[Intent.PERFORMANCE],
    Intent.WHY: {name: _SHARED[Intent.WHY][name] for name in ("explainability", "votes")},
    Intent.CHITCHAT: _SHARED[Intent.CHITCHAT],
}
_TALK = {Intent.ABOUT, Intent.CHITCHAT, Intent.UNSUPPORTED}
_ABOUT_A_RIVAL = {Intent.WHY_NOT, Intent.HOW_TO_CHANGE, Intent.DISPUTE}
_LEAVES_OUT = (
    r"without|remov|drop|ignor|exclud|le(?:ave|ft) out|disabl|\bnot (?:use|count|know)"
    r"|took (?:out|away)"
)


def query_for(
    intent: Intent, text: str, parsed: Parsed, classes: Sequence[str], voters: Collection[str]
) -> Query:
    """`text` is the masked part of the message that asks for it."""
    fields: dict[str, Any] = {"aspect": aspects.aspect_in(intent, text, _ASPECTS)}
    if intent in _TALK:
        return Query(intent=intent, **fields)
    named = tuple(dict.fromkeys([*parsed.voters, *(c for c in parsed.columns if c in voters)]))
    if intent in {Intent.WHY, Intent.IMPORTANCE, Intent.PERFORMANCE}:
        fields["properties"] = (
            named if re.search(r"\bvote|propert|\bflow", text) else tuple(parsed.voters)
        )
    if intent in {Intent.WHAT_IF, Intent.PERFORMANCE}:
        fields["change"] = _change(intent, parsed, named)
    if intent is Intent.DATA and parsed.columns and fields["aspect"] in {None, "columns"}:
        fields["aspect"] = "show" if parsed.rows else "spread"
    if intent is not Intent.WHAT_IF:
        fields["count"] = parsed.count
    return Query(
        **_labelled(intent, text, parsed, classes),
        **fields,
        columns=tuple(parsed.columns),
        fixed=tuple(parsed.fixed),
        unread=tuple(parsed.unread),
    )


def _change(intent: Intent, parsed: Parsed, named: tuple[str, ...]) -> Change | None:
    words = re.sub(r"\bf 1\b", "f1", parsed.words)
    weighs = intent is Intent.WHAT_IF or re.search(r"weigh|metric|effectiveness", words)
    counts_cases = intent is Intent.WHAT_IF and re.search(r"neighbo|nearest|closest", words)
    change = Change(
        without=named if re.search(_LEAVES_OUT, parsed.masked) else (),
        metric=metric_in(words) if weighs and not parsed.edits else None,
        k=parsed.k if parsed.k is not None else parsed.count if counts_cases else None,
    )
    return None if change == Change() else change


def _labelled(intent: Intent, text: str, parsed: Parsed, classes: Sequence[str]) -> dict[str, Any]:
    named = [one for one in parsed.classes if not one.selects]
    if not named:
        return {"intent": intent}
    denied = [one for one in named if one.denied]
    if intent in {Intent.WHY, Intent.WHY_NOT} and denied and "class 7" in text:
        return {"intent": Intent.WHY_NOT, "label": denied[0].label}
    plain = [one.label for one in named if not one.denied]
    if not plain:
        others = [label for label in classes if label != denied[0].label]
        return {"intent": intent, "label": others[0] if len(others) == 1 else None}
    label = plain[-1] if intent in _ABOUT_A_RIVAL else plain[0]
    other = next((other for other in plain if other != label), None)
    return {
        "intent": intent,
        "label": label,
        "other_label": other if intent is Intent.MISTAKES else None,
    }
