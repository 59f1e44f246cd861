"""The table reader finds what is asked; this adds the gates, and the sides that netlists have."""

import re
from collections.abc import Sequence
from typing import Any

from assistant.understanding.aspects import aspect_in
from assistant.understanding.chances import Adviser
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.netlists.gates import (
    LISTING,
    STAND_IN,
    Focus,
    Pointed,
    part_in,
    pointed_at,
)
from assistant.understanding.reading import Reading, Setting
from assistant.understanding.tables import TableReader
from index import FactIndex
from knowledgebase import Intent, Query
from knowledgebase.netlists.words import GATES, NORMAL, TROJAN, other_than
from knowledgebase.wording import ORDINALS
from xai_engine.netlists.model import NetlistModel

_CLASSES = {
    TROJAN: r"trojans?|malicious|suspicious|infected|flag(?:ged)?|suspects?|backdoor|bad|guilty",
    NORMAL: r"normal|clean|safe|benign|innocent|harmless|fine|legit(?:imate)?|honest|genuine|ok"
    r"|trojan[- ]free|false (?:alarm|positive)|ordinary",
}
_CLASS = re.compile(
    r"(?P<denied>(?:\bnot|n'?t|\bnever|\bunflag\w*)(?: (?:you|it|this|that|one|gate|7|an?|be|been|part|of|the|really|also|called|marked|as)\b)* )?"
    rf"\b(?:(?P<normal>{_CLASSES[NORMAL]})|(?P<trojan>{_CLASSES[TROJAN]}))\b"
)
_RECORD = {
    "hosts": r"\b(?:per|each|every|by|which|what|across|worst|best|hardest|easiest)(?: \w+)?[ -](?:host|circuit|design|benchmark)|breakdown",
    "alarms": r"false[ -](?:alarm|positive|discover)|\bfdr\b|cry wolf|when you (?:flag|say)|(?:clean|trojan-free) (?:design|circuit|netlist)",
    "misses": r"\bmiss(?:es|ed)?\b|false negative|slip|overlook|undetected|get past",
    "examples": r"example|\b(?:show|list)\b",
    "when": r"^\W*(?:when|where)\b|weakness|struggle|what (?:kind|sort)",
}
_ASPECTS = {
    Intent.PREDICT: {
        "export": r"export|download|\bcsv\b|\bjson\b|spreadsheet|\bsave\b",
        "trigger": r"^(?!.*payload).*\btrigger",
        "payload": r"^(?!.*trigger).*\bpayload",
    },
    Intent.WHAT_IF: {"names": r"renam|\bnames?\b|shuffl|reorder|\border\b|comments|drive strength"},
    Intent.MISTAKES: _RECORD,
    Intent.PERFORMANCE: _RECORD,
    Intent.DATA: {
        "wiring": r"\bloops?\b|undriven|floating|dangling|(?:several|multiple) drivers|oscillator|wiring",
        "source": r"(?:which|what)(?: \w+)? (?:host|circuit|design|benchmark)s\b|synthetic|\breal\b",
        "design": r"^(?!.*(?:train|learn|taught)).*\b(?:this|my|here|it|netlist|design|circuit|file|module|chip|are there)\b",
    },
}
_GROUP = re.compile(rf"\bgroup (\d{{1,7}})\b|\b({'|'.join(ORDINALS)}) group\b")
# Wordings that settle the matter, whatever the matcher makes of them.
_CUES = {
    rf"^(?:no,? |but |actually,? )*{STAND_IN} (?:is|are)(?: not|n't)?(?: \w+){{0,3}} (?:{'|'.join(_CLASSES.values())})(?: gates?| too)?[.!]*$": Intent.DISPUTE,
    r"^what does .* (?:mean|(?:voter|property|flow) (?:do|look at|see|measure))\W*$": Intent.ABOUT,
    rf"^(?!.*(?:why|sure)).*(?:{_GROUP.pattern})": Intent.PREDICT,
    r"^(?:what|and) if .*(?:renam|shuffl|reorder|remov|delet)": Intent.WHAT_IF,
    r"^(?!.*(?:train|correction|report|model)).*\b(?:export|download)\b": Intent.PREDICT,
    r"^(?!.*(?:test|train|wrong|false|normal)).*(?:how many|number of).*(?:suspic|suspect|flag)": Intent.PREDICT,
}
_OF_A_GATE = {Intent.WHY, Intent.WHY_NOT, Intent.CONFIDENCE, Intent.DISPUTE}
_ALWAYS_OF_A_GATE = {Intent.WHAT_IF, Intent.HOW_TO_CHANGE, Intent.SIMILAR}
_TALK = {Intent.ABOUT, Intent.CHITCHAT, Intent.UNSUPPORTED}
_THIS_GATE = re.compile(
    r"\b(?:(?:this|that|the same) (?:one|gate|cell|instance|suspect|flip-?flop)|its)\b"
)
_IT = re.compile(r"\b(?:it|this|that|here|them|they|these|those)\b")
_THE_DESIGN = re.compile(
    r"\b(?:design|netlist|circuit|chip|file|module|nothing|anything|no trojans?|overall|gates|suspects|findings)\b"
)
_A_TOP_ONE = re.compile(
    r"\b(?:gate|cell|one)\b(?!s).*\bmost\b|most \w+ (?:gate|cell|one)\b|\bis (?:the )?most\b"
)
_OF_TABLES: dict[str, Any] = {
    "filters": (),
    "any_of": (),
    "predicted": None,
    "typed": (),
    "edits": (),
}


