"""The named endpoints for programs, and the files that a conversation offers."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import gradio as gr
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from assistant.answers import Answer
from assistant.keeping.messages import respond
from assistant.keeping.shelf import new_id
from assistant.page.desk import Desk
from assistant.page.door import Visitor
from assistant.page.guard import visitor_of
from assistant.views.html import report
from xai_engine.errors import InputError

REPORT = "report.html"


def visitor_behind(request: gr.Request) -> Visitor:
    assert request.request is not None
    return visitor_of(request.request)


def owner_of(request: gr.Request) -> str:
    return visitor_behind(request).owner


@contextmanager
def shown_to_the_user() -> Iterator[None]:
    """Any other error is logged, and the visitor learns only that there was one."""
    try:
        yield
    except InputError as error:
        raise gr.Error(str(error), print_exception=False) from error


class Api:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._shelf = desk, desk.shelf

    def wire(self) -> None:
        for endpoint in (self.ask, self.conversations, self.reopen, self.delete):
            gr.api(endpoint, concurrency_limit=None)

    async def ask(
        self,
        question: str = "",
        files: list[gr.FileData] = [],  # noqa: B006  (Gradio shows clients this default)
        conversation: str = "",
        request: gr.Request = None,  # type: ignore[assignment]
    ) -> AsyncIterator[dict[str, Any]]:
        """One turn. Without a conversation, it starts one."""
        owner, id = owner_of(request), conversation or new_id()
        with shown_to_the_user():
            self._shelf.journal(owner, id, existing=bool(conversation))
            if not isinstance(question, str) or not _are_files(files or []):
                raise InputError("The question must be text, and files a list of handle_file(…).")
            paths = [Path(dict(file)["path"]) for file in files or []]
            steps = partial(respond, text=question, paths=paths)
            job = self._desk.turn(owner, id, steps, lambda kept: None, question)
            async for step in job.steps():
                if isinstance(step, Answer):
                    yield step.as_dict() | {"conversation": id, "complete": False}
            job.done.result()
            if not isinstance(job.step, Answer) or job.refusal:
                raise InputError(job.refusal)
        yield job.step.as_dict() | {"conversation": id, "complete": True}

    async def conversations(self, request: gr.Request) -> list[dict[str, str]]:
        """Your conversations, the latest first."""
        with shown_to_the_user():
            owner = owner_of(request)
            listed = await self._desk.run(owner, partial(self._shelf.listed, owner))
        return [vars(one) | {"updated": one.updated.isoformat("T", "seconds")} for one in listed]

    async def reopen(self, conversation: str, request: gr.Request) -> dict[str, Any]:
        """Every turn of a conversation."""
        with shown_to_the_user():
            journal = self._shelf.journal(owner := owner_of(request), conversation)
            turns = await self._desk.run(owner, journal.turns)
        return {"conversation": conversation, "turns": [turn.fields for turn in turns]}

    async def delete(self, conversation: str, request: gr.Request) -> dict[str, str]:
        """Delete a conversation with its files, samples, corrections and models."""
        with shown_to_the_user():
            owner = owner_of(request)
            await self._desk.run(owner, partial(self._shelf.delete, owner, conversation))
        return {"deleted": conversation}

    async def download(self, request: Request) -> Response:
        owner, (id, name) = visitor_of(request).owner, request.path_params.values()
        try:
            content = await self._desk.run(owner, partial(self._written, owner, id, name))
        except InputError as error:
            raise HTTPException(404, str(error)) from error
        saved_as = quote("tellwhy-conversation.html" if name == REPORT else name)
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{saved_as}"}
        return Response(content, headers=headers, media_type="application/octet-stream")

    def _written(self, owner: str, id: str, name: str) -> bytes:
        """Made at each request, so that no copy lies about."""
        journal = self._shelf.journal(owner, id)
        if name == REPORT:
            source = ", and one trained on ".join(journal.standing().trained_on)
            return report(source, (turn.entry for turn in journal.turns())).encode()
        with self._shelf.taken(owner, id) as kept, TemporaryDirectory(dir=kept.folder) as scratch:
            if write := kept.exports().get(name):
                write(path := Path(scratch) / Path(name).name)
                return path.read_bytes()
        raise InputError("This conversation has no such file.")


def _are_files(files: object) -> bool:
    return isinstance(files, list) and all(isinstance(f, dict) and "path" in f for f in files)
