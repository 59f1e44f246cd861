"""Sentences that are the same for every model and picture. They pass by their exact text."""

import tomllib
from functools import cache
from importlib.resources import files

from benchmarks.audit.grammar import sentences

_TEXTS = (
    "Hello. Give me a handwritten character, or ask me how I work.",
    "Ask me about your picture, or give me another.",
    "You're welcome. Goodbye. All right. Ask me more whenever you like.",
    "I don't know that. I am not sure what you mean. What should it be?",
    "I can tell you what a handwritten character is, why, why not another, how sure I am, what "
    "would change my answer, when I fail, and what I was trained on.",
    "Give me one of a handwritten character first.",
    "Give me another picture, and I can compare the two.",
    "That is as short as I can put it. That is as plain as I can put it.",
    "That is all I have on that.",
    "I did not find a change there that I can run.",
    "I can leave out a voter, weight the votes by another metric, look "
    "up another number of neighbours, or turn, mirror, thicken or thin the picture.",
    "With every voter left out, I would have no answer.",
    "I can look up from 1 to 1,000 neighbours.",
    "That message is too long. I take up to 2,000 characters at a time.",
    "I tried turning, leaning, thickening and thinning it, and adding and rubbing out strokes, up "
    "to 3 changes in a row.",
    "Precedents show what I was taught; they take no part in the vote.",
    "Those examples show what I learned from; they do not get a vote.",
)


def glossary_texts(*names: str) -> list[str]:
    glossary = {}
    for name in names:
        glossary |= tomllib.loads((files("knowledgebase") / name).read_text("utf-8"))
    return [entry[key] for entry in glossary.values() for key in entry.keys() & {"text", "plain"}]


@cache
def fixed_sentences() -> frozenset[str]:
    entries = glossary_texts("glossary.toml", "handwriting/glossary.toml")
    return frozenset(sentence for text in (*_TEXTS, *entries) for sentence in sentences(text))
