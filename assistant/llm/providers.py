"""Turning an `--llm` spec into a LangChain chat model."""

from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

TIMEOUT = 20
LOCAL = "tellwhy-local"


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
    hosted: BaseChatModel = init_chat_model(model, model_provider=provider, **settings)
    return hosted
