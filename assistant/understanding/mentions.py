"""Finding the classes that a message names, among numbers and letters that mean other things."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assistant.understanding.spelling import NUMBER_WORDS
from knowledgebase.wording import DIGIT_WORDS

_NUMBER = rf"\d+(?:\.\d+)?|{'|'.join(DIGIT_WORDS)}|ten|eleven|twelve"
_CANDIDATE = re.compile(
    rf"(?<![\w.])(?:(?P<plural>\d'?s|{'|'.join(NUMBER_WORDS[10:])})|(?P<number>{_NUMBER}))(?!\w)",
    re.IGNORECASE,
)
_LETTER = re.compile(
    r"(?:(?P<case>capital|upper[- ]?case|big|lower[- ]?case|small|little)\s+)?(?P<word>letter\s+)?"
    r"(?P<quote>[\"'])?(?<!\w)(?<!\w')(?<!\w[./-])(?P<letter>[^\W\d_])(?P<plural>'?s)?"
    r"(?(quote)[\"']|(?![\w']|[-/.]\w|\s*=))",
    re.IGNORECASE,
)


def _ending(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|\W)(?:{words})[\s\"'(]*$")


def _opening(words: str) -> re.Pattern[str]:
    return re.compile(rf"[\s\"')-]*(?:{words})(?!\w)")


_ARTICLE = _ending(r"an?|digit|class|label(?:led)?|character|letter|number|target")
_CUE = _ending(
    r"not|why|says?|said|as|than|vs\.?|versus|or|and|for|to|into|be|it'?s|(?:it|this"
    r"|that) (?:is|was)"
    r"|that's|n't it|about|with|from|over|of|against|on|pick(?:ed)?|cho+se|out|beat|it|did|was"
    r"|no,|nope,"
)
_BEFORE_A_QUANTITY = _ending(
    r"top|bottom|first|last|next|k ?(?:=|of|is|was|were|to|at|equals?|set to)?|column|question"
    r"|row|page"
    r"|out of(?: every)?|scale (?:of|from)|i'm|i am|aged?|(?:off|it|rotated?|turn(?:ed)?"
    r"|tilt(?:ed)?) by"
    r"|picture|image|sample|upload|drawing|#|(?:the|all) (?:closest|nearest|best|worst)|times"
    r"|plus|minus"
    r"|day|step|just the|every"
)
_COUNTED = _opening(
    r"%|°|percent|per ?cent|deg\w*|out of|times|more|most|least|of (?:the|them|those|these"
    r"|your|us|my)"
    r"|closest|nearest|best|worst|strongest|weakest|biggest|main|top|similar|training|other|different"
    r"|(?:reason|neighbou?r|case|example|sample|image|picture|pic|sentence|word|line|year|minute|second"
    r"|pixel|loop|stroke|voter|flow|feature|thing|way|tweak|change|edit|digit|number|upload|step|error"
    r"|precedent|mistake|hole|end|point|question|cue|pair|vote|decimal|bullet|answer|liner|sec|nn)s?"
    r"|propert(?:y|ies)|match(?:es)?|classes|(?:to|-) ?(?:10|100|ten)"
)
_PLURAL_NOUN = re.compile(
    r" +(?!\w*(?:ss|us|is)\b)(?!(?:was|has|does|yes|its|as|vs)\b)[a-z]{3,}s\b"
)
_VERB = _opening(
    r"(?:get|win|lose|look|come|beat|make|seem|fit|rank|score|end|sound|mean|need|keep|lack|stand"
    r"|take|work|cause|give|trip|alway|sometime|perhap|fall|fail|differ|thank|go?e|matter|finishe)s"
)
_BEFORE_A_PRONOUN = _ending(
    r"this|that|which|what|each|any|no|some|every|another|other|these|those|last|first|second|third"
    r"|next|previous|new|old|same|only|just|\w+est|\w+ier|similar|wrong|right|bad|good|hard|easy|top|main"
    r"|important|tricky|close|weak|strong|best|worst|real|big|little|different|raw|explainable|useful"
)
_CLAUSE_END = re.compile(r"[\s\"')]*(?:[,.?!;:]|$|(?:or|and|then|instead|though|not|vs|here)\b)")
_PAIRED_WITH_A_CLASS = re.compile(r" (?:and|or|with|vs\.?|for) (?:an? )?\w\b")
_NEGATION = re.compile(
    r"(?:\bnot|n't|\bnever|\bno(?! ?,)(?= \S+$| $)|instead of|rather than|other than|\bover"
    r"|\bbeat|ruled? out"
    r"|\bstop\w*|away from|anything but|\bno way|\bhardly)"
    r"(?: (?:it|this|that|be|been|being|a|an|the|even|really|as|you|say|read|think|it's|is"
    r"|like|look))*\W*$"
)


@dataclass(frozen=True)
class Mention:
    label: str
    """Spelled as the model's class, or as typed if the model has no such class."""
    start: int
    end: int
    plural: bool
    negated: bool
    asked_as: str | None = None
    """The letter as asked for, where the model has only its other case."""


