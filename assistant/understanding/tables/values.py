"""Conditions without a number: flags, categories, missing cells, "no children" and "high rent"."""

import re
from collections.abc import Iterator, Sequence

from assistant.understanding.tables import categories, flags
from assistant.understanding.tables.conditions import IS, Condition, Test, denial_before, tidy
from assistant.understanding.tables.english import BE, FUNCTION, HAVE, PAST, SOMEBODY
from assistant.understanding.tables.mentions import Mention, candidates, likeliest
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.names import Hits
from assistant.understanding.tables.naming import Of
from xai_engine.tables.columns import Kind

_MISSING = (
    r"(?:missing|unknown|blank|empty|null|nan|na|n / a|absent|unrecorded"
    r"|not (?:known|recorded|given))"
)
_MISSING_BEFORE = (
    rf"{_MISSING}(?: values?| data)?(?: for| in| of| an?| their| the)?"
    r"|no (?:value|data|entry) (?:for|in)"
)
_KEPT = (
    r"(?:without (?:chang|touch|alter|modify|adjust|us|mov|affect)ing|keep(?:ing|s)?|leav(?:e|ing)"
    r"|hold(?:ing)?|freez(?:e|ing)|(?:not|never) (?:change|touch|alter)|apart from|other than"
    r"|except(?: for)?|besides|aside from)(?: changing)?(?: (?:her|his|their|its|the|my))?"
)
_STAYS = (
    rf"(?:{BE} |stays? |remains? |must stay |held |kept )+(?:fixed|the same(?! as)|constant"
    r"|unchanged)|fixed|(?:can|must) not (?:change|be changed)"
)
_SIZES = {
    ">": r"high|higher|large|big|elevated|many|above average",
    "<": r"low|lower|small|few|below average",
}
_DID = rf"(?: {PAST}| [a-z]{{2,}}en| made| done)?"
_ANY = r"(?: any| some| an?)?(?: time (?:in|on|at)(?: the)?)?"
_NONE = (
    rf"(?:non?|zero|never(?: {BE}| {HAVE})?{_DID}(?: in| to| on)?|without any|did not (?:spend"
    r"|serve)"
    rf"|(?:nobody|no one|none of them) {HAVE}|(?<=are )not in"
    rf"|(?:not {HAVE}|{HAVE} not)(?: had| been)?{_DID}){_ANY}"
)
_SOME = (
    rf"(?:(?:{SOMEBODY}|comes?|came) with|(?:who|that|either|\)) {HAVE}(?: had| been)?{_DID}"
    rf"|who spent|who are in|(?:many|of) {SOMEBODY} {HAVE}(?: had| been)?){_ANY}"
)
_LACKS = r"(?:without|lack(?:s|ing)?)(?: an?| any)?"
_HAS_ONE = rf"(?:with|{HAVE}|got|contain\w*) (?:an?|any|some)"
_GIVES_UP = (
    r"(?:stop(?:s|ped)?|quits?|g[ai]ves? up|waiv\w+|zero(?:ed)? out|pa(?:ys?|id) off|clear(?:s|ed))"
    r"(?: all)?(?: (?:the|her|his|their|its))?"
)
_ENDS = r"and|or|but|who|,"
_FEW, _FEW_LEVELS = 3, 30


def fixed_columns(message: Message, hits: Sequence[Hits]) -> Iterator[str]:
    """Those to leave alone, as in "without changing her rent or job"."""
    if not message.has(r"chang\w+|flip\w*|fixed|same|constant|alone|keep\w*|touch\w*|alter\w*"):
        return
    last = None
    named = (m for m in candidates(message, hits) if m.is_clear or (m.is_telling and not m.plain))
    for mention, *_ in likeliest([m for m in named if m.name.of is Of.COLUMN]):
        joint = message.before(mention.start, r"(?:, )?(?:and|or|nor|,)(?: her| his| their| the)?")
        # A word may stand before the name, as in "without changing the year built".
        start = mention.start
        start -= message[start - 1] not in FUNCTION and bool(message.before(start - 1, _KEPT))
        kept = message.before(start, _KEPT) or message.after(mention.end, _STAYS)
        has_a_value = message.after(mention.end, r"(?:[a-z]+ ){0,2}N")
        if (kept or last == mention.start - joint) and not has_a_value:
            message.claim(filter(message.is_free, range(start, mention.end)), Role.COLUMN)
            last = mention.end
            yield mention.name.column.name


