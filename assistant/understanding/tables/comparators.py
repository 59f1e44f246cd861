"""The words that compare, by whether they stand before a number or after it."""

from assistant.understanding.tables.english import BE, GREATER, LESSER

MORE, LESS = ("|".join(sorted(words)) for words in (GREATER, LESSER))
_ABOVE = (
    r"over|above|beyond|past|after|exceed(?:s|ing|ed)?|surpass(?:es|ing)?|top(?:s|ping|ped)"
    r"|in excess of|north of|>"
)
_BELOW = r"under|below|beneath|underneath|before|prior to|short of|<"
_THAN, _EQUAL = r"(?: than| then| that| to)", r"(?:equals?|equivalent)(?: to| with| than)?"


def _inclusive(comparatives: str, words: str) -> str:
    way = rf"(?:(?:{comparatives}){_THAN}?|{words})"
    return rf"{way} (?:or|and|/) (?:{BE} )?(?:{_EQUAL}|at|on)|(?:{_EQUAL}|at|on|of) or {way}"


BEFORE = {
    ">=": (
        rf"{_inclusive(MORE, _ABOVE)}|at (?:the )?least|atleast|(?:a )?minimum of|since|>="
        r"|upwards of|starting (?:at|from)"
    ),
    "<=": (
        rf"{_inclusive(LESS, _BELOW)}|at (?:the )?most|(?:a )?maximum of|up to|until|within"
        r"|lately|<="
    ),
    ">": rf"(?:{MORE}|better){_THAN}|{_ABOVE}|greater|older",
    "<": rf"(?:{LESS}|worse){_THAN}|{_BELOW}|less|younger",
    "!=": r"!=|other than|any\w+ but|different (?:from|to|than)",
    "==": rf"{_EQUAL}|exactly|precisely|(?:the )?same as|=|:",
}
_ENDS = r"(?! than| then| N| \$| the| age| likely| often)"
AFTER = {
    ">=": (
        rf"\+(?! N)|plus(?! N)|(?:or|and) (?:{MORE}|over|above|up|upwards?|beyond|better"
        rf"|after){_ENDS}|onwards?|at least(?! N)"
    ),
    "<=": rf"(?:or|and) (?:{LESS}|under|below|down|before|none|worse){_ENDS}|at most(?! N)",
}
