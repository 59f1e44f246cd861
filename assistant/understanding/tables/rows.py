"""The rows that a message names, and the numbers that only say how many to list."""

import re
from collections.abc import Sequence

from assistant.understanding.tables.amounts import Amount, direction, in_words
from assistant.understanding.tables.english import (
    FUNCTION,
    GREATER,
    HAVE,
    LESSER,
    MEASURES,
    PAST,
    PEOPLE,
    ROWS,
    SOMEBODY,
    THINGS,
    UNITS,
    is_plain,
)
from assistant.understanding.tables.message import Message, Role, Token
from assistant.understanding.tables.names import Hits
from assistant.understanding.tables.naming import Of, words_in
from xai_engine.tables.columns import Kind

_LONGEST_RANGE = 200
_NOUN = rf"(?:(?:the |a )?(?:data )?(?:{PEOPLE.pattern}|{ROWS.pattern}))"
_ID = r"(?:ids?|index|identifier|identification|numbers?|numbered|no \.|no|nr|num|#)"
_INTRODUCTION = (
    rf"(?:{_NOUN} (?:(?:with|whose|at|having|that has|of) (?:an? |the )?)?)?"
    rf"(?:(?:{ROWS.pattern}|{_ID}) )?(?:{_ID} )?(?:ids?|index|identifier)(?: {_ID})?"
    r"(?: (?:is|of|=|:|equals?|equal to|is equal to))?(?: #)?"
    rf"|(?:{_NOUN} |data )?(?:(?:with|at) (?:the )?)?(?:numbers?|numbered|no \.|nr|#)(?: #)?"
    rf"|{_NOUN}(?: no| num| :| =)?"
)
_LEADS_A_ROW = (
    r"if|for|is|was|would|will|did|does|why|about|on|to|like|suppose|reason|think|take|get|make"
    r"|explain|predict|flag"
)
_ASKS_OF_A_ROW = (
    r"(?:why|what|how \S+) (?:is|was)|(?:predictions?|class|label|chances?|similar|alike|comparable"
    r"|happens?|neighbou?rs?|closest|explanation|outcome) (?:of|to|on)"
)
_NO_THING = r"late|early|mid|year|around|roughly|approximately|past|beyond|\w+(?:ly|s|ed)"
_COMPARATIVE = "|".join(sorted(GREATER | LESSER))
_AN_AMOUNT = (
    rf"\+|plus|times|points|(?:an?|per) (?:day|week|month|year)|(?:or|and) (?:{_COMPARATIVE}|over"
    r"|above|under|below|up)(?! than"
    rf"| N)|(?:{_COMPARATIVE})(?! likely| than)"
)
_LISTED = (
    r"(?:(?:most|least|top|main|key|best|worst|biggest|strongest|weakest|closest|nearest|more"
    r"|important|similar|common|typical|different|other|of the|of your|wrong|major) )*"
    r"(?:most|least|closest|nearest|best|worst|strongest|weakest|biggest|(?:feature|column|variable"
    r"|factor|reason|example|row|case|mistake|error|neighbou?r|attribute|thing|way|change|option"
    r"|voter|instance|record|sample|predictor|field|input|precedent|aspect|driver)s?|properties)"
)


def _row(token: Token) -> int | str:
    return token.typed if token.word == "ID" or re.match(r"0\d", token.typed) else int(token.number)


def _could_be_a_row(message: Message, at: int) -> bool:
    if not message.is_free(at) or message[at] not in {"N", "ID"}:
        return False
    number = message.tokens[at].number
    if message.tokens[at].typed in {"a", "an"}:
        return False
    measured = message[at + 1] in UNITS or message.after(at + 1, _AN_AMOUNT)
    return message[at] == "ID" or (number >= 0 and number.is_integer() and not measured)


def _list_at(message: Message, at: int, hits: Sequence[Hits]) -> tuple[list[int | str], int]:
    """The ids from `at` on, as in "3, 5 and 10-12", and where they end."""
    rows, end = [_row(message.tokens[at])], at + 1
    while joint := message.after(end, r"(?:, )?(?:and|or|vs|versus)(?: #)?|,(?: #)?|-|to|through"):
        following = end + joint
        if not _could_be_a_row(message, following) or any(hits[following + 1 : following + 2]):
            break
        first, last = rows[-1], _row(message.tokens[following])
        if message[end] not in {"-", "to", "through"} or isinstance(last, str):
            rows.append(last)
        elif isinstance(first, int) and first < last and not message.has("if|set|change", 0, at):
            if last - first > _LONGEST_RANGE:
                break
            rows += range(first + 1, last + 1)
        else:
            break
        end = following + 1
    return rows, end


