"""One browser's conversation, as the messages that the page shows."""

from collections.abc import Callable, Iterator
from typing import Any

from assistant.answers import Answer
from assistant.conversation import Conversation, shortened
from assistant.domains.talk import Talk, Upload
from assistant.views import html
from xai_engine.errors import InputError

_MOST_SHOWN = 60
_EARLIER = "Earlier messages are in the report, which you can save below."


class Visit:
    def __init__(self, conversation: Conversation, talk: Talk[Any]) -> None:
        self.conversation, self._talk = conversation, talk
        self.offers = talk.next_questions(conversation.state)
        self._messages: list[dict[str, str]] = []

    @property
    def messages(self) -> list[dict[str, str]]:
        """Only the latest, so that a long conversation stays as quick as a short one."""
        if len(self._messages) <= _MOST_SHOWN:
            return self._messages
        return [
            {"role": "assistant", "content": html.text(_EARLIER)},
            *self._messages[-_MOST_SHOWN:],
        ]

    def _add(self, role: str, content: str) -> None:
        self._messages.append({"role": role, "content": content})

    def _offer(self, answer: Answer) -> None:
        self.offers = answer.next_questions or self.offers

    def refuse(self, cause: str) -> None:
        self._add("assistant", html.problem(cause))

    def bring(self, opening: Callable[[], Upload], introduce: bool = True) -> bool:
        """Says whether the picture could be read."""
        try:
            self._add("user", self._talk.thumbnail(opening()))
        except InputError as error:
            self.refuse(str(error))
            return False
        if introduce:
            self._offer(answer := self.conversation.introduce())
            self._add("assistant", html.answer(answer))
        return True

    def ask(self, message: str) -> Iterator[None]:
        """Pauses each time that there is more to show."""
        self._add("user", html.text(shortened(message)))
        yield
        reply = {"role": "assistant", "content": ""}
        for answer in self.conversation.stream(message):
            if not reply["content"]:
                self._messages.append(reply)
            reply["content"] = html.answer(answer)
            self._offer(answer)
            yield
