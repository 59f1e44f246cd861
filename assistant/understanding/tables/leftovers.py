"""Words that look like a condition or a change but fit nothing, which must not vanish unsaid."""

from collections.abc import Iterator, Sequence

from assistant.understanding.tables.amounts import Amount, direction
from assistant.understanding.tables.english import (
    BE,
    DESCRIBES_PEOPLE,
    FUNCTION,
    HAVE,
    PEOPLE,
    SOMEBODY,
    THINGS,
    is_plain,
)
from assistant.understanding.tables.mentions import Mention
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.names import Hits
from assistant.understanding.tables.naming import Of
from xai_engine.tables.columns import Kind

_ARTICLE = r"(?: not| no| never)?(?: an?| any)?"
_QUALIFIES = (
    rf"{SOMEBODY} (?:with|without|from|(?:who|that)(?: do| does)?(?: not)?(?: {BE}| {HAVE}"
    rf"| (?:live|work)s?(?: in)?| (?:own|use|take|get)s?)?){_ARTICLE}"
)
_COUNTED = rf"how many (?:of the )?{SOMEBODY} (?:{HAVE}|{BE}|owns?){_ARTICLE}"
_SUPPOSED = (
    rf"if (?:he|she|they|it|(?:\S+ )?(?:N|ID)) (?:{BE}|{HAVE}|owned|became|lived in){_ARTICLE}"
)
_OPENS_A_CLAUSE = rf"(?:who|that|and|but|{SOMEBODY})(?: do| does| did| with| {BE}| {HAVE})?"
_PICKS_ROWS = (
    rf"{SOMEBODY} (?:who|that|with|without)(?: (?:{BE}|{HAVE}|do|did|not|never|an?|gets?))*"
)
# Only words for a row: "if the votes were weighted" is about the model.
_SUBJECT = (
    rf"he|she|they|we|i|it|every(?:one|body)|the(?= (?:{'|'.join(sorted(THINGS))}) was [a-z])"
)
_WITHOUT_CHANGING = r"without (?:chang|touch|alter|modify|adjust)ing(?: (?:her|his|their|its|the))?"
_ENDS_A_DENIAL = r"[^a-zA-Z ]|and|or|but|to|will|would|what|how|why"
_HARMLESS = (
    r"similar\w*|\w+ly|mis\w+|incorrect|given|provided|particular|specific|various"
    r"|individual|several|alike|comparable|put|placed|gone|certain"
    r"|remaining|selected|chosen|filtered|following|above|entire|whole|available|potential|random"
    r"|flagged|classified|labell?ed|diagnosed|uploaded|nearest|closest|hardest|easiest|belong\w*"
    r"|fall|appear\w*|exist\w*|came|come\w*|receiv\w+|match\w*|fit|meet|resembl\w+|differ\w*"
)


def _is_unknown(message: Message, at: int) -> bool:
    word = message[at]
    return (
        message.is_free(at)
        and word.isalpha()
        and word.islower()
        and not is_plain(word)
        and not message.after(at, _HARMLESS)
    )


def _is_a_noun(message: Message, at: int) -> bool:
    word = message[at]
    content = word.isalpha() and word not in FUNCTION and not message.after(at, f"many|{SOMEBODY}")
    return message.is_free(at) and content


def _taken(message: Message, start: int, end: int, role: Role) -> str:
    message.claim(filter(message.is_free, range(start, end)), role)
    return message.quoted(start, end)


