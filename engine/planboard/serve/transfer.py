"""A file's bytes in an HTTP request and in a reply, for the app and the server."""

from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from ..plan.files import UNKNOWN_TYPE, refuse_large, type_shown


async def uploaded(request: Request, name: str) -> bytes:
    """The body. One that is over the limit raises InputError, unread if its length is declared."""
    if (declared := request.headers.get("content-length", "")).isdecimal():
        refuse_large(name, int(declared))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        refuse_large(name, len(body))
    return bytes(body)


def download(name: str, data: bytes) -> Response:
    """A browser opens only what the bytes show to be a picture or a PDF. It saves all else, and runs none of it."""
    shown = type_shown(data)
    headers = {
        "Content-Disposition": f"{'inline' if shown else 'attachment'}; filename*=UTF-8''{quote(name, safe='')}",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, no-cache",
    }
    # A browser's PDF viewer, which has an origin of its own, does not start in a sandbox.
    if shown != "application/pdf":
        headers["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    # An SVG needs its type to show in an <img>, where it runs no script and loads nothing.
    media_type = shown or ("image/svg+xml" if name.lower().endswith(".svg") else UNKNOWN_TYPE)
    return Response(data, headers=headers, media_type=media_type)
