"""Whether a freely written sentence says only what its facts say."""

import re
from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import Any

from index.hub import model_folder, quiet_transformers
from knowledgebase.wording import DIGIT_WORDS, ORDINALS, plural

NAME = "cross-encoder/nli-deberta-v3-base"
_LEAST_ENTAILMENT = 0.9
_AS_DIGITS = {
    word: str(digit) for digit in range(10) for word in (DIGIT_WORDS[digit], plural(str(digit)))
} | {"ten": "10", "once": "1", "twice": "2"}
_FIGURE = re.compile(
    rf"\d+(?:,\d{{3}})*(?:\.\d+)?%?|(?:capital|lower-case) \w\b|“[^”]*”"
    rf"|\b(?:{'|'.join(ORDINALS)})\b"
)
# A sentence may speak of these only if its facts do.
_NOTIONS = (
    r"accura|\bright\b|correct",
    r"chance|probab|likel|\bsure|certain|confiden|odds|estimat",
    r"\bvot|chose|pick",
    r"closest|nearest|neighbo|similar|precedent|distance",
    r"held-out|\btest|in the past|usually|\boften",
    r"wrong|mistak|misread|error|really|mix|confus",
    r"explainab",
    r"\bloop",
    r"stroke end",
    r"crossing",
    r"because|reason|that's why|led to|due to",
)
_NEGATION = re.compile(r"\b(?:no|not|never|none|nothing|nobody|neither|cannot|lacks?)\b|n't")


def _spelled(text: str) -> str:
    text = re.sub(
        r"\b(?:this|that|which|not|no|each|any|only) one\b", " no ", text.replace("’", "'")
    )
    words = rf"\b({'|'.join(_AS_DIGITS)})\b"
    text = re.sub(words, lambda word: _AS_DIGITS[word[1].lower()], text, flags=re.IGNORECASE)
    return re.sub(r" ?per ?cent", "%", text[:1].lower() + text[1:])


def _pairs(text: str, classes: Sequence[str]) -> dict[str, set[str]]:
    """For each share, the class that stands nearest to it within its clause."""
    pairs: dict[str, set[str]] = {}
    for clause in re.split(
        r"[;.](?!\d)|\b(?:against|while|and|but|compared|versus|whereas)\b", text
    ):
        figures = list(_FIGURE.finditer(clause))
        labels = [f for f in figures if f[0].strip("“”").split()[-1:] in ([c] for c in classes)]
        for share in (figure for figure in figures if figure[0].endswith("%") and labels):
            nearest = min(labels, key=lambda label: abs(label.start() - share.start()))
            pairs.setdefault(share[0], set()).add(nearest[0])
    return pairs


def breaks_a_rule(sentence: str, facts: str, classes: Sequence[str]) -> bool:
    """The faults that an entailment model is known to miss."""
    negates = [bool(_NEGATION.search(text.lower().replace("’", "'"))) for text in (sentence, facts)]
    sentence, facts = _spelled(sentence), _spelled(facts)
    stated = _pairs(facts, classes)
    return (
        not set(_FIGURE.findall(sentence)) <= set(_FIGURE.findall(facts))
        or any(re.search(n, sentence.lower()) and not re.search(n, facts.lower()) for n in _NOTIONS)
        or (negates[0] and not negates[1])
        or any(not to <= stated.get(share, to) for share, to in _pairs(sentence, classes).items())
    )


@cache
def _shared_model() -> tuple[Any, Lock]:
    from sentence_transformers import CrossEncoder  # takes seconds to import

    quiet_transformers()
    return CrossEncoder(str(model_folder(NAME)), local_files_only=True), Lock()


class Checker:
    """Rules on figures and notions first, then a natural language inference model."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._model, self._lock = _shared_model()

    def passes(self, sentence: str, facts: Sequence[str]) -> bool:
        premise = " ".join(facts)
        if sentence in facts:
            return True
        if len(sentence) > 2 * len(premise) + 80 or breaks_a_rule(sentence, premise, self._classes):
            return False
        with self._lock:
            (chances,) = self._model.predict(
                [(premise, sentence)], apply_softmax=True, show_progress_bar=False
            )
        return bool(chances[self._model.config.label2id["entailment"]] >= _LEAST_ENTAILMENT)