def conditions_in(message: Message, hits: Sequence[Hits], surest: bool) -> Iterator[Condition]:
    """`surest` leaves out whatever may yet turn out to belong to an amount."""
    every = list(candidates(message, hits))
    levels = categories.Categories(message, hits, every)

    def is_meant(mention: Mention) -> bool:
        if mention.name.of is Of.LEVEL:
            return levels.is_meant(mention)
        if mention.name.answers:
            return flags.is_meant(message, mention)
        is_a_count = mention.name.takes_amounts and mention.coverage > 0.65
        is_its_head = (
            len(mention.name.words) - 1 in mention.hits and message[mention.start - 1] == "whose"
        )
        held = mention.coverage > 0.4 and not mention.plain
        cue = rf"{_NONE}|{_GIVES_UP}" + rf"|{SOMEBODY} with|{_LACKS}|single" * held
        cued = message.before(mention.start, cue + "|whose" * held) or message.after(
            mention.end, "free"
        )
        return mention.is_clear or bool(cued and (mention.is_telling or is_a_count or is_its_head))

    for tied in likeliest(list(filter(is_meant, every))):
        mention, found = tied[0], None
        if not all(map(message.is_free, mention.places)):
            continue
        lacks = message.before(mention.start, _NONE) and message.after(mention.end, _ENDS)
        if surest and not (
            lacks or levels.is_sure(mention) or _owes_nothing(message, hits, mention)
        ):
            continue
        if mention.name.of is Of.LEVEL:
            found = levels.condition(tied)
        elif mention.name.of is Of.COLUMN:
            found = _missing(message, hits, mention) or flags.condition(message, mention)
            found = found or _none_of_it(message, mention)
            found = found or (None if surest and not lacks else _by_size(message, mention))
        if found:
            message.claim(found.places, Role.EDIT if found.edits else Role.FILTER)
            yield found


def unseen_categories(message: Message, hits: Sequence[Hits]) -> Iterator[Condition]:
    """After "=" or ":" stands a value, even one that the column never had."""
    named = [m for m in candidates(message, hits) if m.name.of is Of.COLUMN and m.is_clear]
    for mention, *_ in likeliest(named):
        at, column = mention.end + 1, mention.name.column
        length = message.after(at, r"[a-z]+(?: [a-z]+)?(?= [,;.?]| and\b|$)|[a-z]+")
        is_a_value = length and message[at] not in FUNCTION
        if column.kind is Kind.CATEGORY and message[mention.end] in {"=", ":"} and is_a_value:
            places = {*range(mention.start, at + length)}
            if all(map(message.is_free, places)):
                message.claim(places, Role.FILTER)
                yield Condition(
                    column.name, [[("==", message.quoted(at, at + length))]], places, at
                )


def _owes_nothing(message: Message, hits: Sequence[Hits], mention: Mention) -> bool:
    """Whether no amount nearby could need its words."""
    if mention.name.threshold:
        return mention.is_spelled
    shared = [
        any(
            name.takes_amounts and not all(hit.denies for hit in places.values())
            for name, places in hits[at].items()
        )
        for at in mention.places
    ]
    counted = message.has("N|DATE", max(mention.start - 7, 0), mention.end + 7)
    is_a_compound = len(mention.hits) > len(mention.places)
    contested = all(shared) if mention.is_whole else any(shared)
    return is_a_compound or not (counted and contested)


def _missing(message: Message, hits: Sequence[Hits], mention: Mention) -> Condition | None:
    lead = message.before(mention.start, _MISSING_BEFORE)
    trail = 0 if lead else message.after(mention.end, rf"{IS}(?:not )?{_MISSING}")
    if not (trail or (lead and message.is_free(mention.start - lead))):
        return None
    # A category that is spelled "NA" or "unknown" is no missing cell.
    beside = [*hits[mention.start - lead : mention.start], *hits[mention.end : mention.end + trail]]
    if any(n.of is Of.LEVEL and n.column is mention.name.column for h in beside for n in h):
        return None
    denial = denial_before(message, mention.start - lead)
    denied = denial or message.has(f"not {_MISSING}", mention.end, mention.end + trail)
    places = {*range(mention.start - lead, mention.end + trail), *denial}
    test = "!=" if denied else "==", None
    return Condition(mention.name.column.name, [[test]], places, max(places))


