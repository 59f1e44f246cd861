"""What each control of the page does. The browser holds only the id of its conversation."""

import base64
import io
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from cachetools import LRUCache

from assistant.answers import Answer
from assistant.keeping.journal import Source
from assistant.keeping.kept import Kept
from assistant.keeping.messages import Steps, respond, show
from assistant.keeping.shelf import is_id, new_id
from assistant.page import showing
from assistant.page.api import owner_of, shown_to_the_user, visitor_behind
from assistant.page.desk import Desk, Job
from assistant.page.layout import Layout
from assistant.page.showing import MOST_TURNS, View, said
from assistant.page.uploads import Uploads
from assistant.views import html

type Changes = dict[Any, Any]
type Updates = AsyncIterator[Changes]

_MOST_TABS = 1000
_FROM_THE_ADDRESS = """() => {
    const given = new URLSearchParams(location.search).get('conversation') ?? '';
    const [random] = crypto.getRandomValues(new BigUint64Array(1));
    return /^[0-9a-f]{16}$/.test(given) ? given : random.toString(16).padStart(16, '0');
}"""
# A long answer is read from its start.
_TO_THE_QUESTION = """() => setTimeout(() => {
    const box = document.querySelector('#chat .bubble-wrap');
    const [before, last] = [...box.querySelectorAll('.user-row, .bot-row')].slice(-2);
    const start = before?.matches('.user-row') ? before : last ?? before;
    const top = (element) => element.getBoundingClientRect().top;
    if (start) box.scrollTop += top(start) - top(box) - 8;
}, 50)"""
_TO_THE_ADDRESS = """(id) => {
    const address = new URL(location);
    address.searchParams.set('conversation', id);
    history.replaceState(null, '', address);
}"""


