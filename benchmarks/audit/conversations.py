"""Seeded conversations about right, wrong, close and unfamiliar decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from random import Random
from typing import Any

import numpy as np

from assistant import Assistant
from assistant.answers import Answer
from benchmarks.audit import questions
from benchmarks.audit.arithmetic import metrics
from benchmarks.audit.checking import Verdict, verdicts
from benchmarks.audit.grammar import PLURALS
from benchmarks.audit.record import Record
from benchmarks.audit.scene import Scene, Subject
from xai_engine.arrays import Pixels
from xai_engine.handwriting.form import Seen

_KINDS = ("right", "wrong", "close", "unfamiliar", "close", "wrong", "right")
_CLOSEST = 30


@dataclass(frozen=True)
class Turn:
    kind: str
    """Of the newest picture, or of the model."""
    is_hostile: bool
    answer: Answer
    scene: Any
    """As it stood before the answer was read."""
    verdicts: list[Verdict]


def turns(assistant: Assistant, seed: int = 0) -> Iterator[Turn]:
    """Audited answers, without end."""
    record, random = Record(assistant.kb.model), Random(seed)
    pictures, script = _pictures(record, random), _Script(random)
    while True:
        conversation, scene, subjects = assistant.conversation(), Scene(record), []
        for stage in range(3):
            kind = "no picture"
            if stage:
                kind, pixels = next(pictures)
                explanation = conversation.show(
                    assistant.talk.sample_of(Seen(pixels), kind)
                ).explanation
                subjects.append(Subject(record, pixels, explanation))
            for template in script.stage(len(subjects)):
                message = template.format_map(_words(record, subjects, random))
                answer = conversation.ask(message)
                shown = [p.pixels for p in answer.pictures if p.caption.startswith("changed")]
                opening = scene.next_turn(subjects, message, shown)
                found = verdicts(answer.text, scene := replace(opening))
                yield Turn(kind, template in questions.HOSTILE, answer, opening, found)


def _pictures(record: Record, random: Random) -> Iterator[tuple[str, Pixels]]:
    leads = [b.share(b.winner) - sum(map(b.share, b.ranking[1:2])) for b in record.ballots]
    rows = {
        "right": np.flatnonzero(~record.wrong).tolist(),
        "wrong": np.flatnonzero(record.wrong).tolist(),
        "close": np.argsort(leads, kind="stable")[:_CLOSEST].tolist(),
    }
    held_out, noise = record.model.held_out.values, np.random.default_rng(random.getrandbits(32))
    for kind in cycle(_KINDS):
        if kind == "unfamiliar":
            yield kind, noise.integers(0, 256, held_out.shape[1:], np.uint8)
        elif rows[kind]:
            yield kind, held_out[random.choice(rows[kind])]


def deck(random: Random, cards: Sequence[str]) -> Iterator[str]:
    """Shuffled and dealt to the end, so that a short run still asks every question."""
    while True:
        yield from random.sample(cards, len(cards))


class _Script:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._plain = deck(random, [q for group in questions.BY_INTENT.values() for q in group])
        self._hostile = deck(random, questions.HOSTILE)
        self._about_two = deck(random, questions.ABOUT_TWO)

    def stage(self, pictures: int) -> Iterator[str]:
        decks = [self._plain]
        if pictures:
            decks = [self._plain] * 6 + [self._hostile] * 2 + [self._about_two] * (pictures > 1)
        for cards in self._random.sample(decks, len(decks)):
            yield next(cards)
            if self._random.random() < 0.5:
                yield from self._random.sample(questions.STYLES, self._random.choice([1, 1, 2]))
            if self._random.random() < 0.12:
                yield self._random.choice(questions.FOLLOW_UPS)


def _spoken(label: str) -> str:
    if len(label) == 1 and label.isalpha():
        return f"{'capital' if label.isupper() else 'lower-case'} {label}"
    return label


def _words(record: Record, subjects: list[Subject], random: Random) -> dict[str, object]:
    other = random.choice(record.classes)
    answer, rival, *_ = *(subjects[-1].ballot.ranking if subjects else ()), other, other
    is_digit = len(other) == 1 and other.isdecimal()
    return {
        "answer": f"a {_spoken(answer)}",
        "rival": f"a {_spoken(rival)}",
        "other": f"a {_spoken(other)}",
        "others": PLURALS[int(other)] if is_digit else f"{_spoken(other)}'s",
        "voter": random.choice(record.voters),
        "metric": random.choice(list(metrics(1, 1, 1, 1))),
        "count": random.choice([1, 3, 5, 25]),
        "degrees": random.choice([10, 20, 45, 90, 180]),
    }
