"""The share of informal turns that get the right intents and classes."""

import json
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from assistant import Assistant
from assistant.conversation import SMALL_TALK
from assistant.llm import DEFAULT_LLM
from assistant.llm.access import LanguageModel
from assistant.understanding import Reader, Setting
from assistant.understanding.chances import Adviser


def outcomes(
    reader: Reader, split: str, adviser: Adviser | None = None
) -> Iterator[tuple[bool, float, str]]:
    """For each turn: was it right, how long did it take, and what was read.

    Follow-ups build on what was read before, right or wrong, as they do in a chat.
    """
    for line in (Path(__file__).parent / "turns" / f"{split}.jsonl").read_text().splitlines():
        talk = json.loads(line)
        setting = Setting((talk["prediction"],))
        for turn in talk["turns"]:
            started = time.perf_counter()
            queries = reader.read(turn["text"], setting, adviser).queries
            read = [[str(query.intent), query.label] for query in queries]
            (_, label), *others = turn["queries"]
            right = read in [
                turn["queries"],
                *([[i, label], *others] for i in turn.get("also_ok", [])),
            ]
            told = f"{turn['text']!r}: read {read}, wanted {turn['queries']}"
            yield right, time.perf_counter() - started, told
            real = tuple(q for q in queries if q.intent not in SMALL_TALK)
            setting = Setting(setting.predictions, None, real or setting.previous)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model of the ten digits")
    parser.add_argument("split", choices=["dev", "test"], help="tune on dev only")
    parser.add_argument("--llm", nargs="+", default=["none", DEFAULT_LLM])
    options = parser.parse_args()
    reader = Assistant.load(options.model, llm=None).talk.reader
    for spec in options.llm:
        (llm := LanguageModel(spec)).wait()
        adviser = partial(llm.choose, "understand") if llm.ready else None
        right, seconds, told = zip(*outcomes(reader, options.split, adviser), strict=True)
        if options.split == "dev":
            print(*(line for line, ok in zip(told, right, strict=True) if not ok), sep="\n")
        print(
            f"{llm.mode}\n  {sum(right)} of {len(right)} turns right "
            f"({sum(right) / len(right):.1%}); "
            f"{median(seconds):.2f} s a turn at the median, {max(seconds):.2f} s at most"
        )


if __name__ == "__main__":
    main()
