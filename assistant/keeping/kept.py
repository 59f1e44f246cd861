"""A conversation whose every turn is committed, and which can be taken up again from that."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from secrets import token_hex
from typing import Any

from assistant.answers import Answer
from assistant.domains.talk import State, Upload
from assistant.keeping.journal import Journal, Source, Standing, Turn
from assistant.keeping.models import Models, Opened
from assistant.keeping.private import known_as, private_folder
from assistant.views import html
from knowledgebase import Fact, Intent, owners
from xai_engine.errors import InputError

MOST_SOURCES, MOST_BYTES = 100, 400 << 20
_RETRAINED = (
    "The model has changed since the earlier answers. From here on, answers are the new model's."
)


def is_lost(answer: Answer) -> bool:
    return all(query.intent is Intent.UNSUPPORTED for query in answer.queries)


class Kept:
    def __init__(self, folder: Path, models: Models, standing: Standing) -> None:
        self.folder, self.models, self.standing = folder, models, standing
        self.journal = Journal(folder)
        self.notices: list[str] = []
        """For the next answer."""
        self._panel: tuple[object, str] | None = None
        try:
            self._take_up()
        except InputError as error:
            self.turn_to("")
            self.notices = [f"I could not take up the earlier files, so I start afresh: {error}"]

    def _take_up(self) -> None:
        standing = self.standing
        self.model = self.model_named(standing.model)
        self.conversation = self.model.assistant.conversation(reported=False)
        for source in standing.sources:
            self.conversation.show(self.read(source, self.model, self.conversation.state))
        # Earlier questions may name columns or voters that a new model lacks.
        if standing.vocabulary == self.model.vocabulary:
            self.conversation.memory = standing.memory
        # If samples were deleted from the model meanwhile, their ids may now be someone else's.
        if kept := self.conversation.state.kept:
            own = owners.owned_now(self.model.assistant.kb.path)
            self.conversation.state.kept = {key: id for key, id in kept.items() if id in own}
        if standing.fingerprint not in {"", self.model.fingerprint}:
            self.notices.append(_RETRAINED)

    def model_named(self, name: str) -> Opened:
        return self.models.named(name, self.folder)

    def turn_to(self, name: str) -> None:
        """Carry on with that model, and with nothing under discussion."""
        self.model = self.model_named(name)
        self.conversation = self.model.assistant.conversation(reported=False)
        self.standing.model, self.standing.sources, self._panel = name, [], None

    def keep(self, path: Path) -> Source:
        """Move a file into the conversation."""
        if not self.journal.path.exists():
            self.commit()  # so that no file is ever kept without its owner seeing that
        target = private_folder(self.folder / "uploads" / token_hex(8)) / path.name
        shutil.move(path, target)
        target.chmod(0o600)
        file = str(target.relative_to(self.folder))
        return Source(name=path.name, file=file, size=target.stat().st_size)

    def discard(self, source: Source) -> None:
        shutil.rmtree((self.folder / source.file).parent)

    def read(self, source: Source, model: Opened, state: State[Upload]) -> Upload:
        talk, path = model.assistant.talk, self.folder / source.file
        if source.held_out:
            from assistant.keeping.pictures import held_out_sample

            return held_out_sample(talk, source.held_out)
        with self.reading(source):
            return talk.open(path, source.name, state)  # type: ignore[no-any-return]

    @contextmanager
    def reading(self, source: Source) -> Iterator[Path]:
        with known_as(path := self.folder / source.file, source.name):
            yield path

    def bring(self, source: Source, model: str) -> None:
        """If that model cannot read it, the conversation stays as it was."""
        opened, sources = self.model_named(model), self.standing.sources
        is_full = len(sources) >= MOST_SOURCES or sum(s.size for s in sources) > MOST_BYTES
        afresh = is_full or model != self.standing.model
        upload = self.read(source, opened, State() if afresh else self.conversation.state)
        if afresh:
            if model == self.standing.model:
                self.notices.append(
                    "I have set the earlier files aside, and count this one as the first."
                )
            self.turn_to(model)
        self.conversation.show(upload)
        self.standing.sources.append(source)
        self.standing.offer, self.standing.next_questions = None, []
        talk, name = opened.assistant.talk, upload.name
        panel = self.panel() if opened.domain == "handwriting" else talk.panel(State([upload]))
        self.commit(Turn(name, panel, talk.thumbnail(upload), {"file": name}))

    def panel(self) -> str:
        state = self.conversation.state
        # A picture's panel is slow to draw, and changes only with the picture.
        shown = state.sample if self.model.domain == "handwriting" else object()
        if self._panel is None or self._panel[0] is not shown:
            self._panel = shown, self.model.assistant.talk.panel(state)
        return self._panel[1]

    def exports(self) -> Mapping[str, Callable[[Path], Any]]:
        return self.model.assistant.talk.exports(self.conversation.state)

    def ask(self, message: str) -> Iterator[Answer]:
        """The answer as it grows. It is stored before the last one is given."""
        for answer in self.conversation.stream(message):
            yield replace(answer, facts=[*answer.facts])  # another thread shows it
        if (offer := self.standing.offer) and is_lost(answer):
            answer.notices.append(f"To train on {offer.table.name}, pick one of its columns.")
            answer.next_questions = offer.columns
        yield self.answered(answer)

    def tell(self, text: str, question: str = "") -> Answer:
        """Something about the conversation itself, and not about the model."""
        mode = self.model.assistant.llm.mode
        return Answer(question, facts=[Fact("help:page", text)], mode=mode)

    def answered(self, answer: Answer) -> Answer:
        answer.notices[:0], self.notices = self.notices, []
        self.standing.next_questions = answer.next_questions
        self.standing.fingerprint = self.model.fingerprint
        self.commit(Turn(answer.question, html.answer(answer), None, answer.as_dict()))
        return answer

    def refuse(self, cause: str, question: str = "") -> None:
        self.commit(Turn(question, html.problem(cause), None, {"error": cause}))

    def commit(self, *turns: Turn) -> None:
        self.standing.memory = self.conversation.memory
        self.standing.vocabulary = self.model.vocabulary
        if (source := self.model.assistant.kb.model.source) not in self.standing.trained_on:
            self.standing.trained_on.append(source)
        self.journal.commit(turns, self.standing)
