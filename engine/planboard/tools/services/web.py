"""Requests to addresses that a plan names, which are not trusted."""

import asyncio
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from ...plan.errors import StepError
from ...plan.files import suffix_for, type_shown
from ...plan.limits import EVIDENCE_BYTES, STORED_FILE_BYTES
from ...plan.values import Json, json_or_text, quote
from ...store.tables.common import Settings
from ...store.tables.http import HttpTables
from ..context import CallContext
from ..files import NewFile
from ..threads import on_thread
from .guard import checked_addresses, is_listed
from .network import USER_AGENT, TransientError, tls_context, with_back_off
from .secrets import remove_known
from .service import Service

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")

REDIRECTS = 5
AT_ONCE = 8
_SIGN_IN = re.compile(r"\b(?:(?:log|sign)[-_]?(?:in|on)|o?auth(?:2|orize)?|sso)\b", re.IGNORECASE)
_PORTS = {"http": 80, "https": 443}
_NOT_TEXT = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip", "application/gzip")
_TEXT = re.compile(r"^text/|json|[/+]xml\b|javascript|charset=")


@dataclass(frozen=True)
class _Hop:
    method: str
    url: "httpx2.URL"
    headers: dict[str, str]
    content: bytes | None
    most_bytes: int = EVIDENCE_BYTES
    follows: str | None = None
    """The method of the request whose outcome this one fetches, after a 303."""

    @property
    def port(self) -> int:
        return self.url.port or _PORTS[self.url.scheme]


_ReadReply: TypeAlias = Callable[[_Hop, "httpx2.Response", bytes], T]


@dataclass(frozen=True)
class Download:
    name: str
    """The last part of the path that was reached."""
    media_type: str
    body: bytes


