"""Who may reach the app. It runs tools and spends keys with no sign-in, so: this machine alone."""

from ipaddress import ip_address

from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config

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
    address = config.get_option("server.address")
    if not _is_loopback(address):
        raise SystemExit(
            f'Planboard serves this machine only, but server.address is "{address or ""}". '
            "Remove --server.address or STREAMLIT_SERVER_ADDRESS, or set it to 127.0.0.1."
        )
    _fix_options()
    config.on_config_parsed(_fix_options, force_connect=True)  # Streamlit reads its options anew when a file changes
    return [Middleware(LoopbackOnly), Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS, www_redirect=False)]


def _fix_options() -> None:
    for name, value in _FIXED_OPTIONS.items():
        config._set_option(name, value, "Planboard")  # set_option would wait for the lock that a reload holds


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