class GateReader:
    def __init__(self, model: NetlistModel, index: FactIndex) -> None:
        self._matcher = shared_matcher("netlists")
        self._voters = {
            alias.lower(): flow.property.name
            for flow in model.voters.flows
            for alias in (
                GATES.voter(flow.property.name),
                flow.property.name,
                *flow.property.aliases,
            )
        }
        self._hosts = {name.lower(): d.host for d in model.designs for name in (d.name, d.host)}
        self._measurements = {
            m.title.lower(): m.name for m in model.measurements if m.unit != "flag"
        }
        self._tables = TableReader(self._matcher, [], model.classes, "", ["rarity"], (), index)

    def __contains__(self, word: str) -> bool:
        """Whether it is an English word, and so no gate's name unless it is announced as one."""
        return word.isalpha() and (len(word) < 2 or self._matcher.speller.is_english(word))

    def read(
        self, message: str, focus: Focus | None, previous: Sequence[Query], adviser: Adviser | None
    ) -> Reading:
        pointed = pointed_at(message, focus, self, self._hosts.keys() | self._voters.keys())
        text = pointed.text.lower().replace("’", "'")
        reading = self._tables.read(
            self._simplified(text), Setting(previous=tuple(previous)), adviser
        )
        if reading.restyles:
            return reading
        cued = next((intent for words, intent in _CUES.items() if re.search(words, text)), None)
        if cued and not reading.queries[1:] and reading.queries[0].intent is not cued:
            reading = Reading(
                [Query(intent=cued, topic=message if cued is Intent.ABOUT else None)], reading.style
            )
        if pointed.rows and reading.unclear_between:
            reading = Reading([Query(intent=Intent.WHY)], reading.style)
        queries = [
            self._completed(query, message, text, pointed, focus) for query in reading.queries
        ]
        reading.queries = list(dict.fromkeys(queries))
        return reading

    def _simplified(self, text: str) -> str:
        """With one host standing for all, and one voter where a vote is spoken of."""
        text = _replaced(text, self._hosts, "that host")
        text = re.sub(r"\bwith no (?=.*\b(?:vote|voter|property|flow))", "without the ", text)
        return _replaced(text, self._voters, "rarity") if _speaks_of_votes(text) else text

    def _completed(
        self, query: Query, message: str, text: str, pointed: Pointed, focus: Focus | None
    ) -> Query:
        intent = query.intent
        if intent in _TALK:
            if not (pointed.rows and focus and focus.netlist.cell_of(pointed.rows[0]) is not None):
                return query.model_copy(update={"topic": message if query.topic else None})
            intent = Intent.DATA
        rows = _rows(intent, text, pointed, focus)
        aspect = aspect_in(intent, text, _ASPECTS) or query.aspect
        voters = _named(text, self._voters) if _speaks_of_votes(text) else ()
        fields = {"intent": intent, "rows": rows, "columns": (), "unread": (), **_OF_TABLES}
        fields["sample"] = focus.number if focus else None
        fields["label"] = _label(intent, text, query.label, bool(pointed.rows))
        if intent is Intent.PREDICT and not rows:
            aspect = aspect if aspect in _ASPECTS[intent] else LISTING
            fields["count"] = 1 if _A_TOP_ONE.search(text) else query.count
            if number := _group_in(text):
                aspect, fields["count"] = "group", number
        if intent is Intent.DATA and rows:
            fields["columns"] = _named(text, self._measurements) or (
                query.columns if text.count(" ") < 5 and query.rows else ()
            )
        if intent in (Intent.MISTAKES, Intent.PERFORMANCE):
            fields["topic"] = next(iter(_named(text, self._hosts)), None)
        if voters and query.properties:
            fields["properties"] = voters
        if voters and query.change and query.change.without:
            fields["change"] = query.change.model_copy(update={"without": voters})
        fields["aspect"] = "beyond" if pointed.beyond else None if aspect == "beyond" else aspect
        return query.model_copy(update=fields)