class Controls:
    def __init__(self, blocks: gr.Blocks, desk: Desk, uploads: Uploads) -> None:
        self._desk, self._shelf, self._uploads = desk, desk.shelf, uploads
        self._llm = self._shelf.models.own.assistant.llm
        self._on_show: LRUCache[str | None, str] = LRUCache(_MOST_TABS)
        """Each tab's conversation, so that a long job does not write into the next one."""
        self._page = page = Layout(self._shelf.models.own)
        outputs = [part for part in vars(page).values() if isinstance(part, gr.blocks.Block)]

        def on(event: Any, handler: Callable[..., Any], *inputs: Any, **settings: Any) -> None:
            event(
                handler,
                [page.conversation, *inputs],
                settings.pop("outputs", outputs),
                show_progress="hidden",
                concurrency_limit=None,
                api_visibility="private",
                **settings,
            )

        on(blocks.load(None, None, page.conversation, js=_FROM_THE_ADDRESS).then, self._load)
        page.chat.change(None, js=_TO_THE_QUESTION)
        page.conversation.change(None, page.conversation, js=_TO_THE_ADDRESS)
        on(page.box.submit, self._send, page.box, trigger_mode="multiple")
        on(page.offers.submit, self._take_offer)
        on(page.pad.submit, self._read_drawing)
        on(page.examples.submit, self._open_held_out)
        on(page.mistakes.submit, self._open_held_out)
        on(page.restart.click, self._start_over)
        on(page.evaluation_tab.select, self._score)
        on(page.list_tab.select, self._list)
        on(page.listed.submit, self._reopen, trigger_mode="multiple")
        on(page.listed.clear, self._delete)
        self._timer = gr.Timer(2, active=self._llm.loading)
        on(self._timer.tick, self._watch_loading, outputs=[page.mode, self._timer])

    def _changes(self, id: str, view: View) -> Changes:
        page = self._page
        return {
            page.conversation: id,
            page.mode: html.text(self._llm.mode),
            page.chat: view.messages,
            page.offers: view.offers,
            page.panel: view.panel,
            page.downloads: view.downloads,
            page.box: gr.update(placeholder=view.placeholder),
            page.pictures: gr.update(visible=view.model.domain == "handwriting"),
        }

    def _so_far(self, owner: str, id: str, job: Job[Any] | None = None) -> Changes:
        """The stored turns, and then the one that is under way."""
        step = job.step if job else None
        latest = self._shelf.journal(owner, id, existing=False).turns(MOST_TURNS + 1)
        shown = showing.messages(latest)
        is_stored = isinstance(step, Answer) and latest and latest[-1].fields == step.as_dict()
        if job and not is_stored:
            shown += [said("user", html.text(job.asked))] if job.asked.strip() else []
            growing = html.answer(step) if isinstance(step, Answer) else ""
            waiting = html.part("page", "waiting", "…" if growing else step or "…")
            shown.append(said("assistant", growing + waiting))
        return {self._page.chat: shown}

    def _shows(self, request: gr.Request, id: str) -> bool:
        return self._on_show.get(request.session_hash, id) == id

    async def _following(self, request: gr.Request, id: str, job: Job[Any]) -> Updates:
        async for _ in job.steps():
            if not self._shows(request, id):
                break
            yield self._so_far(owner_of(request), id, job)
        if not self._shows(request, id):
            yield gr.skip()  # Gradio sends the last changes once more at the end

    async def _turn(
        self, request: gr.Request, id: str, steps: Callable[[Kept], Steps], asked: str = ""
    ) -> Updates:
        owner, id = owner_of(request), id if is_id(id) else new_id()
        self._on_show[request.session_hash] = id
        with shown_to_the_user():
            job = self._desk.turn(owner, id, steps, View.of, asked)
            async for changes in self._following(request, id, job):
                yield changes
            if self._shows(request, id):
                if job.done.exception():
                    yield self._so_far(owner, id)
                yield self._changes(id, job.done.result())

    async def _load(self, id: str, request: gr.Request) -> Updates:
        name = visitor_behind(request).name
        yield {
            self._page.mode: html.text(self._llm.mode),
            self._page.account: html.part("page", "account", name) if name else "",
        }
        if is_id(id) and self._shelf.journal(owner_of(request), id, False).path.exists():
            async for changes in self._open(id, request):
                yield changes

    async def _open(self, id: str, request: gr.Request) -> Updates:
        self._on_show[request.session_hash] = id
        yield {self._page.conversation: id}
        if job := self._desk.running.get((owner_of(request), id)):
            async for changes in self._following(request, id, job):
                yield changes
        if self._shows(request, id):
            async for changes in self._turn(request, id, lambda kept: iter(())):
                yield changes

    async def _start_over(self, id: str, request: gr.Request) -> Changes:
        self._on_show[request.session_hash] = id = new_id()
        return self._changes(id, View.empty(self._shelf.models.own))

    async def _send(self, id: str, message: dict[str, Any] | None, request: gr.Request) -> Updates:
        text, files = (message or {}).get("text") or "", (message or {}).get("files") or []
        yield {self._page.box: None}
        if text.strip() or files:
            steps = partial(respond, text=text, paths=list(map(Path, files)))
            async for changes in self._turn(request, id, steps, text):
                yield changes

    async def _take_offer(self, id: str, event: gr.EventData, request: gr.Request) -> Updates:
        text = str(event.pick)
        async for changes in self._turn(request, id, partial(respond, text=text), text):
            yield changes

    async def _read_drawing(self, id: str, event: gr.EventData, request: gr.Request) -> Updates:
        def steps(kept: Kept) -> Steps:
            picture = io.BytesIO(base64.b64decode(event.picture))
            source = kept.keep(self._uploads.add(visitor_behind(request), "drawing.png", picture))
            return show(kept, source.model_copy(update={"name": "your drawing"}))

        async for changes in self._turn(request, id, steps):
            yield changes

    async def _open_held_out(self, id: str, event: gr.EventData, request: gr.Request) -> Updates:
        yield {self._page.tabs: gr.update(selected="chat")}
        source = Source(name="a held-out sample", held_out=str(event.pick))
        async for changes in self._turn(request, id, partial(show, source=source)):
            yield changes

    async def _score(self, id: str, request: gr.Request) -> Updates:
        page, owner = self._page, owner_of(request)
        yield {
            page.tabs: gr.update(selected="evaluation"),
            page.mistakes: "",
            page.scores: html.part("page", "waiting", "Scoring the held-out samples…"),
        }
        with shown_to_the_user():
            mistakes, scores = await self._desk.run(
                owner, lambda: showing.evaluation(self._shelf.model_of(owner, id))
            )
        yield {page.mistakes: mistakes, page.scores: scores}

    async def _list(self, id: str, request: gr.Request) -> Changes:
        with shown_to_the_user():
            owner = owner_of(request)
            listed = await self._desk.run(owner, partial(self._shelf.listed, owner))
        return {
            self._page.tabs: gr.update(selected="conversations"),
            self._page.listed: html.part("page", "conversations", listed),
        }

    async def _reopen(self, id: str, event: gr.EventData, request: gr.Request) -> Updates:
        with shown_to_the_user():
            self._shelf.journal(owner_of(request), event.pick)
        yield {self._page.tabs: gr.update(selected="chat")}
        async for changes in self._open(event.pick, request):
            yield changes

    async def _delete(self, id: str, event: gr.EventData, request: gr.Request) -> Changes:
        with shown_to_the_user():
            owner = owner_of(request)
            await self._desk.run(owner, partial(self._shelf.delete, owner, event.pick))
        changes = await self._list(id, request)
        return changes | await self._start_over(id, request) if event.pick == id else changes

    async def _watch_loading(self, id: str) -> tuple[str, gr.Timer]:
        still_loading = self._llm.loading
        return html.text(self._llm.mode), gr.Timer(active=still_loading)
