"""The share of questions about a table that are read exactly, each in a new conversation."""

import json
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from assistant.understanding import Setting
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.tables import TableReader
from knowledgebase import Query
from xai_engine.tables.reading import read_table

FIELDS = ("intents", "rows", "filters", "any_of", "edits")


class NoGlossary:
    """None of the questions asks what a term means, so no model folder is needed."""

    def search(self, *_: object) -> list[Any]:
        return []


def _as_set(items: Sequence[Any]) -> frozenset[Any]:
    return frozenset(tuple(item) if isinstance(item, list) else item for item in items)


def misread(queries: Sequence[Query], labels: dict[str, Any]) -> Iterator[str]:
    """The fields that differ from the labels. An intent of `also_ok` may stand for one of them."""
    read, wanted = {str(query.intent) for query in queries}, set(labels["intents"])
    extra = read - wanted
    if not extra <= set(labels.get("also_ok", [])) or len(wanted - read) > len(extra):
        yield "intents"
    for field in ("rows", "filters", "edits"):
        if any(_as_set(getattr(query, field)) != _as_set(labels[field]) for query in queries):
            yield field
    groups = set(map(_as_set, labels.get("any_of", [])))
    if any(set(map(_as_set, query.any_of)) != groups for query in queries):
        yield "any_of"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="a JSON lines file of labelled questions")
    parser.add_argument("table", type=Path)
    parser.add_argument("target")
    parser.add_argument("--misses", action="store_true", help="only for a set that is tuned on")
    options = parser.parse_args()
    table = read_table(options.table, options.target)
    classes, ids = sorted(set(map(str, table.labels))), set(map(str, table.ids))
    reader = TableReader(
        shared_matcher("tables"), table.columns, classes, options.target, [], ids, NoGlossary()
    )
    every = map(json.loads, options.questions.read_text("utf-8").splitlines())
    scored = [
        labels for labels in every if not labels.get("unclear") and not labels.get("follow_up")
    ]
    wrong, seconds = Counter[str](), []
    for labels in scored:
        started = time.process_time()
        queries = reader.read(labels["question"], Setting()).queries
        seconds.append(time.process_time() - started)
        fields = list(misread(queries, labels))
        wrong.update([*fields, *["exactly"] * bool(fields)])
        wrong["with nothing unread"] += any(query.unread for query in queries)
        if options.misses and (fields or queries[0].unread):
            read = [query.model_dump(mode="json", exclude_defaults=True) for query in queries]
            print(labels["question"], fields, read, sep="\n  ")
    for field in ("exactly", *FIELDS, "with nothing unread"):
        right = len(scored) - wrong[field]
        print(f"{field}: {right} of {len(scored)} ({right / len(scored):.1%})")
    print(
        f"{median(seconds) * 1000:.0f} ms of processor time at the median,"
        f" {max(seconds) * 1000:.0f} at most"
    )


if __name__ == "__main__":
    main()
