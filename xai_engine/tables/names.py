"""Matching names and values that people spell in more than one way."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal

from xai_engine.errors import InputError

NO_AND_YES = (("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t"), ("0", "1"))
TRUTH = {word: truth for pair in NO_AND_YES for truth, word in enumerate(pair)}
MISSING = frozenset(
    {"na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "nat", "null", "(null)", "none", "nil"}
    | {"?", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "\\n", "missing", "(blank)"}
)
"""These mean "no value" among numbers, dates or flags. Among categories they are categories."""


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def loose(name: str) -> str:
    return re.sub(r"[\s_-]", "", folded(name))


def meaning(text: str) -> str | Decimal:
    """Equal for "1", "1.0", "01", "Yes" and "true"."""
    word = folded(text).replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?[0-9]+(,0{1,2}|\.[0-9]+)?(e[-+][0-9][0-9]?)?", word):
        return Decimal(word.replace(",", "."))
    return Decimal(TRUTH[word]) if word in TRUTH else word


def places(words: Iterable[str], known: Sequence[str]) -> list[int | None]:
    """Where each word is in `known`, by the strictest likeness that singles one out."""
    lookups = []
    for key in (str, folded, meaning):
        lookup: dict[object, int | None] = {}
        for place, word in enumerate(known):
            lookup[key(word)] = None if key(word) in lookup else place
        lookups.append((key, lookup))
    return [
        next((lookup[key(word)] for key, lookup in lookups if key(word) in lookup), None)
        for word in words
    ]


def find(name: str, names: Sequence[str]) -> int | None:
    """The place of a column."""
    for key in (str, folded, loose):
        wanted = key(name)
        found = [place for place, other in enumerate(names) if key(other) == wanted]
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are called {quoted(name)}; rename all but one")
        if found:
            return found[0]
    return None


def quoted(text: object) -> str:
    """Short and on one line, for a message."""
    line = "".join(c if c.isprintable() else " " for c in str(text)[:61])
    return f'"{line}"' if len(line) <= 60 else f'"{line[:57]}..."'


def listed(texts: Sequence[object], most: int = 8) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more
