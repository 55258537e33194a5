import re
from functools import partial
from typing import Annotated, Literal
from urllib.parse import quote as encode

from pydantic import BeforeValidator

from ...plan.errors import StepError
from ...plan.files import files_in
from ...plan.signature import ChosenRender
from ...plan.values import Json, as_text, in_text, quote
from ..context import CallContext
from ..services.bodies import choose_render, encode_body
from ..services.web import Web
from ..threads import on_thread
from ..traits import Traits

Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"], BeforeValidator(lambda value: as_text(value).upper())
]
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def encode_references(texts: list[str], values: list[Json]) -> str:
    """A reference that starts the URL is an address. Any other is one piece of it, and cannot add a path or query."""
    url = texts[0]
    for value, after in zip(values, texts[1:], strict=True):
        if file := next(files_in(value), None):
            raise StepError(f"The file {quote(file['name'])} cannot stand in a URL. Refer to its .name.")
        piece = in_text(value)
        if url.strip() and "?" not in url and (value is None or piece in (".", "..")):
            raise StepError(f"{quote(value)} cannot stand in a URL's path.")
        url += (encode(piece, safe="") if url.strip() else piece.strip()) + after
    return url


def _encode_segments(texts: list[str], values: list[Json]) -> str:
    """A reference keeps its slashes, and still cannot add a query."""
    path = texts[0]
    for value, after in zip(values, texts[1:], strict=True):
        if value is None and "?" not in path:  # or a request for one item would go to the whole collection
            raise StepError("null cannot stand in a URL's path.")
        path += encode(in_text(value).strip(), safe="" if "?" in path else "/") + after
    return path


def _with_path(url: str, path: str) -> str:
    address, _, query = url.strip().partition("#")[0].partition("?")
    segments, _, more = path.strip().partition("?")
    if {".", ".."} & set(segments.split("/")):
        raise StepError(f'The path {quote(segments)} has a "." or "..", which could lead out of the URL.')
    joined = f"{address.removesuffix('/')}/{segments.lstrip('/')}"
    return f"{joined}?{'&'.join(filter(None, [query, more]))}" if query or more else joined


@Traits(
    reaches="network",
    render={"url": encode_references, "path": _encode_segments, "body": ChosenRender(choose_render)},
)
async def http(
    url: str,
    method: Method = "GET",
    headers: dict[str, Json] | None = None,
    body: Json = None,
    path: str | None = None,
    *,
    web: Web,
    context: CallContext,
) -> Json:
    """Send a web request and give the reply, parsed if it is JSON, and as a file if it is not text.

    Args:
        url: The address. References inside it are encoded.
        method: The HTTP method.
        headers: Headers by name. Keys do not go here: tie them to the host in Settings.
        body: Text, in which references are escaped, a file, or a value that is sent as JSON or as a form.
        path: Added to the URL. References in it keep their slashes, as acme/tools needs.
    """
    url = _with_path(url, path) if path else url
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
    encoding = partial(encode_body, body, sent.get("content-type", ""), context.files)
    sent["content-type"], content = await on_thread(encoding) if any(files_in(body)) else encoding()
    return await web.request(method, url, sent, content, context)
