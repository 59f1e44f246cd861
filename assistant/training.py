"""From data to a model folder."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from assistant.domains import domain_of, work_of
from assistant.domains.work import Trained, Training
from assistant.folders import check_destination, staged, write_folder
from xai_engine.effectiveness import metric_named
from xai_engine.errors import InputError
from xai_engine.spreading import cluster

_HARMLESS = {"family", "epochs"}


def train(data: Any, out: str | Path, scheduler: str | None = None, **options: Any) -> Trained:
    """`data` is as for `tellwhy train`, or a data frame; `options` are those of `Training`."""
    chosen, work = Training(**options), work_of(domain := domain_of(data))
    chosen = replace(chosen, effectiveness=metric_named(chosen.effectiveness))
    unused = [
        field.name
        for field in fields(chosen)
        if field.default in (None, ()) and field.name not in work.options
        if (value := getattr(chosen, field.name)) is not None and not _is_empty(value)
    ]
    if refused := [name for name in unused if name not in _HARMLESS]:
        if isinstance(data, str | Path) and not Path(data).exists() and Path(data).suffix:
            raise InputError(f"{data}: no such file")
        option = refused[0].replace("_", "-")
        raise InputError(f"{data}: is read as {domain}, to which --{option} does not apply")
    check_destination(out)
    with cluster(scheduler):
        trained = work.train(data, chosen)
        notes = [*(f"--{name} has no effect on {domain}." for name in unused), *trained.notes]
        with staged(out, notes.append) as folder:
            write_folder(trained.model, folder)
    return replace(trained, notes=notes)


def _is_empty(value: object) -> bool:
    return isinstance(value, list | tuple) and not value
