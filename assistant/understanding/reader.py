"""Deciding what a message asks: the matcher first, and the language model where that is unsure."""

import re
from collections.abc import Callable, Mapping, Sequence

from assistant.understanding import clauses, follow_ups
from assistant.understanding.details import Clause, queries_for, style_in
from assistant.understanding.matcher import Matcher
from assistant.understanding.reading import Reading, Setting, Style
from assistant.understanding.references import referred_to
from assistant.understanding.vocabulary import Vocabulary
from knowledgebase import Intent, Query

type Chances = dict[str, float]
type Adviser = Callable[[str, Sequence[str]], Mapping[str, float] | None]
"""Given a message and some kinds, says how likely each is; None if there is no advice."""

_FOLLOW_UP, _COMPARE = "follow_up", "compare"
_ASIDES = {_FOLLOW_UP, "chitchat", "unsupported", *Style}
_MOST_CLAUSES, _MOST_QUERIES = 8, 4
_SURE, _SURE_OF_A_PART, _UNCLEAR = 0.8, 0.45, 0.25
_SHORTLIST, _ADVICE_WEIGHT = 3, 0.5


def _best(chances: Mapping[str, float]) -> str:
    return max(chances, key=chances.__getitem__)


def _scaled(weights: Mapping[str, float]) -> Chances:
    total = sum(weights.values())
    return {kind: weight / total for kind, weight in weights.items()}


