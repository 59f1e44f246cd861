"""Which kinds of question a masked message holds, as the matcher and a few plain cues see it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.understanding.chances import ASIDES, GIVES_ORDERS, Chances, best, scaled
from assistant.understanding.clauses import parts_of
from assistant.understanding.matcher import Matcher
from assistant.understanding.reading import Setting, Style
from assistant.understanding.tables.parsing import Parsed

_MOST_PARTS = 6
_SURE, _SURE_OF_A_PART = 0.6, 0.35
_CUE_ODDS = 4.0
_CUES = {
    "why": r"\bwhy\b(?! not)|\breason|rationale|\blogic|justif|explanation|\bexplain\b(?!.*(?:mistake|error|data\b))",
    "confidence": r"\blikel(?:y|ihood)|\bchances?\b|\bodds\b|probab|possibility|\bsure\b|confiden|\bcertain\b(?! \w+s\b)",
    "mistakes": r"mistake|\berrors?\b(?! rate)|\bwrong|incorrect|inaccura|misclass|mispredict|\bfail|\bslip",
    "performance": r"\baccura(?:cy|te)\b|\bperform|how (?:well|good|reliabl|correct|often.* (?:right|correct))|precision|\brecall\b|error rate",
    "importance": r"importan|\bmatters?\b|influen|interact|\btop (?:7 )?(?:features|columns|factors)",
    "how_to_change": r"\bflip|\b(?:needs?|ha(?:ve|s)|take) to (?:do|change|be different)|\b(?:do|done) to (?:change|get|be|make)|counterfactual",
    "data": r"how many|\b(?:average|mean|median) x|\blabels\b|number of",
    "similar": r"similar|closest|nearest|neighbou?r|resembl|precedent",
}
_OF_THE_TABLE = re.compile(r"row 7|group g|\bx\b|a new row")
_NEW_QUESTION = re.compile(
    r",? (?:and|as well as|along with|plus|together with)(?: also| then)? (?=(?:the|your|its|their|some|a few|a|an|whether|if the model|provide|display|say|predict|report|state|identify|in what|for what)\b)"
)


@dataclass(frozen=True)
class Question:
    text: str
    chances: Chances


def questions_in(parsed: Parsed, matcher: Matcher, setting: Setting) -> list[Question]:
    """The message as one question, or as several where each part clearly asks its own."""
    parts = list(_parts(parsed.masked))[-_MOST_PARTS:]
    texts = list(dict.fromkeys([parsed.masked, *(text for text, _ in parts)]))
    guesses = {
        text: _possible(text, chances, parsed, setting)
        for text, chances in zip(texts, matcher.chances(texts), strict=True)
    }
    whole = Question(parsed.masked, guesses[parsed.masked])
    clear: dict[str, Question] = {}
    for text, doubtful in parts:
        kind = best(chances := guesses[text])
        cued = bool(re.search(_CUES.get(kind, r"predict|show|display|\bif\b|\bsee\b|chang"), text))
        bar = _SURE_OF_A_PART if cued else _SURE + 0.25 * doubtful
        if kind not in ASIDES and kind != "about" and chances[kind] > bar:
            clear.setdefault(kind, Question(text, chances))
    if len(clear) > 1:
        return list(clear.values())
    if clear and best(whole.chances) not in Style:
        # A remark beside a question should not outweigh it.
        (asked,) = clear.values()
        both = {
            kind: (chance * asked.chances[kind]) ** 0.5 for kind, chance in whole.chances.items()
        }
        return [Question(whole.text, scaled(both))]
    return [whole]


def _parts(text: str) -> Sequence[tuple[str, bool]]:
    """Each stretch that may be a question of its own, and whether the cut before it is doubtful."""
    pieces: list[tuple[str, bool]] = []
    for part in parts_of(text):
        ends_a_sentence = bool(pieces) and pieces[-1][0][-1] in ".?!;"
        if pieces and not (part.stands_apart or ends_a_sentence):
            pieces[-1] = f"{pieces[-1][0]}, {part.text}", pieces[-1][1]
        else:
            pieces.append((part.text, part.doubtful))
    cut = [
        (half, doubtful or bool(_NEW_QUESTION.search(piece)))
        for piece, doubtful in pieces or [(text, False)]
        for half in _NEW_QUESTION.split(piece)
    ]
    return [
        (half, doubtful)
        for half, doubtful in cut
        if re.search(
            r"[a-z]{3}", re.sub(r"row 7|group g|class 7|\b(?:and|for|the|also)\b", "", half)
        )
    ]


def _possible(text: str, chances: Chances, parsed: Parsed, setting: Setting) -> Chances:
    """With less weight on the kinds that make little sense for what the message names."""
    odds = {kind: _CUE_ODDS for kind, words in _CUES.items() if re.search(words, text)}
    if _OF_THE_TABLE.search(text):
        odds |= {"unsupported": 0.1, "chitchat": 0.05, "about": 0.1}
    if not setting.previous or _OF_THE_TABLE.search(text):
        odds |= dict.fromkeys(Style, 0.05)
    if GIVES_ORDERS.search(text) or "?" in text or "group g" in text:
        odds["dispute"] = 0.05
    if parsed.supposes:
        odds["how_to_change"] = 0.1
    elif not (parsed.columns or parsed.voters or parsed.k or parsed.count):
        odds["what_if"] = 0.15
    if parsed.fixed:
        odds["how_to_change"] = 10
    return scaled({kind: chance * odds.get(kind, 1) for kind, chance in chances.items()})
