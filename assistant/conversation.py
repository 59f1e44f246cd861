"""One person's conversation: understand, look up, compose."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from assistant import composing
from assistant.answers import Answer
from assistant.domains.talk import State, Upload
from assistant.llm import free_wording
from assistant.llm.access import BusyError, LanguageModelError
from assistant.transcript import Transcript
from assistant.understanding import Reading, Style
from assistant.views import html
from assistant.views.html import Entry
from knowledgebase import Fact, Finding, Intent, Query
from knowledgebase.questions import Context
from xai_engine.errors import naming

if TYPE_CHECKING:
    from assistant.loading import Assistant

MAX_MESSAGE = 2000
SMALL_TALK = {Intent.CHITCHAT, Intent.UNSUPPORTED}
_NEVER_REWORDED = {"help", "chat", "unfamiliar", "sample", "case", "correction"}
_PLAIN_QUESTION_WORDS, _REMEMBERED = 4, 100


def shortened(message: str) -> str:
    """A message that is too long to be read is not kept whole either."""
    return message if len(message) <= MAX_MESSAGE else f"{message[:200]}…"


class Memory(BaseModel):
    """What a conversation needs, besides its files, to carry on in another process."""

    focus: int | None = None
    previous: tuple[Query, ...] = ()
    history: list[Query] = []
    asked: set[Intent] = set()
    kept: dict[str, int] = {}
    said: set[str] = set()
    said_on_the_question: set[str] = set()


class Conversation:
    def __init__(self, assistant: Assistant, reported: bool = True) -> None:
        self._assistant, self._talk = assistant, assistant.talk
        self.state: State[Any] = State()
        self._transcript = Transcript(reported)
        self._findings: list[Finding] = []
        self._said: set[str] = set()
        self._said_on_the_question: set[str] = set()

    @property
    def sample(self) -> Any:
        """What was brought in and is under discussion, if anything."""
        return self.state.sample

    @property
    def memory(self) -> Memory:
        state = self.state
        return Memory(
            focus=state.focus,
            previous=state.previous,
            history=list(state.history),
            asked=state.asked,
            kept=state.kept,
            said=self._said,
            said_on_the_question=self._said_on_the_question,
        )

    @memory.setter
    def memory(self, m: Memory) -> None:
        history = dict.fromkeys(m.history)
        self.state = State(self.state.samples, m.focus, m.previous, history, m.asked, m.kept)
        self._findings, self._said, self._said_on_the_question = [], m.said, m.said_on_the_question

    def open(self, path: str | Path, name: str | None = None) -> Any:
        """Bring in a file. If it cannot be read, the conversation stays as it was."""
        name = str(path) if name is None else name
        with naming(name):
            return self.show(self._talk.open(Path(path), name, self.state))

    def show[U: Upload](self, upload: U) -> U:
        """Bring in what has been read already."""
        state, talk = self.state, self._talk
        self.state = State([*state.samples, upload], history=state.history, kept=state.kept)
        self._transcript.add(lambda: Entry(upload.name, talk.panel(State([upload])), True))
        self._findings, self._said = [], set()
        return upload

    def ask(self, message: str) -> Answer:
        *_, answer = self.stream(message)
        return answer

    def introduce(self) -> Answer:
        """What the newest sample is read as, without waiting for a question."""
        return self.answer_to(Query(intent=Intent.PREDICT))

    def answer_to(self, query: Query) -> Answer:
        *_, answer = self._answering(Answer("", mode=self._assistant.llm.mode), Reading([query]))
        return answer

    def stream(self, message: str) -> Iterator[Answer]:
        """The answer as it grows, a fact at a time. The last one is complete."""
        started = time.perf_counter()
        answer = Answer(shortened(message), mode=self._assistant.llm.mode)
        if len(message) > MAX_MESSAGE:
            text = f"That message is too long. I take up to {MAX_MESSAGE:,} characters at a time."
            answer.facts.append(Fact("help:length", text))
            reading = Reading([Query(intent=Intent.UNSUPPORTED)])
        elif not re.search(r"[^\W_]", message):
            reading = Reading([Query(intent=Intent.ABOUT, topic="What can I ask?")])
        else:
            adviser = partial(self._advice, answer, "understand")
            reading = self._talk.read(message, self.state, adviser)
        for _ in self._answering(answer, reading):
            answer.seconds = time.perf_counter() - started
            yield answer

    def report(self) -> str:
        """The whole conversation as one self-contained HTML page."""
        return html.report(self._assistant.kb.model.source, self._transcript)

    def _answering(self, answer: Answer, reading: Reading) -> Iterator[Answer]:
        if reading.unclear_between and len(reading.queries) == 1:
            offers = [self._talk.examples.get(i, "Is that wrong?") for i in reading.unclear_between]
            text = f"I am not sure what you mean. Are you asking “{offers[0]}” or “{offers[1]}”"
            answer.facts.append(Fact("help:unclear", text))
            answer.next_questions = offers
        answer.queries = reading.queries
        if not answer.facts:
            for fact in self._worded(answer, self._facts(answer, reading)):
                if not composing.repeats(fact, answer.facts):
                    answer.facts.append(fact)
                    yield answer
            self._remember(answer)
        answer.next_questions = answer.next_questions or self._talk.next_questions(self.state)
        self._transcript.add(lambda: Entry(answer.question, html.answer(answer)))
        yield answer

    def _finding(self, query: Query, among: Sequence[Query]) -> Finding:
        index, is_open = self._assistant.index, query.intent is Intent.ABOUT
        retrieved = index.search(query.topic) if is_open and query.topic else []
        state = self.state
        turns = bool(state.focus or any(other.sample for other in among))
        context = Context(
            self._assistant.kb, state.samples, retrieved, turns, list(state.history), state.kept
        )
        finding = self._talk.look_up(context, query)
        if among[1:]:
            finding.room = min(finding.room, 1)
        return finding

    def _facts(self, answer: Answer, reading: Reading) -> Iterator[Fact]:
        if reading.restyles and tuple(answer.queries) == self.state.previous:
            yield from self._restyled(reading.style)
            return
        findings = []
        # A few words cannot point at one supporting fact over another.
        may_point = len(answer.question.split()) > _PLAIN_QUESTION_WORDS and not answer.queries[1:]
        choose = partial(self._advice, answer, "compose", answer.question) if may_point else None
        for query in answer.queries:
            findings.append(finding := self._finding(query, answer.queries))
            yield from composing.composed(finding, reading.style, self._said, choose)
        if not SMALL_TALK.issuperset(query.intent for query in answer.queries):
            self._findings, self._said_on_the_question = findings, set()

    def _restyled(self, style: Style) -> list[Fact]:
        """The last findings again; nothing is run or recorded a second time."""
        if not self._findings:  # they are not part of the memory
            previous = self.state.previous
            self._findings = [self._finding(query, previous) for query in previous]
        facts = [
            fact
            for finding in self._findings
            for fact in (
                composing.continued(finding, self._said_on_the_question)
                if style is Style.MORE_DETAIL
                else composing.composed(finding, style, self._said, None)
            )
        ]
        is_new = facts and {fact.text for fact in facts} != self._said
        return facts if is_new else [composing.NOTHING_NEW[style]]

    def _worded(self, answer: Answer, facts: Iterator[Fact]) -> Iterator[Fact]:
        llm, checker = self._assistant.llm, self._assistant.checker
        if checker is None or not llm.ready or not answer.question:
            yield from facts
            return
        open_to_it: list[Fact] = []
        for fact in facts:
            if fact.topic in _NEVER_REWORDED and not open_to_it:
                yield fact
            else:
                open_to_it.append(fact)
        fixed = [fact for fact in open_to_it if fact.topic in _NEVER_REWORDED]
        free, reply = [fact for fact in open_to_it if fact not in fixed], ""
        if free and not answer.notices:
            try:
                reply = llm.write(
                    "reword", message=answer.question, facts=free_wording.numbered(free)
                )
            except LanguageModelError as error:
                self._notify(answer, error)
        yield from free_wording.checked(reply, free, checker)
        yield from fixed

    def _advice(
        self, answer: Answer, prompt: str, message: str, options: Sequence[str]
    ) -> Mapping[str, float] | None:
        if not self._assistant.llm.ready or answer.notices:
            return None
        try:
            return self._assistant.llm.choose(prompt, message, options)
        except BusyError:
            return None
        except LanguageModelError as error:
            self._notify(answer, error)
            return None

    @staticmethod
    def _notify(answer: Answer, error: LanguageModelError) -> None:
        answer.notices.append(f"The language model {error}, so these are the plain facts.")

    def _remember(self, answer: Answer) -> None:
        self._said = {fact.text for fact in answer.facts}
        self._said_on_the_question |= self._said
        if real := tuple(query for query in answer.queries if query.intent not in SMALL_TALK):
            state = self.state
            state.previous = real
            state.asked.update(query.intent for query in real)
            earlier = [query for query in state.history if query not in real]
            state.history = dict.fromkeys([*earlier[-_REMEMBERED:], *real])
            if (number := real[-1].sample) is None or number <= len(state.samples):
                state.focus = None if number == len(state.samples) else number
