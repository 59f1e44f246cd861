"""Deciding what a message asks: the matcher first, and the language model where that is unsure."""

import re
from dataclasses import replace

from assistant.understanding import follow_ups
from assistant.understanding.aspects import style_in
from assistant.understanding.chances import (
    ASIDES,
    COMPARE,
    FOLLOW_UP,
    GIVES_ORDERS,
    UNCLEAR,
    Adviser,
    Chances,
    advised,
    best,
    blended,
    likeliest_intents,
    on_or_off_topic,
    scaled,
)
from assistant.understanding.clauses import parts_of
from assistant.understanding.details import Clause, queries_for
from assistant.understanding.matcher import Matcher
from assistant.understanding.reading import Reading, Setting, Style
from assistant.understanding.references import compared, referred_to, sample_meant
from assistant.understanding.vocabulary import Vocabulary
from index import FactIndex
from knowledgebase import Intent, Query

_MOST_PARTS, _MOST_QUERIES = 8, 4
_SURE, _SURE_OF_A_PART = 0.8, 0.3


class Reader:
    def __init__(self, matcher: Matcher, vocabulary: Vocabulary, index: FactIndex) -> None:
        self._matcher, self._vocabulary, self._index = matcher, vocabulary, index

    def read(self, message: str, setting: Setting, adviser: Adviser | None = None) -> Reading:
        text = self._matcher.speller.tidied(message, self._vocabulary.words)
        whole = Clause.of(text, self._vocabulary)
        if follow_ups.is_elliptical(whole, setting, self._vocabulary):
            return Reading(self._queries(FOLLOW_UP, whole, setting))
        reading = Reading([], style_in(whole.masked))
        for clause, first_guess in self._questions(whole, setting):
            chances = advised(clause.text, first_guess, adviser)
            kind = best(chances)
            if kind in Style:
                reading.style, reading.restyles = Style(kind), bool(setting.previous)
                reading.queries += setting.previous or self._queries("why", clause, setting)
            elif chances[kind] < UNCLEAR:
                reading.unclear_between = likeliest_intents(chances)
                reading.queries.append(Query(intent=Intent.UNSUPPORTED))
            elif not (kind == "predict" and reading.queries and reading.queries[-1].change):
                within = replace(setting, previous=tuple(reading.queries) or setting.previous)
                reading.queries += self._queries(kind, clause, within, bool(reading.queries))
        reading.queries = list(dict.fromkeys(reading.queries))[:_MOST_QUERIES]
        return reading

    def _questions(self, whole: Clause, setting: Setting) -> list[tuple[Clause, Chances]]:
        """The message as one question, or as several where each part clearly asks its own."""
        parts = [part for part in parts_of(whole.text)[-_MOST_PARTS:] if part.asks]
        clauses = [Clause.of(part.text, self._vocabulary) for part in parts]
        # A lone question is both the whole and its only part.
        texts = list(dict.fromkeys(clause.masked for clause in (whole, *clauses)))
        guesses = dict(zip(texts, self._matcher.chances(texts), strict=True))
        overall, *each = (
            self._possible(clause, guesses[clause.masked], setting) for clause in (whole, *clauses)
        )
        clear: list[tuple[Clause, Chances]] = []
        separate: list[tuple[Clause, Chances]] = []
        for part, clause, chances in zip(parts, clauses, each, strict=True):
            bar = _SURE if part.doubtful else _SURE_OF_A_PART
            bare = not re.search(r"[^\W\d]", clause.masked.replace("sevens", ""))
            if best(chances) not in ASIDES and max(chances.values()) > bar and not bare:
                clear.append((clause, chances))
                separate += clear[-1:] if part.stands_apart or not separate else []
        kinds = {best(chances) for _, chances in separate}
        labels = {clause.mentions[0].label for clause, _ in separate if clause.mentions}
        samples = {sample_meant(clause.text, setting) for clause, _ in separate}
        if len(kinds) > 1 or (max(len(labels), len(samples)) > 1 and not parts[0].doubtful):
            return separate
        if not parts or parts[0].doubtful or best(overall) in Style:
            return [(whole, overall)]
        asked = max([chances for _, chances in clear] or each, key=lambda c: max(c.values()))
        if best(asked) in ASIDES - {"unsupported"} or (
            best(asked) == "unsupported" and max(overall.values()) > _SURE
        ):
            return [(whole, overall)]
        return [(whole, blended(overall, asked))]

    def _possible(self, clause: Clause, chances: Chances, setting: Setting) -> Chances:
        """With less weight on the kinds that make little sense at this point."""
        odds = {
            FOLLOW_UP: 1.0 if clause.mentions and setting.previous else 0.01,
            COMPARE: 1.5 if len(setting.predictions) > 1 else 0.2,
        }
        if not setting.previous or clause.mentions:
            odds |= dict.fromkeys(Style, 0.1)
        answer = setting.prediction(sample_meant(clause.text, setting))
        if answer and any(mention.label != answer for mention in clause.mentions):
            odds |= {"why": 0.3, "confidence": 0.3, "predict": 0.6}
        elif answer and clause.mentions and not any(m.negated for m in clause.mentions):
            takes_back = any(query.intent is Intent.DISPUTE for query in setting.previous)
            odds |= {"why_not": 0.2, "dispute": 2 if takes_back else 0.3, "how_to_change": 0.4}
        if referred_to(clause.text, setting):
            odds |= {"about": 0.05, "data": 0.05, "unsupported": 0.2}
        if re.fullmatch(
            r"(?:\w+ )?why (?:not|is(?:n't| it not)(?: it)?) an? \w+\W*", clause.masked
        ):
            odds["unsupported"] = 0.001
        if GIVES_ORDERS.search(clause.masked):
            odds["dispute"] = 0.01
        if setting.predictions[1:] and re.search(
            r"which (?:one|picture|of the two)\b", clause.masked
        ):
            odds[COMPARE] = 10
        if setting.previous and re.search(r"(?:among|of) (?:them|those|these)", clause.masked):
            odds[setting.previous[-1].intent] = 4
        return scaled({kind: chance * odds.get(kind, 1) for kind, chance in chances.items()})

    def _queries(
        self, kind: str, clause: Clause, setting: Setting, same_message: bool = False
    ) -> list[Query]:
        if kind in {COMPARE, "similar"} and (
            pair := compared(clause.text, setting, kind == COMPARE)
        ):
            return [Query(intent=Intent.SIMILAR, sample=pair[0] or None, other_sample=pair[1])]
        kind = on_or_off_topic(kind, clause.text, self._index)
        sample = sample_meant(clause.text, setting)
        prediction = setting.prediction(sample)
        if kind == FOLLOW_UP:
            queries = follow_ups.followed_up(clause, setting, prediction, self._vocabulary)
        else:
            queries = queries_for(Intent(kind), clause, prediction, self._vocabulary)
        update: dict[str, object] = {
            "sample": None if sample == len(setting.predictions) else sample
        }
        if label := follow_ups.class_behind_pronoun(clause, queries[0], setting, same_message):
            update["label"] = label
        return [query.model_copy(update=update) for query in queries]