def _none_of_it(message: Message, mention: Mention) -> Condition | None:
    """As in "with no degree", where one of the categories is "none"."""
    column, start = mention.name.column, mention.start
    none = next((level for level in column.levels[:_FEW_LEVELS] if level.lower() == "none"), None)
    lead = message.before(start, rf"{_NONE}|without(?: an?| any)?")
    if not (none and lead):
        return None
    return Condition(column.name, [[("==", none)]], {*range(start - lead, mention.end)}, start)


def _by_size(message: Message, mention: Mention) -> Condition | None:
    """With no number given, high and low are either side of the median."""
    column, start, word = mention.name.column, mention.start, message[mention.start]
    if column.kind is not Kind.NUMBER or column.middle is None:
        return None
    # Having "a house" says nothing of the years spent at home.
    if mention.name.unit and not mention.is_whole and max(mention.hits.values()).strength < 1:
        return None
    middle = tidy(column.middle)
    counts = column.low is not None and 0 <= column.low <= 1 and middle <= _FEW
    is_an_outcome = message.before(start, rf"(?:will|would|to) (?:{_NONE})")
    describes = message.after(mention.end, SOMEBODY) or message.before(start, rf"who {BE}")
    can_be_none = column.low is not None and column.low <= 0
    ends = not message[mention.end].isalpha() or message[mention.end] in {*FUNCTION, "lately"}
    verb = start
    while verb and message.roles[verb - 1] is Role.ROW:
        verb -= 1
    lead = message.before(verb, _GIVES_UP)
    # What is stopped in "stopped working nights" is not all work.
    lead *= ends or mention.is_whole
    if lead and not message.before(verb - lead, rf"(?:who|that)(?: {HAVE})?"):
        places = {*range(verb - lead, verb), *mention.span}
        return Condition(column.name, [[("set", 0)]], places, start, edits=True)
    free = message.after(mention.end, "free(?! of)")
    if counts and (free or (mention.denies and re.match(r"un|non|.*(?:less|free)$", word))):
        return Condition(column.name, [[("==", 0)]], {*range(start, mention.end + free)}, start)
    # "Without the age" leaves a column out, but "rows without an age" picks rows.
    lacks = message.before(start, _LACKS)
    lacks *= bool(message.before(start - lacks, SOMEBODY) or message[start - lacks] != "without")
    readings: list[tuple[int, Test]] = [
        (message.before(start, _NONE) * (not is_an_outcome), ("==", 0)),
        (
            counts and not message.after(start, SOMEBODY) and message.before(start, "single"),
            ("==", 1),
        ),
        (counts and message.after(start, PAST) and message.before(start, "who|that"), (">", 0)),
        (lacks, ("==", 0 if can_be_none or counts else None)),
        (
            can_be_none and ends and not is_an_outcome and message.before(start, _HAS_ONE) and 1,
            (">", 0),
        ),
        (counts and not column.decimals and message.before(start, _SOME) and 1, (">", 0)),
        *(
            (message.before(start, rf"(?<=\w )(?:an? |very )?(?:{words})"), (op, middle))
            for op, words in _SIZES.items()
            if message.before(start, rf"(?:with|{HAVE}|for|and|or)(?: an?| very)? (?:{words})")
        ),
    ]
    if (
        mention.name.is_age
        and describes
        and word in {"young", "younger", "old", "older", "elderly"}
    ):
        op = "<" if word.startswith("young") else ">"
        return Condition(column.name, [[(op, middle)]], {*mention.span}, start)
    for op, words in _SIZES.items():
        trail = message.after(mention.end, rf"(?:is|are) (?:very )?(?:{words})(?! than| N)")
        if trail and message.before(start, r"(?:whose|where|when)(?: the| their)?(?: \w+)?"):
            places = {*range(start, mention.end + trail)}
            return Condition(column.name, [[(op, middle)]], places, start)
    for lead, test in readings:
        if lead and not message.after(mention.end, rf"{IS}(?:\w+ )?N"):
            return Condition(column.name, [[test]], {*range(start - lead, mention.end)}, start)
    return None
