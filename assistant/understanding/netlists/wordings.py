"""What the words of a message about a netlist say, once its gates are taken out."""

import re

from assistant.understanding.netlists.gates import STAND_IN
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
        r"|(?:clean|trojan-free) (?:design|circuit|netlist)"
    ),
    "misses": r"\bmiss(?:es|ed)?\b|false negative|slip|overlook|undetected|get past",
    "examples": r"example|\b(?:show|list)\b",
    "when": r"^\W*(?:when|where)\b|weakness|struggle|what (?:kind|sort)",
}
ASPECTS = {
    Intent.PREDICT: {
        "export": r"export|download|\bcsv\b|\bjson\b|spreadsheet|\bsave\b",
        "trigger": r"^(?!.*payload).*\btrigger",
        "payload": r"^(?!.*trigger).*\bpayload",
    },
    Intent.WHAT_IF: {"names": r"renam|\bnames?\b|shuffl|reorder|\border\b|comments|drive strength"},
    Intent.MISTAKES: _RECORD,
    Intent.PERFORMANCE: _RECORD,
    Intent.DATA: {
        "wiring": r"\bloops?\b|undriven|floating|dangling|\w drivers|oscillator|wiring",
        "source": r"(?:which|what)(?: \w+)? (?:host|circuit|design|benchmark)s\b|synthetic|real\b",
        "design": (
            r"^(?!.*(?:train|learn|taught)).*"
            r"\b(?:this|my|here|it|netlist|design|circuit|file|module|chip|are there)\b"
        ),
    },
}
THIS_GATE = re.compile(
    r"\b(?:(?:this|that|same) (?:one|gate|cell|instance|suspect|flip)|its\b"
    r"|(?:around|near|beside|next to|behind|before|after|\w+stream of|feed(?:s|ing)?|reads?"
    r"|driv(?:es?|ing)|(?:wired|connected) to) (?:it\b|th(?:is|at)\W*$)"
    r"|does it (?:feed|drive|read|affect))"
)
IT = re.compile(r"\b(?:it|this|that|here|them|they|these|those)\b")
THE_DESIGN = re.compile(
    r"\b(?:design|netlist|circuit|chip|file|module|nothing|anything|no trojans?|overall|gates"
    r"|suspects|findings)\b"
)
THE_TOP_ONE = re.compile(r"\b(?:gate|cell|one)\b.*\bmost\b|\bis (?:the )?(?:most|worst)\b")
VOTES = re.compile(r"\bvot|propert|\bflow|without|ignor|le(?:ave|ft) out|importan|matter")
_GROUP = re.compile(rf"\bgroup (\d{{1,7}})\b|\b({'|'.join(ORDINALS)}) group\b")
_CUES = {
    Intent.DISPUTE: (
        rf"^(?:no,? |but |actually,? )*{STAND_IN} (?:is|are)(?: not|n't)?(?: \w+){{0,3}} "
        rf"(?:{_TROJAN}|{_NORMAL})(?: gates?| too)?[.!]*$"
    ),
    Intent.ABOUT: (
        r"^what does .* (?:mean|(?:voter|property|flow) (?:do|look at|see|measure))\W*$"
        r"|^do(?:es)? .*\b(?:names?|naming)\b.*(?:matter|count|affect|influence)"
    ),
    Intent.DATA: r"^(?!.*(?:\bif\b|why|what is|what's|mean)).*(?:undriven|dangling|floating)",
    Intent.UNSUPPORTED: r"^who (?:inserted|put|planted|added|hid)\b",
    Intent.WHAT_IF: r"^(?:what|and) if .*(?:renam|shuffl|reorder|remov|delet)",
    Intent.PREDICT: (
        rf"^(?!.*(?:why|sure)).*(?:{_GROUP.pattern})"
        r"|which (?:one|of th\w+) is (?:the )?worst"
        r"|^(?!.*(?:train|correction|report|model|read)).*\b(?:export|download|csv|json)\b"
        r"|^(?!.*(?:test|train|wrong|false|normal)).*(?:how many|number of).*(?:susp[ie]c|flag)"
    ),
}


def cued_intent(text: str) -> Intent | None:
    """Some wordings settle it, whatever the matcher makes of them."""
    return next((intent for intent, words in _CUES.items() if re.search(words, text)), None)


def group_in(text: str) -> int:
    if not (match := _GROUP.search(text)):
        return 0
    return int(match[1]) if match[1] else ORDINALS.index(match[2]) + 1


def label_in(intent: Intent, text: str, read: str | None, names_a_gate: bool) -> str | None:
    """The class that is asked for, wished for or claimed."""
    found = list(_CLASS.finditer(re.sub(r"^\W*ok\b", "", text)))
    if not found:
        bare = (
            intent is Intent.WHY_NOT
            and names_a_gate
            and re.search(rf"(?:not|miss\w*) {STAND_IN}", text)
        )
        return TROJAN if bare else None if intent is Intent.DISPUTE else read
    match = found[-1] if intent in (Intent.DISPUTE, Intent.HOW_TO_CHANGE) else found[0]
    label = NORMAL if match["normal"] else TROJAN
    stops = intent is Intent.HOW_TO_CHANGE and re.search(r"\b(?:stop|longer|less|avoid)\b", text)
    denied = (match["denied"] and intent is not Intent.WHY_NOT) or stops
    return other_than(label) if denied else label


def _pattern(names: dict[str, str]) -> str:
    spellings = (
        re.sub(r"\\[ -]", "[ -]?", re.escape(n)) for n in sorted(names, key=len, reverse=True)
    )
    return "|".join(rf"(?<![\w+])({spelling})(?![\w+])" for spelling in spellings)


def named_in(text: str, names: dict[str, str]) -> tuple[str, ...]:
    """What the names that occur in the text stand for. Spaces and hyphens are alike."""
    order = sorted(names, key=len, reverse=True)
    found = (order[(match.lastindex or 1) - 1] for match in re.finditer(_pattern(names), text))
    return tuple(dict.fromkeys(names[name] for name in found))


def replaced(text: str, names: dict[str, str], by: str) -> str:
    return re.sub(_pattern(names), by, text)