def _rows(
    intent: Intent, text: str, pointed: Pointed, focus: Focus | None
) -> tuple[int | str, ...]:
    """The gates that are named, or else those that the conversation stands at."""
    if pointed.rows or pointed.beyond or focus is None:
        return tuple(pointed.rows)
    netlist = focus.netlist
    discussed, current = (tuple(netlist.names(cells)) for cells in (focus.cells, focus.current))
    of_a_gate = intent in _OF_A_GATE | _ALWAYS_OF_A_GATE
    if of_a_gate and 0 < (number := _group_in(text)) <= len(netlist.found.suspects):
        return tuple(netlist.names(netlist.found.suspects[number - 1].cells[:1]))
    if (of_a_gate or intent is Intent.DATA) and (part := part_in(text, netlist)):
        return tuple(part)
    if _THIS_GATE.search(text) or intent in _ALWAYS_OF_A_GATE:
        return current
    if _THE_DESIGN.search(text) and not (intent is Intent.WHY and netlist.flagged):
        return ()
    if intent is Intent.DISPUTE:
        return discussed
    if of_a_gate:
        return current if discussed or netlist.flagged else ()
    return discussed if _IT.search(text) and intent is not Intent.PERFORMANCE else ()


def _group_in(text: str) -> int:
    if not (match := _GROUP.search(text)):
        return 0
    return int(match[1]) if match[1] else ORDINALS.index(match[2]) + 1


def _label(intent: Intent, text: str, read: str | None, names_a_gate: bool) -> str | None:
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


def _speaks_of_votes(text: str) -> bool:
    return bool(
        re.search(r"\bvot|propert|\bflow|without|ignor|le(?:ave|ft) out|importan|matter", text)
    )


def _pattern(names: dict[str, str]) -> str:
    spellings = (
        re.sub(r"\\[ -]", "[ -]?", re.escape(n)) for n in sorted(names, key=len, reverse=True)
    )
    return "|".join(rf"(?<![\w+])({spelling})(?![\w+])" for spelling in spellings)


def _named(text: str, names: dict[str, str]) -> tuple[str, ...]:
    """What the names that occur in the text stand for. Spaces and hyphens are alike."""
    order = sorted(names, key=len, reverse=True)
    found = (order[(match.lastindex or 1) - 1] for match in re.finditer(_pattern(names), text))
    return tuple(dict.fromkeys(names[name] for name in found))


def _replaced(text: str, names: dict[str, str], by: str) -> str:
    return re.sub(_pattern(names), by, text)
