"""What someone who is refused sees."""

from pathlib import Path
from string import Template
from urllib.parse import quote

from markupsafe import escape
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.types import ASGIApp
from starlette.websockets import WebSocketClose

HEALTH = "/_stcore/health"
POLICY_VIOLATION = 1008
_HERE = Path(__file__).parent
_PAGE = Template((_HERE / "refusal.html").read_text(encoding="utf-8"))
_ICON = "data:image/svg+xml," + quote((_HERE.parent / "icon.svg").read_text(encoding="utf-8"))


def refusal(request: HTTPConnection, status: int, sentence: str, label: str = "Try again", link: str = "") -> ASGIApp:
    """A page with one button for a browser, the sentence for a program, and a closed socket for a WebSocket."""
    if request.scope["type"] == "websocket":
        return WebSocketClose(POLICY_VIOLATION)
    headers = {"Cache-Control": "no-store"}
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse(sentence, status, headers)
    page = _PAGE.substitute(icon=_ICON, sentence=escape(sentence), label=label, link=escape(link))
    return HTMLResponse(page, status, headers)
