"""The gates that a message points at: by name, by net, or by their place among the suspects."""

import re
from collections.abc import Callable, Container, Reversible, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from knowledgebase import Query
from knowledgebase.netlists.context import Netlist, Upload, newest_netlist
from knowledgebase.netlists.design_facts import MOST_LISTED, named_at_first
from knowledgebase.wording import DIGIT_WORDS, ORDINALS

LISTING = "suspects"
"""The aspect of a request for the ranked list."""
STAND_IN = "gate 7"
"""What takes the place of any gates in a message."""
NUMBERS = {word: number for number, word in enumerate((*DIGIT_WORDS, "ten")) if number > 1}
NUMBERS |= {"couple": 2, "twelve": 12, "dozen": 12, "fifteen": 15, "twenty": 20, "thirty": 30}
NUMBERS |= {"fifty": 50, "hundred": 100}

_NOUN = r"(?:one|gate|cell|suspect|instance|candidate|finding|hit|offender)"
_NOT_A_GATE = (
    rf"(?! (?:\d|{'|'.join(NUMBERS)}|few|ones|gates|cells|suspects|group|host|voter|time|design"
    r"|netlist|file|place|batch|page|step|thing|line|part|trojan|answer))"
)
_NTH = rf"{'|'.join(ORDINALS)}|\d{{1,7}}(?:st|nd|rd|th)"
_RANKED = r"(?:(?:most )?(?:suspicious|likely|ranked|flagged) )?"
_PLACE = re.compile(
    rf"(?<!\ba )\b(?:the )?(?P<word>{_NTH}|next|previous|last|following|top|main|worst|prime"
    r"|another)"
    rf"[ -]{_RANKED}{_NOUN}\b"
    rf"|\bthe (?P<bare>{_NTH}|next|previous|last){_NOT_A_GATE}\b"
    r"(?: most suspicious| (?:on|in) the list)?"
    rf"|^\W*(?:and |ok,? )?(?P<alone>next|previous)(?=(?: please)?\W*$)"
    r"|(?:\b(?:number|no\.|rank|suspect) ?#?|#)(?P<number>\d{1,7})\b"
    rf"|(?P<most>(?<!which is )(?<!what is )(?<!what's )\bthe most suspicious {_NOUN})\b",
    re.IGNORECASE,
)
_PART = re.compile(r"\bthe (?:likely )?(trigger|payload)(?: gate)?\b(?! (?:vot|prop|flow))", re.I)
_ANNOUNCED = re.compile(r"\b(?:gate|cell|instance|net|wire|signal|flip-?flop)s? $", re.IGNORECASE)
_LIKE_A_NAME = re.compile(r"[A-Za-z_$\\][\w$]*(?:\d|[_$/\[]\w)[\w$/\[\].]*")
_JARGON = re.compile(
    r"f1|e_pars|top\d+|eli5|k\d+|[a-z]+[2-9]|.*\.(?:v|gz|lib|csv|json)"
    r"|(?:sky|nangate|asap|saed|tsmc|gf|osu|aes|sha|crc|iso|iscas)\d+\w*|\w+\d+nm",
    re.IGNORECASE,
)
_GATE_LIKE = re.compile(r"[ugn]\d+", re.IGNORECASE)
_MOST_TRIMMED, _MOST_RECALLED, _FEW = 3, 20, 4
_OF_ALL_SUSPECTS = {"groups", "parts", "lines", "storage", "makeup", "taps", "reach"}


@dataclass(frozen=True)
class Focus:
    """Where a conversation stands in its newest netlist."""

    netlist: Netlist
    number: int
    """The netlist's place among what was brought in, from 1."""
    cells: list[int]
    """The gates that "it" and "this one" stand for, if any were spoken of."""
    earlier: list[int]
    """Those that were spoken of before, the latest first."""
    listed: int
    """How far down the ranking the last list went."""

    @classmethod
    def of(cls, uploads: Sequence[Upload], history: Reversible[Query]) -> Focus | None:
        if (netlist := newest_netlist(uploads)) is None:
            return None
        number = uploads.index(netlist) + 1
        asked = [query for query in reversed(history) if query.sample == number]
        turns = (cells for q in asked if (cells := _turned_to(q, netlist)) is not None)
        cells, *earlier = [*islice(turns, _MOST_RECALLED)] or [[]]
        lists = (_listed(q, netlist) for q in asked if q.aspect in (LISTING, "further"))
        return cls(netlist, number, cells, [*chain(*earlier)], next(lists, named_at_first(netlist)))

    @property
    def current(self) -> list[int]:
        return self.cells or self.netlist.found.ranking[:1].tolist()


