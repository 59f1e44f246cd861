"""What the words of a message about a netlist say, once its gates are taken out."""

import re
from typing import Any

from assistant.understanding import aspects
from assistant.understanding.netlists.gates import LISTING, NUMBERS, STAND_IN
from knowledgebase import Intent
from knowledgebase.netlists.words import NORMAL, TROJAN, other_than
from knowledgebase.wording import ORDINALS

_TROJAN = r"trojans?|malicious|suspicious|infected|flag(?:ged)?|suspects?|backdoor|bad|guilty"
_NORMAL = (
    r"normal|clean|safe|benign|innocent|harmless|fine|legit(?:imate)?|honest|genuine|ok|ordinary"
    r"|trojan[- ]free|false (?:alarm|positive)|unflag"
)
_BETWEEN = r"you|it|this|that|one|gate|7|an?|be|been|part|of|the|really|also|called|marked|as"
_CLASS = re.compile(
    rf"(?P<denied>(?:\bnot|n'?t|\bnever)(?: (?:{_BETWEEN})\b)* )?"
    rf"\b(?:(?P<normal>{_NORMAL})|(?P<trojan>{_TROJAN}))\b"
)
_RECORD = {
    "hosts": (
        r"\b(?:per|each|every|by|which|what|across|worst|best|hardest|easiest)(?: \w+)?[ -]"
        r"(?:host|circuit|design|benchmark)|breakdown"
    ),
    "alarms": (
        r"false[ -](?:alarm|positive|discover)|\bfdr\b|cry wolf|when you (?:flag|say)"
        r"|(?:clean|trojan-free) (?:design|circuit|netlist)|\b(?:flags|alarms|fpr|noisy)\b"
    ),
    "misses": r"\bmiss(?:es|ed)?\b|false negative|slip|overlook|undetected|get past",
    "examples": r"example|\b(?:show|list)\b",
    "when": r"^\W*(?:when|where)\b|weakness|struggle|what (?:kind|sort)",
}
ASPECTS = {
    Intent.WHY: {
        "explainability": aspects.ASPECTS[Intent.WHY]["explainability"],
        "votes": aspects.ASPECTS[Intent.WHY]["votes"] + r"|which voters|\bvotes\b|vote breakdown",
    },
    Intent.SIMILAR: aspects.ASPECTS[Intent.SIMILAR],
    Intent.IMPORTANCE: {"weakest": aspects.ASPECTS[Intent.IMPORTANCE]["weakest"]},
    Intent.WHAT_IF: {"names": r"renam|\bnames?\b|shuffl|reorder|\border\b|comments|drive strength"},
    Intent.MISTAKES: _RECORD,
    Intent.PERFORMANCE: {"explainable": r"explainable|interpretable", "calibration": "calibrat"}
    | _RECORD,
    Intent.DATA: {
        "source": r"(?:which|what)(?: \w+){0,2} (?:host|circuit|design|benchmark)s\b|synthetic"
        r"|real\b|that host|\b(?:were|was|did|have)\b.* on \w",
        "balance": r"balanc|ratio|skew",
    },
}
VOTES = re.compile(r"\bvot|propert|\bflow|feature|ignor|alone|itself|its own")
THAT_VOTER = re.compile(
    r"\bth(?:at|is) (?:voter?|property)\b|(?<=without )it\b|\bit(?= (?:alone|by itself|on its own))"
)
OTHER_VOTE = re.compile(r"without|ignor|drop|le(?:ave|ft) out|weigh")
EDITS = re.compile(r"\b(?:i|we)\b|\bgates?\b|\bits?\b (?:had|has|were|was)")
JOINS_TWO = re.compile(
    rf"\b(?:it|this|that)\b.* (?:to|drive|feed) {STAND_IN}|{STAND_IN} .* to it\b"
)
ONLY_NEXT = re.compile(r"\W*(?:and |ok,? )?(?:next|more)(?: please)?\W*", re.IGNORECASE)
_THE_TOP_ONE = re.compile(
    r"\b(?:gate|cell|one)\b.*\b(?:most|highest|first)\b"
    r"|(?:\bis|'s) (?:the )?(?:most|worst|highest)\b"
)
_GROUP = re.compile(rf"\bgroup (\d{{1,7}})\b|\b({'|'.join(ORDINALS)}) group\b")
_COUNT = re.compile(rf"(?<![\w.])(\d{{1,7}}|{'|'.join(NUMBERS)})\b")
_FILLER = re.compile(
    r"an?|the|and|or|but|so|ok|okay|now|then|also|too|as|well|what|how|about|for|of|on|in|to|with"
    r"|just|please|same|question|thing|again|instead|hmm|oh|try|do|its|one|voter?|property"
)


def says_nothing(text: str) -> bool:
    """Whether it only points, as "and for U7?" does."""
    words = re.findall(r"[^\W\d]+", _COUNT.sub("", text.replace(STAND_IN, "")))
    return all(map(_FILLER.fullmatch, words))


def count_in(text: str) -> int | None:
    if not (match := _COUNT.search(_GROUP.sub("", text.replace(STAND_IN, "")))):
        return None
    return NUMBERS.get(match[1]) or int(match[1]) or None


def listing_in(side: str, text: str, of_gates: bool) -> dict[str, Any]:
    """Which of the suspects are to be listed, as fields of a query."""
    if side in ("further", "lines", "export"):
        return {}
    if of_gates:
        return {"aspect": None}
    if number := group_in(text):
        return {"aspect": "group", "count": number}
    if side == "parts":
        named = [part for part in ("trigger", "payload") if part in text]
        return {"aspect": named[0] if len(named) == 1 else "parts"}
    if side == "groups":
        return {}
    return {
        "aspect": LISTING,
        "count": count_in(text) or (1 if _THE_TOP_ONE.search(text) else None),
    }


def group_in(text: str) -> int:
    if not (match := _GROUP.search(text)):
        return 0
    return int(match[1]) if match[1] else ORDINALS.index(match[2]) + 1


def label_in(intent: Intent, text: str, names_a_gate: bool) -> str | None:
    """The class that is asked for, wished for or claimed."""
    found = list(_CLASS.finditer(re.sub(r"^\W*ok\b", "", text)))
    if not found:
        bare = (
            intent is Intent.WHY_NOT
            and names_a_gate
            and re.search(rf"(?:not|miss\w*) {STAND_IN}", text)
        )
        return TROJAN if bare else None
    match = found[-1] if intent in (Intent.DISPUTE, Intent.HOW_TO_CHANGE) else found[0]
    label = NORMAL if match["normal"] else TROJAN
    stops = intent is Intent.HOW_TO_CHANGE and re.search(r"\b(?:stop|longer|less|avoid)\b", text)
    denied = (match["denied"] and intent is not Intent.WHY_NOT) or stops
    return other_than(label) if denied else label