def unread_amounts(message: Message, amounts: Sequence[Amount]) -> Iterator[tuple[str, Role]]:
    for amount in amounts:
        start, end = amount.start, amount.end
        if not message.is_free(amount.at) or (amount.bare and message[amount.at] != "N"):
            continue
        if amount.verb is not None and start - 5 < amount.verb < start:
            start = amount.verb
        first = start - message.before(start, rf"(?:{BE}|of|went|goes)")
        while first > start - 4 and _is_a_noun(message, first - 1):
            first -= 1
        named = _is_a_noun(message, first) and first < start
        while not named and end < amount.end + 2 and _is_a_noun(message, end):
            end += 1
        if (
            amount.bare
            and not amount.unit
            and not (message.before(start, rf"with|{HAVE}") and end > amount.end)
            and not (named and message.before(first, r"with(?: an?)?|and|,"))
        ):
            continue
        role = (
            Role.EDIT
            if amount.edits or message.has("if .* (?:were|had)", max(start - 8, 0), start)
            else Role.FILTER
        )
        yield _taken(message, first if named else start, end, role), role


def unread_fixed(message: Message) -> Iterator[tuple[str, Role]]:
    """What is to be left alone and is no column, which a suggested change might then touch."""
    for at in message.free("without"):
        start = end = at + message.after(at, _WITHOUT_CHANGING)
        while start > at and _is_a_noun(message, end):
            end += 1
        if any(_is_unknown(message, word) for word in range(start, end)):
            yield _taken(message, start, end, Role.COLUMN), Role.COLUMN


def unread_value(message: Message, mention: Mention) -> tuple[str, Role] | None:
    """A column with a category that it lacks, or with a change that has no size."""
    link = message.after(mention.end, rf"(?:{BE}|=|:|equals?)(?: not)?")
    value = mention.end + link
    supposed = message.has("if|suppose|imagine", message.sentence_start(value), value)
    if (
        mention.name.column.kind is Kind.CATEGORY
        and link
        and _is_unknown(message, value)
        and (
            supposed
            or message[value - 1] in "=:"
            or message.before(mention.start, "whose|where|with|when|and")
        )
    ):
        role = Role.EDIT if supposed else Role.FILTER
        return _taken(message, mention.start, value + 1, role), role
    if (
        mention.name.column.kind is Kind.CATEGORY
        and _is_unknown(message, mention.start - 1)
        and message.before(mention.start - 1, r"(?:in|for|with|on|from)(?: an?| the)?")
    ):
        return _taken(message, mention.start - 1, mention.end, Role.FILTER), Role.FILTER
    if mention.name.of is Of.COLUMN and message.before(mention.start, _PICKS_ROWS):
        return _taken(message, mention.start, mention.end, Role.FILTER), Role.FILTER
    if mention.name.threshold and message.before(
        mention.start, rf"(?:with|without|{HAVE}|no){_ARTICLE}"
    ):
        return _taken(message, mention.start, mention.end, Role.FILTER), Role.FILTER
    if supposed and mention.name.column.kind is Kind.NUMBER:
        value += message.after(value, r"went|goes|go|a (?:bit|lot|little)|much|slightly")
        if (
            message.is_free(value)
            and direction(message[value])
            and not message.after(value + 1, r"important|than")
        ):
            return _taken(message, mention.start, value + 1, Role.EDIT), Role.EDIT
        lead = message.before(mention.start, r"\S+ (?:her|his|their|the|its)") or 1
        if message.is_free(mention.start - lead) and message.after(
            mention.start - lead, r"(?:increas|decreas|rais|lower|reduc)\w*"
        ):
            return _taken(message, mention.start - lead, mention.end, Role.EDIT), Role.EDIT
    return None


def _leads_a_condition(message: Message, at: int) -> bool:
    """As in "who waited over 30 days", where the verb adds nothing to what was read."""
    following = (
        at + 1 + message.after(at + 1, r"(?:up|for|in|with|of|as|at|on|by|to)(?: an?| the)?|an?")
    )
    is_a_verb = message.before(at, rf"(?:who|that)(?: {HAVE})?(?: not| never)?") or (
        message[at].endswith(("ed", "en")) and following > at + 1
    )
    is_a_verb = is_a_verb or (message[at].endswith("ing") and message.has("N", at, at + 5))
    roles = message.roles[following : following + 1]
    return bool(is_a_verb) and roles in ([Role.FILTER], [Role.EDIT])


