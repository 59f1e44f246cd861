"""Deciding what a message about a table asks, and of which rows."""

import re
from collections.abc import Container, Sequence

from assistant.understanding.aspects import style_in
from assistant.understanding.chances import (
    UNCLEAR,
    Adviser,
    advised,
    best,
    likeliest_intents,
    on_or_off_topic,
)
from assistant.understanding.matcher import Matcher
from assistant.understanding.reading import Reading, Setting, Style
from assistant.understanding.tables import follow_ups
from assistant.understanding.tables.details import query_for
from assistant.understanding.tables.intents import questions_in
from assistant.understanding.tables.names import Lexicon
from assistant.understanding.tables.parsing import Parsed, parse
from assistant.understanding.tables.synonyms import Synonyms
from index import FactIndex
from knowledgebase import Intent, Query
from xai_engine.tables.columns import Column

_MOST_QUERIES = 4
_TALK = {Intent.ABOUT, Intent.CHITCHAT, Intent.UNSUPPORTED}
# The answer to a "what if" holds the new prediction and its chance.
_PART_OF_A_WHAT_IF = {Intent.PREDICT, Intent.CONFIDENCE, *_TALK}


class TableReader:
    def __init__(
        self,
        matcher: Matcher,
        columns: Sequence[Column],
        classes: Sequence[str],
        target: str,
        properties: Sequence[str],
        ids: Container[str],
        index: FactIndex,
    ) -> None:
        self._matcher, self._voters, self._ids, self._index = matcher, properties, ids, index
        self._lexicon = Lexicon(matcher.speller, columns, classes, target, properties)
        self._synonyms = Synonyms(self._lexicon.column_names.values())

    def read(self, message: str, setting: Setting, adviser: Adviser | None = None) -> Reading:
        last = next((q for q in reversed(setting.previous) if q.intent not in _TALK), None)
        parsed = self._parsed(message, setting, last)
        reading = Reading([], style_in(parsed.words))
        if follow_ups.is_elliptical(parsed) and (last or parsed.masked.strip("?. ") != "7"):
            queries = self._again(parsed, setting.previous if last else ())
        else:
            queries = self._asked(message, parsed, setting, adviser, reading)
        if reading.restyles:
            reading.queries = list(setting.previous)
            return reading
        edits = follow_ups.edits_of(parsed, last)
        if edits or parsed.supposes:
            queries = [query for query in queries if query.intent not in _PART_OF_A_WHAT_IF]
            if all(query.intent is not Intent.WHAT_IF for query in queries):
                queries.insert(0, self._query(Intent.WHAT_IF, parsed.masked, parsed))
            reading.unclear_between = []
        subject = follow_ups.subject_of(parsed, {query.intent for query in queries}, last)
        shared = subject.fields | {"edits": edits}
        queries = [q if q.intent in _TALK else q.model_copy(update=shared) for q in queries]
        reading.queries = list(dict.fromkeys(queries))[:_MOST_QUERIES]
        return reading

    def _parsed(self, message: str, setting: Setting, last: Query | None) -> Parsed:
        def is_id(text: str) -> bool:
            return text in self._ids or text in setting.ids

        parsed = parse(message, self._lexicon, is_id)
        if synonyms := self._synonyms.of(parsed.strangers):
            again = parse(message, self._lexicon, is_id, synonyms=synonyms)
            # "Berlin" is near "city" too, but as a value that must stay unread.
            fits = (again.groups, again.edits, again.typed) != (
                parsed.groups,
                parsed.edits,
                parsed.typed,
            )
            parsed = again if fits or again.unread == parsed.unread else parsed
        recent = follow_ups.recent_column(last)
        # A number with no name beside it is about the column that the last question changed.
        nameless = parsed.unread or not re.search(r"row|\bfor\b|#", parsed.words)
        if recent and nameless and re.search(r"\d", parsed.words):
            again = parse(message, self._lexicon, is_id, recent)
            if follow_ups.is_elliptical(again):
                parsed = again
        return follow_ups.as_another_edit(parsed, last)

    def _query(self, intent: Intent, text: str, parsed: Parsed) -> Query:
        return query_for(intent, text, parsed, self._lexicon.classes, self._voters)

    def _asked(
        self,
        message: str,
        parsed: Parsed,
        setting: Setting,
        adviser: Adviser | None,
        reading: Reading,
    ) -> list[Query]:
        queries, questions = [], questions_in(parsed, self._matcher, setting)
        for question in questions:
            wording = message if len(questions) == 1 else question.text
            chances = advised(wording, question.chances, adviser)
            kind = best(chances)
            if kind in Style:
                reading.style, reading.restyles = Style(kind), bool(setting.previous)
                queries.append(self._query(Intent.WHY, question.text, parsed))
            elif chances[kind] < UNCLEAR:
                reading.unclear_between = likeliest_intents(chances)
                queries.append(Query(intent=Intent.UNSUPPORTED))
            else:
                intent = Intent(on_or_off_topic(kind, message, self._index))
                topic = {"topic": message} if intent is Intent.ABOUT else {}
                queries.append(self._query(intent, question.text, parsed).model_copy(update=topic))
        return queries

    def _again(self, parsed: Parsed, previous: Sequence[Query]) -> list[Query]:
        """The last questions once more, with what the message names put in."""
        if parsed.supposes:
            return []
        if not previous or parsed.typed:
            intent = Intent.PREDICT if parsed.rows or parsed.typed else Intent.DATA
            return [self._query(Intent.DATA if parsed.columns else intent, parsed.masked, parsed)]
        queries = []
        for before in (query for query in previous if query.intent not in _TALK):
            intent = before.intent
            if intent is Intent.DISPUTE and not parsed.classes:
                intent = Intent.PREDICT
            elif intent is Intent.WHY and any(
                one.label != before.label for one in parsed.classes if not one.selects
            ):
                intent = Intent.WHY_NOT
            elif parsed.columns and intent in {Intent.PREDICT, Intent.CONFIDENCE}:
                intent = Intent.DATA
            text = (
                f"without {parsed.masked}"
                if before.change and before.change.without
                else parsed.masked
            )
            new = self._query(intent, text, parsed)
            if intent is before.intent:
                fresh = {name: value for name, value in new if value or name == "unread"}
                if intent is Intent.DATA:
                    fresh.pop("aspect", None)
                new = before.model_copy(update=fresh)
            queries.append(new)
        return queries
