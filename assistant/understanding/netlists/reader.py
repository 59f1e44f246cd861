"""The table reader finds what is asked; this adds the gates, and the sides that netlists have."""

import re
from collections.abc import Sequence
from typing import Any

from assistant.understanding.aspects import aspect_in
from assistant.understanding.chances import Adviser
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.netlists import wordings
from assistant.understanding.netlists.gates import (
    LISTING,
    Focus,
    Pointed,
    part_in,
    pointed_at,
)
from assistant.understanding.reading import Reading, Setting
from assistant.understanding.tables import TableReader
from index import FactIndex
from knowledgebase import Intent, Query
from knowledgebase.netlists.words import GATES
from xai_engine.netlists.model import NetlistModel

_OF_A_GATE = {Intent.WHY, Intent.WHY_NOT, Intent.CONFIDENCE, Intent.DISPUTE}
_ALWAYS_OF_A_GATE = {Intent.WHAT_IF, Intent.HOW_TO_CHANGE, Intent.SIMILAR}
_TALK = {Intent.ABOUT, Intent.CHITCHAT, Intent.UNSUPPORTED}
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

    def _is_english(self, word: str) -> bool:
        """An English word is no gate's name unless it is announced as one."""
        return word.isalpha() and (len(word) < 2 or self._matcher.speller.is_english(word))

    def read(
        self, message: str, focus: Focus | None, previous: Sequence[Query], adviser: Adviser | None
    ) -> Reading:
        pointed = pointed_at(
            message, focus, self._is_english, self._hosts.keys() | self._voters.keys()
        )
        text = pointed.text.lower().replace("’", "'")
        reading = self._tables.read(
            self._simplified(text), Setting(previous=tuple(previous)), adviser
        )
        if reading.restyles:
            return reading
        cued = wordings.cued_intent(text)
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
        text = wordings.replaced(text, self._hosts, "that host")
        text = re.sub(r"\bwith no (?=.*\b(?:vote|voter|property|flow))", "without the ", text)
        return (
            wordings.replaced(text, self._voters, "rarity") if wordings.VOTES.search(text) else text
        )

    def _completed(
        self, query: Query, message: str, text: str, pointed: Pointed, focus: Focus | None
    ) -> Query:
        intent = query.intent
        if intent in _TALK:
            if not (pointed.rows and focus and focus.netlist.cell_of(pointed.rows[0]) is not None):
                return query.model_copy(update={"topic": message if query.topic else None})
            intent = Intent.DATA
        rows = _rows(intent, text, pointed, focus)
        aspect = aspect_in(intent, text, wordings.ASPECTS) or query.aspect
        voters = wordings.named_in(text, self._voters) if wordings.VOTES.search(text) else ()
        fields = {"intent": intent, "rows": rows, "columns": (), "unread": (), **_OF_TABLES}
        fields["sample"] = focus.number if focus else None
        fields["label"] = wordings.label_in(intent, text, query.label, bool(pointed.rows))
        if intent is Intent.PREDICT and not rows:
            aspect = aspect if aspect in wordings.ASPECTS[intent] else LISTING
            fields["count"] = 1 if wordings.THE_TOP_ONE.search(text) else query.count
            if number := wordings.group_in(text):
                aspect, fields["count"] = "group", number
        if intent is Intent.DATA and rows:
            fields["columns"] = wordings.named_in(text, self._measurements) or (
                query.columns if text.count(" ") < 5 and query.rows else ()
            )
        if intent in (Intent.MISTAKES, Intent.PERFORMANCE):
            fields["topic"] = next(iter(wordings.named_in(text, self._hosts)), None)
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
    if of_a_gate and 0 < (number := wordings.group_in(text)) <= len(netlist.found.suspects):
        return tuple(netlist.names(netlist.found.suspects[number - 1].cells[:1]))
    if (of_a_gate or intent is Intent.DATA) and (part := part_in(text, netlist)):
        return tuple(part)
    if wordings.THIS_GATE.search(text) or intent in _ALWAYS_OF_A_GATE:
        return current
    if wordings.THE_DESIGN.search(text) and not (intent is Intent.WHY and netlist.flagged):
        return ()
    if intent is Intent.DISPUTE:
        return discussed
    if of_a_gate:
        return current if discussed or netlist.flagged else ()
    return discussed if wordings.IT.search(text) and intent is not Intent.PERFORMANCE else ()
