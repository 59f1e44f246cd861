"""Tidying a message: one kind of quotation mark, chat shorthand written out, typos mended."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from knowledgebase.wording import DIGIT_WORDS, plural

NUMBER_WORDS = (*DIGIT_WORDS, *(plural(str(digit)) for digit in range(10)))
_SHORTHAND = {
    "ur": "your",
    "wat": "what",
    "wut": "what",
    "wht": "what",
    "wats": "what's",
    "whats": "what's",
    "thats": "that's",
    "isnt": "isn't",
    "wasnt": "wasn't",
    "didnt": "didn't",
    "dont": "don't",
    "doesnt": "doesn't",
    "cant": "can't",
    "couldnt": "couldn't",
    "aint": "isn't",
    "pls": "please",
    "plz": "please",
    "thx": "thanks",
    "abt": "about",
    "hw": "how",
    "wy": "why",
    "whynot": "why not",
    "nt": "not",
    "zeroes": "zeros",
    "nought": "zero",
}
_PHRASES = (
    (r"(?:^|(?<=[,.?!] )|(?<=\bbut )|(?<=\band )|(?<=\bso )|(?<=\bok ))y(?= \w|\W*$)", "why"),
    (r"\br u\b", "are you"),
    (r"(?<!\ba )(?<!\bnot )(?<!case )(?<!letter )(?<!small )(?<!about )\bu(?= [a-z]{2})", "you"),
    (r"\b(are|do|did|can|would|thank|were|have) u\b", r"\1 you"),
    (r"(?<=\w\w) n (?=\w\w)", " and "),
    (r"\b(why|not|and)(\d)\b", r"\1 \2"),
    # Real words that stand for a digit only after an article, at the end of a clause.
    (r"\b(an?|not) (?:tow|too)(?=\s*(?:[,.?!]|$))", r"\1 two"),
    (r"\b(an?) (?:for|fore)(?=\s*(?:[,.?!]|$))", r"\1 four"),
    (r"\b(an?|not) ate\b", r"\1 eight"),
    (r"\b(an?) (?:tree|free)(?=\s*(?:[,.?!]|$))", r"\1 three"),
    (r"\b(a) (?:none|nin)(?=\s*(?:[,.?!]|$))", r"\1 nine"),
)


def evened(message: str) -> str:
    """With one kind of space and quotation mark, and one form of each character."""
    text = unicodedata.normalize("NFKC", message.encode(errors="replace").decode())
    return " ".join(text.translate(str.maketrans("‘’`“”", "'''\"\"")).split())


class Speller:
    """`english` are words to leave alone; typos are mended towards the words of `examples`."""

    def __init__(self, english: Collection[str], examples: Iterable[str]) -> None:
        counts = Counter(word for text in examples for word in re.findall(r"[a-z]+", text.lower()))
        self._english = english
        self._usual = [word for word, count in counts.most_common() if count > 3 or word in english]
        self._known = set(self._usual)

    def tidied(self, message: str, names: Collection[str] = ()) -> str:
        """Letter case is kept, since it tells classes apart. `names` are never respelled."""
        text = evened(message)
        for pattern, replacement in _PHRASES:
            text = re.sub(pattern, replacement, text)
        return re.sub(
            r"(?<![\w'])[A-Za-z]{2,}(?![\w'])",
            lambda word: word[0] if word[0].lower() in names else self.mended(word[0]),
            text,
        )

    def mended(self, word: str) -> str:
        lower = word.lower()
        if lower in _SHORTHAND:
            return _SHORTHAND[lower]
        if len(lower) < 3 or lower in NUMBER_WORDS or self.is_english(lower):
            return word
        numbers = [n for n in NUMBER_WORDS if n[0] == lower[0] or sorted(n) == sorted(lower)]
        if len(lower) == 3:
            numbers = [n for n in numbers if len(n) > 3 or sorted(n) == sorted(lower)]
        for choices in (numbers, [] if lower in self._known else self._usual):
            slips = 2 if len(lower) > 7 else 1
            if found := process.extractOne(lower, choices, scorer=OSA.distance, score_cutoff=slips):
                return found[0]
        return word

    def is_english(self, word: str) -> bool:
        stems = [word.removesuffix(ending) for ending in ("s", "ed", "ing", "ly", "er")]
        return word in self._english or any(
            len(stem) > 3 and stem in self._english and stem not in DIGIT_WORDS for stem in stems
        )
