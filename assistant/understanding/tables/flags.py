"""Yes-or-no columns, as in "who own a garage", "non-smokers" and "HasPets = 0"."""

from itertools import takewhile

from assistant.understanding.tables.conditions import IS, Condition, denial_before
from assistant.understanding.tables.english import (
    BE,
    FUNCTION,
    HAVE,
    PEOPLE,
    SOMEBODY,
    STATISTIC,
    is_plain,
)
from assistant.understanding.tables.mentions import Mention
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.naming import Of, words_in

_ENDS = r"(?= (?:and|or|what|how|why|for|then|every\w+|instead|would)\b| [^a-z]|$)"
_YES, _NO = (
    rf"yes|true|enabled|(?:y|on){_ENDS}",
    rf"false|disabled|removed|revoked|(?:no|n|off){_ENDS}",
)
_STATED = rf"{IS}(?:not )?(?:{_YES}|{_NO}|N)"
_HOLDS = (
    rf"(?:with|without|{HAVE}|no|who|not|got|found|lost|{BE}|among|for|and|or)(?: an?| any| their)?"
)
_INSTEAD = r"(?:instead of|rather than)(?: being| having| through| via| by| in| on| with)?(?: an?)?"
_IN_THE_PAST = (
    rf"(?:who|that|did|do|does|{HAVE}|{BE}|no|with|without|neither|nor|if (?:he|she|they)"
    r"|history of|previous|prior"
    rf"|past|{SOMEBODY} with|got|lost|stop\w*|start\w*|(?:remov|add)\w*(?: the)?)(?: not| never"
    r"| an?| any| their| her| his)*"
)
_GETS = r"(?:gets?|getting|receiv\w+|grant\w+|giv\w+|denied|refused|(?:approved|apply\w*) for)"
_FORESEEN = (
    r"(?:(?:un)?likely|predicted|expected|going|prone) (?:\S+ ){0,9}to(?: not)?|will(?: not)?"
)
_MATTERS = (
    r"matters?|important|importance|influen\w+|affects?|effects?|impacts?|role|relevant"
    r"|factors?|makes? (?:an?y?|much) difference|predictors?|interact\w*|depends?|counts? (?:for"
    r"|more)"
)
_OF_A_GROUP = (
    rf"(?:for|among|amongst|who|whose|with|without|where|when|if|in|on|that|{SOMEBODY})"
    r"(?: (?!than\b|of\b|does\b|,)\S+){0,3}"
)


def is_meant(message: Message, mention: Mention) -> bool:
    if mention.plain:
        words = mention.name.words
        if len(words) == 2 and words[1] in PEOPLE and mention.hits.keys() == {0}:
            said = message.before(mention.start, rf"(?:who|that) {BE}(?: not)?")
            return bool(said) and describes_somebody(message, mention)
        return mention.is_whole and (
            len(mention.places) > 1 or describes_somebody(message, mention)
        )
    if _is_anybody(mention):
        return False
    # One who owns a boat is not thereby an owner of whatever the column is about.
    article = message.after(mention.end, r"an?|any")
    if not mention.is_whole and article and not is_plain(message[mention.end + article]):
        return False
    if not mention.is_whole and message.after(mention.end, r"(?:\w+ than|over|under)(?: \$)? N"):
        return False
    lacks = message.before(mention.start, rf"no|(?:without|not {HAVE})(?: an?| any)?")
    return mention.is_clear or bool(mention.name.denies and mention.coverage > 0.5 and lacks)


def _is_anybody(mention: Mention) -> bool:
    """Not all travellers are frequent travellers, nor is all that is "sent" a "letter sent"."""
    name, last = mention.name, len(mention.name.words) - 1
    if mention.is_whole or mention.hits.keys() != {last} or name.is_vague(0):
        return False
    # The flags of a family share their first word, which then goes unsaid.
    if name.weights[0] < 1 == name.weights[last]:
        return False
    if len(words_in(name.text)) == 1 and last == 1 and not is_plain(name.words[0]):
        return True
    if name.words[last].endswith("ed") and not name.words[last].endswith("eed"):
        return True
    owned = name.words[0].endswith("s") or name.text.lower().startswith("has")
    return not owned and name.words[last].endswith(("er", "or", "ant", "ee", "ist"))


def describes_somebody(message: Message, mention: Mention) -> bool:
    """For a value that is also a common word, such as "job"."""
    following = message[mention.end]
    if message.after(mention.end, rf"{IS}(?:{_YES}|{_NO})|[=:] N"):
        return True
    if message.before(mention.start, r"every|each|your|its|my|good"):
        return False
    if message.after(mention.end, r"row|point|data|instance|case|sample|example|record"):
        return False
    if message.after(mention.end, SOMEBODY) or (following.isalpha() and not is_plain(following)):
        return not message.before(mention.start, "their|her|his")
    ends = following in FUNCTION or not following.isalpha() or following.endswith("ed")
    return ends and bool(message.before(mention.start, _HOLDS))


