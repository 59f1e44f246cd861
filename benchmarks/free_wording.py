"""How many planted false sentences the check of free wording stops, and how many true ones pass."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from assistant.llm.checking import Checker


def sentences() -> Iterator[tuple[str, str, str]]:
    """Each sentence with its kind and the fact that it cites."""
    source = (Path(__file__).parent / "turns" / "rewordings.toml").read_text("utf-8")
    for entry in tomllib.loads(source)["facts"]:
        fact = entry.pop("fact")
        yield from ((sentence, kind, fact) for kind, texts in entry.items() for sentence in texts)


def main() -> None:
    checker = Checker(list("0123456789"))
    passed: Counter[str] = Counter()
    for sentence, kind, fact in sentences():
        passes = checker.passes(sentence, [fact])
        passed[kind] += passes
        if passes != (kind == "true"):
            print(f"  {'passed' if passes else 'stopped'} ({kind}): {sentence}")
    for kind, total in Counter(kind for _, kind, _ in sentences()).items():
        outcome = f"{passed[kind]} passed" if kind == "true" else f"{total - passed[kind]} stopped"
        print(f"{kind}: {outcome} of {total}")


if __name__ == "__main__":
    main()
