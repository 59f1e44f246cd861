"""`--wording free`: the model's own sentences, each checked against the facts that it cites."""

import re
from collections.abc import Iterator, Sequence

from assistant.llm.checking import Checker
from knowledgebase import Fact

_CITATION = re.compile(r"\s*\[(\d{1,2}(?:, ?\d{1,2})*)\]")
_MOST_LINES = 12


def numbered(facts: Sequence[Fact]) -> str:
    return "\n".join(f"[{number}] {fact.text}" for number, fact in enumerate(facts, 1))


def checked(reply: str, facts: Sequence[Fact], checker: Checker) -> Iterator[Fact]:
    """The facts in their own order: each in the model's words if all of those pass, else as is."""
    sentences: dict[tuple[int, ...], list[str]] = {}
    for line in re.split(r"\n|(?<=\])\.? +(?=[^\[])", reply)[:_MOST_LINES]:
        cited = {int(n) - 1 for group in _CITATION.findall(line) for n in group.split(",")}
        if cited and cited <= set(range(len(facts))) and (text := _CITATION.sub("", line).strip()):
            ended = text if text[-1] in ".!" else f"{text}."
            sentences.setdefault(tuple(sorted(cited)), []).extend(re.split(r"(?<=[.!?]) +", ended))
    said: set[int] = set()
    for number, fact in enumerate(facts):
        if number in said:
            continue
        group = next((g for g in sentences if g[0] == number and said.isdisjoint(g)), ())
        sources = [facts[at] for at in group]
        texts = [source.text for source in sources]
        if group and all(checker.passes(sentence, texts) for sentence in sentences[group]):
            said.update(group)
            yield Fact(
                "+".join(source.id for source in sources),
                " ".join(sentences[group]),
                values={"checked_against": texts},
                exhibits=tuple(shown for source in sources for shown in source.exhibits),
            )
        else:
            yield fact
