"""`tellwhy explain` and `tellwhy evaluate`, for Python."""

from collections.abc import Iterator, Sequence
from contextvars import copy_context
from pathlib import Path
from typing import Any

from assistant.domains import work_of
from assistant.domains.work import Failure, Work
from assistant.folders import open_folder
from xai_engine import evaluation
from xai_engine.errors import naming
from xai_engine.explanation import AnyExplanation
from xai_engine.spreading import cluster


def open_work(
    folder: str | Path,
    own_properties: str | Path | None = None,
    effectiveness: str | None = None,
    wrap: object = None,
    liberty: str | Path | None = None,
) -> Work[Any]:
    kb = open_folder(folder, own_properties, effectiveness, wrap)
    return work_of(kb.model.domain)(kb, liberty)


def explain(
    folder: str | Path, files: Sequence[str | Path], scheduler: str | None = None, **options: Any
) -> Iterator[AnyExplanation | Failure]:
    """One for each sample, as they are ready. `options` are those of `open_work`."""
    work = open_work(folder, **options)

    def outcomes() -> Iterator[AnyExplanation | Failure]:
        with cluster(scheduler):
            yield from work.explain(list(map(str, files)))

    # What the caller does between two outcomes must not find itself on the cluster.
    context, coming = copy_context(), outcomes()
    try:
        while (outcome := context.run(next, coming, None)) is not None:
            yield outcome
    finally:
        context.run(coming.close)  # type: ignore[attr-defined]


def evaluate(
    folder: str | Path, data: str | Path | None = None, scheduler: str | None = None, **options: Any
) -> evaluation.Evaluation:
    """Without `data`, the held-out samples are scored. Unreadable samples are left out."""
    with cluster(scheduler):
        return scored(open_work(folder, **options), folder, data)[0]


def scored(
    work: Work[Any], folder: str | Path, data: str | Path | None, shown: bool = False
) -> tuple[evaluation.Evaluation, list[str]]:
    """With a line for each sample that was left out."""
    labelled = None if data is None else work.labelled(str(data))
    with naming(data or folder):
        result = evaluation.evaluate(work.model, labelled.parts if labelled else None, shown)
    return result, labelled.skipped if labelled else []
