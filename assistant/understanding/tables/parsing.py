"""What a message says about a table, whatever it asks: rows, conditions, columns and classes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from assistant.understanding.tables import leftovers, outcomes, purposes, rows, values
from assistant.understanding.tables.binding import Binder
from assistant.understanding.tables.classes import Named, class_of, numbered_classes
from assistant.understanding.tables.conditions import Condition
from assistant.understanding.tables.english import STATISTIC, is_plain
from assistant.understanding.tables.masking import masked
from assistant.understanding.tables.mentions import Mention, candidates, likeliest
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.names import Hits, Lexicon
from assistant.understanding.tables.naming import Name, Of
from assistant.understanding.tables.numbers import keep_digits_in_names
from assistant.understanding.tables.tokens import message_of
from knowledgebase.queries import Edit, Filter
from xai_engine.tables.columns import Value

_ASKS_ABOUT = (
    rf"{STATISTIC}|(?:than|how (?:important|significant) is|(?:importance|effect|role"
    r"|impact|influence) of|without"
    r"|ignor\w+|what (?:is|are|was) (?:the|her|his|their)|by|per)(?: the| their| her"
    r"| his)?|(?:if|and) (?:her|his|their|its)"
)
_K = r"k(?: =| of| is| was| were| to| equals?)*"


@dataclass
class Parsed:
    masked: str = ""
    words: str = ""
    """The message in lower case, with its typos mended."""
    rows: list[int | str] = field(default_factory=list)
    groups: list[tuple[Filter, ...]] = field(default_factory=list)
    """A row must meet all the filters of one group."""
    edits: list[Edit] = field(default_factory=list)
    typed: list[tuple[str, Value]] = field(default_factory=list)
    classes: list[Named] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    voters: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)
    """Words that stand where a column would, and fit none."""
    supposes: bool = False
    """Whether it names a change, even one that could not be read."""
    count: int | None = None
    k: int | None = None

    @property
    def names_something(self) -> bool:
        return bool(self.rows or self.groups or self.columns or self.typed or self.edits)


def parse(
    text: str,
    lexicon: Lexicon,
    is_id: Callable[[str], bool],
    recent: str | None = None,
    synonyms: Mapping[str, Name] | None = None,
) -> Parsed:
    """`recent` is the column that a number with no name of its own would be about."""
    message = message_of(text, lexicon, is_id)
    hits = lexicon.hits(message, synonyms or {})
    found = Parsed(words=" ".join(token.text for token in message.tokens))
    keep_digits_in_names(message, hits)
    found.rows = rows.named_rows(message, hits)
    rows.name_what_rows_are(message, hits)
    outcomes.set_aside(message, hits)
    for at in message.free("N"):
        if message.before(at, _K) and not hits[at - message.before(at, _K)]:
            found.k = int(message.tokens[at].number)
            message.claim([at], Role.COUNT)
    found.count = rows.count_in(message, hits)
    found.fixed = list(values.fixed_columns(message, hits))
    conditions = list(values.conditions_in(message, hits, surest=True))
    if not any(name.text.lower() in {"class", "label"} for name in lexicon.column_names.values()):
        found.classes = list(numbered_classes(message, lexicon.classes))
    binder = Binder(message, hits, lexicon)
    conditions += binder.conditions(lexicon.column_names.get(recent or ""))
    conditions += values.conditions_in(message, hits, surest=False)
    conditions += values.unseen_categories(message, hits)
    unread = _name_the_rest(found, message, hits, lexicon, binder)
    _sort_out(found, message, sorted(conditions, key=lambda condition: condition.at))
    unread += leftovers.unread_ranges(message)
    unread += leftovers.unread_fixed(message)
    unread += leftovers.unread_words(message, hits)
    unread += leftovers.unread_denials(message, hits)
    if not found.edits and all(role is not Role.EDIT for _, role in unread):
        unread += leftovers.unread_supposition(message, hits)
    found.unread = list(dict.fromkeys(words for words, _ in unread))
    found.strangers = [
        word
        for at, word in enumerate(message.words)
        if word.isalpha()
        and not hits[at]
        and not is_plain(word)
        and not word.isupper()
        and (
            any(message.tokens[at].typed in words.split() for words in found.unread)
            or (
                message.is_free(at)
                and _is_asked_about(message, at, at + 1)
                and not message.before(at, "how|the|by")
            )
        )
    ]
    if found.count is None and not found.rows:
        spare = (message.tokens[at].number for at in message.free("N"))
        found.count = next((int(n) for n in spare if n > 1 and n.is_integer()), None)
    found.supposes = bool(found.edits) or any(role is Role.EDIT for _, role in unread)
    found.rows, found.masked = list(dict.fromkeys(found.rows)), masked(message)
    return found


def _is_asked_about(message: Message, start: int, end: int) -> bool:
    weighed = r"matters?|column|feature|variable|vote|(?:an? )?(?:more |less )?important"
    return bool(message.before(start, _ASKS_ABOUT) or message.after(end, weighed))


def _is_named(message: Message, mention: Mention) -> bool:
    if mention.name.of in {Of.CLASS, Of.TARGET}:
        return mention.is_whole or (mention.coverage >= 0.5 and not mention.plain)
    asked = _is_asked_about(message, mention.start, mention.end)
    if mention.name.of is Of.VOTER:
        return mention.is_whole and bool(asked or not mention.plain)
    if mention.name.of is Of.LEVEL:
        return mention.is_whole and not mention.plain and not mention.denies
    if mention.plain:
        return mention.is_whole and bool(
            asked or len(mention.places) > 1 or message.before(mention.end, "how old")
        )
    if mention.is_whole or (mention.is_clear and len(mention.hits) > 1):
        return True
    # One word of a longer name may as well be about the outcome, as in "the chance of a claim".
    weighs = message.has(r"matters?|important|average|mean|interact\w*") and mention.is_clear
    return weighs or (asked and (mention.is_telling or mention.coverage > 0.3))


def _name_the_rest(
    found: Parsed, message: Message, hits: Sequence[Hits], lexicon: Lexicon, binder: Binder
) -> list[tuple[str, Role]]:
    """Classes, voters, the columns that are only asked about, and amounts that fit none."""
    named = likeliest([m for m in candidates(message, hits) if _is_named(message, m)])
    for mention, *_ in named:
        if mention.name.of in {Of.CLASS, Of.TARGET}:
            found.classes += filter(None, [class_of(message, mention, lexicon.classes)])
    found.classes.sort(key=lambda named: named.at)
    doubtful = [amount for amount in binder.amounts if not rows.may_be_one(message, amount)]
    unread = list(leftovers.unread_amounts(message, doubtful))
    found.rows += rows.bare_rows(message, hits)
    for mention, *tied in named:
        if not all(map(message.is_free, mention.places)) or mention.name.of in {
            Of.CLASS,
            Of.TARGET,
        }:
            continue
        found.voters += [m.name.text for m in (mention, *tied) if m.name.of is Of.VOTER]
        if mention.name.of is not Of.VOTER:
            unread += filter(None, [leftovers.unread_value(message, mention)])
            found.columns += [
                m.name.column.name for m in (mention, *tied) if m.name.of is mention.name.of
            ]
        message.claim(filter(message.is_free, mention.span), Role.COLUMN)
    found.columns = list(dict.fromkeys(found.columns))
    return unread


def _sort_out(found: Parsed, message: Message, conditions: Sequence[Condition]) -> None:
    if purposes.typed_row(message, conditions, bool(found.rows)):
        found.typed = [(c.column, *c.value) for c in conditions if c.value]
        message.claim((at for c in conditions for at in c.places), Role.TYPED)
        return
    conditions = purposes.with_edits(message, conditions, bool(found.rows))
    edits: Iterable[Any] = ((c.column, *c.options[0][0]) for c in conditions if c.edits)
    found.edits = list(dict.fromkeys(edits))
    groups: Iterable[Any] = purposes.alternatives(message, [c for c in conditions if not c.edits])
    found.groups = [group for group in groups if group]