class Reader:
    def __init__(self, matcher: Matcher, vocabulary: Vocabulary) -> None:
        self._matcher, self._vocabulary = matcher, vocabulary

    def read(self, message: str, setting: Setting, adviser: Adviser | None = None) -> Reading:
        text = self._matcher.speller.tidied(message, self._vocabulary.words)
        whole = Clause.of(text, self._vocabulary)
        if follow_ups.is_elliptical(whole, setting, self._vocabulary):
            return Reading(self._queries(_FOLLOW_UP, whole, setting))
        reading = Reading([], style_in(whole.masked))
        for clause, chances in self._questions(whole, setting):
            chances = self._advised(clause, chances, adviser)
            kind = _best(chances)
            if kind in Style:
                reading.style, reading.restyles = Style(kind), bool(setting.previous)
                reading.queries += setting.previous or self._queries("why", clause, setting)
            elif chances[kind] < _UNCLEAR:
                likely = sorted(set(Intent) & set(chances) - _ASIDES, key=lambda k: -chances[k])
                reading.unclear_between = likely[:2]
                reading.queries.append(Query(intent=Intent.UNSUPPORTED))
            else:
                reading.queries += self._queries(kind, clause, setting)
        reading.queries = list(dict.fromkeys(reading.queries))[:_MOST_QUERIES]
        return reading

    def _questions(self, whole: Clause, setting: Setting) -> list[tuple[Clause, Chances]]:
        """The message as one question, or as several where each part clearly asks its own."""
        texts = clauses.clauses_of(whole.text)[-_MOST_CLAUSES:]
        halved = len(texts) < 2 and (texts := clauses.halves_of(whole.text))
        parts = [Clause.of(text, self._vocabulary) for text in texts]
        everything = [whole, *parts]
        overall, *each = (
            self._possible(clause, chances, setting)
            for clause, chances in zip(
                everything, self._matcher.chances([c.masked for c in everything]), strict=True
            )
        )
        scored = list(zip(parts, each, strict=True))
        asking = [pair for pair in scored if halved or clauses.is_question(pair[0].text)]
        clear = [
            (clause, chances)
            for clause, chances in asking
            if _best(chances) not in _ASIDES
            and max(chances.values()) > (_SURE if halved else _SURE_OF_A_PART)
        ]
        distinct = {
            (_best(chances), clause.mentions[0].label if clause.mentions else None)
            for clause, chances in clear
        }
        kinds, labels = ({pair[at] for pair in distinct} for at in (0, 1))
        if len(kinds) > 1 or (len(labels - {None}) > 1 and not halved):
            return clear
        if halved or not asking or len(asking) == len(parts) == 1:
            return [(whole, overall)]
        # A remark beside a question should not outweigh it.
        clause, chances = max(clear or asking, key=lambda pair: max(pair[1].values()))
        if _best(chances) in _ASIDES - {"unsupported"}:
            return [(whole, overall)]
        blended = _scaled({kind: (overall[kind] * chances[kind]) ** 0.5 for kind in overall})
        return [(whole, blended)]

    def _possible(self, clause: Clause, chances: Chances, setting: Setting) -> Chances:
        """With less weight on the kinds that make little sense at this point."""
        odds = {
            _FOLLOW_UP: 1.0 if clause.mentions and setting.previous else 0.01,
            _COMPARE: 1.5 if len(setting.predictions) > 1 else 0.3,
        }
        if not setting.previous or clause.mentions:
            odds |= dict.fromkeys(Style, 0.1)
        if clause.mentions and all(
            m.label == setting.prediction(setting.focus) for m in clause.mentions
        ):
            if not any(mention.negated for mention in clause.mentions):
                odds |= {"why_not": 0.3, "dispute": 0.3, "how_to_change": 0.5}
        elif clause.mentions and setting.predictions:
            odds["why"] = 0.4
        return _scaled({kind: chance * odds.get(kind, 1) for kind, chance in chances.items()})

    def _advised(self, clause: Clause, chances: Chances, adviser: Adviser | None) -> Chances:
        if adviser is None or max(chances.values()) >= _SURE or _best(chances) == _FOLLOW_UP:
            return chances
        likely = sorted(chances.keys() - {_FOLLOW_UP}, key=lambda kind: -chances[kind])[:_SHORTLIST]
        if (advice := adviser(clause.text, likely)) is None:
            return chances
        weights = _scaled({k: chances[k] * (advice[k] + 1e-4) ** _ADVICE_WEIGHT for k in likely})
        share = sum(chances[kind] for kind in likely)
        return chances | {kind: weight * share for kind, weight in weights.items()}

    def _queries(self, kind: str, clause: Clause, setting: Setting) -> list[Query]:
        count = len(setting.predictions)
        comparing = kind == _COMPARE or (kind == "similar" and count > 1)
        named = referred_to(clause.text, setting, comparing)
        if kind == _COMPARE or (
            comparing and named and re.search(r"\b(?:it|this|compare)\b", clause.masked)
        ):
            current = setting.focus or count
            pair = (
                named[:2] if len(set(named)) > 1 else [current, *(named or [max(current - 1, 1)])]
            )
            return [Query(intent=Intent.SIMILAR, sample=pair[0] or None, other_sample=pair[1])]
        sample = named[-1] if named else setting.focus
        prediction = setting.prediction(sample)
        if kind == _FOLLOW_UP:
            queries = follow_ups.followed_up(clause, setting, prediction, self._vocabulary)
        else:
            queries = queries_for(Intent(kind), clause, prediction, self._vocabulary)
        carried = _carried_label(clause, queries[0], setting, prediction)
        update: dict[str, object] = {"sample": None if sample == count else sample}
        return [query.model_copy(update=update | carried) for query in queries]


def _carried_label(
    clause: Clause, query: Query, setting: Setting, prediction: str | None
) -> dict[str, object]:
    """The class behind "them" or "that", as in "it's a 9" and then "why didn't you pick it?"."""
    label = setting.previous[-1].label if setting.previous else None
    if query.label or not label or clause.mentions:
        return {}
    if query.intent in {Intent.WHY_NOT, Intent.HOW_TO_CHANGE} and label != prediction:
        wants_any = re.search(
            r"else|other|second|runner|alternativ|different|\bany|flip|mind", clause.masked
        )
        points = re.search(
            r"\b(?:that|one|so|then)\b|(?:pick|choose|say|reject|rule) it|why not\W*$|to win",
            clause.masked,
        )
        return {"label": label} if points and not wants_any else {}
    if query.intent in {Intent.MISTAKES, Intent.PERFORMANCE, Intent.DATA, Intent.IMPORTANCE}:
        points = re.search(
            r"\b(?:them|those|they|that (?:digit|class|letter|number))\b", clause.masked
        )
        return {"label": label} if points and "which of" not in clause.masked else {}
    return {}
