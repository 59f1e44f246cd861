"""Serving the page on this machine, so that nothing leaves it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assistant.loading import Assistant
from assistant.page.layout import Page
from assistant.views.html import STYLE
from xai_engine.errors import InputError
from xai_engine.handwriting.pictures import MAX_BYTES

_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; img-src 'self' data: blob:"
_PAGE_STYLE = (files("assistant.page") / "page.css").read_text("utf-8")


def _with_policy(app: ASGIApp) -> ASGIApp:
    """The browser itself then refuses to fetch anything from elsewhere."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _POLICY)
            await send(message)

        await app(scope, receive, sending)

    return guarded


@contextmanager
def serving(assistant: Assistant, port: int | None = None) -> Iterator[str]:
    """Gives the page's address. Uploads are kept in a private folder that goes with the server."""
    with TemporaryDirectory(prefix="tellwhy-") as scratch:
        os.environ["GRADIO_TEMP_DIR"] = scratch
        blocks = Page(assistant, Path(scratch)).blocks
        try:
            _, address, _ = blocks.launch(
                server_name="127.0.0.1",
                server_port=port,
                share=False,
                quiet=True,
                prevent_thread_lock=True,
                run_history=False,
                footer_links=[],
                enable_monitoring=False,
                ssr_mode=False,
                mcp_server=False,
                max_file_size=MAX_BYTES,
                blocked_paths=[str(assistant.kb.path.parent)],
                theme=gr.themes.Default(
                    primary_hue="sky", font=["system-ui", "sans-serif"], font_mono=["monospace"]
                ),
                css=STYLE + _PAGE_STYLE,
                app_kwargs={
                    "middleware": [
                        Middleware(TrustedHostMiddleware, ["127.0.0.1", "localhost"]),
                        Middleware(_with_policy),
                    ]
                },
            )
        except OSError as error:
            raise InputError(
                f"port {port or 7860} is not free; choose another with --port"
            ) from error
        try:
            yield address
        finally:
            blocks.close(verbose=False)