def number_value(word: str) -> float:
    words = (*DIGIT_WORDS, "ten", "eleven", "twelve")
    return words.index(word.lower()) if word.lower() in words else float(word)


def quantities(text: str, mentions: Sequence[Mention]) -> list[float]:
    """The numbers that name no class."""
    return [
        number_value(match["number"])
        for match in _CANDIDATE.finditer(text)
        if match["number"]
        and not any(m.start <= match.start() < m.end for m in mentions)
        and not (match[0].lower() == "one" and _is_pronoun(text.lower(), match))
    ]


def _is_pronoun(text: str, match: re.Match[str]) -> bool:
    before = text[: match.start()]
    return not re.search(r"(?:just|only|top|the|me|with|k ?=|to) $", before)


def mentions_in(text: str, classes: Sequence[str]) -> list[Mention]:
    found: list[Mention] = []
    lower = "".join(c.lower() if len(c.lower()) == 1 else c for c in text)
    spotted = [*_names(text, classes), *_letters(text, lower, classes), *_numbers(lower, classes)]
    for label, (start, end), plural, asked_as in spotted:
        if not any(start < other.end and other.start < end for other in found):
            negated = bool(_NEGATION.search(lower[max(0, start - 60) : start]))
            found.append(Mention(label, start, end, plural, negated, asked_as))
    return sorted(found, key=lambda mention: mention.start)


def masked(text: str, mentions: Sequence[Mention]) -> str:
    """With every class as a 7, so that the kind of question does not depend on the class."""
    for mention in reversed(mentions):
        text = text[: mention.start] + ("sevens" if mention.plural else "7") + text[mention.end :]
    return re.sub(r"\ban 7", "a 7", text.lower())


type _Spotted = Iterator[tuple[str, tuple[int, int], bool, str | None]]


def _names(text: str, classes: Sequence[str]) -> _Spotted:
    """Classes that are words or symbols, as the folders of a user's own data may be."""
    named = [c for c in classes if not (c.isdecimal() or (len(c) == 1 and c.isalpha()))]
    for flags in (re.NOFLAG, re.IGNORECASE):
        for label in sorted(named, key=len, reverse=True):
            words = "[ _-]".join(map(re.escape, re.split("[ _-]", label)))
            pattern = rf"(?<!\w)(?:{re.escape(label)}|{words})(e?s)?(?!\w)"
            if not any(map(str.isalnum, label)):
                pattern = rf"(?<![^\s\"']){re.escape(label)}('s)?"
            for match in re.finditer(pattern, text, flags):
                yield label, match.span(), bool(match[1]), None


