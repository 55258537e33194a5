"""Who may reach the app. It runs tools and spends keys, so: those who sign in, or else whoever started it."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config

from planboard.plan.errors import PlanboardError
from planboard.plan.values import Json
from planboard.serve.sign_in import SignIn

from .. import engine
from .origins import SameOriginOnly
from .owner import StarterOnly
from .sign_in import SignedInOnly

HOSTS = ["localhost", "127.0.0.1", "[::1]"]
_FIXED_OPTIONS = {
    "browser.gatherUsageStats": False,
    "server.enableCORS": True,
    "server.corsAllowedOrigins": [],
    "server.enableXsrfProtection": True,
    "server.enableAgentApi": False,
}


def protect() -> list[Middleware]:
    """Hold Streamlit's options against flags and the environment, and give the checks for each request."""
    try:
        sign_in = engine.sign_in()
    except PlanboardError as error:
        raise SystemExit(str(error)) from None
    address = config.get_option("server.address")
    if sign_in is None and not _is_loopback(address):
        raise SystemExit(
            f'Planboard serves this machine only, but server.address is "{address or ""}". '
            "Remove --host, --server.address or STREAMLIT_SERVER_ADDRESS, or set up [sign_in] in planboard.toml."
        )
    _fix_options()
    config.on_config_parsed(_fix_options, force_connect=True)  # Streamlit reads its options anew when a file changes
    if sign_in:
        print(f"Sign-in is on. People open Planboard at {sign_in.url}", flush=True)
        return [Middleware(SameOriginOnly, sign_in.url), Middleware(SignedInOnly, sign_in)]
    return [
        Middleware(LoopbackOnly),
        Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS, www_redirect=False),
        Middleware(SameOriginOnly),
        Middleware(StarterOnly, engine.workspace()),
    ]


def secrets() -> dict[str, Json] | None:
    """What Streamlit's login would otherwise read from secrets.toml."""
    sign_in = engine.sign_in()
    return {"auth": sign_in.login} if sign_in else None


def _fix_options() -> None:
    sign_in = engine.sign_in()
    for name, value in (_FIXED_OPTIONS | (_options_for(sign_in) if sign_in else {})).items():
        config._set_option(name, value, "Planboard")  # set_option would wait for the lock that a reload holds


def _options_for(sign_in: SignIn) -> dict[str, object]:
    return {
        "browser.serverAddress": urlsplit(sign_in.url).hostname,  # its pages may connect, whatever a proxy says in Host
        "server.baseUrlPath": "",
        "server.headless": True,
    }


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class LoopbackOnly:
    """Refuses other machines where another server, such as uvicorn, chose the address to listen on."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        host, _ = scope.get("client") or (None, None)
        allowed = scope["type"] == "lifespan" or _is_loopback(host)
        answer = self.app if allowed else PlainTextResponse("Planboard serves its own machine only.", 403)
        await answer(scope, receive, send)
