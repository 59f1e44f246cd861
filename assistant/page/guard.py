"""What every request passes. Gradio trusts whoever knows a path or a session hash."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assistant.page.door import THIS_MACHINE, Door, LockedDoor, OpenDoor, Visitor
from assistant.page.uploads import Uploads

_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; img-src 'self' data: blob:"
_JOIN, _EVENTS, _UPLOAD = "/gradio_api/queue/join", "/gradio_api/queue/data", "/gradio_api/upload"
_STATIC = re.compile(r"/(?:(?:assets|static|svelte)/.+|theme\.css|favicon\.ico|manifest\.json)")
# All of Gradio's other routes are closed, and so is any that a later release adds.
_OPEN = {
    "GET": re.compile(
        rf"/|/config|/download/.+|{_EVENTS}|/gradio_api/(?:info|file=.+|upload_progress)"
    ),
    "POST": re.compile(rf"{_JOIN}|{_UPLOAD}"),
}
_MOST_MESSAGE_BYTES = 4 << 20


def visitor_of(request: Request) -> Visitor:
    visitor: Visitor = request.scope["visitor"]
    return visitor


def _is_from_another_site(request: Request) -> bool:
    headers = request.headers
    if "origin" not in headers or headers.get("sec-fetch-site") == "same-origin":
        return False
    ours = headers.get("host"), headers.get("x-forwarded-host", "").partition(",")[0].strip()
    return urlsplit(headers["origin"]).netloc not in filter(None, ours)


def _files_in(data: Any) -> Iterator[Any]:
    """Gradio takes any mapping with a path for a file, and would copy or download it."""
    if isinstance(data, dict):
        if "path" in data:
            yield data["path"]
        data = list(data.values())
    if isinstance(data, list):
        for part in data:
            yield from _files_in(part)


def _bounded(receive: Receive, most: int, refusal: str) -> Receive:
    async def counting() -> Message:
        nonlocal most
        message = await receive()
        if (most := most - len(message.get("body", b""))) < 0:
            raise HTTPException(413, refusal)
        return message

    return counting


class Guard:
    def __init__(self, app: ASGIApp, door: Door, uploads: Uploads) -> None:
        self._app, self._door, self._uploads = app, door, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        most, refusal = _MOST_MESSAGE_BYTES, "That message is too large."
        if scope["path"] == _UPLOAD:
            most, refusal = self._uploads.most_in_a_request
        request = Request(scope, _bounded(receive, most, refusal))

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(request, MutableHeaders(scope=message))
            await send(message)

        try:
            reply = await self._reply(request)
        except HTTPException as error:
            reply = PlainTextResponse(error.detail, error.status_code)
        except ClientDisconnect:
            return
        if isinstance(reply, Response):
            await reply(scope, receive, sending)
        else:
            await self._app(scope, reply, sending)

    def _add_headers(self, request: Request, headers: MutableHeaders) -> None:
        # The browser itself then refuses to fetch anything from elsewhere.
        headers.append("Content-Security-Policy", _POLICY)
        if not _STATIC.fullmatch(request.scope["path"]):
            headers["Cache-Control"] = "no-store"
            headers["X-Content-Type-Options"] = "nosniff"
        if isinstance(self._door, OpenDoor) and request.scope["path"] == "/":
            self._door.greet(request, greeting := Response())
            headers.append("Set-Cookie", greeting.headers["set-cookie"])

    async def _reply(self, request: Request) -> Response | Receive:
        """An answer of its own, or the body to pass on."""
        door, scope = self._door, request.scope
        route = method, path = request.method.replace("HEAD", "GET"), scope["path"]
        # Without a login, a site whose name is made to point here could read everything.
        if isinstance(door, OpenDoor) and request.url.hostname not in THIS_MACHINE:
            raise HTTPException(400, "Without --users, the page answers only at 127.0.0.1.")
        if _is_from_another_site(request):
            raise HTTPException(403, "Requests from other sites are refused.")
        if method == "GET" and _STATIC.fullmatch(path):
            return request.receive
        if isinstance(door, LockedDoor):
            if route == ("POST", "/login"):
                return await door.log_in(request)
            if route == ("POST", "/logout"):
                return door.log_out(request)
        if (visitor := door.visitor(request)) is None:
            if isinstance(door, LockedDoor) and route in {("GET", "/"), ("GET", "/login")}:
                return door.form(request)
            raise HTTPException(401, "Log in first.")
        if method not in _OPEN or not _OPEN[method].fullmatch(path):
            raise HTTPException(404)
        scope["visitor"] = visitor
        if path == _EVENTS:
            session = _own_session(visitor, request.query_params.get("session_hash"))
            scope["query_string"] = urlencode({"session_hash": session}).encode()
        return await self._checked_message(request, visitor) if path == _JOIN else request.receive

    async def _checked_message(self, request: Request, visitor: Visitor) -> Receive:
        try:
            fields = dict(await request.json())
            paths = list(_files_in(fields))
        except (ValueError, TypeError, RecursionError) as error:
            raise HTTPException(400, "That is not a message.") from error
        if not all(self._uploads.is_of(visitor, path) for path in paths):
            raise HTTPException(403, "That file is not one that you uploaded. Attach it again.")
        fields["session_hash"] = _own_session(visitor, fields.get("session_hash"))
        waiting = [{"type": "http.request", "body": json.dumps(fields).encode()}]

        async def replaying() -> Message:
            return waiting.pop() if waiting else await request.receive()

        return replaying


def _own_session(visitor: Visitor, session: object) -> str:
    """The same hash from another visitor is then another session."""
    return f"{visitor.owner}-{str(session)[:64]}"
