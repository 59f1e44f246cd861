"""Prompt templates and example questions. They are data files; this module only reads them."""

import tomllib
from functools import cache
from importlib.resources import files

from langchain_core.prompts import ChatPromptTemplate


@cache
def examples() -> dict[str, list[str]]:
    """Model-labelled messages, by the way that they are to be read."""
    return {
        file.name.removesuffix(".txt"): [
            line for line in file.read_text("utf-8").splitlines() if line and line[0] != "#"
        ]
        for file in sorted((files("prompts") / "examples").iterdir(), key=lambda file: file.name)
    }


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
    source = _source(name)
    prompt = ChatPromptTemplate([("system", str(source["system"])), ("user", str(source["user"]))])
    listing = "\n".join(f"{option}: {meaning}" for option, meaning in options(name).items())
    return prompt.partial(options=listing) if listing else prompt
