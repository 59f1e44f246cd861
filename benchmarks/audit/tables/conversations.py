"""Seeded conversations about a table, each answer with its verdicts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from random import Random
from unittest.mock import patch

from benchmarks.audit.checking import Checker
from benchmarks.audit.conversations import Turn, deck
from benchmarks.audit.questions import STYLES
from benchmarks.audit.tables import questions, sheets
from benchmarks.audit.tables.claims import CLAIMS
from benchmarks.audit.tables.claims.talk import fixed_sentences
from benchmarks.audit.tables.scene import Scene
from benchmarks.audit.tables.truth import Truth
from benchmarks.audit.tables.wording import Words
from xai_engine.tables.weak_spots import weak_spots


def checker(truth: Truth) -> Checker:
    return Checker(CLAIMS, fixed_sentences(truth.decider.votes))


class Script:
    """One script serves many models, so that between them they get every question."""

    def __init__(self, seed: int = 0) -> None:
        self.random = random = Random(seed)
        openers = questions.ABOUT_A_ROW, questions.ABOUT_A_GROUP, questions.ABOUT_THE_MODEL
        self._openers = [deck(random, cards) for cards in (*openers, questions.ABOUT_A_ROW)]
        self._follow_ups = deck(random, questions.FOLLOW_UPS)
        self._hostile = deck(random, questions.HOSTILE)

    def stage(self) -> Iterator[str]:
        random = self.random
        for at, cards in random.sample(list(enumerate(self._openers)), len(self._openers)):
            sequels = [self._follow_ups] * (at != 2) + [self._hostile] * (random.random() < 0.3)
            for each in (cards, *sequels):
                yield next(each)
                if random.random() < 0.3:
                    yield from random.sample(STYLES, random.choice([1, 1, 2]))


def turns(truth: Truth, script: Script) -> Iterator[Turn]:
    """Without end. Each conversation starts on the model's own table, and then gets a file."""
    setup, random, judge = truth.setup, script.random, checker(truth)
    words = Words(setup.given, sorted(set(setup.given.labels)), random)
    files = list(zip(setup.uploads, truth.uploads, strict=True))
    uploads = cycle([files[0], *random.sample(files, len(files))])
    while True:
        conversation, scene = setup.assistant.conversation(reported=False), Scene(truth)
        for stage in range(3):
            if stage:
                file, source = next(uploads)
                conversation.open(file.path)
                scene = replace(scene, uploads=(*scene.uploads, source))
            for template in script.stage():
                source = random.choice([truth.own, *scene.uploads[-1:]])
                ids = [id for id in source.cells.index if ":" not in id]
                message = template.format_map(words.drawn(ids))
                # Only the search itself knows which rows it looked at.
                with patch("knowledgebase.tables.weaknesses.weak_spots", wraps=weak_spots) as spy:
                    answer = conversation.ask(message)
                searches = (
                    (frozenset(call.args[0].ids), frozenset(call.args[2].ids))
                    for call in spy.mock_calls
                )
                opening = Scene(
                    truth,
                    scene.uploads,
                    (*scene.messages, message),
                    tuple(answer.exhibits),
                    (*scene.searches, *searches),
                    scene.disputed,
                )
                if template in STYLES:
                    opening.change, opening.outcome = scene.change, scene.outcome
                found = judge.verdicts(answer.text, scene := replace(opening))
                found += sheets.wrong_lines(scene)
                yield Turn(setup.kind, template in questions.HOSTILE, answer, opening, found)
