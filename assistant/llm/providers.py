"""Turning an `--llm` spec into a LangChain chat model."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xai_engine.extras import needing

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

TIMEOUT = 20
LOCAL = "tellwhy-local"
_IN_THE_EXTRA = {"anthropic", "ollama", "openai"}


def is_hosted(spec: str) -> bool:
    """`provider:model` runs elsewhere; a hub name or a folder runs in this process."""
    return ":" in spec and not Path(spec).is_dir()


def chat_model(spec: str) -> BaseChatModel:
    if not is_hosted(spec):
        from assistant.llm.local import LocalChatModel  # imports transformers

        return LocalChatModel(name=spec)
    from langchain.chat_models import init_chat_model

    provider, _, model = spec.partition(":")
    settings: dict[str, Any] = {"timeout": TIMEOUT, "max_retries": 0}
    if provider == "ollama":
        settings = {"client_kwargs": {"timeout": TIMEOUT}, "num_ctx": 4096, "temperature": 0}
    # LangChain names the package that any other provider needs.
    with needing("hosted", f"--llm {spec}") if provider in _IN_THE_EXTRA else nullcontext():
        hosted: BaseChatModel = init_chat_model(model, model_provider=provider, **settings)
    return hosted
