"""Without sign-in, the app is for the person who started it: their account, or whoever has the link that it prints."""

import asyncio
import hmac
import os
import secrets
import tempfile
import threading
import webbrowser
from pathlib import Path
from urllib.parse import quote, urlencode

from markupsafe import Markup
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import config
from streamlit.web.server.server_util import get_url

from planboard.store.workspace import Workspace

from . import accounts
from .refusal_page import HEALTH, refusal

_COOKIE_SECONDS = 30 * 24 * 3600
_REFUSED = (
    "This app is for the person who started it. If that is you, open the link that it printed in the terminal. "
    "The link has a token, which is new at each start."
)
_FORWARDING = Markup('<!doctype html><title>Planboard</title><meta http-equiv="refresh" content="0;url={}">')


class StarterOnly:
    """All is closed but the health check, so a route added later is covered too."""

    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self._app = app
        self._state = workspace.state
        self._token = secrets.token_urlsafe(32)
        self._key = _cookie_key(workspace.state / "cookie-key")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def inviting(message: Message) -> None:
            if message["type"] == "lifespan.startup.complete":
                self._invite()
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, inviting)
        else:
            answer = await self._answer(HTTPConnection(scope))
            await answer(scope, receive, send)

    async def _answer(self, request: HTTPConnection) -> ASGIApp:
        is_read = request.scope.get("method") in ("GET", "HEAD")
        if is_read and request.scope["path"] == HEALTH:
            return self._app
        account = await asyncio.to_thread(accounts.account_of, request)
        # A browser sends a cookie to every port of localhost, where another account may listen. So the cookie holds
        # only for the account that it was given to, and its name keeps two apps apart.
        name = f"planboard-{request.url.port or ''}"
        cookie = hmac.new(self._key, f"{name} {account}".encode(), "sha256").hexdigest()
        if is_read and _same(request.query_params.get("token", ""), self._token):
            response = _without_token(request)
            response.set_cookie(name, cookie, _COOKIE_SECONDS, httponly=True, secure=request.url.is_secure)
            return response
        if (account is not None and account == os.geteuid()) or _same(request.cookies.get(name, ""), cookie):
            return self._app
        return refusal(request, 403, _REFUSED)

    def _invite(self) -> None:
        # The address that is listened on: under the name localhost, another account could answer at [::1].
        address = config.get_option("server.address")
        url = get_url(f"[{address}]" if ":" in address else address) + "/"
        link = f"{url}?token={self._token}"
        print(f"\nOpen Planboard with this link, and keep it to yourself:\n\n  {link}\n", flush=True)
        if config.get_option("server.headless"):
            return
        if not accounts.can_tell():
            # Every account can read a browser's command line, so the browser gets a private file that leads on.
            page = self._state / f"open-{config.get_option('server.port')}.html"
            _write_private(page, _FORWARDING.format(link).encode())
            url = page.as_uri()
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # some browsers do not return


def _same(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), wanted.encode())


def _without_token(request: HTTPConnection) -> Response:
    query = urlencode([(name, value) for name, value in request.query_params.multi_items() if name != "token"])
    here = f"/{quote(request.scope['path'].lstrip('/'))}?{query}".removesuffix("?")
    return RedirectResponse(here, 303, {"Cache-Control": "no-store"})


def _cookie_key(file: Path) -> bytes:
    """It outlasts a restart, so that open tabs connect again."""
    if not file.exists() or not file.stat().st_size:
        _write_private(file, secrets.token_bytes(32))
    return file.read_bytes()


def _write_private(file: Path, content: bytes) -> None:
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:  # only its owner can read it
        draft.write(content)
    os.replace(draft.name, file)
