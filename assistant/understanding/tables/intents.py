"""Which kinds of question a masked message holds, as the matcher and a few plain cues see it."""

import re
from dataclasses import dataclass

from assistant.understanding.chances import ASIDES, GIVES_ORDERS, Chances, best, blended, scaled
from assistant.understanding.clauses import parts_of
from assistant.understanding.matcher import Matcher
from assistant.understanding.reading import Setting, Style
from assistant.understanding.tables.english import SOMEBODY
from assistant.understanding.tables.parsing import Parsed

_MOST_PARTS = 6
_SURE, _SURE_OF_A_PART = 0.6, 0.35
_SURELY_OFF_TOPIC = 0.85
_CUE_ODDS = 4.0
_CUES = {
    "why": (
        r"\bwhy\b(?! not)|\breason|rationale|\blogic|justif|explanation"
        r"|\bexplain\b(?!.*(?:mistake|error|data\b))|\bmethod|\bthinking\b|\bbasis\b"
        r"|how (?:do|does|did|would|can) (?:you|the \w+|it) (?:\w+ly )?(?:determine|decide|know"
        r"|tell|figure|work out|conclude|judge|arrive|reach|come (?:to|up))"
    ),
    "confidence": (
        r"\blikel(?:y|ihood)|\bchances?\b|\bodds\b|probab|possibility|\bsure\b|confiden"
        r"|\bcertain\b(?! \w+s\b)"
    ),
    "mistakes": (
        r"mistake|\berrors?\b(?! rate)|\bwrong|incorrect|inaccura|misclass|mispredict"
        r"|(?:you|model|it) (?:\w+ ){0,2}(?<!will )fail|blunder|\bgoof|\bflaw|erroneous|\bmisses\b"
        r"|(?:mess|screw)\w* up|false (?:positive|negative|alarm)"
        r"|\bslip|(?:row 7|\bit\b).*(?:correct(?:ly)?|accurate(?:ly)?|\bright|properly)\b"
        r"|(?:correctly|accurately) \w+ (?:it|row 7)\b"
    ),
    "performance": (
        r"\bacc(?:ura(?:cy|te))?\b|\bperform|how (?:well|good|reliabl|correct|often.* (?:right"
        r"|correct))|on target|trustworth|reliab|how (?:exact|precise)\b|success rate"
        r"|precision|\brecall\b|error rate|sensitivity|specificity|\bauc\b|\bf 7"
    ),
    "importance": (
        r"importan|\bmatters?\b|influen|interact|\bx\b.* than x\b|\btop (?:7 )?(?:features"
        r"|columns|factors)|predictors?\b|deciding factor|makes? (?:an?y?|much) difference"
        r"|counts? (?:for )?(?:the )?(?:most|least)"
    ),
    "how_to_change": (
        r"\bflip|\b(?:needs?|ha(?:ve|s)|take) to (?:do|change|be different)|\b(?:do"
        r"|done) to (?:change|get|be|make)|counterfactual|(?:to|you|i|we|one) (?:change"
        r"|alter|reverse|switch|shift|modify) (?:it|that|this|the (?:prediction|outcome"
        r"|result))|be (?:changed|altered|reversed)"
    ),
    "data": (
        r"how many|\b(?:average|mean|median) x|\blabels\b|number of|(?:show|display|present|see"
        r"|view|look at|(?:pull|bring) up)(?: me| us)? row 7|specifics|details|particulars"
    ),
    "similar": (
        r"similar|\balike\b|comparable|(?:most|looks?|are) like row|closest|nearest|neighbou?r"
        r"|resembl|precedent"
    ),
}
_OPENINGS = {
    "data": (
        r"(?:how many|what (?:is the )?(?:percent\w*|share|fraction|proportion|number|amount) of)"
        r"(?!.*(?:predict|classif|model|\byou|right|correct|wrong|mistake|error|accura|flag))"
    ),
    "performance": (
        r"(?:what is (?:the|your) (?:\w+ )?)?(?:accuracy|precision|recall|sensitivity"
        r"|specificity|auc)|how accurate|(?=.*group g).*how (?:do|does|did) (?:you|your model"
        r"|the model"
        r"|it) (?:do|fare|(?:stack|hold) up)\b"
    ),
    "importance": r"(?:what|which) .*(?:predictors|most important|top (?:7 )?features)",
    "predict": (
        r"what (?:(?:do|does|would) (?:you|the model|it) (?:expect|anticipate|foresee|forecast)"
        r"|outcome (?:do|does|will|would|is|are))\b"
        r"|how do the predictions look"
    ),
    "why_not": r"why (?:is|was|are|were|did|does|do) not\b.*class 7",
    "why": r"why (?!not)(?!.*\b(?:not|instead|rather|wrong|mistake|error|miscl|incorrect|sure))",
}
_HOW_OFTEN_PREDICTED = (
    r"how (?:often|frequently|much) (?!.*(?:right|correct|wrong|accura|mistake|error|true|x\b))"
    r".*(?:predict|expect|project|forecast|think|say)"
)
_DISPUTES = r"\b(?:no|not|wrong|actually|really|should|in?correct|disagree|mistake\w*|true|fact)\b"
_ASKS_FOR_A_RIVAL = (
    r"\b(?:why|(?<!or )not|how come|instead|rather|rul\w+|against|consider\w*|runner|vote\w*)\b"
)
_OF_THE_TABLE = re.compile(r"row 7|group g|\bx\b|a new row")
_JOINT = re.compile(
    r",? (?:and|as well as|along with|plus|together with|&)(?: also| then)? (?!not|x\b"
    r"|class 7|recall|group g|their (?:\w+ ){0,2}risk)"
)
_ORDERS = re.compile(
    r"(?:please |can you |could you )?(?:show|display|present|(?:pull|bring) up|list|give"
    r"|explain|let me)\b"
)
_SETS_THE_SCENE = re.compile(
    r"(?:take|consider|focus on|i am interested in|think (?:of|about)) (?:\w+ ){0,4}(?:group g"
    r"|row 7)\W*$"
)
_REMARK = re.compile(r"(?:i|we|my|our|this is|it is) (?!(?:\w+ ){1,2}(?:the|to|your) )[^?]*")
_SAYS_NOTHING = re.compile(r"row 7|group g|class 7|\b(?:and|for|the|also)\b")


