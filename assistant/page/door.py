"""Who a request is from: a user who has logged in or, on this machine alone, a browser."""

import asyncio
import time
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from secrets import token_urlsafe

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from assistant.keeping.accounts import Account, Accounts
from assistant.keeping.private import private_database
from assistant.views import html
from xai_engine.errors import InputError

THIS_MACHINE = ("127.0.0.1", "localhost")
_DAY = 24 * 3600
_LOGIN_DAYS, _BROWSER_DAYS = 30, 400
_TRIES_FOR_A_NAME, _TRIES_FROM_AN_ADDRESS = parse("10 per 5 minutes"), parse("100 per 5 minutes")
_SCHEMA = "CREATE TABLE IF NOT EXISTS logins (token TEXT PRIMARY KEY, name, proof, expires);"


def check_exposure(host: str, users: str | Path | None) -> None:
    if users is not None and not Accounts(users).all():
        raise InputError(f"{users}: has no users; add one with `tellwhy users add NAME`")
    if users is None and host not in THIS_MACHINE:
        raise InputError(
            f"listening on {host or 'every address'} needs a login: add users with "
            "`tellwhy users add NAME --users FILE`, and give chat the same --users FILE"
        )


@dataclass(frozen=True)
class Visitor:
    owner: str
    """Names the folder of their conversations. It opens nothing by itself."""
    name: str | None = None


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def _set_cookie(request: Request, response: Response, name: str, value: str, days: int) -> None:
    scheme = request.headers.get("x-forwarded-proto", request.url.scheme)
    response.set_cookie(name, value, days * _DAY, secure=scheme.startswith("https"), httponly=True)


class OpenDoor:
    """Each browser has its own conversations. Programs that keep no cookie share theirs."""

    _COOKIE = "tellwhy-browser"

    def visitor(self, request: Request) -> Visitor:
        secret = request.cookies.get(self._COOKIE)
        return Visitor(f"browser-{_digest(secret)[:24]}" if secret else "programs")

    def greet(self, request: Request, response: Response) -> None:
        secret = request.cookies.get(self._COOKIE) or token_urlsafe()
        _set_cookie(request, response, self._COOKIE, secret, _BROWSER_DAYS)


class LockedDoor:
    """Logins outlive a restart, and end with their user's password."""

    def __init__(self, users: str | Path, folder: Path) -> None:
        self._accounts, self._logins = Accounts(users), folder / "logins.sqlite"
        # Browsers send a cookie to every port of a host, so each server needs its own name.
        self._cookie = f"tellwhy-login-{_digest(str(folder))[:8]}"
        self._tries = MovingWindowRateLimiter(MemoryStorage())
        self._checking = asyncio.Lock()
        with private_database(self._logins, _SCHEMA) as database:
            database.execute("DELETE FROM logins WHERE expires < ?", [time.time()])

    def visitor(self, request: Request) -> Visitor | None:
        token = _digest(request.cookies.get(self._cookie, ""))
        with private_database(self._logins) as database:
            sql = "SELECT name, proof FROM logins WHERE token = ? AND expires > ?"
            name, proof = database.execute(sql, (token, time.time())).fetchone() or ("", "")
        account = self._accounts.all().get(name)
        return Visitor(account.id, name) if account and _digest(account.hash) == proof else None

    def form(self, request: Request, problem: str = "", status: int = 200) -> Response:
        return HTMLResponse(html.part("page", "login", problem, request.url.query), status)

    async def log_in(self, request: Request) -> Response:
        """For the form, and for `gradio_client`, which posts the same fields."""
        fields = await request.form(max_files=0, max_fields=4, max_part_size=1024)
        name, password = str(fields.get("username", "")).strip(), str(fields.get("password", ""))
        address = request.client.host if request.client else ""
        tries = (_TRIES_FROM_AN_ADDRESS, address), (_TRIES_FOR_A_NAME, _digest(name))
        # One at a time, so that guesses sent together are counted too.
        async with self._checking:
            if not all(self._tries.test(*kind) for kind in tries):
                return self.form(request, "There were too many tries. Wait five minutes.", 429)
            account = await run_in_threadpool(self._accounts.checked, name, password)
            if account is None:
                for kind in tries:
                    self._tries.hit(*kind)
                return self.form(request, "That name and password do not go together.", 401)
        response: Response = JSONResponse({"success": True})
        if "text/html" in request.headers.get("accept", ""):
            response = RedirectResponse(f"./?{request.url.query}".rstrip("?"), 303)
        token = await run_in_threadpool(self._admit, name, account)
        _set_cookie(request, response, self._cookie, token, _LOGIN_DAYS)
        return response

    def _admit(self, name: str, account: Account) -> str:
        token, expires = token_urlsafe(), time.time() + _LOGIN_DAYS * _DAY
        with private_database(self._logins) as database:
            row = _digest(token), name, _digest(account.hash), expires
            database.execute("INSERT INTO logins VALUES (?, ?, ?, ?)", row)
        return token

    def log_out(self, request: Request) -> Response:
        with private_database(self._logins) as database:
            token = _digest(request.cookies.get(self._cookie, ""))
            database.execute("DELETE FROM logins WHERE token = ?", [token])
        response = RedirectResponse("./", 303)
        response.delete_cookie(self._cookie)
        return response


type Door = OpenDoor | LockedDoor