def unread_words(message: Message, hits: Sequence[Hits]) -> Iterator[tuple[str, Role]]:
    for at, word in enumerate(message.words):
        if not _is_unknown(message, at):
            continue
        if word.endswith("ing") and message.after(at + 1, r"for|an?|the|to"):
            continue
        if _leads_a_condition(message, at):
            continue
        supposed = message.before(at, _SUPPOSED)
        role = Role.EDIT if supposed else Role.FILTER
        end = at + 1
        while end < at + 3 and _is_unknown(message, end) and not message[end].endswith("ed"):
            end += 1
        start, noun = at, end
        while start and message.roles[start - 1] is Role.FILTER:
            start -= 1
        while noun < len(message) and message.roles[noun] is Role.FILTER:
            noun += 1
        lead = message.before(start, r"(?:for|among|on|of|many|about)(?: the| all)?")
        describes = lead and message[noun] in PEOPLE and (start == at or noun == end)
        describes = describes and (noun == end or not word.endswith(("s", "ing")))
        joint = message.before(at, r"n?or(?: an?)?")
        is_another = joint and at > joint and message.roles[at - joint - 1] is Role.FILTER
        qualifies = supposed or is_another or message.before(at, f"{_QUALIFIES}|{_COUNTED}")
        names = [name for found in hits[at:end] for name in found]
        is_a_place = message.tokens[at].typed.istitle() and message.before(
            at, r"(?:in|from|for|at)(?: new)?|(?:in|from) the"
        )
        if word in DESCRIBES_PEOPLE:
            yield _taken(message, at, at + 1, role), role
        elif any(name.of in {Of.CLASS, Of.TARGET} for name in names):
            continue
        elif qualifies or is_a_place or (describes and not any(n.takes_amounts for n in names)):
            yield _taken(message, at, end, role), role


def unread_denials(message: Message, hits: Sequence[Hits]) -> Iterator[tuple[str, Role]]:
    """As in "and never paid in cash", where some word belongs to a column and no rule took it."""
    for at in message.free("not", "never", "without", "no"):
        end = at + 1
        while end < at + 5 and message.is_free(end) and not message.after(end, _ENDS_A_DENIAL):
            end += 1
        named = [
            place
            for place in range(at + 1, end)
            if _is_unknown(message, place)
            and {Of.COLUMN, Of.LEVEL} >= {name.of for name in hits[place]} > set()
        ]
        if named and message.before(at, _OPENS_A_CLAUSE):
            yield _taken(message, at, named[-1] + 1, Role.FILTER), Role.FILTER


def unread_supposition(message: Message, hits: Sequence[Hits]) -> Iterator[tuple[str, Role]]:
    """As in "would it pass if she moved abroad", when nothing in the clause could be read."""
    for at in message.free("if"):
        start = (
            at
            + 1
            + message.after(
                at + 1,
                _SUBJECT,
            )
        )
        while start < len(message) and message.roles[start] is Role.ROW:
            start += 1
        end = start
        while message[end].isalpha() and not message.after(end, r"would|will|what|how|then|for"):
            end += 1
        unreal = message[at - 1] == "what" or message.has("would(?! you| like)")
        if (
            unreal
            and start > at + 1
            and all(map(message.is_free, range(start, end)))
            and not message.after(start, r"ask\w*|want\w*|may|could|can")
            and any(_is_unknown(message, place) or hits[place] for place in range(start, end))
        ):
            yield _taken(message, start, end, Role.EDIT), Role.EDIT


def unread_ranges(message: Message) -> Iterator[tuple[str, Role]]:
    """A range of rows that is too long to list."""
    for at in message.free("-", "through"):
        if at and message.roles[at - 1] is Role.ROW and message[at + 1] == "N":
            yield _taken(message, at - 1, at + 2, Role.ROW), Role.ROW
