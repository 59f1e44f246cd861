"""What is on the page, and what each control does."""

import base64
from collections.abc import Callable, Iterator
from functools import cache, partial, wraps
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile, mkdtemp
from typing import Any

import gradio as gr
from PIL import Image

from assistant.domains.talk import State
from assistant.loading import Assistant
from assistant.page.visit import Visit
from assistant.views import html
from assistant.views.pictures import image_of
from knowledgebase.wording import name
from xai_engine.evaluation import Evaluation, evaluate
from xai_engine.handwriting.form import Seen

_MOST_FILES, _MOST_EXAMPLES, _ZOOM = 20, 10, 4
_PAD = (
    '<div class="pad"><canvas width="300" height="300" aria-label="Drawing pad"></canvas><div>'
    '<button class="read">Read my drawing</button><button class="wipe">Clear</button></div></div>'
)

type Steps = Iterator[None]


class Page:
    """`scratch` is a private folder for the reports that are saved."""

    def __init__(self, assistant: Assistant, scratch: Path) -> None:
        self._assistant, self._model, self._scratch = assistant, assistant.kb.model, scratch
        self._evaluation: Callable[[], Evaluation] = cache(partial(evaluate, self._model))
        typical = assistant.kb.rows("SELECT id, max(correspondence) FROM held_out GROUP BY label")
        self._examples = [row["id"] for row in typical[:: -(-len(typical) // _MOST_EXAMPLES)]]
        self.blocks = gr.Blocks(False, title="tellwhy", fill_width=True, delete_cache=(600, 3600))
        with self.blocks:
            self._visit = gr.State(None)
            with gr.Row():
                gr.HTML("<h2>tellwhy</h2>", elem_id="title")
                self._mode = gr.HTML(elem_id="mode", elem_classes="tw-faint", scale=4)
            with gr.Tabs() as self._tabs:
                with gr.Tab("Chat", id="chat"), gr.Row():
                    self._chat_column()
                    self._side_column()
                self._evaluation_tab()
            self._wire()

    def _chat_column(self) -> None:
        with gr.Column(scale=1):
            self._chat = gr.Chatbot(
                show_label=False,
                height="60vh",
                placeholder=self._assistant.talk.welcome,
                buttons=[],
                latex_delimiters=[],
                feedback_options=None,
                group_consecutive_messages=False,
                elem_id="chat",
            )
            with gr.Row(elem_id="offers"):
                self._offers = [
                    gr.Button(q, size="sm", min_width=80)
                    for q in self._assistant.talk.next_questions(State())
                ]
            self._box = gr.MultimodalTextbox(
                placeholder="Ask a question, or attach a picture",
                show_label=False,
                file_count="multiple",
                max_plain_text_length=10**9,  # or else a long paste becomes a file
                autofocus=True,
                elem_id="message",
            )
            with gr.Row():
                self._restart = gr.Button("New conversation", size="sm")
                self._save = gr.Button("Save as a report", size="sm")
                self._report = gr.DownloadButton(visible="hidden", elem_id="report")

    def _side_column(self) -> None:
        with gr.Column(scale=1):
            with gr.Row():
                self._pad = gr.HTML(
                    html_template=_PAD,
                    js_on_load=(files("assistant.page") / "pad.js").read_text("utf-8"),
                    min_width=290,
                    elem_id="pad",
                )
                pictures = [image_of(self._model.values_of(id), _ZOOM) for id in self._examples]
                self._gallery = _gallery(pictures, "examples")
            self._panel = gr.HTML(self._assistant.talk.panel(State()), elem_id="panel")

    def _evaluation_tab(self) -> None:
        with gr.Tab("Evaluation", id="evaluation") as self._scoring:
            gr.Markdown(
                "#### Worst mistakes: the true class, and what it was read as. Click one to "
                "ask about it."
            )
            self._mistakes = _gallery([], "mistakes")
            self._scores = gr.HTML("Scoring the held-out samples…", elem_id="scores")

    def _wire(self) -> None:
        shown = [self._visit, self._chat, self._panel, self._mode, *self._offers]

        def on(event: Any, handler: Callable[..., Steps], *inputs: Any, also: Any = None) -> Any:
            outputs = [*shown, *(also or {})]
            return event(
                self._showing(handler, also or {}),
                [self._visit, *inputs],
                outputs,
                show_progress="hidden",
                concurrency_limit=8,
                api_visibility="private",
            )

        on(self._box.submit, self._send, self._box, also={self._box: None})
        for offer in self._offers:
            on(offer.click, Visit.ask, offer)
        on(self._pad.submit, self._read_drawing)
        unselected = gr.update(selected_index=None)
        on(self._gallery.select, self._open_example, also={self._gallery: unselected})
        to_chat = {self._tabs: gr.update(selected="chat"), self._mistakes: unselected}
        on(self._mistakes.select, self._open_mistake, also=to_chat)
        for event in (self._restart.click, self._chat.clear, self.blocks.load):
            event(self._started_over, None, shown, show_progress="hidden", api_visibility="private")
        self._scoring.select(
            self._score, None, [self._mistakes, self._scores, self._tabs], api_visibility="private"
        )
        saved = self._save.click(
            self._write_report, self._visit, self._report, api_visibility="private"
        )
        saved.success(
            None, js="() => setTimeout(() => document.getElementById('report').click(), 100)"
        )
        timer = gr.Timer(2, active=self._assistant.llm.loading)
        timer.tick(
            self._watch_loading,
            None,
            [self._mode, timer],
            show_progress="hidden",
            api_visibility="private",
        )

    def _view(self, visit: Visit, panel: bool) -> dict[Any, Any]:
        view = {
            self._visit: visit,
            self._chat: visit.messages,
            self._mode: html.text(self._assistant.llm.mode),
        }
        for button, offer in zip(self._offers, [*visit.offers, "What can I ask?"], strict=False):
            view[button] = offer
        if panel:
            view[self._panel] = self._assistant.talk.panel(visit.conversation.state)
        return view

    def _showing(self, handler: Callable[..., Steps], also: dict[Any, Any]) -> Callable[..., Any]:
        @wraps(handler)
        def run(visit: Visit | None, *inputs: Any) -> Iterator[dict[Any, Any]]:
            visit = visit or Visit(self._assistant.conversation(), self._assistant.talk)
            on_show, once = visit.conversation.state.sample, also
            for _ in handler(visit, *inputs):
                yield self._view(visit, visit.conversation.state.sample is not on_show) | once
                on_show, once = visit.conversation.state.sample, {}

        return run

    def _started_over(self) -> dict[Any, Any]:
        return self._view(Visit(self._assistant.conversation(), self._assistant.talk), panel=True)

    def _watch_loading(self) -> tuple[str, gr.Timer]:
        llm = self._assistant.llm
        still_loading = llm.loading
        return html.text(llm.mode), gr.Timer(active=still_loading)

    def _send(self, visit: Visit, message: dict[str, Any] | None) -> Steps:
        text, paths = (message or {}).get("text") or "", (message or {}).get("files") or []
        if len(paths) > _MOST_FILES:
            visit.refuse(f"That is {len(paths)} files; I take up to {_MOST_FILES} at a time.")
            paths, text = [], ""
        asks, read = bool(text.strip()), True
        for number, path in enumerate(paths, 1):
            opening = partial(visit.conversation.open, path, Path(path).name)
            read = visit.bring(opening, introduce=not asks or number < len(paths))
            yield
        # A question about a picture that could not be read must not be answered for an older one.
        if asks and read:
            yield from visit.ask(text)
        yield

    def _read_drawing(self, visit: Visit, event: gr.EventData) -> Steps:
        with NamedTemporaryFile(dir=self._scratch, delete_on_close=False) as file:
            file.write(base64.b64decode(event.picture))
            file.close()
            visit.bring(partial(visit.conversation.open, file.name, "your drawing"))
        yield

    def _open_held_out(self, visit: Visit, id: str) -> Steps:
        held_out = self._model.held_out
        caption = f"a held-out sample, labelled {name(held_out.labels[held_out.ids == id][0])}"
        sample = self._assistant.talk.sample_of(Seen(self._model.values_of(id)), caption)
        visit.bring(partial(visit.conversation.show, sample))
        yield

    def _open_example(self, visit: Visit, event: gr.SelectData) -> Steps:
        yield from self._open_held_out(visit, self._examples[event.index])

    def _open_mistake(self, visit: Visit, event: gr.SelectData) -> Steps:
        yield from self._open_held_out(visit, self._evaluation().worst_mistakes[event.index].id)

    def _score(self) -> tuple[list[tuple[Image.Image, str]], str, Any]:
        scored = self._evaluation()
        pictures = [
            (image_of(self._model.values_of(m.id), _ZOOM), f"{m.label} as {m.prediction}")
            for m in scored.worst_mistakes
        ]
        return (
            pictures,
            html.evaluation(scored, self._assistant.kb.words),
            gr.update(selected="evaluation"),
        )

    def _write_report(self, visit: Visit | None) -> str:
        conversation = visit.conversation if visit else self._assistant.conversation()
        path = Path(mkdtemp(dir=self._scratch)) / "tellwhy-conversation.html"
        path.write_text(conversation.report(), "utf-8")
        return str(path)


def _gallery(pictures: list[Image.Image], id: str) -> gr.Gallery:
    return gr.Gallery(
        pictures,
        format="png",
        show_label=False,
        height="auto",
        allow_preview=False,
        interactive=False,
        buttons=[],
        elem_id=id,
    )