class Web(Service):
    settings: Settings[HttpTables]

    async def request(
        self, method: str, url: str, headers: dict[str, str], content: bytes | None, context: CallContext
    ) -> Json:
        """The reply's body: text, JSON or a file. `headers` has its names in lower case."""
        await _load_client(context)
        return await self._exchange(_Hop(method, _parsed(url), headers, content), self._read, context)

    async def download(self, url: str, most_bytes: int, context: CallContext) -> Download:
        """What a GET gives, whatever it is."""

        def keep(hop: _Hop, response: "httpx2.Response", body: bytes) -> Download:
            return Download(hop.url.path.rpartition("/")[2], response.headers.get("content-type", ""), body)

        await _load_client(context)
        return await self._exchange(_Hop("GET", _parsed(url), {}, None, most_bytes), keep, context)

    async def _exchange(self, hop: _Hop, read: _ReadReply[T], context: CallContext) -> T:
        retries = 2 if hop.method in ("GET", "HEAD") else 0  # any other might take effect twice
        seconds = context.timeout or self.settings.tables.http.timeout
        async with self.turn(hop.url.host, AT_ONCE, context):
            # The setting takes the place of a step's default time-out, which may be shorter.
            with nullcontext() if context.timeout else context.off_the_clock():
                return await with_back_off(lambda: self._follow(hop, read, seconds), retries)

    async def _follow(self, hop: _Hop, read: _ReadReply[T], seconds: float) -> T:
        asked = hop.url
        try:
            async with asyncio.timeout(seconds):
                for _ in range(REDIRECTS + 1):
                    response, body = await self._send(hop)
                    if not response.has_redirect_location:
                        _refuse_sign_in(asked, hop.url, response)
                        self._refuse_failure(hop, response, body)
                        return read(hop, response, body)
                    hop = _redirected(hop, response)
            failure = StepError(f"{hop.url.host} redirected more than {REDIRECTS} times.")
        except TimeoutError:
            failure = StepError(f"{hop.url.host} did not finish answering within {seconds:g} s.")
        except StepError as error:
            failure = error
        if hop.follows:
            raise StepError(f"The {hop.follows} was taken (303), but the page with its outcome was not read. {failure}")
        raise failure

    async def _send(self, hop: _Hop) -> tuple["httpx2.Response", bytes]:
        import httpx2

        host = hop.url.raw_host.decode()
        addresses = await on_thread(lambda: checked_addresses(host, hop.port, self.settings.tables.http.allow))
        headers = {"user-agent": USER_AGENT, **hop.headers, **self._key_header(hop), "host": hop.url.netloc.decode()}
        # A new client shares no cookie or connection. No proxy is used, as it would look the host up again.
        async with httpx2.AsyncClient(verify=tls_context(), trust_env=False, timeout=None) as client:
            for address in addresses:
                try:
                    async with client.stream(
                        hop.method,
                        hop.url.copy_with(host=address),
                        headers={name.encode(): value.encode() for name, value in headers.items()},
                        content=hop.content,
                        extensions={"sni_hostname": host},
                        timeout=httpx2.Timeout(None, connect=10),
                    ) as response:
                        return response, b"" if response.has_redirect_location else await _bounded(hop, response)
                except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                    reason = self.said(error) or "it did not answer"
                except httpx2.HTTPError as error:
                    raise TransientError(f"The request to {host} broke off: {self.said(error)}.") from None
        raise TransientError(f"{hop.url.netloc.decode()} cannot be reached: {reason}.")

    def _key_header(self, hop: _Hop) -> dict[str, str]:
        config, host = self.settings.tables.http, hop.url.raw_host.decode()
        for entry, tied in config.keys.items():
            # An entry with no port ties its key to the usual ports alone.
            if is_listed(host, hop.port, [entry]) and (hop.url.port is None or entry.endswith(f":{hop.port}")):
                if hop.url.scheme != "https" and not is_listed(host, hop.port, config.allow):
                    raise StepError(f"The key for {host} is sent only over https: change the URL.")
                header = tied.header.lower()
                prefix = tied.prefix if tied.prefix is not None else "Bearer " if header == "authorization" else ""
                return {header: prefix + self.key(tied.api_key_env, host)}
        return {}

    def _refuse_failure(self, hop: _Hop, response: "httpx2.Response", body: bytes) -> None:
        if not response.is_success:
            kind = response.headers.get("content-type", "").lower()
            text = _decoded(kind, body, str(hop.url))[1]
            detail = f": {self.said(text)}" if text.strip() and "html" not in kind else ""
            message = f"{hop.url.host} answered {response.status_code} {response.reason_phrase}".strip() + f"{detail}."
            if response.status_code in (429, 502, 503, 504):
                raise TransientError(message, response.headers.get("retry-after"))
            if response.status_code == 404 and b"%2F" in hop.url.raw_path.partition(b"?")[0]:
                message += ' A "/" in a reference was sent as %2F: to keep it, use the argument "path".'
            raise StepError(message)

    def _read(self, hop: _Hop, response: "httpx2.Response", body: bytes) -> Json:
        kind = response.headers.get("content-type", "").lower()
        if body and (_is_binary(kind) or (not _TEXT.search(kind) and (type_shown(body) or b"\0" in body))):
            return NewFile(_name_of(hop, response), body, kind)
        encoding, text = _decoded(kind, body, str(hop.url))
        if "\0" in text:
            raise StepError(f"{hop.url.host} sent a reply that it calls {kind}, but that is not text.")
        if "\ufffd" in text and not _is_valid(body, encoding):
            raise StepError(
                f"{hop.url.host} answered {response.status_code}, but its reply cannot be decoded: "
                f"it should be {encoding}, and holds bytes that are not."
            )
        return json_or_text(text) if "json" in kind or text.lstrip().startswith(("{", "[")) else text


def _is_binary(kind: str) -> bool:
    return kind.startswith(_NOT_TEXT) and "xml" not in kind


