"""What is on the page."""

from importlib.resources import files
from typing import Any

import gradio as gr

from assistant.keeping.models import Opened
from assistant.page import showing
from assistant.page.showing import View

_PAD = (
    '<div class="pad"><canvas width="300" height="300" aria-label="Drawing pad"></canvas><div>'
    '<button class="read">Read my drawing</button><button class="wipe">Clear</button></div></div>'
)
_ALSO = {
    "handwriting": "You can also attach a table to train a model on, or a Verilog netlist.",
    "tables": "You can also attach another table to train a model on, or a Verilog netlist.",
    "netlists": "You can also attach a table to train a model on.",
}


def asset(name: str) -> str:
    return (files("assistant.page") / name).read_text("utf-8")


def _html(id: str, value: str = "", **settings: Any) -> gr.HTML:
    return gr.HTML(value, elem_id=id, js_on_load=asset("picking.js"), **settings)


class Layout:
    """Made inside a `gr.Blocks`. It starts as an empty conversation with the server's model."""

    def __init__(self, model: Opened) -> None:
        self._model, self._view = model, View.empty(model)
        self.conversation = gr.Textbox(visible="hidden")
        with gr.Row(elem_id="top"):
            _html("title", "<h2>tellwhy</h2>", scale=0, min_width=100)
            self.mode = _html("mode", elem_classes="tw-faint", scale=1)
            self.account = _html("account", scale=0, min_width=0)
        with gr.Tabs() as self.tabs:
            with gr.Tab("Chat", id="chat"), gr.Row():
                self._chat_column()
                self._side_column()
            with gr.Tab("Evaluation", id="evaluation") as self.evaluation_tab:
                self.mistakes, self.scores = _html("mistakes"), _html("scores")
            with gr.Tab("Conversations", id="conversations") as self.list_tab:
                self.listed = _html("conversations")

    def _chat_column(self) -> None:
        talk = self._model.assistant.talk
        with gr.Column(scale=1):
            self.chat = gr.Chatbot(
                show_label=False,
                height="max(320px, 100vh - 320px)",
                autoscroll=False,
                placeholder=f"{talk.welcome}\n\n{_ALSO[self._model.domain]}",
                buttons=[],
                latex_delimiters=[],
                feedback_options=None,
                group_consecutive_messages=False,
                elem_id="chat",
            )
            self.offers = _html("offers", self._view.offers)
            self.box = gr.MultimodalTextbox(
                placeholder=talk.placeholder,
                show_label=False,
                file_count="multiple",
                max_plain_text_length=10**9,  # or else a long paste becomes a file
                autofocus=True,
                elem_id="message",
            )
            with gr.Row():
                self.restart = gr.Button("New conversation", size="sm", scale=0, elem_id="restart")
                self.downloads = _html("downloads")

    def _side_column(self) -> None:
        with gr.Column(scale=1):
            with gr.Row(visible=self._model.domain == "handwriting") as self.pictures:
                self.pad = gr.HTML(
                    html_template=_PAD, js_on_load=asset("pad.js"), min_width=290, elem_id="pad"
                )
                self.examples = _html("examples", showing.examples(self._model))
            self.panel = _html("panel", self._view.panel)
