"""Opening a model folder as the options of a command ask."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.batch import open_work
from assistant.domains.work import Work

if TYPE_CHECKING:
    from assistant.loading import Assistant


def work_for(options: Namespace) -> Work[Any]:
    return open_work(
        options.model, options.own_properties, options.effectiveness, options.wrap, options.liberty
    )


def assistant_for(folder: str | Path, options: Namespace) -> Assistant:
    """Its language model is still loading."""
    from assistant.loading import Assistant

    return Assistant.load(
        folder,
        options.llm,
        options.wording,
        options.own_properties,
        options.effectiveness,
        wait=False,
        wrap=options.wrap,
        liberty=options.liberty,
        chroma=options.chroma,
    )
