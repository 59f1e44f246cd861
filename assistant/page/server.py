"""Serving the page, its API and its files."""

import errno
import logging
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

import gradio as gr
import uvicorn
from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from assistant.keeping.shelf import Shelf
from assistant.loading import Assistant
from assistant.page.allowance import Allowance, Limits
from assistant.page.api import Api
from assistant.page.controls import Controls
from assistant.page.desk import Desk
from assistant.page.door import LockedDoor, OpenDoor, check_exposure
from assistant.page.guard import Guard, visitor_of
from assistant.page.layout import asset
from assistant.page.uploads import Uploads
from assistant.views.html import STYLE
from xai_engine.errors import InputError

_PORTS = range(7860, 7960)
_MOST_EVENTS, _MOST_SESSIONS, _SWEEP_EVERY = 1000, 100, 600


def _listening(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in [port] if port else _PORTS:
        try:
            return socket.create_server((host, number), family=family, backlog=1024)
        except OSError as error:
            failure = error
    if failure.errno == errno.EADDRINUSE:
        raise InputError(f"port {port or _PORTS[0]} is not free; choose another with --port")
    cause = str(failure.strerror).partition(" (")[0]
    raise InputError(f"could not listen on {host}, port {port or _PORTS[0]}: {cause}")


def _own_routes(api: Api, uploads: Uploads) -> FastAPI:
    """They stand in front of Gradio's, which would give any visitor any upload."""

    async def upload(request: Request) -> Response:
        return await uploads.receive(visitor_of(request), request)

    async def preview(request: Request) -> Response:
        return uploads.preview(visitor_of(request), request.path_params["path"])

    async def no_progress(request: Request) -> Response:
        return Response('data: {"msg": "done"}\n\n', media_type="text/event-stream")

    app = FastAPI(openapi_url=None)
    app.add_route("/gradio_api/upload", upload, ["POST"])
    app.add_route("/gradio_api/upload_progress", no_progress)
    app.add_route("/gradio_api/file={path:path}", preview)
    app.add_route("/download/{conversation}/{name}", api.download)
    return app


def _application(desk: Desk, uploads: Uploads, limits: Limits) -> ASGIApp:
    os.environ["GRADIO_TEMP_DIR"] = str(uploads.folder)
    # Or else it keeps a record of each event, and sums them all up after every one.
    os.environ["GRADIO_ANALYTICS_MAX_EVENTS"] = "1"
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(10**18)
    api = Api(desk)
    with gr.Blocks(False, title="tellwhy", fill_width=True) as blocks:
        Controls(blocks, desk, uploads)
        api.wire()
    blocks.max_threads, blocks.state_session_capacity = _MOST_EVENTS, _MOST_SESSIONS
    blocks.queue(status_update_rate=3600, api_open=False)
    blocks._queue.sleep_when_free = 0.005  # it looks for work 1,000 times a second otherwise
    app: ASGIApp = gr.mount_gradio_app(
        _own_routes(api, uploads),
        blocks,
        "/",
        run_history=False,
        footer_links=[],
        enable_monitoring=False,
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
        max_file_size=limits.file_bytes,
        theme=gr.themes.Default(
            primary_hue="sky", font=["system-ui", "sans-serif"], font_mono=["monospace"]
        ),
        js=asset("dropping.js"),
        css=STYLE + asset("page.css"),
    )
    return app


def _sweeping(uploads: Uploads, stopped: Event) -> None:
    uploads.sweep()
    while not stopped.wait(_SWEEP_EVERY):
        uploads.sweep()


@contextmanager
def serving(
    assistant: Assistant,
    port: int | None = None,
    host: str = "127.0.0.1",
    users: str | Path | None = None,
    conversations: str | Path | None = None,
    limits: Limits | None = None,
) -> Iterator[str]:
    """Gives the page's address."""
    check_exposure(host, users)
    # A question gives up Python's lock hundreds of times. Beside a long job it waits this long
    # for each return, and the default is ten times as much.
    sys.setswitchinterval(0.0005)
    limits = limits or Limits.usual(with_login=users is not None)
    shelf, allowance = Shelf(assistant, conversations), Allowance(limits)
    uploads = Uploads(shelf.folder, allowance)
    door = OpenDoor() if users is None else LockedDoor(users, shelf.folder)
    app = Guard(_application(Desk(shelf, allowance), uploads, limits), door, uploads)
    settings = uvicorn.Config(app, ws="none", log_level="warning", timeout_graceful_shutdown=1)
    server, stopped = uvicorn.Server(settings), Event()
    # The cores go to different people's questions, whose products are too small to share out.
    with _listening(host, port) as listener, threadpool_limits(1, "blas"):
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        address = f"http://{shown}:{listener.getsockname()[1]}/"
        thread.start()
        Thread(target=_sweeping, args=[uploads, stopped], daemon=True).start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise InputError("the server did not start")
                time.sleep(0.01)
            Thread(target=assistant.index.prepare, daemon=True).start()
            yield address
        finally:
            stopped.set()
            # Or else each answer that is cut off prints a traceback.
            logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
            server.should_exit = True
            thread.join(5)