@dataclass(frozen=True)
class Question:
    text: str
    chances: Chances


def questions_in(parsed: Parsed, matcher: Matcher, setting: Setting) -> list[Question]:
    """The message as one question, or as several where each part clearly asks its own."""
    of_rows = parsed.names_something or re.search(rf"\b(?:{SOMEBODY}|how many)\b", parsed.words)
    if parsed.unread and not of_rows:
        # Masked, "the weather in Berlin" would look like a question about a group.
        (unmasked,) = matcher.chances([parsed.words])
        if unmasked["unsupported"] > _SURELY_OFF_TOPIC:
            return [Question(parsed.words, unmasked)]
    parts = _parts(parsed.masked)[-_MOST_PARTS:]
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
        is_a_remark = not cued and _REMARK.fullmatch(text) and not _OF_THE_TABLE.search(text)
        if kind not in ASIDES and kind != "about" and not is_a_remark and chances[kind] > bar:
            clear.setdefault(kind, Question(text, chances))
    if len(clear) > 1:
        return list(clear.values())
    if clear and best(whole.chances) not in Style:
        (asked,) = clear.values()
        return [Question(whole.text, blended(whole.chances, asked.chances))]
    return [whole]


def _parts(text: str) -> list[tuple[str, bool]]:
    """Each stretch that may be a question of its own, and whether the cut beside it is doubtful."""
    pieces: list[tuple[str, bool]] = []
    for part in (part for part in parts_of(text) if not part.doubtful):
        last = pieces[-1][0] if pieces else "."
        apart = part.stands_apart or last[-1] in ".?!;"
        if apart or (part.asks and _ORDERS.match(last)):
            pieces.append((part.text, not apart))
        else:
            pieces[-1] = f"{last}, {part.text}", pieces[-1][1]
    return [
        (half, doubtful or half != piece)
        for piece, doubtful in pieces or [(text, False)]
        for half in _JOINT.split(piece)
        if re.search(r"[a-z]{3}", _SAYS_NOTHING.sub("", half)) and not _SETS_THE_SCENE.match(half)
    ]


def _possible(text: str, chances: Chances, parsed: Parsed, setting: Setting) -> Chances:
    """With less weight on the kinds that make little sense for what the message names."""
    odds = {kind: _CUE_ODDS for kind, words in _CUES.items() if re.search(words, text)}
    if re.fullmatch(
        r"what (?:is|are|was) (?:the |her |his |row 7 )x(?: (?:of|for) row 7)?\W*", text
    ):
        odds["data"] = 50
    if parsed.names_something and _OF_THE_TABLE.search(text):
        odds |= {"unsupported": 0.1, "chitchat": 0.05, "about": 0.1}
    if not setting.previous or _OF_THE_TABLE.search(text):
        odds |= dict.fromkeys(Style, 0.05)
    if GIVES_ORDERS.search(text) or re.search(r"\?|group g|you (?:said|told)", text):
        odds["dispute"] = 0.01
    if "?" in parsed.masked and not re.search(_DISPUTES, text):
        odds["dispute"] = 0.01
    if not re.search(_ASKS_FOR_A_RIVAL, text):
        odds["why_not"] = 0.2
    if "similar" not in odds and not re.search(r"like|same|close|near|match|else|other", text):
        odds["similar"] = 0.3
    if parsed.supposes:
        odds |= {"how_to_change": 0.1, "data": 0.1 * odds.get("data", 1)}
    elif not (parsed.columns or parsed.voters or parsed.k or parsed.count):
        odds["what_if"] = 0.15
    if re.search(_HOW_OFTEN_PREDICTED, text):
        odds |= {"confidence": _CUE_ODDS, "performance": 0.1, "data": 0.1}
    # What a question opens by asking for outweighs a cue in the words about the outcome.
    for kind, opening in _OPENINGS.items():
        if re.match(opening, text):
            odds[kind] = _CUE_ODDS**2
    if parsed.fixed:
        odds["how_to_change"] = 10
    if len(parsed.rows) == 1:
        # One row is right or wrong, and has no accuracy.
        chances = chances | {
            "mistakes": chances["mistakes"] + chances["performance"],
            "performance": 0,
        }
    return scaled({kind: chance * odds.get(kind, 1) for kind, chance in chances.items()})
