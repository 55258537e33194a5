"""Keeps other origins' pages out. They run in the person's own browser, with that person's account and cookies."""

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .refusal_page import refusal

_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'self'",  # streamlit-agraph draws in a frame of the app's own
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "SAMEORIGIN",
}


class SameOriginOnly:
    """Another page may link to the app, and nothing more. `origin` is the app's, if a proxy may change Host."""

    def __init__(self, app: ASGIApp, origin: str | None = None) -> None:
        self._app = app
        self._origin = origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                del headers["access-control-allow-origin"]  # with it, the browser's cache would serve other pages
                for name, value in _HEADERS.items():
                    headers.append(name, value)
            await send(message)

        answer = self._app
        if scope["type"] != "lifespan" and self._is_foreign(request := HTTPConnection(scope)):
            answer = refusal(request, 403, "Other pages cannot use Planboard. Open it in a tab of its own.")
        await answer(scope, receive, with_headers)

    def _is_foreign(self, request: HTTPConnection) -> bool:
        headers = request.headers
        if request.scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document":
            return False
        own = self._origin or f"{'https' if request.url.is_secure else 'http'}://{headers.get('host')}"
        # Another port of localhost is "same-site", so a cookie's SameSite does not keep it out.
        return headers.get("origin", own) != own or headers.get("sec-fetch-site") in ("same-site", "cross-site")
