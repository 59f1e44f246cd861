"""Faults to plant in true answers, to show that the audit can fail.

Each is made so that it cannot be true by luck. Most keep a wording that the audit knows, so only
recomputing finds them.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from benchmarks.audit.checking import HANDWRITING, Checker, Status, Verdict
from benchmarks.audit.conversations import Turn
from benchmarks.audit.grammar import PLURALS
from benchmarks.audit.scene import Scene

type Fault = Callable[[str, Any], Iterator[str]]
"""The false sentences that can be made from a true one."""

# Not those that say what is being counted, such as the 95% of an interval.
_NUMBER = re.compile(
    r"(?<![\d.,])(?<!over )(?<!under )(?<!less than )"
    r"(?:\d+(?:\.\d)?(?=%(?! interval| or more))|\d+\.\d+(?![\d%])|\d+(?= (?:of|times|are|wrong) ))"
)
_CLASS = r"(?:\d|(?:[Cc]apital|[Ll]ower-case) \w)"
_THE_ANSWER = re.compile(
    rf"(?:^(?:The digit )?(?={_CLASS} got)|^I read (?:this|it) as an? |chance that |stays |"
    rf"against \S+% for )({_CLASS})\b"
)
_REVERSALS = (
    (r"^I read this as", "I do not read this as"),
    (r"is unlike", "is not unlike"),
    (r"a share of the vote, not a chance", "not a share of the vote, but a chance"),
    (r"^I read this as (.+), not (.+)\.", r"I read this as \2, not \1."),
    (r"was wrong (?:once|twice|\d+ times)", "was right every time"),
    (r"was right every time", "was wrong once"),
    (r"never really (.+)\.", r"really \1 once."),
    (r"it was really (.+) (?:once|twice|\d+ times)\.", r"it was never really \1."),
    (r"^(.+) came \w+, with .+", r"Not one of my voters thought it was \1."),
    (r", I read it as (.+) instead of .+", r", I still read it as \1."),
    (r"I did worst", "I did best"),
    (r"that count most", "that count least"),
)


def put(sentence: str, span: tuple[int, int], text: str) -> str:
    return sentence[: span[0]] + text + sentence[span[1] :]


def changed_number(sentence: str, scene: Scene) -> Iterator[str]:
    """Just past what rounding allows: by 2 in the last digit."""
    for match in _NUMBER.finditer(sentence):
        decimals = len(match[0].partition(".")[2])
        yield put(sentence, match.span(), f"{float(match[0]) + 2 / 10**decimals:.{decimals}f}")


def wrong_class(sentence: str, scene: Scene) -> Iterator[str]:
    record, digits = scene.record, [c for c in "0123456789" if c in scene.record.classes]
    if match := _THE_ANSWER.search(sentence):
        losers = [digit for digit in digits if not scene.ballot.backers(digit)]
        yield from (put(sentence, match.span(1), digit) for digit in losers[:1])
    if match := re.search(rf"^I (?:misread|got) .*?held-out ({'|'.join(PLURALS)})", sentence):
        own = record.errors(record.truth == str(PLURALS.index(match[1])))
        unlike = [digit for digit in digits if record.errors(record.truth == digit) != own]
        yield from (put(sentence, match.span(1), PLURALS[int(digit)]) for digit in unlike[:1])


def negation(
    sentence: str, scene: object, reversals: Iterable[tuple[str, str]] = _REVERSALS
) -> Iterator[str]:
    for pattern, reversal in reversals:
        if re.search(pattern, sentence):
            yield re.sub(pattern, reversal, sentence, count=1)


def share_called_accuracy(sentence: str, scene: Scene) -> Iterator[str]:
    if match := re.search(r"(?<=%) of the vote", sentence):
        yield put(sentence, match.span(), " accuracy")
    match = re.search(r"(?:is right at|is right is|an accuracy of) ([\d.]+)%", sentence)
    if match and scene.subjects:
        share = 100 * scene.ballot.share(scene.winner)
        if abs(share - float(match[1])) > 2:
            yield put(sentence, match.span(1), f"{share:.0f}")


def swapped_voter(sentence: str, scene: Scene) -> Iterator[str]:
    """For one that chose another class."""
    for voter in sorted(scene.record.voters, key=len, reverse=True):
        name = re.escape(voter)
        place = rf"(?:(?<=came from )|(?<=going by its )){name}\b|(?<=the ){name}(?= voter chose)"
        if match := re.search(place, sentence):
            choices = scene.ballot.choices
            dissenters = [v for v in choices if choices[v] != choices[voter] and v != "raw"]
            yield from (put(sentence, match.span(), other) for other in dissenters[:1])
            return


FAULTS: dict[str, Fault] = {
    "changed number": changed_number,
    "right number on the wrong class": wrong_class,
    "negation": negation,
    "share called accuracy": share_called_accuracy,
    "swapped voter": swapped_voter,
}


@dataclass(frozen=True)
class Planted:
    kind: str
    verdict: Verdict
    """On the faulty sentence, read in its place in the answer."""


def planted(
    turns: Iterable[Turn],
    seed: int = 0,
    faults: Mapping[str, Fault] = FAULTS,
    checker: Checker = HANDWRITING,
) -> Iterator[Planted]:
    """One fault of each kind in each true answer that has room for it."""
    random = Random(seed)
    for turn in turns:
        if any(verdict.failed for verdict in turn.verdicts):
            continue
        texts, scene = [verdict.sentence for verdict in turn.verdicts], replace(turn.scene)
        # Reading the answer settles which picture it is about.
        checker.verdicts(turn.answer.text, scene)
        for kind, fault in faults.items():
            options = [
                (at, false)
                for at, verdict in enumerate(turn.verdicts)
                if verdict.status is Status.TRUE
                for false in fault(verdict.sentence, scene)
            ]
            if options:
                at, false = random.choice(options)
                text = " ".join([*texts[:at], false, *texts[at + 1 :]])
                yield Planted(kind, checker.verdicts(text, replace(turn.scene))[at])
