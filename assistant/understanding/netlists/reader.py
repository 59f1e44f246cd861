"""Turning a message about a netlist into queries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from assistant.understanding.aspects import aspect_in, style_in
from assistant.understanding.chances import (
    UNCLEAR,
    Adviser,
    best,
    likeliest_intents,
    on_or_off_topic,
)
from assistant.understanding.changes import change_in
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.netlists import kinds, wordings
from assistant.understanding.netlists.gates import LISTING, Focus, Pointed, pointed_at
from assistant.understanding.netlists.names import HOST, Names
from assistant.understanding.netlists.subjects import gates_meant, leans_on_a_gate
from assistant.understanding.reading import Reading, Style
from assistant.understanding.vocabulary import Vocabulary
from index import FactIndex
from knowledgebase import Change, Intent, Query
from xai_engine.netlists.model import NetlistModel

_TALK = {Intent.ABOUT, Intent.CHITCHAT, Intent.UNSUPPORTED}
_RECORD = {Intent.MISTAKES, Intent.PERFORMANCE}
_OF_VOTERS = {Intent.WHY, Intent.IMPORTANCE, Intent.PERFORMANCE}
# A few words after one of these, such as "in which design?", most likely ask for more of it.
_DWELT_ON = {Intent.SIMILAR, *_RECORD}
_FOLLOWS_UP = 4.0
_FEW_WORDS, _SURE = 6, 0.55


@dataclass(frozen=True)
class _Message:
    typed: str
    text: str
    """In lower case with its typos mended, and a stand-in for any gate or host."""
    pointed: Pointed
    hosts: tuple[str, ...]
    focus: Focus | None
    voters: tuple[str, ...]
    """Those that the last question named."""


def _voters_of(previous: Sequence[Query]) -> tuple[str, ...]:
    return tuple(voter for query in previous for voter in query.properties)


class GateReader:
    def __init__(self, model: NetlistModel, index: FactIndex) -> None:
        self._matcher, self._index = shared_matcher("netlists"), index
        self._names, self._vocabulary = Names(model), Vocabulary.of(model)

    def _is_english(self, word: str) -> bool:
        """An English word is no gate's name unless it is announced as one."""
        return word.isalpha() and (len(word) < 2 or self._matcher.speller.is_english(word))

    def read(
        self, typed: str, focus: Focus | None, previous: Sequence[Query], adviser: Adviser | None
    ) -> Reading:
        names = self._names
        pointed = pointed_at(typed, focus, self._is_english, names.reserved)
        text = pointed.text.lower()
        hosts = names.hosts.named_in(text)
        text = self._matcher.speller.tidied(names.hosts.replaced(text, HOST), names.words).lower()
        message = _Message(typed, text, pointed, hosts, focus, _voters_of(previous))
        reading = Reading([], style_in(text))
        reading.queries = self._again(message, previous) or self._asked(
            message, previous, adviser, reading
        )
        if reading.restyles:
            reading.queries = list(previous)
        reading.queries = list(dict.fromkeys(reading.queries))
        return reading

    def _asked(
        self,
        message: _Message,
        previous: Sequence[Query],
        adviser: Adviser | None,
        reading: Reading,
    ) -> list[Query]:
        odds = self._odds(message, previous)
        queries, questions = [], kinds.questions_in(message.text, self._matcher, odds)
        for text, chances in questions.items():
            wording = message.typed if len(questions) == 1 else text
            kind = best(chances := kinds.with_advice(wording, chances, adviser))
            if kind == "about" and chances[kind] < _SURE and not self._index.search(wording, _SURE):
                # The glossary has something faintly like any question.
                kind = best(chances := chances | {"about": 0})
            intents = kinds.by_intent(chances)
            if kind in Style:
                reading.style = Style(kind) if reading.style is Style.USUAL else reading.style
                reading.restyles = bool(previous)
                kind = "predict.suspects"
            elif intents[kinds.intent_of(kind)] < UNCLEAR and not message.pointed.rows:
                reading.unclear_between = likeliest_intents(intents)
                return [Query(intent=Intent.UNSUPPORTED)]
            else:
                kind = on_or_off_topic(kind, wording, self._index)
            queries.append(self._query(kind, text, message))
        return queries

    def _odds(self, message: _Message, previous: Sequence[Query]) -> dict[str, float]:
        """What the conversation so far, and the names in the message, make more or less likely."""
        names, text, focus = self._names, message.text, message.focus
        odds: dict[str, float] = {} if previous else dict.fromkeys(Style, 0.05)
        if focus and focus.cells and previous and previous[-1].rows and leans_on_a_gate(text):
            odds |= {"predict.suspects": 0.7, "predict": 2, "data.gate": 2, "similar": 1.5}
            if re.match(r"(?:is|was|does) (?:it|this|that)\b", text):
                odds["predict.suspects"] = 0.1
        if previous and previous[-1].intent in _DWELT_ON and text.count(" ") < _FEW_WORDS:
            odds[previous[-1].intent] = _FOLLOWS_UP
        if message.pointed.rows and names.measurements.named_in(text):
            odds["data.measure"] = _FOLLOWS_UP
        if names.voters.named_in(text) and wordings.OTHER_VOTE.search(text):
            odds["what_if"] = _FOLLOWS_UP
        return odds

    def _again(self, message: _Message, previous: Sequence[Query]) -> list[Query]:
        """For a message that only names something: the last questions, with that put in."""
        names, text, pointed = self._names, message.text, message.pointed
        last = previous[-1] if previous else Query(intent=Intent.PREDICT)
        if last.aspect in (LISTING, "further") and wordings.ONLY_NEXT.fullmatch(message.typed):
            return [self._query("predict.further", text, message)]
        if not wordings.says_nothing(names.struck_out(text)):
            return []
        if pointed.rows or pointed.beyond:
            if names.measurements.named_in(text):
                return [self._query("data.measure", text, message)]
            fresh = self._query("predict", text, message)
            moved = {"rows": fresh.rows, "sample": fresh.sample}
            repeated = [q for q in previous if q.rows and not pointed.beyond]
            return [
                query.model_copy(update=moved)
                for query in repeated
                if query.intent is not Intent.DISPUTE and query.aspect not in ("further", "beyond")
            ] or [fresh]
        if message.hosts:
            return [
                self._query(last.intent if last.intent in _RECORD else "performance", text, message)
            ]
        if voters := names.voters.named_in(text):
            if last.change and last.change.without:
                kept = last.change.without if re.search(r"\b(?:too|also|as well)\b", text) else ()
                change = Change(without=tuple(dict.fromkeys(kept + voters)))
                return [last.model_copy(update={"change": change})]
            if last.intent is Intent.ABOUT and last.properties:
                return [self._query("about", text, message)]
            if last.properties:
                return [last.model_copy(update={"properties": voters})]
        if names.measurements.named_in(text) and last.rows:
            return [self._query("data.measure", text, message)]
        if count := wordings.count_in(text):
            if last.change and last.change.k:
                return [last.model_copy(update={"change": Change(k=count)})]
            if last.intent is Intent.SIMILAR:
                return [last.model_copy(update={"count": count})]
        return []

    def _query(self, kind: str, text: str, message: _Message) -> Query:
        """`text` is the part of the message that asks it."""
        pointed, focus = message.pointed, message.focus
        if kind == "data" and pointed.rows:
            kind = "data.gate"
        name, _, side = kind.partition(".")
        intent = Intent(name)
        if intent in _TALK:
            talk = Query(intent=intent, aspect=side or aspect_in(intent, text))
            asked = {"topic": message.typed, "properties": self._names.voters.named_in(text)}
            return talk.model_copy(update=asked) if intent is Intent.ABOUT else talk
        if len(message.voters) == 1 and not self._names.voters.named_in(text):
            text = wordings.THAT_VOTER.sub(f"the {message.voters[0]} voter", text)
        rows = gates_meant(kind, text, pointed, focus)
        fields: dict[str, Any] = {
            "aspect": side or aspect_in(intent, text, wordings.ASPECTS),
            "label": wordings.label_in(intent, text, bool(pointed.rows)),
            "count": wordings.count_in(text),
        }
        if intent is Intent.PREDICT:
            fields |= wordings.listing_in(side, text, bool(rows))
        if intent is Intent.DATA and side in ("gate", "measure"):
            fields["columns"] = self._names.measurements.named_in(text)
        if intent in _RECORD and message.hosts:
            fields["topic"] = message.hosts[0]
        if intent in _OF_VOTERS and (intent is Intent.IMPORTANCE or wordings.VOTES.search(text)):
            fields["properties"] = self._names.voters.named_in(text)
        if intent is Intent.WHAT_IF or (
            intent is Intent.PERFORMANCE and wordings.OTHER_VOTE.search(text)
        ):
            fields["change"] = self._change(text)
        if pointed.beyond or (side == "further" and focus and not rows):
            fields["aspect"] = "beyond"
        return Query(
            intent=intent, rows=tuple(rows), sample=focus.number if focus else None, **fields
        )

    def _change(self, text: str) -> Change | None:
        """To remove "the payload" is to change the circuit, and not to leave out that voter."""
        found = change_in(text, (), self._vocabulary)
        of_the_vote = wordings.VOTES.search(text) or not wordings.EDITS.search(text)
        without = [voter for voter in found.without if voter in self._vocabulary.voters]
        change = Change(without=tuple(without * bool(of_the_vote)), metric=found.metric, k=found.k)
        return None if change == Change() else change
