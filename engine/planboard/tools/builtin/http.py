import json
import re
from typing import Annotated, Literal
from urllib.parse import quote as encode
from urllib.parse import urlencode

from pydantic import BeforeValidator

from ...plan.errors import StepError
from ...plan.values import Json, as_text, json_or_text, quote
from ..context import CallContext
from ..services.web import Web
from ..traits import Traits

Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"], BeforeValidator(lambda value: as_text(value).upper())
]
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def _encode_references(texts: list[str], values: list[Json]) -> str:
    """A reference that starts the URL is an address. Any other is one piece of it, and cannot add a path or query."""
    url = texts[0]
    for value, after in zip(values, texts[1:], strict=True):
        piece = as_text(value)
        if url.strip() and "?" not in url and piece in (".", ".."):
            raise StepError(f"{quote(piece)} cannot stand in a URL's path.")
        url += (encode(piece, safe="") if url.strip() else piece.strip()) + after
    return url


@Traits(reaches="network", render={"url": _encode_references})
async def http(
    url: str,
    method: Method = "GET",
    headers: dict[str, Json] | None = None,
    body: Json = None,
    *,
    web: Web,
    context: CallContext,
) -> Json:
    """Send a web request and give the reply, parsed if it is JSON.

    Args:
        url: The address. References inside it are encoded.
        method: The HTTP method.
        headers: Headers by name. Keys do not go here: tie them to the host in Settings.
        body: Text is sent as it is, and any other value as JSON.
    """
    sent = {name.lower(): as_text(value).strip() for name, value in (headers or {}).items()}
    for name, value in sent.items():
        if not _HEADER_NAME.fullmatch(name) or name in ("host", "content-length", "transfer-encoding"):
            raise StepError(f"A plan cannot set the header {quote(name)}.")
        if re.search(r"[\0\r\n]", value):
            raise StepError(f"The header {quote(name)} holds a line break.")
    if method in ("POST", "PATCH"):
        sent.setdefault("idempotency-key", encode(context.idempotency_key))
    if body is None or body == "":
        return await web.request(method, url, sent, None, context)
    if method in ("GET", "HEAD"):
        raise StepError(f"A {method} request has no body: set the method to POST.")
    if isinstance(body, dict) and "x-www-form-urlencoded" in sent.get("content-type", ""):
        body = urlencode({name: as_text(value) for name, value in body.items()})
    text = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    plain = isinstance(body, str) and not isinstance(json_or_text(body), dict | list)
    sent.setdefault("content-type", "text/plain; charset=utf-8" if plain else "application/json")
    return await web.request(method, url, sent, text.encode(), context)