def _turned_to(query: Query, netlist: Netlist) -> list[int] | None:
    """No gates where it turned to the suspects as a whole, and None where it turned nowhere."""
    if query.aspect == "further":
        return []
    if cells := [cell for cell in map(netlist.cell_of, query.rows) if cell is not None]:
        return cells
    if query.aspect == "group":
        return [s.cells[0] for s in netlist.found.suspects[(query.count or 1) - 1 :][:1]]
    if query.aspect in ("trigger", "payload"):
        return [cell for cell in netlist.flagged if netlist.part(cell) == query.aspect]
    if query.aspect == LISTING:
        few = query.count if query.count and query.count <= _FEW else 0
        return list(netlist.found.ranking[:few].tolist())
    return [] if query.aspect in _OF_ALL_SUSPECTS else None


def _listed(query: Query, netlist: Netlist) -> int:
    if query.aspect == LISTING:
        return min(query.count or named_at_first(netlist), MOST_LISTED)
    return int(netlist.ranks[netlist.cells[str(query.rows[-1])]]) if query.rows else 0


@dataclass
class Pointed:
    text: str
    """The message, with the stand-in for each gate."""
    rows: list[str] = field(default_factory=list)
    beyond: bool = False
    """Whether it asks for a place that the ranking does not have."""


def pointed_at(
    message: str, focus: Focus | None, is_english: Callable[[str], bool], reserved: Container[str]
) -> Pointed:
    """`reserved` are names of other things, in lower case, which a gate's name outranks."""
    found, netlist = Pointed(message), focus.netlist if focus else None

    def named(match: re.Match[str]) -> str:
        announced = bool(
            _ANNOUNCED.search(match.string[max(match.start() - 12, 0) : match.start()])
        )
        name, rest = _name(match[0], netlist, announced, is_english, reserved)
        if name is None:
            return match[0]
        found.rows.append(name)
        return "\0" + rest

    def placed(match: re.Match[str]) -> str:
        assert focus is not None
        netlist, rank = focus.netlist, _rank(next(filter(None, match.groups())).lower(), focus)
        found.beyond |= not 1 <= rank <= len(netlist.circuit)
        found.rows += [] if found.beyond else netlist.names([netlist.found.ranking[rank - 1]])
        return "\0"

    text = re.sub(r"[^\s,;]+", named, message.replace("\0", " "))
    text = _PLACE.sub(placed, text) if netlist else text
    one = r"(?:\b(?:the )?(?:gate|cell|instance|net|wire|signal|flip-?flop)s? )?\0"
    found.text = re.sub(
        rf"{one}(?:(?:,|,? and|,? or) ?{one})*", STAND_IN, text, flags=re.IGNORECASE
    )
    found.rows = list(dict.fromkeys(found.rows))
    return found


def part_in(text: str, netlist: Netlist) -> list[int]:
    """The most suspicious gate of "the trigger" or "the payload"."""
    if not (match := _PART.search(text)):
        return []
    return [cell for cell in netlist.flagged if netlist.part(cell) == match[1].lower()][:1]


def _name(
    word: str,
    netlist: Netlist | None,
    announced: bool,
    is_english: Callable[[str], bool],
    reserved: Container[str],
) -> tuple[str | None, str]:
    """The gate or net that a word names, and the punctuation after it."""
    core = word.lstrip("(\"'`“‘")
    bare = re.sub(r"(?:['’]s)?[.?!:)\"'`”’]*$", "", core)
    if netlist and (announced or not is_english(bare.lower())):
        # A name may end in punctuation of its own.
        for end in range(min(len(core), len(bare) + _MOST_TRIMMED), len(bare) - 1, -1):
            typed = core[:end].removeprefix("\\")
            if typed in netlist.cells:
                return typed, _punctuation(core[end:])
        typed = bare.removeprefix("\\")
        if typed in netlist.nets and (announced or typed.lower() not in reserved):
            return typed, _punctuation(core[len(bare) :])
        if (name := netlist.spellings.get(typed.lower())) and typed.lower() not in reserved:
            return name, _punctuation(core[len(bare) :])
    plain = _JARGON.fullmatch(bare) and not _GATE_LIKE.fullmatch(bare)
    is_name = _LIKE_A_NAME.fullmatch(bare) and not plain and bare.lower() not in reserved
    if is_name or (announced and bare.isdecimal()):
        return bare.removeprefix("\\")[:100], _punctuation(core[len(bare) :])
    return None, ""


def _punctuation(rest: str) -> str:
    return "".join(re.findall(r"[.?!]", rest))


def _rank(word: str, focus: Focus) -> int:
    netlist = focus.netlist
    now = int(netlist.ranks[focus.cells[-1]]) if focus.cells else 0
    if word in ORDINALS:
        return ORDINALS.index(word) + 1
    if digits := re.match(r"\d+", word):
        return int(digits[0])
    steps = {"next": now + 1, "following": now + 1, "another": now + 1, "previous": now - 1}
    return steps.get(word, max(len(netlist.flagged), 1) if word == "last" else 1)
