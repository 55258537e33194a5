"""Sign-in for every request, and for every message of an open page. Streamlit's own routes do the login."""

import json
import logging
from urllib.parse import quote, unquote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.user_info import generate_login_redirect_url
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME
from streamlit.web.server.starlette.starlette_websocket import _get_signed_cookie_with_chunks

from planboard.plan.errors import InputError
from planboard.serve.sign_in import CALLBACK, KeptOut, SignIn

from .refusal_page import HEALTH, POLICY_VIOLATION, refusal

SIGN_OUT = "/auth/logout"
_START = "/auth/start"
_OPEN = ("/auth/login", CALLBACK, SIGN_OUT, HEALTH)
_NEXT_COOKIE = "planboard_next"
_NEXT_SECONDS = 900

_log = logging.getLogger(__name__)


class SignedInOnly:
    """All is closed but the login itself and the health check, so a route added later is covered too."""

    def __init__(self, app: ASGIApp, sign_in: SignIn) -> None:
        self._app = app
        self._sign_in = sign_in

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        claims = json.loads(_get_signed_cookie_with_chunks(request.cookies, USER_COOKIE_NAME) or "{}")
        if scope["type"] == "websocket":
            await self._talk(request, claims, receive, send)
            return
        path = scope["path"] if scope["method"] in ("GET", "HEAD") else None
        answer: ASGIApp = self._app
        if path == _START:
            answer = _start(request)
        elif path not in _OPEN and (reason := self._refusal(claims)):
            answer = self._refuse(request, *reason)
        await answer(scope, receive, self._adjusting(request, send))

    def _refusal(self, claims: dict[str, object]) -> tuple[int, str] | None:
        try:
            return None if self._sign_in.member(claims) else (401, "Sign in to continue.")
        except KeptOut as error:
            return 403, str(error)
        except InputError as error:
            _log.error("Nobody can enter: %s", error)
            return 503, "The list of who may enter cannot be read. The server's log says why."

    def _refuse(self, request: HTTPConnection, status: int, sentence: str) -> ASGIApp:
        here = f"{quote(request.scope['path'])}?{request.scope['query_string'].decode('latin-1')}".removesuffix("?")
        start = f"{self._sign_in.url}{_START}?{urlencode({'next': here})}"
        label, link = {401: ("Sign in", start), 403: ("Sign out", SIGN_OUT), 503: ("Try again", "")}[status]
        return refusal(request, status, sentence, label, link)

    def _adjusting(self, request: HTTPConnection, send: Send) -> Send:
        """Streamlit ends a login on the first page, leaves Secure off its cookies, and lets any cache keep a file."""

        async def adjusted(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                wanted = unquote(request.cookies.get(_NEXT_COOKIE, ""))
                if request.scope["path"] == CALLBACK and "location" in headers and wanted.startswith("/"):
                    headers["location"] = self._sign_in.url + quote(wanted, safe="/?&=%+")
                    headers.append("set-cookie", f"{_NEXT_COOKIE}=; Max-Age=0; Path={CALLBACK}")
                caching = headers.get("cache-control", "no-cache").split(", ")
                headers["cache-control"] = ", ".join(["private", *(each for each in caching if each != "public")])
                if self._sign_in.url.startswith("https:"):
                    message["headers"] = [
                        (name, value + b"; Secure" if name == b"set-cookie" else value) for name, value in headers.raw
                    ]
            await send(message)

        return adjusted

    async def _talk(self, request: HTTPConnection, claims: dict[str, object], receive: Receive, send: Send) -> None:
        """A page's socket, which carries every rerun, fragment and intention of the Studio."""
        close = {"type": "websocket.close", "code": POLICY_VIOLATION}
        if self._refusal(claims):
            await send(close)
            return
        is_open = True

        async def checked() -> Message:
            nonlocal is_open
            message = await receive()
            if message["type"] != "websocket.receive" or not self._refusal(claims):
                return message
            is_open = False
            reload = ForwardMsg()
            reload.auth_redirect.url = ""  # the same address, which now says why
            await send({"type": "websocket.send", "bytes": reload.SerializeToString()})
            await send(close)
            return {"type": "websocket.disconnect", "code": POLICY_VIOLATION}

        async def while_open(message: Message) -> None:
            if is_open:
                await send(message)

        await self._app(request.scope, checked, while_open)


def _start(request: HTTPConnection) -> Response:
    """The login's address holds for two minutes, so it is made on the click."""
    response = RedirectResponse(generate_login_redirect_url("default"), 302)
    wanted = quote(request.query_params.get("next", "/"), safe="")
    response.set_cookie(_NEXT_COOKIE, wanted, max_age=_NEXT_SECONDS, path=CALLBACK, httponly=True)
    return response
