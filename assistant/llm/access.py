"""The one way in which the assistant asks a language model, local or hosted."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

import prompts
from assistant.llm import providers

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_REST_AFTER_TIMEOUT = 60
# How many calls one may queue behind. The other prompts come before an answer's first sentence.
_MOST_AHEAD = {"compose": 3}
_TRUST_IN_A_PLAIN_CHOICE = 0.95
_STATUSES = {
    401: "refused the key",
    403: "refused the key",
    404: "was not found on its server",
    429: "has hit a rate limit",
}


class LanguageModelError(Exception):
    """Says what went wrong in our own words, never in the model's or its server's."""


class BusyError(LanguageModelError):
    """It is working for others, and was not asked."""


def in_background[T](work: Callable[[], T]) -> Future[T]:
    """On a daemon thread, so that a stuck model never keeps the program from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _cause(error: Exception) -> str:
    kind, status = type(error).__name__, getattr(error, "status_code", None)
    if "Timeout" in kind:
        return "did not reply in time"
    if "Connect" in kind:
        return "could not be reached"
    return _STATUSES.get(status or 0, f"failed ({f'status {status}' if status else kind})")


class LanguageModel:
    """`source` is a spec as for `--llm`, or a LangChain chat model. It loads in the background."""

    def __init__(self, source: str | BaseChatModel | None, timeout: float | None = None) -> None:
        self._source = None if isinstance(source, str) and source.lower() == "none" else source
        self.name = source if isinstance(source, str) else source.get_name() if source else "none"
        self.hosted = isinstance(source, str) and providers.is_hosted(source)
        self._timeout = timeout or (providers.TIMEOUT + 1 if self.hosted else 300)
        self._resting_until, self._calls, self._counting = 0.0, 0, Lock()
        self._loading: Future[BaseChatModel] | None = None

    def start(self) -> None:
        if self._source is not None and self._loading is None:
            self._loading = in_background(self._load)

    def _load(self) -> BaseChatModel:
        import langsmith  # slow to import

        # An inherited tracing variable would send every prompt to LangSmith.
        langsmith.configure(enabled=False)
        assert self._source is not None
        model = (
            providers.chat_model(self._source) if isinstance(self._source, str) else self._source
        )
        if model._llm_type == providers.LOCAL:
            # It reads the long, fixed part of each prompt now, and keeps that.
            for prompt in ("understand", "compose"):
                _choose(model, prompt, "", list(prompts.options(prompt))[:2])
        return model

    def wait(self) -> None:
        self.start()
        if self._loading:
            self._loading.exception()

    @property
    def loading(self) -> bool:
        return self._source is not None and not (self._loading and self._loading.done())

    @property
    def ready(self) -> bool:
        return bool(self._loading and self._loading.done() and not self._loading.exception())

    @property
    def mode(self) -> str:
        """Who takes part in the answers right now."""
        if self._source is None:
            return "Answering from the facts, with no language model."
        if self._loading and self._loading.done() and (error := self._loading.exception()):
            cause = " ".join(str(error).split())[:400]
            return f"Answering from the facts alone: {self.name} could not be loaded: {cause}"
        if self.hosted:
            return (
                f"Using the hosted model {self.name}: your questions, and facts about your "
                "data, are sent to its server. Your files themselves are not."
            )
        if self.loading:
            return f"Answering from the facts alone while {self.name} downloads and loads."
        return f"Answering from the facts; {self.name} helps to read questions and choose facts."

    def choose(self, prompt: str, message: str, options: Sequence[str]) -> Mapping[str, float]:
        """How likely the model holds each option to be. Nothing else can come back."""
        return self._call(prompt, lambda model: _choose(model, prompt, message, options))

    def write(self, prompt: str, **variables: str) -> str:
        """Free text, which must be checked before anyone sees it."""
        return self._call(prompt, partial(_write, prompt, variables))

    def _call[T](self, prompt: str, work: Callable[[BaseChatModel], T]) -> T:
        if time.monotonic() < self._resting_until:
            raise LanguageModelError("did not reply in time a moment ago")
        with self._counting:
            if self._calls > _MOST_AHEAD.get(prompt, 0):
                raise BusyError("is busy with other questions")
            self._calls += 1
        try:
            return in_background(partial(self._counted, work)).result(self._timeout)
        except LanguageModelError:
            raise
        except Exception as error:
            if "Timeout" in type(error).__name__:
                self._resting_until = time.monotonic() + _REST_AFTER_TIMEOUT
            raise LanguageModelError(_cause(error)) from error

    def _counted[T](self, work: Callable[[BaseChatModel], T]) -> T:
        assert self._loading is not None
        try:
            return work(self._loading.result())
        finally:
            with self._counting:
                self._calls -= 1


def _write(prompt: str, variables: Mapping[str, str], model: BaseChatModel) -> str:
    return str((prompts.template(prompt) | model).invoke(dict(variables)).text)


def _choose(
    model: BaseChatModel, prompt: str, message: str, options: Sequence[str]
) -> dict[str, float]:
    schema = {
        "title": "choice",
        "description": "The one option that fits best.",
        "type": "object",
        "properties": {"choice": {"type": "string", "enum": list(options)}},
        "required": ["choice"],
        "additionalProperties": False,
    }
    chain = prompts.template(prompt) | model.with_structured_output(schema, include_raw=True)
    reply: Any = chain.invoke({"message": message, "candidates": ", ".join(options)})
    choice = reply["parsed"].get("choice") if isinstance(reply["parsed"], dict) else None
    if choice not in options:
        raise LanguageModelError("gave a reply that was not one of the allowed ones")
    chances = reply["raw"].response_metadata.get("chances", {choice: _TRUST_IN_A_PLAIN_CHOICE})
    return {option: chances.get(option, 1 - _TRUST_IN_A_PLAIN_CHOICE) for option in options}