def named_rows(message: Message, hits: Sequence[Hits]) -> list[int | str]:
    found: list[int | str] = []
    for at in message.free("N", "NTH", "ID"):
        if message[at - 1] == "(" and message[at + 1] == ")" and message.has(r"\( N \) .* \( N \)"):
            message.claim(range(at - 1, at + 2), Role.NOTHING)
        elif message[at] == "NTH":
            noun = message.after(at + 1, rf"{_NOUN}|one(?! year)")
            noun = noun or _is_an_ordinal_of_a_thing(message, at, hits)
            if noun and not re.search(r"[^su]s$", message[at + noun]):
                found.append(_row(message.tokens[at]))
                message.claim(range(at - (message[at - 1] == "the"), at + noun + 1), Role.ROW)
        elif (
            message[at - 1] == "f"
            and message.tokens[at].number == 1
            and not hits[at - 1].keys() & hits[at].keys()
        ):
            message.claim([at], Role.COUNT)
        elif _could_be_a_row(message, at):
            lead = (
                message.before(at, _INTRODUCTION)
                or _follows_a_known_thing(message, at, hits)
                or _follows_what_rows_are(message, at, hits)
                or _follows_a_thing(message, at, hits)
            )
            is_named = message[at] == "ID" or _is_a_subject(message, at, hits)
            if is_named or (lead and not _is_a_value(message, at, hits)):
                rows, end = _list_at(message, at, hits)
                found += rows
                message.claim(range(at - lead, end + (message[end] == "s")), Role.ROW)
    return found


def _is_a_subject(message: Message, at: int, hits: Sequence[Hits]) -> bool:
    """As in "if 18 moved" and "if the price of order 18 were 5"."""
    if message.before(at, "if|suppose|imagine"):
        return bool(message.after(at + 1, PAST)) and not message.after(at + 2, r"[a-z]+s")
    owns = message.before(at, r"(?:if|and) the(?: [a-z]+){1,3} (?:for|(?:of|on|for) [a-z]+)")
    is_a_noun = message[at - 1] not in FUNCTION - {"for"} and not message.before(at, _NO_THING)
    whole = any(len(name.words) == 1 or name.of is Of.LEVEL for name in hits[at - 1])
    return bool(owns and is_a_noun and not whole and message.after(at + 1, rf"is|{PAST}"))


def _is_an_ordinal_of_a_thing(message: Message, at: int, hits: Sequence[Hits]) -> bool:
    """As in "the twelfth parcel", and unlike "the first time" or "the third quarter"."""
    noun = message[at + 1]
    is_far = message.tokens[at].number > 10 and noun not in FUNCTION
    is_a_thing = noun.isalpha() and (is_far or not is_plain(noun)) and noun not in UNITS
    ranks = message.after(at + 1, r"\w+est|\w+iles?|half|quarter|place|attempt|try|choice|guess")
    ranks = ranks or (not is_far and message.after(at + 1, rf"{_LISTED}|vote|match"))
    return message[at - 1] == "the" and is_a_thing and not (hits[at] or ranks)


def _follows_a_known_thing(message: Message, at: int, hits: Sequence[Hits]) -> bool:
    """ "Order 19" is a row beside a column "order total", but not beside one of order codes."""
    noun = message[at - 1]
    # So is the "business" of "years in business".
    is_an_object = at > 0 and any(
        re.search(rf"\b(?:in|at|as|with) {re.escape(noun)}$", " ".join(words_in(name.text)))
        and name.unit
        for name in hits[at - 1]
    )
    if not (noun in THINGS or is_an_object) or message.before(
        at - 1, r"with(?: an?)?|whose|where|an?|their|per"
    ):
        return False
    counts = message.after(at + 1, r"\w+[^s\W]s") and any(hits[at + 1 : at + 2])
    return not counts and not any(
        name in hits[at] or {*name.words} - {"id", "number", "num", "nr", "code"} == {noun}
        for name in hits[at - 1]
    )


def _follows_what_rows_are(message: Message, at: int, hits: Sequence[Hits]) -> bool:
    """In "engine 14" the noun only opens names such as "engine age", and stands for none."""
    names = (
        hits[at - 1]
        if at and not message.before(at - 1, r"with|whose|(?:number|amount) of")
        else {}
    )
    beside = {*(hits[at - 2] if at > 1 else ()), *(n for h in hits[at + 1 : at + 2] for n in h)}
    return bool(names) and all(
        (
            message[at - 1] in {name.words[0], f"{name.words[0]}ing"}
            or (0 in names[name] and len(name.words[0]) < 5 < len(message[at - 1]))
        )
        and not name.words[0].endswith(("ed", "ly"))
        and name not in beside
        and not any(message[at - 1] in words for words in MEASURES.values())
        and any(not name.is_vague(place) for place in range(1, len(name.words)))
        for name in names
    )


