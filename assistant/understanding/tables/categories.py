"""Categories, named by their value alone or together with their column."""

from collections.abc import Sequence

from assistant.understanding.tables import flags
from assistant.understanding.tables.conditions import IS, Condition, Test, denial_before
from assistant.understanding.tables.english import BE, DESCRIBES_PEOPLE
from assistant.understanding.tables.mentions import Mention
from assistant.understanding.tables.message import Message
from assistant.understanding.tables.names import Hits
from assistant.understanding.tables.naming import Of, words_in

_COMPARED = r"than|over|under|above|below|least|most|by|[<>]=?"
_ENDS = {"to", "dest", "destination", "dst", "target", "end", "arrival", "dropoff", "receiver"}
_NEAR = 4


class Categories:
    def __init__(self, message: Message, hits: Sequence[Hits], every: Sequence[Mention]) -> None:
        self._message, self._hits = message, hits
        self._columns = [m for m in every if m.name.of is Of.COLUMN and m.name.column.levels]

    def is_meant(self, level: Mention) -> bool:
        message, words = self._message, level.name.words
        if any(hit.denies for hit in level.hits.values()):
            return level.is_whole and message[level.start].startswith(("un", "non"))
        if message[level.start] == "N" and message.before(level.start, _COMPARED):
            return False
        # In "vehicle type", the word is the column's and no synonym of its category "car".
        own = (
            name.column is level.name.column and name.of is Of.COLUMN
            for name in self._hits[level.start]
        )
        if (
            not level.is_exact
            and len(level.places) == 1
            and any(own)
            and max(level.hits.values()).strength < 0.9
            and words[0] not in DESCRIBES_PEOPLE
        ):
            return False
        if self._column_beside(level):
            return level.is_whole or not level.plain
        if level.plain:
            return level.is_whole and self._stands_alone(level)
        if level.is_whole or any(word[0].isdigit() for word in words):
            return level.is_whole
        # "Collisions" are both rear and side ones, unless the word belongs to a column.
        head = level.hits.get(len(words) - 1)
        only_levels = all(name.of is Of.LEVEL for name in self._hits[level.end - 1])
        return level.is_clear or (head is not None and head.strength == 1 and only_levels)

    def _stands_alone(self, level: Mention) -> bool:
        """For a category that is a common word, with no column named beside it."""
        message, word = self._message, self._message[level.start]
        if word in DESCRIBES_PEOPLE:
            return flags.describes_somebody(message, level)
        if not level.is_exact or word.isupper() or len(word) < 3:
            return False
        described = message.before(level.start, rf"(?:who|that) {BE}(?: not)?")
        return len(level.places) > 1 or bool(described)

    def is_sure(self, level: Mention) -> bool:
        return level.name.of is Of.LEVEL and level.is_whole and bool(self._column_beside(level))

    def _column_beside(self, level: Mention) -> Mention | None:
        reach = 0 if level.plain else _NEAR
        for other in self._columns:
            if other.name.column is level.name.column and (
                other.is_telling or other.is_clear or (level.is_whole and not level.plain)
            ):
                link = self._message.after(
                    other.end,
                    (
                        rf"{IS}(?:not |an? |the |!= |except |but |other than |(?:\S+ (?:, |or "
                        rf"|and ){{1,2}})+)?\S+"
                    ),
                )
                follows = 0 <= level.start - other.end <= max(reach, link - 1)
                listed = self._message.after(level.end, r"(?:, \S+ )*(?:, )?(?:or|and) \S+")
                if follows or 0 <= other.start - level.end <= max(reach // 2, listed):
                    return other
        return None

    def _is_gone_to(self, level: Mention) -> bool:
        """Where two columns share their categories, "to" tells the end of a trip from its start."""
        is_an_end = _ENDS.intersection(words_in(level.name.column.name))
        return bool(is_an_end and self._message.before(level.start, "to|into|bound for"))

    def condition(self, tied: Sequence[Mention]) -> Condition | None:
        message, levels = self._message, [m for m in tied if m.name.of is Of.LEVEL]
        level = max(levels, key=lambda m: (bool(self._column_beside(m)), self._is_gone_to(m)))
        column, beside = level.name.column, self._column_beside(level)
        if not beside and flags.is_only_named(message, level):
            return None
        # A word that other columns share may be needed for one of them.
        own = beside if beside and (beside.is_telling or beside.is_clear) else None
        places = {*level.span, *filter(message.is_free, own.span if own else ())}
        denial = denial_before(message, level.start, True) or denial_before(message, min(places))
        chosen = [other.name.text for other in levels if other.name.column is column]
        if bool(denial or message[level.start - 1] == "!=") == level.denies:
            options: list[list[Test]] = [[("==", text)] for text in chosen]
            return Condition(column.name, options, {*places, *denial}, level.start, named=bool(own))
        others = [text for text in column.levels[: len(chosen) + 2] if text not in chosen]
        tests: list[Test] = [("!=", text) for text in chosen]
        setting = ("==", others[0]) if len(others) == 1 else None
        return Condition(column.name, [tests], {*places, *denial}, level.start, setting=setting)
