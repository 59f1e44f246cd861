"""Cutting a message into words, numbers, dates, ids and exactly spelled names."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import groupby, zip_longest

from dateutil import parser
from dateutil.relativedelta import relativedelta
from rapidfuzz import process
from rapidfuzz.distance import OSA

from assistant.understanding.spelling import evened
from assistant.understanding.tables.courtesies import without_courtesies
from assistant.understanding.tables.english import (
    GREATER,
    LESSER,
    PEOPLE,
    ROWS,
    UNITS,
    in_digits,
    is_plain,
)
from assistant.understanding.tables.idioms import plainly
from assistant.understanding.tables.message import Message, Token
from assistant.understanding.tables.names import Lexicon

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\.?"
)
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_PIECE = re.compile(
    rf"(?P<day>{_YEAR}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}),? {_YEAR})\b"
    rf"|(?P<month>{_MONTH},? (?:of )?{_YEAR}|{_YEAR}-(?:0\d|1[0-2]))\b"
    r"|(?P<ordinal>\d{1,9})(?:st|nd|rd|th)\b"
    r"|(?P<number>(?:(?<![\w%)])-)?(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18}|(?<![\w.])(?=\.\d))"
    r"(?:\.\d{1,18})?(?:e-?\d\d?\b)?)"
    r"|(?P<word>[^\W\d_]+(?:'[a-z]{1,2}\b)?)"
    r"|(?P<sign>[<>!=]=|=[<>]|(?<![^\W\d])-(?![^\W\d])|[^\s_\"'*-])",
    re.IGNORECASE,
)
_SIGNS = {"≥": ">=", "≤": "<=", "≠": "!=", "=>": ">=", "=<": "<=", "==": "=", "&": "and", "–": "-"}  # noqa: RUF001
_SHORT_FORMS = {"s": "is", "re": "are", "ve": "have", "d": "would", "ll": "will", "m": "am"}
_NOT_POSSESSIVE = {"what", "it", "that", "who", "how", "where", "there", "he", "she"}
_CHAT = {"u": "you", "r": "are", "cannot": "can not", "can't": "can not", "won't": "will not"}
_RESPELLED = {
    r"\bhalf a (million|thousand)": r"0.5 \1",
    r"\ban? (\w+) and a half\b": r"1.5 \1",
    r"(\d) and a half\b": r"\1.5",
    r"(?<=[a-z]) and a half\b": " point five",
    r"\bby a quarter\b(?! of)": "by 25%",
    r"\bby a tenth\b(?! of)": "by 10%",
    r"\bdata[ -](set|base)": r"data\1",
    r"\bw/o\b": "without",
    r"\bw/ ": "with ",
    r"\b(do|does|did|is|are|was|were|has|have|had|would|could|should)nt\b": r"\1 not",
    r"(?<![\w.])(-?[\d.]+) ?<(=?) ?([^\W\d][\w ]{0,40}?) ?<": r"\3 >\2 \1 and \3 <",
}
_SCALES = {"k": 1e3, "grand": 1e3, "thousand": 1e3, "million": 1e6, "mil": 1e6, "billion": 1e9}
_ONE_AS_PRONOUN = "this|that|which|each|any|no|every|the|another|a|right|wrong|correct|same|other"
_COMPARATIVES = sorted(GREATER | LESSER)
_LONGEST_NAME = 6


def message_of(text: str, lexicon: Lexicon, is_id: Callable[[str], bool]) -> Message:
    text, at = without_courtesies(evened(text)), 0
    for pattern, meaning in _RESPELLED.items():
        text = re.sub(pattern, meaning, text, flags=re.IGNORECASE)
    tokens: list[Token] = []
    while piece := _PIECE.search(text, at):
        start = piece.start() - (text[piece.start() - 1 : piece.start()] == "_")
        opens = start == 0 or text[start - 1] in " (\"'#,=:"
        if opens and (exact := _exact(text[start:], tokens, lexicon, is_id)):
            tokens.append(exact[0])
            at = start + exact[1]
        else:
            tokens += _tokens(piece, lexicon)
            at = piece.end()
    for step in (_with_comparatives, _with_number_words, plainly, _scaled):
        tokens = list(step(tokens))
    return Message(tokens)


def _exact(
    rest: str, earlier: Sequence[Token], lexicon: Lexicon, is_id: Callable[[str], bool]
) -> tuple[Token, int] | None:
    """An id or a name that would not survive being cut into words, and its length."""
    ends = [end.start() for end in re.finditer(r"'s\b|[ ,;:?!=<>)\"']|\.(?!\w)|$", rest[:300])]
    recent = [token.word for token in earlier[-2:]]
    announced = bool(recent) and (recent[-1] in ROWS or recent[-1] == "#")
    for end in reversed([end for end in ends if end][:_LONGEST_NAME]):
        typed = rest[:end]
        if re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", typed):
            continue
        if not announced and typed.lower() in lexicon.exact:
            return Token("NAME", typed), end
        ordinary = typed.isalpha() and (
            is_plain(typed.lower()) or (not announced and lexicon.knows(typed.lower()))
        )
        spellings = (typed, typed.removeprefix("\\"), typed.upper(), typed.lower())
        if not ordinary and (found := next(filter(is_id, spellings), None)):
            return Token("ID", found), end
    # An id that the table lacks is still what was asked for.
    typed = rest[: ends[0]]
    listed = recent in (["ID", "and"], ["ID", ","]) or (bool(recent) and recent[-1] in PEOPLE)
    if (announced or listed) and re.fullmatch(
        r"(?!no\.?\d|id\W?\d|number\d)(?=.*[\d_\[/\\])[^\W\d].*|[\\_].+", typed, re.IGNORECASE
    ):
        return Token("NAME" if typed.lower() in lexicon.exact else "ID", typed), len(typed)
    return None


def _tokens(piece: re.Match[str], lexicon: Lexicon) -> list[Token]:
    typed = piece[0]
    match piece.lastgroup:
        case "number":
            return [Token("N", typed, float(typed.replace(",", "")))]
        case "ordinal":
            return [Token("NTH", typed, float(piece["ordinal"]))]
        case "day" | "month":
            return [_date(typed, piece.lastgroup == "month")]
        case "sign":
            return [Token(_SIGNS.get(typed, typed.lower()), typed)]
    word = typed.lower()
    if not lexicon.is_name(word):
        word = _CHAT.get(word) or (word if "'" in word else lexicon.mended(word))
    word, _, ending = word.replace("n't", " not").partition("'")
    if ending in _SHORT_FORMS and (ending != "s" or word in _NOT_POSSESSIVE):
        word += f" {_SHORT_FORMS[ending]}"
    return [Token(part, "" if at else typed) for at, part in enumerate(word.split())]


def _date(typed: str, whole_month: bool) -> Token:
    try:
        first = parser.parse(typed, default=datetime(2000, 1, 1), dayfirst="." in typed).date()
    except ValueError:
        return Token("DATE", typed)
    after: date = first + (relativedelta(months=1) if whole_month else timedelta(days=1))
    return Token("DATE", typed, period=(first, after))


def _with_comparatives(tokens: Sequence[Token]) -> Iterator[Token]:
    """Before "than", even a real word such as "grater" is a slip."""
    for token, following in zip_longest(tokens, tokens[1:]):
        compares = following and following.word in {"than", "then"} and len(token.word) > 4
        alike = [word for word in _COMPARATIVES if compares and word[0] == token.word[0]]
        near = process.extractOne(token.word, alike, scorer=OSA.distance, score_cutoff=1)
        yield replace(token, word=near[0]) if near else token


def _with_number_words(tokens: Sequence[Token]) -> Iterator[Token]:
    words = ["", *(token.word for token in tokens), "", ""]
    counts = [
        word.islower() and word not in {"o", "oh"} and in_digits(word) != word for word in words
    ]

    def is_numeral(at: int) -> bool:
        before, word = words[at - 1], words[at]
        if word in {"and", "point"}:
            joins = before in _SCALES or before == "hundred" or word == "point"
            # "One hundred and two hundred" are the ends of a range.
            again = word == "and" and before in words[at + 2 : at + 4]
            return joins and counts[at - 1] and counts[at + 1] and not again
        if word == "one" and words[at + 1] == "another":
            return False
        if word == "one" and re.fullmatch(_ONE_AS_PRONOUN, before):
            return words[at + 1] in UNITS or counts[at + 1]
        return counts[at] and not (before == "N" and (word in _SCALES or word in UNITS))

    for numeral, group in groupby(enumerate(tokens, 1), lambda pair: is_numeral(pair[0])):
        run = [token for _, token in group]
        if not numeral:
            yield from run
            continue
        for typed in (numbers := in_digits(" ".join(token.word for token in run)).split()):
            if match := re.fullmatch(r"([\d.]+)(\D*)", typed):
                alone = len(numbers) == 1
                spoken = " ".join(token.typed for token in run) if alone else typed
                yield Token("NTH" if match[2] else "N", spoken, float(match[1]))


def _scaled(tokens: Sequence[Token]) -> Iterator[Token]:
    """As in "10k", and "a year" where that is one year."""
    words = ["", *(token.word for token in tokens), "", ""]
    swallowed = 0
    for at, token in enumerate(tokens, 1):
        before, after = words[at - 1], words[at + 1]
        if token.word == "N" and (size := _resized(words, at, tokens)) is not None:
            yield Token("N", f"{token.typed} {after}", size)
            swallowed = at + 1
        elif token.word in {"a", "an"} and after in UNITS and _is_one(before, words[at + 2]):
            yield Token("N", token.typed, 1)
        elif token.word in {"once", "twice"} and after not in {"as", "the", "her", "his", "their"}:
            counted = token.word == "twice" or before in {"than", "least", "most", "only"}
            times = Token("N", token.typed, 1 + (token.word == "twice")), Token("times", "")
            yield from times if counted else [token]
        elif at != swallowed:
            yield token


def _resized(words: Sequence[str], at: int, tokens: Sequence[Token]) -> float | None:
    """The number together with the word after it, as in "10k", "$2m" and "3 pm"."""
    after, number = words[at + 1], tokens[at - 1].number
    if after in {"am", "pm"} and 1 <= number <= 12:
        return number % 12 + 12 * (after == "pm")
    if after == "m" and (words[at - 1] in {"$", "€", "£"} or tokens[at].typed == "M"):
        return number * 1e6
    return number * _SCALES[after] if after in _SCALES else None


def _is_one(before: str, after_unit: str) -> bool:
    cues = {"than", "over", "under", "least", "most", "by", "for", "of", "within"}
    return before in cues or after_unit == "or" or after_unit in _COMPARATIVES
