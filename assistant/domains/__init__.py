"""Each kind of data has a module `work`, for the commands, and `talk`, for the conversation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from assistant.domains.work import Work
from xai_engine.domains import DOMAINS

if TYPE_CHECKING:
    from assistant.domains.talk import Talk


def work_of(domain: str) -> type[Work[Any]]:
    work: type[Work[Any]] = import_module(f"assistant.domains.{domain}.work").DomainWork
    return work


def talk_of(domain: str) -> type[Talk[Any]]:
    talk: type[Talk[Any]] = import_module(f"assistant.domains.{domain}.talk").DomainTalk
    return talk


def domain_of(data: object) -> str:
    """Of a `DATA` argument or an uploaded file."""
    return next(domain for domain in DOMAINS if work_of(domain).recognises(data))
