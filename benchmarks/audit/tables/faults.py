"""Faults to plant in true answers about tables. None of them can be true by luck."""

import re
from collections.abc import Iterator

from benchmarks.audit import faults
from benchmarks.audit.faults import Fault, put
from benchmarks.audit.tables.scene import Scene

# What was asked, such as a threshold or an edit, may be changed and still give a true sentence.
_ASKED = re.compile(
    r"“[^”]*”|where .*?(?=, out of|: |\.$)|you typed.*|(?:set to|by|moved) \S+|from \S+ to \S+|"
    r"could not match.*|no row.*|row \S+ of"
)
_REVERSALS = (
    (r"prediction is right(?=[;.])", "prediction is wrong"),
    (r"; it is a training row, so that is no test", ""),
    (r"(predicts?) (“[^”]+”) instead of (“[^”]+”)", r"\1 \3 instead of \2"),
    (r"\brises from", "falls from"),
    (r"\bfalls from", "rises from"),
    (r"is raised most by", "is lowered most by"),
    (r"is lowered most by", "is raised most by"),
    (
        r"^This is about the \S+ rows( where .+), out of \S+ in (my table)\.",
        r"That group is empty: \2 has no rows\1.",
    ),
    (r"was wrong (?:once|twice|\d+ times)", "was right every time"),
    (r"did worst", "did best"),
)


def changed_number(sentence: str, scene: Scene) -> Iterator[str]:
    asked = [match.span() for match in _ASKED.finditer(sentence)]
    for false in faults.changed_number(sentence, scene):
        at = next(at for at, (a, b) in enumerate(zip(sentence, false, strict=False)) if a != b)
        if not any(start <= at < end for start, end in asked) and "drawn at" not in sentence:
            yield false


def wrong_class(sentence: str, scene: Scene) -> Iterator[str]:
    if match := re.search(
        "(?:(?<!which I )predicts?|makes it|label is|stays) “([^”]+)”(?! for [\\dna])", sentence
    ):
        others = [label for label in scene.truth.decider.classes if label != match[1]]
        yield put(sentence, match.span(1), others[0])


def negation(sentence: str, scene: Scene) -> Iterator[str]:
    return faults.negation(sentence, scene, _REVERSALS)


def group_of_another_size(sentence: str, scene: Scene) -> Iterator[str]:
    if match := re.search(r"(?:about the|about all|these) (\d+) rows", sentence):
        yield put(sentence, match.span(1), str(int(match[1]) + 1))


def figure_unlike_its_chart(sentence: str, scene: Scene) -> Iterator[str]:
    if match := re.search(r"\([-+]?(\d+) points\)", sentence):
        yield put(sentence, match.span(1), str(int(match[1]) + 1))


def change_that_does_not_hold(sentence: str, scene: Scene) -> Iterator[str]:
    """One that changes nothing, and one to a value that no row has."""
    if match := re.search(r"^Changing \S+ from (\S+) to (\S+) (?:also )?makes", sentence):
        yield put(sentence, match.span(2), match[1])
        if re.fullmatch(r"\d+\.\d+", match[2]):
            yield put(sentence, match.span(2), f"{match[2]}0001")


def vote_for_a_wrapped_model(sentence: str, scene: Scene) -> Iterator[str]:
    if match := re.search(r"a probability of (\S+%)", sentence):
        yield put(sentence, match.span(), f"{match[1]} of the vote")


def rate_from_training_rows(sentence: str, scene: Scene) -> Iterator[str]:
    if sentence.startswith("How often your model is wrong is not known"):
        own = scene.truth.own
        right = (own.labels == own.answers).sum()
        yield f"Your model got {right} of {len(own.labels)} held-out rows right."


FAULTS: dict[str, Fault] = {
    fault.__name__.replace("_", " "): fault
    for fault in (
        *(changed_number, wrong_class, negation, group_of_another_size, figure_unlike_its_chart),
        *(change_that_does_not_hold, vote_for_a_wrapped_model, rate_from_training_rows),
    )
}