def _numbers(text: str, classes: Sequence[str]) -> _Spotted:
    by_value = {int(c): c for c in classes if c.isdecimal()}
    by_value |= {DIGIT_WORDS.index(c.lower()): c for c in classes if c.lower() in DIGIT_WORDS}
    for match in _CANDIDATE.finditer(text):
        word, before, after = match[0], text[: match.start()][-60:], text[match.end() :]
        if match["plural"]:
            value = int(word[0]) if word[0].isdigit() else NUMBER_WORDS.index(word) - 10
            if word != "ones" or _are_ones_a_class(before, after):
                yield by_value.get(value, str(value)), match.span(), True, None
        elif (number := number_value(word[:15])) == int(number):
            known = int(number) in by_value or number < 10
            if _is_a_class(word, before, after, known):
                yield by_value.get(int(number), str(int(number))), match.span(), False, None


def _are_ones_a_class(before: str, after: str) -> bool:
    if re.match(r" (?:you|that|which|where|with|it|i)\b", after) and before.endswith("the "):
        return False
    return not _BEFORE_A_PRONOUN.search(before)


def _is_a_class(word: str, before: str, after: str, known: bool) -> bool:
    if re.match(r"\s*(?:%|°|deg|[x*+/] ?\d|year)", after) or re.search(r"\d ?[x*+/] ?$", before):
        return False
    ends = bool(_CLAUSE_END.match(after))
    if _ARTICLE.search(before) and not re.search(r"(?:picture|image|upload) number $", before):
        return ends or (
            known and not re.match(r"[ -](?:word|line|sentence|pixel|out of \d)", after)
        )
    if not known:
        return ends and bool(re.search(r"(?:why not|why|it's|it is) $", before))
    if _BEFORE_A_QUANTITY.search(before):
        return False
    counts = _COUNTED.match(after) or (_PLURAL_NOUN.match(after) and not _VERB.match(after))
    # "The 9 examples" and "does 9 score" speak of a class, "3 examples" of a count.
    if counts and not re.search(r"(?:did|does|would|is|was|why|not) $", before):
        return False
    if word == "one":
        is_alone = not re.sub(r"\b(?:and|ok|so)\b|\W", "", before)
        follows = ends or bool(re.match(r" (?:is|was|got|get|lose|win|came|come|for you)\b", after))
        return (is_alone and ends) or (bool(_CUE.search(before)) and follows)
    return True


def _letters(text: str, lower: str, classes: Sequence[str]) -> _Spotted:
    has_letters = any(len(c) == 1 and c.isalpha() for c in classes)
    for match in _LETTER.finditer(text):
        letter, before, after = match["letter"], lower[: match.start()][-60:], lower[match.end() :]
        if match["plural"] and "'" not in match["plural"] and not (letter + "s").istitle():
            continue
        if match["plural"] and (letter + match["plural"]).lower() in {"as", "is", "us", "vs"}:
            continue
        ends, article = bool(_CLAUSE_END.match(after)), bool(_ARTICLE.search(before))
        is_also_a_word = letter in "aAIiukyrn" and not match["plural"]
        if match["case"] or match["word"]:
            named = ends or letter not in "aI" or match["case"] not in {"big", "small", "little"}
        elif match["quote"] or (article and (ends or not before.endswith("number "))):
            named = ends or letter not in "aI" or not before.endswith(("digit ", "character "))
        elif is_also_a_word or not has_letters:
            cue = _CUE if has_letters else _ending("why not|n't it")
            named = ends and bool(cue.search(before)) and letter not in "kn" * (not has_letters)
            named &= not (letter == "k" and re.search(r"(?:is|about|of|with|for) $", before))
            named |= has_letters and bool(_PAIRED_WITH_A_CLASS.match(after))
        else:
            named = True
        if named:
            asked = letter
            if case := (match["case"] or "").lower():
                asked = letter.upper() if case[0] in "cub" else letter.lower()
            label = (
                asked if asked in classes or asked.swapcase() not in classes else asked.swapcase()
            )
            yield (
                label,
                match.span(),
                bool(match["plural"]),
                asked if case and label != asked else None,
            )