def is_only_named(message: Message, mention: Mention) -> bool:
    """As in "does smoking matter?", which asks about the column and picks no rows."""
    joint = message.before(mention.start, r"or|and")
    if message.after(mention.end, SOMEBODY) or (
        joint and mention.start > 1 and message.roles[mention.start - 2] is Role.FILTER
    ):
        return False
    if message.before(mention.start, rf"by|per|without the|{STATISTIC}"):
        somebody = message.before(mention.end, rf"\w*(?:m[ae]n|males?|ers|ees)|{SOMEBODY}")
        return mention.name.of is Of.COLUMN and not somebody
    if message.after(mention.end, r"column|feature|variable|flag|field|attribute|vote|voter"):
        return not message.after(mention.end + 1, _STATED)
    plural = message[mention.end - 1].endswith(("ers", "men", "ales"))
    return not (plural or message.before(mention.start, _OF_A_GROUP)) and message.has(_MATTERS)


def _is_yet_to_happen(message: Message, mention: Mention) -> bool:
    """A column such as "relapsed" is about the past, and "to relapse" or "relapse risk" is not."""
    word, known = message[mention.start], mention.name.words[0]
    if len(mention.name.words) > 1 or not known.endswith("ed") or word[:5] != known[:5]:
        return False
    held = message.before(mention.start, _IN_THE_PAST) or message.after(mention.end, _STATED)
    held = held or (word.endswith("s") and message.before(mention.start, "for|on|among|many"))
    return not (held or word.isupper() or word.endswith(("ed", "er", "ers", "ist", "ists")))


def _shared_denial(message: Message, mention: Mention) -> range:
    """In "without a garage or a garden", the "or" denies the second as well."""
    first = joint = mention.start - message.before(mention.start, r"or(?: an?| any)?")
    while first and message.roles[first - 1] is Role.FILTER:
        first -= 1
    lacks = message.after(first, rf"without|no|lack\w*|not {HAVE}")
    shares = lacks and not message.has("N", first, joint) and not mention.denies
    return range(joint if shares else mention.start, mention.start)


def condition(message: Message, mention: Mention) -> Condition | None:
    name, start, end = mention.name, mention.start, mention.end
    if not name.answers or is_only_named(message, mention):
        return None
    if name.threshold and not mention.is_spelled:
        return None
    # What is foreseen for a group does not pick its rows.
    gets = (
        not mention.is_whole
        and len(mention.hits) < 2
        and message.before(start, rf"{_GETS}(?: an?| the)?")
    )
    gets = gets and not message.before(start - gets, rf"(?:who|that|did|{HAVE})(?: not| never)?")
    if gets or message.before(start, _FORESEEN) or _is_yet_to_happen(message, mention):
        return None
    # The small words of a name, as in "up to date", may stand before the rest.
    spelled = name.small_words - {"no", "not", "non", "never", "without"}
    leading = {*takewhile(FUNCTION.__contains__, words_in(name.text))} & spelled
    while message[start - 1] in leading - {"is", "has", "was", "had"} and message.is_free(
        start - 1
    ):
        start -= 1
    denial = denial_before(message, start, past_a_verb=True)
    denial = denial or _shared_denial(message, mention)
    if "on" in spelled and message[start - 1] == "off":
        denial = range(start - 1, start)
    if lead := message.before(start, _INSTEAD) or (
        not message[end - 1].endswith(("s", "men")) and message.before(start, "out of")
    ):
        denial = range(start - lead, start)
    denied = bool(denial) or message.has("no|not|never" + "|off" * ("on" in spelled), start, end)
    holds = denied == (mention.denies != (name.denies and not mention.is_spelled))
    if message.after(end, "free(?! of)") and message.is_free(end) and "free" not in name.words:
        holds, end = not holds, end + 1
    stated = message.after(end, _STATED)
    last = end + stated - 1
    if message[last] == "N" and not (message.is_free(last) and message.tokens[last].text in "01"):
        stated = 0
    if stated:
        says_no = message.tokens[last].text == "0" or bool(message.after(last, rf"no|n|off|{_NO}"))
        holds ^= says_no != (message[last - 1] == "not")
    places, test = {*denial, *range(start, end + stated)}, ("==", name.answers[holds])
    at = last if stated else start
    return Condition(name.column.name, [[test]], places, at, named=bool(stated))