def _follows_a_thing(message: Message, at: int, hits: Sequence[Hits]) -> bool:
    """As in "if parcel 14" and "dog 3's", where the noun names nothing that a number could be."""
    noun, following = message[at - 1], message[at + 1]
    if not (noun.isalpha() and noun.islower() and message.is_free(at - 1)) or direction(noun):
        return False
    is_one_of_many = noun.endswith("s") and message.after(at + 1, r"(?:and|,|-|through) N")
    if noun in FUNCTION or (message.before(at, _NO_THING) and not is_one_of_many):
        return False
    if direction(following) and not message.after(at + 1, "(?:up|down) by|[a-z]+ed"):
        return False
    if following == "s":
        return message[at + 2].isalpha() and not any(n.takes_amounts for n in hits[at - 1])
    named = any(n.of is not Of.LEVEL or n.words != [noun] for n in hits[at - 1])
    counts = not (following in FUNCTION or following.endswith("ed")) and (
        following.endswith("s") or any(n.takes_amounts for h in hits[at + 1 : at + 2] for n in h)
    )
    first = message.sentence_start(at)
    opens = at - 1 == first or message.before(at - 1, f"{_LEADS_A_ROW}|of")
    opens = opens or (at - 2 == first and message[first] not in FUNCTION and not hits[first])
    named = named or any(len(name.words) == 1 for name in hits[at])
    return bool(opens) and not (named or counts or is_plain(noun))


def _is_a_value(message: Message, at: int, hits: Sequence[Hits]) -> bool:
    """As in "house number 5", or "people 20 to 30 years old"."""
    if message[at - 1] in PEOPLE and message.after(at + 1, r"(?:-|to) N"):
        return message[at - 1] == "people" or message[at + 3] in UNITS
    if message[at - 1] in {"people", "folks", "someone", "anyone"}:
        return True
    return any(
        name.column.kind is Kind.NUMBER
        and (name in hits[at - 2] or (len(name.words) == 1 and name.words[0] == message[at - 1]))
        for name in hits[at - 1]
    )


def count_in(message: Message, hits: Sequence[Hits]) -> int | None:
    """As in "top five" or "the 3 closest"."""
    for at in message.free("N"):
        number = message.tokens[at].number
        ranked = message.before(at, r"top|bottom|NTH|last|(?<!at )(?:best|worst)|closest|nearest")
        compared = message.before(at, r"than|over|under|above|below|least|most|by|of|to|=|is")
        ordered = message.before(at, r"(?:show|list|give|name|find|display)(?: me| us)?(?: the)?")
        listed = message.after(at + 1, _LISTED)
        named = message.after(at + 1, SOMEBODY) and ordered
        if (
            number >= 1
            and number.is_integer()
            and (ranked or named or (listed and not compared and not hits[at + listed]))
        ):
            message.claim([at], Role.COUNT)
            return int(number)
    return None


def name_what_rows_are(message: Message, hits: list[Hits]) -> None:
    """In "for parcels that", a plural that names nothing stands for the rows, as "people" does."""
    for at, word in enumerate(message.words):
        is_a_plural = re.fullmatch(r"[a-z]{2,}[^siu]s", word) and word not in UNITS
        # The "donor" of "donor age" is the row too.
        named = any(not name.is_age or name.words[0] == "age" for name in hits[at])
        if (thing := word.removesuffix("s")) in THINGS and word != thing:
            # "Cars" in a table of cars are the rows, whatever the word is a synonym of.
            named = any(hit.strength >= 1 for found in hits[at].values() for hit in found.values())
        if not is_a_plural or is_plain(word) or named or direction(word) or in_words(message, at):
            continue
        start = at
        while start > max(at - 3, 0) and message[start - 1] not in FUNCTION | {"many", "N"}:
            start -= 1
        leads = message.before(start, r"(?:for|among|on|about|many|all|if)(?: all)?(?: the)?")
        described = message.after(at + 1, r"with|without|that|who|whose|which|where|having")
        measured = message.has("N|DATE", at + 1, at + 5) and not message.has(PAST, at + 1, at + 3)
        counted = message.before(start, r"N|no|without|with|any|more|fewer|less")
        if (described and not counted) or (leads and not measured and message[at + 1] != "of"):
            message.words[at] = "people"
            hits[at] = {name: found for name, found in hits[at].items() if name.is_age}


def may_be_one(message: Message, amount: Amount) -> bool:
    """Whether a number that fits no column may be a row, and so is no unread condition."""
    at = amount.at
    if amount.unit or message.before(at, r"with(?: \S+){0,3}|ha(?:ve|s|d)"):
        return False
    describes = message.has(rf"with|whose|where|if|an?|{HAVE}", max(at - 6, 0), at)
    owns = message.before(at, r"the \w+(?:er|or) of") and not describes
    return bool(amount.bare or owns or message.before(at, _ASKS_OF_A_ROW))


def bare_rows(message: Message, hits: Sequence[Hits]) -> list[int | str]:
    """Numbers that nothing else explains, as in "why is 12 refused" or "flight 12"."""
    found: list[int | str] = []
    for at in message.free("N"):
        before = message[at - 1]
        is_noun = before.isalpha() and before not in FUNCTION and message.is_free(at - 1)
        leads = message.before(at, rf"(?:{_LEADS_A_ROW}|of|that|come|but|while|whereas)(?: not)?")
        counts = message[at + 1].endswith("s") and message[at + 1] not in FUNCTION
        if _could_be_a_row(message, at) and (is_noun or leads) and not counts:
            rows, end = _list_at(message, at, hits)
            found += rows
            message.claim(range(at, end), Role.ROW)
    return found
