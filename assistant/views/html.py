"""HTML for the page and the report. Templates escape every value."""

import re
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from assistant.answers import Answer
from assistant.views import pictures, tables
from knowledgebase import wording
from knowledgebase.wording import Words
from xai_engine.evaluation import Evaluation

STYLE = (files("assistant.views") / "templates/style.css").read_text("utf-8")


class Entry(NamedTuple):
    """Of a report: an answer under its question, or an upload's panel under its name."""

    heading: str
    html: str
    is_upload: bool = False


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
    kind=lambda exhibit: type(exhibit).__name__,
    drawn=lambda svg: Markup(pictures.svg_url(svg)),
    shown=lambda pixels: Markup(pictures.data_url(pictures.image_of(pixels))),
    over=lambda layers, pixels: Markup(pictures.data_url(pictures.layers_over(layers, pixels))),
)
_templates.globals.update(matrix=tables.matrix)


def part(template: str, macro: str, *values: object) -> str:
    # On one line, because Markdown ends a block of HTML at an empty line.
    module = _templates.get_template(f"{template}.html").module
    return " ".join(getattr(module, macro)(*values).split())


def text(words: str) -> str:
    return part("parts", "text", words)


def problem(words: str) -> str:
    return part("parts", "problem", words)


def answer(turn: Answer) -> str:
    return part("parts", "answer", turn)


def evaluation(scored: Evaluation, words: Words) -> str:
    summary, sections = tables.summary(scored), tables.evaluation_tables(scored, words)
    return part("parts", "evaluation", summary, sections, bool(scored.flows))


def report(source: str, entries: Iterable[Entry]) -> str:
    template = _templates.get_template("report.html")
    turns = (entry._replace(html=Markup(entry.html)) for entry in entries)
    return template.render(source=source, turns=turns, style=Markup(STYLE))
