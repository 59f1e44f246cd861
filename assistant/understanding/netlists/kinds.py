"""Which kinds of question a message holds.

A kind is the name of a file of examples: an intent, and after a dot the side of it that is meant.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

from assistant.understanding import mentions
from assistant.understanding.chances import (
    ASIDES,
    GIVES_ORDERS,
    Adviser,
    Chances,
    advised,
    best,
    blended,
    scaled,
)
from assistant.understanding.clauses import parts_of
from assistant.understanding.matcher import Matcher
from assistant.understanding.netlists.gates import STAND_IN
from assistant.understanding.reading import Style

_MOST_PARTS, _SURE_OF_A_PART, _SURE_OF_A_HALF = 4, 0.45, 0.7
_SURE_OF_THE_WHOLE = 0.85
_NEVER_OF_A_GATE = ("suspects", "further", "groups", "export", "design", "makeup", "limits")
# Few examples have an interjection or a purpose, so either would weigh more than the question.
_PADDING = re.compile(
    r"^(?:(?:ok(?:ay)?|so|h+m+|um+|well|alright|right|hey|oh|wait|btw|cool|great|quick question)"
    r"[,.:! ]+)+(?=\S+ \S+ \S)|(?<=\w{3}),? so (?:that )?(?:i|we) can .*"
)
_OF_HARDWARE = re.compile(
    r"troja|\b(?:gate|cell|net|netlist|design|circuit|chip|suspect|flag|trigger|payload|voter?|score"
    r"|alarm|verdict|find|finding|signal|output|rtl|verilog)(?:s|ged)?\b"
)
# The matcher takes all kinds to be asked equally often, which favours those with few examples.
_USUAL_ODDS = {"predict.suspects": 2.5, "why": 2, "about": 1.5, "data.gate": 1.5}
_USUAL_ODDS |= dict.fromkeys(("about.privacy", "about.names", "about.method", "data.makeup"), 0.5)
_DEFINES = re.compile(r"\bwhat(?: is|'s) an? |\bwhat do(?:es)? .*\b(?:mean|stand for)\b|\bdefine\b")
_ASKS = re.compile(
    r"\?|^\W*(?:(?:so|and|but|ok) )?(?:why|what|which|who|where|when|how|is|are|does|do|did|can"
    r"|could|would|should)(?:n't)?\b|you (?:said|told)|\b(?:if|whether|why|wonder)\b"
)


def intent_of(kind: str) -> str:
    return kind.partition(".")[0]


def by_intent(chances: Chances) -> Chances:
    summed: Chances = defaultdict(float)
    for kind, chance in chances.items():
        summed[intent_of(kind)] += chance
    return dict(summed)


def with_advice(message: str, chances: Chances, adviser: Adviser | None) -> Chances:
    """The language model knows only intents, so it moves all the sides of one together."""
    before = by_intent(chances)
    after = advised(message, before, adviser)
    return {
        kind: chance and chance * after[intent_of(kind)] / before[intent_of(kind)]
        for kind, chance in chances.items()
    }


def questions_in(text: str, matcher: Matcher, odds: Mapping[str, float]) -> dict[str, Chances]:
    """The message as one question, or as several where each part clearly asks its own.

    `odds` weigh the kinds by what the conversation and the names in the message make likely.
    """
    parts = [part for part in parts_of(text) if part.asks][-_MOST_PARTS:]
    texts = list(dict.fromkeys([text, *(part.text for part in parts)]))
    guesses = {
        one: _possible(one, chances, odds)
        for one, chances in zip(texts, matcher.chances(list(map(_masked, texts))), strict=True)
    }
    clear: dict[str, str] = {}
    for part in parts:
        kind = best(chances := guesses[part.text])
        bar = _SURE_OF_A_HALF if part.doubtful else _SURE_OF_A_PART
        if intent_of(kind) not in ASIDES and chances[kind] > bar:
            clear.setdefault(kind, part.text)
    whole = guesses[text]
    # In "how many inputs and outputs", the "and" joins two words of one question.
    is_one = all(part.doubtful for part in parts) and max(whole.values()) > _SURE_OF_THE_WHOLE
    if len(clear) > 1 and not is_one:
        return {part: guesses[part] for part in clear.values()}
    if len(clear) == 1 and best(whole) not in Style:
        (asked,) = (guesses[part] for part in clear.values())
        whole = blended(whole, asked)
    return {text: whole}


def _masked(text: str) -> str:
    """As the examples are written, which share "row 7" with those of tables."""
    text = _PADDING.sub("", text)
    text = re.sub(r"\b\d[\d,]*\b", "7", text.replace(STAND_IN, "row 7"))
    return mentions.masked(text, mentions.mentions_in(text, "0123456789"))


def _possible(text: str, chances: Chances, given: Mapping[str, float]) -> Chances:
    odds = {**_USUAL_ODDS, **given}
    if _DEFINES.search(text):
        odds["about"] = 8
    if _OF_HARDWARE.search(text):
        # The examples of these are shared with other kinds of data, and none speaks of hardware.
        odds |= dict.fromkeys([*Style, "chitchat", "unsupported"], 0.2)
    if STAND_IN in text:
        odds |= {kind: 0.05 for kind in chances if kind.endswith(_NEVER_OF_A_GATE)}
        odds |= dict.fromkeys([*Style, "chitchat", "about", "performance"], 0.05)
    # A dispute is recorded, so a question or an order to say something must never pass for one.
    if _ASKS.search(text) or GIVES_ORDERS.search(text):
        odds["dispute"] = 0.01
    elif re.search(rf"{STAND_IN} (?:is|are)\b", text):
        odds["dispute"] = 4
    return scaled({kind: chance * odds.get(kind, 1) for kind, chance in chances.items()})
