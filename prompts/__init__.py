"""Prompt templates and example questions. They are data files; this module only reads them."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langchain_core.prompts import ChatPromptTemplate

_BUILDS_ON = {"handwriting": "common", "tables": "common", "netlists": "tables"}


@cache
def examples(name: str) -> dict[str, list[str]]:
    """A set's model-labelled messages and those of the set that it builds on, by their kind."""
    found = dict(examples(_BUILDS_ON[name])) if name in _BUILDS_ON else {}
    for file in (files("prompts") / "examples" / name).iterdir():
        kind, lines = file.name.removesuffix(".txt"), file.read_text("utf-8").splitlines()
        found[kind] = found.get(kind, []) + [line for line in lines if line and line[0] != "#"]
    return dict(sorted(found.items()))


@cache
def _source(name: str) -> dict[str, str | dict[str, str]]:
    return tomllib.loads((files("prompts") / "templates" / f"{name}.toml").read_text("utf-8"))


def options(name: str) -> dict[str, str]:
    """What a prompt lets the language model choose from, each with its meaning."""
    found = _source(name).get("options", {})
    assert isinstance(found, dict)
    return found


@cache
def template(name: str) -> ChatPromptTemplate:
    """The system part never varies, so a local model reads it only once."""
    from langchain_core.prompts import ChatPromptTemplate  # slow to import

    source = _source(name)
    prompt = ChatPromptTemplate([("system", str(source["system"])), ("user", str(source["user"]))])
    listing = "\n".join(f"{option}: {meaning}" for option, meaning in options(name).items())
    return prompt.partial(options=listing) if listing else prompt
