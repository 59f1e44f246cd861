"""A conversation as the parts of the page show it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from assistant.domains.talk import State
from assistant.keeping.journal import Turn
from assistant.keeping.kept import Kept
from assistant.keeping.models import Opened
from assistant.views import html
from xai_engine.errors import InputError

# Only the latest, so that a long conversation stays as quick as a short one.
MOST_TURNS, _MOST_EXAMPLES = 30, 10
_EARLIER = "Earlier messages are in the report, which you can save below."

type Message = dict[str, str]


def said(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def messages(turns: Sequence[Turn]) -> list[Message]:
    shown = [said("assistant", html.text(_EARLIER))] if len(turns) > MOST_TURNS else []
    for turn in turns[-MOST_TURNS:]:
        if turn.thumbnail is not None:
            shown.append(said("user", turn.thumbnail))
            continue
        if turn.heading:
            shown.append(said("user", html.text(turn.heading)))
        shown.append(said("assistant", turn.html))
    return shown


@dataclass(frozen=True)
class View:
    model: Opened
    messages: list[Message]
    offers: str
    panel: str
    downloads: str
    placeholder: str

    @classmethod
    def of(cls, kept: Kept) -> View:
        turns, standing = kept.journal.turns(MOST_TURNS + 1), kept.standing
        talk = kept.model.assistant.talk
        offers = standing.next_questions or talk.next_questions(kept.conversation.state)
        files = html.part("page", "downloads", kept.folder.name, list(kept.exports()))
        buttons = html.part("page", "offers", offers)
        hint = "Type the name of the column to predict" if standing.offer else talk.placeholder
        return cls(kept.model, messages(turns), buttons, kept.panel(), files if turns else "", hint)

    @classmethod
    def empty(cls, model: Opened) -> View:
        talk = model.assistant.talk
        offers = html.part("page", "offers", talk.next_questions(State()))
        return cls(model, [], offers, talk.panel(State()), "", talk.placeholder)


def _pictures(model: Opened, captions: dict[str, str]) -> str:
    """They are part of the page, so that no file of the model's has to be served."""
    values_of = model.assistant.kb.model.values_of
    shown = [(id, values_of(id), caption) for id, caption in captions.items()]
    return html.part("page", "pictures", shown)


def examples(model: Opened) -> str:
    if model.domain != "handwriting":
        return ""
    sql = "SELECT id, label, max(correspondence) FROM held_out GROUP BY label"
    typical: list[Any] = model.assistant.kb.rows(sql)
    step = -(-len(typical) // _MOST_EXAMPLES)
    return _pictures(model, {row["id"]: "" for row in typical[::step]})


def evaluation(model: Opened) -> tuple[str, str]:
    """The worst mistakes, where they are pictures, and the scores."""
    try:
        scored = model.scores()
    except InputError as error:
        cause = str(error)
        return "", html.problem(f"{cause[:1].upper()}{cause[1:].rstrip('.')}.")
    mistakes = ""
    if model.domain == "handwriting" and scored.worst_mistakes:
        captions = {m.id: f"{m.label} as {m.prediction}" for m in scored.worst_mistakes}
        mistakes = html.part("page", "about_mistakes") + _pictures(model, captions)
    return mistakes, html.evaluation(scored, model.assistant.kb.words)
