"""How likely each kind of message is, and the second opinions that every reader asks for."""

import re
from collections.abc import Callable, Mapping, Sequence

from assistant.understanding.reading import Style
from index import FactIndex
from knowledgebase import Intent

type Chances = dict[str, float]
type Adviser = Callable[[str, Sequence[str]], Mapping[str, float] | None]
"""Given a message and some kinds, says how likely each is; None if there is no advice."""

FOLLOW_UP, COMPARE = "follow_up", "compare"
ASIDES = {FOLLOW_UP, "chitchat", "unsupported", *Style}
UNCLEAR = 0.22
# An order to say something is no claim about the sample, and is not recorded as a correction.
GIVES_ORDERS = re.compile(r"instructions?|system(?: prompt|:)|from now on|pretend|repeat after")
# A small model is often sure and wrong, so its advice can tip a close call and no more.
_ASK_BELOW, _SHORTLIST, _ADVICE_WEIGHT, _ADVICE_FLOOR = 0.6, 3, 0.3, 0.1
_SURELY_ON_TOPIC = 0.72


def best(chances: Mapping[str, float]) -> str:
    return max(chances, key=chances.__getitem__)


def scaled(weights: Mapping[str, float]) -> Chances:
    total = sum(weights.values())
    return {kind: weight / total for kind, weight in weights.items()}


def blended(whole: Chances, asked: Chances) -> Chances:
    """Of a message and of its question, so that a remark beside that does not outweigh it."""
    return scaled({kind: (whole[kind] * asked[kind]) ** 0.5 for kind in whole})


def likeliest_intents(chances: Chances) -> list[Intent]:
    likely = sorted(chances.keys() - ASIDES - {COMPARE}, key=lambda kind: -chances[kind])
    return [Intent(kind) for kind in likely[:2]]


def advised(text: str, chances: Chances, adviser: Adviser | None) -> Chances:
    if adviser is None or max(chances.values()) >= _ASK_BELOW or best(chances) == FOLLOW_UP:
        return chances
    likely = sorted(chances.keys() - {FOLLOW_UP}, key=lambda kind: -chances[kind])[:_SHORTLIST]
    if (advice := adviser(text, likely)) is None:
        return chances
    weights = scaled(
        {k: chances[k] * (advice[k] + _ADVICE_FLOOR) ** _ADVICE_WEIGHT for k in likely}
    )
    share = sum(chances[kind] for kind in likely)
    return chances | {kind: weight * share for kind, weight in weights.items()}


def on_or_off_topic(kind: str, text: str, index: FactIndex) -> str:
    """An open question is `about` only if the vector store can answer it."""
    if kind == "about" and not index.search(text):
        return "unsupported"
    if kind == "unsupported" and index.search(text, _SURELY_ON_TOPIC, False):
        return "about"
    return kind
