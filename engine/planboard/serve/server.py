"""The server: the HTTP routes and the MCP endpoint, behind the token."""

import asyncio
import logging
import socket
from collections.abc import Generator
from contextlib import contextmanager
from functools import lru_cache
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.routing import Route
from starlette.types import ASGIApp

from ..plan import limits
from ..plan.errors import InputError, PlanboardError
from ..plan.problems import InvalidPlan
from ..run.host.runner import Runner
from ..store.journal import UnknownRun
from .mcp_tools import mcp_server
from .offers import NotFound, Offers, ServedPlan
from .openapi import with_plans
from .replies import JsonReply, encode, refusal
from .routes import FILES_PATH, routes
from .runs import RequestConflict, ServedRuns
from .token import AccessToken, TokenRequired

_STATUSES = {NotFound: 404, UnknownRun: 404, RequestConflict: 409, InvalidPlan: 409, InputError: 422}
_GRACE_SECONDS = 5
"""For a client that has stopped reading."""


class HttpServer(uvicorn.Server):
    """`run` answers on the sockets until `stop` is called."""

    def __init__(self, runner: Runner, token: AccessToken) -> None:
        offers = Offers(runner.toolbox)
        self._runs = ServedRuns(runner, offers)
        app = _app(offers, self._runs, token)
        super().__init__(
            uvicorn.Config(
                app, ws="none", log_config=None, server_header=False, timeout_graceful_shutdown=_GRACE_SECONDS
            )
        )
        logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)

    def stop(self) -> None:
        self.should_exit = True

    @contextmanager
    def capture_signals(self) -> Generator[None]:
        """The command sees to signals. With uvicorn's own handling a second one ends in a traceback."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._runs.stop_waiting()
        await super().shutdown(sockets)


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """A request that outlasts the grace is cancelled, which is no error of the server's."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _app(offers: Offers, runs: ServedRuns, token: AccessToken) -> FastAPI:
    mcp = StreamableHTTPSessionManager(
        mcp_server(offers, runs, version("planboard")),
        json_response=True,
        stateless=True,
        security_settings=TransportSecuritySettings(validate_host=False),  # refuses every Origin, and so web pages
        max_request_body_size=limits.REQUEST_BYTES,
    )
    app = FastAPI(
        title="Planboard",
        version=version("planboard"),
        openapi_url=None,
        routes=[Route("/mcp", StreamableHTTPASGIApp(mcp))],
        lifespan=lambda _: mcp.run(),
        middleware=[Middleware(TokenRequired, token), Middleware(_limited)],
    )
    app.include_router(routes(offers, runs))

    @lru_cache(maxsize=1)
    def described(plans: tuple[ServedPlan, ...]) -> bytes:
        return encode(with_plans(app.openapi(), plans))

    @app.get("/openapi.json", include_in_schema=False)
    def openapi() -> JsonReply:
        return JsonReply(described(offers.all()))

    @app.exception_handler(PlanboardError)
    def refused(_: Request, error: PlanboardError) -> JsonReply:
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)
        return refusal(status, str(error), error.problems if isinstance(error, InvalidPlan) else ())

    @app.exception_handler(HTTPException)
    def unserved(_: Request, error: HTTPException) -> JsonReply:
        return refusal(error.status_code, f"{error.detail}.", headers=error.headers)

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> JsonReply:
        return refusal(422, _explain(error))

    return app


def _limited(app: ASGIApp) -> ASGIApp:
    """An upload has a limit of its own, which its route holds."""
    limited = RequestBodyLimitMiddleware(app, limits.REQUEST_BYTES)
    return lambda scope, receive, send: (app if scope.get("path") == FILES_PATH else limited)(scope, receive, send)


def _explain(error: RequestValidationError) -> str:
    first = error.errors()[0]
    place, *path = first["loc"]
    if first["type"] == "json_invalid":
        return f"The body is not valid JSON: {first['ctx']['error']}."
    if isinstance(error.body, bytes):
        return 'Send the body as JSON, with the header "Content-Type: application/json".'
    subject = f'"{".".join(map(str, path))}" in the {place}' if path else f"The {place}"
    if first["type"] == "extra_forbidden":
        return f'{subject} is not known. A run\'s inputs go under "inputs"; an answer has "approve" or "answer".'
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{subject} is wrong: {reason}."