def _name_of(hop: _Hop, response: "httpx2.Response") -> str:
    from email.policy import HTTP

    said = HTTP.header_factory("content-disposition", response.headers.get("content-disposition", ""))
    name = str(getattr(said, "params", {}).get("filename") or hop.url.path.rpartition("/")[2] or "download")
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    return name if "." in name else name + suffix_for(kind)


async def _load_client(context: CallContext) -> None:
    with context.off_the_clock():
        await on_thread(tls_context)


def _decoded(kind: str, body: bytes, url: str) -> tuple[str, str]:
    """The encoding and the text. JSON is UTF-8 unless it says otherwise, whatever meta tag a string in it holds."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(f"{kind}; charset=utf-8" if "json" in kind else kind, body, url=url)


def _is_valid(body: bytes, encoding: str) -> bool:
    """Whether the replacement characters of its text are the sender's own."""
    try:
        body.decode(encoding)
    except (UnicodeError, LookupError):
        return False
    return True


def _parsed(url: str, base: "httpx2.URL | None" = None) -> "httpx2.URL":
    import httpx2

    try:
        parsed = base.join(url) if base else httpx2.URL(url.strip())
        if parsed.scheme in _PORTS and parsed.host and 0 < (parsed.port or 1) < 2**16:
            return parsed
    except (httpx2.InvalidURL, ValueError):
        pass
    shown = quote(remove_known(url))  # or the cut might leave half a key
    subject = f"{base.host} redirected to {shown}, which" if base else shown
    raise StepError(f"{subject} is not a web address that starts with http:// or https://.")


def _redirected(hop: _Hop, response: "httpx2.Response") -> _Hop:
    url = _parsed(response.headers["location"], hop.url)
    if hop.method not in ("GET", "HEAD"):
        status = response.status_code
        # A 303 points to a request's outcome. One that respells the address, or leads to a sign-in, turns it away.
        is_respelled = url != hop.url and _spelled_plainly(url) == _spelled_plainly(hop.url)
        is_turned_away = is_respelled or _is_sign_in(url)
        if (status in (301, 302) and hop.method == "POST") or (status == 303 and is_turned_away):
            target = quote(remove_known(str(url)), 200)
            raise StepError(
                f"{hop.url.host} redirected the {hop.method} ({status}) to {target}, which would make it a GET with no "
                "body. It may not have been carried out: check that, and use that URL if the address has moved."
            )
        if status == 303:
            headers = {name: value for name, value in hop.headers.items() if name != "content-type"}
            hop = _Hop("GET", hop.url, headers, None, follows=hop.method)
    same_site = url.netloc == hop.url.netloc and url.scheme in (hop.url.scheme, "https")
    kept = {name: value for name, value in hop.headers.items() if same_site or name in ("accept", "content-type")}
    return replace(hop, url=url, headers=kept)


def _refuse_sign_in(asked: "httpx2.URL", reached: "httpx2.URL", response: "httpx2.Response") -> None:
    is_page = response.is_success and "html" in response.headers.get("content-type", "")
    if is_page and _is_sign_in(reached) and not _is_sign_in(asked):
        raise StepError(f"{asked.host} redirected to a sign-in page. Tie a key to the host in Settings.")


def _is_sign_in(url: "httpx2.URL") -> bool:
    return bool(_SIGN_IN.search(f"{url.host}{url.path}"))


def _spelled_plainly(url: "httpx2.URL") -> tuple[str, str, bytes]:
    return url.host.removeprefix("www."), url.path.rstrip("/"), url.query


async def _bounded(hop: _Hop, response: "httpx2.Response") -> bytes:
    body, kind = bytearray(), response.headers.get("content-type", "").lower()
    most = hop.most_bytes if _TEXT.search(kind) else max(hop.most_bytes, STORED_FILE_BYTES)
    async for piece in response.aiter_bytes():  # after decompression
        body += piece
        if len(body) > most:
            raise StepError(f"{hop.url.host} sent more than {most / 1e6:g} MB.")
    return bytes(body)
