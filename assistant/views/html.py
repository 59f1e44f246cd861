"""HTML for the page and the report. Templates escape every value."""

import re
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from assistant.answers import Answer
from assistant.views import pictures, tables
from knowledgebase import Sample, wording
from xai_engine.evaluation import Evaluation
from xai_engine.model import Model

STYLE = (files("assistant.views") / "templates/style.css").read_text("utf-8")


def _as_text(value: object) -> Markup:
    """With punctuation as character references, so that Markdown and HTML both leave it alone."""
    if isinstance(value, Markup):
        return value
    text = str(value).encode(errors="replace").decode()
    return Markup(re.sub(r"[!-$&-+/:-@\[-`{-~\n\r]", lambda mark: f"&#{ord(mark[0])};", text))


_templates = Environment(
    loader=PackageLoader("assistant.views"),
    autoescape=True,
    finalize=_as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    percent=wording.percent,
    voter=wording.voter,
    name=wording.name,
    shown=lambda pixels: Markup(pictures.data_url(pictures.image_of(pixels))),
    over=lambda layers, pixels: Markup(pictures.data_url(pictures.layers_over(layers, pixels))),
)
_templates.globals.update(matrix=tables.matrix)


def _part(name: str, *values: object) -> str:
    # On one line, because Markdown ends a block of HTML at an empty line.
    return " ".join(getattr(_templates.get_template("parts.html").module, name)(*values).split())


def text(words: str) -> str:
    return _part("text", words)


def problem(words: str) -> str:
    return _part("problem", words)


def upload(sample: Sample) -> str:
    return _part("upload", sample)


def answer(turn: Answer) -> str:
    return _part("answer", turn)


def panel(model: Model, sample: Sample | None) -> str:
    return _part("panel", model, sample) if sample else _part("no_sample")


def evaluation(scored: Evaluation) -> str:
    return _part("evaluation", tables.summary(scored), tables.evaluation_tables(scored))


def report(model: Model, turns: Sequence[Answer | Sample]) -> str:
    template = _templates.get_template("report.html")
    entries = [(isinstance(turn, Sample), turn) for turn in turns]
    return template.render(model=model, turns=entries, style=Markup(STYLE))
