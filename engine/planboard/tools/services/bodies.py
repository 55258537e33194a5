"""A request's body: how references enter its text, and the bytes that it is sent as."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from email.message import Message
from functools import partial
from html import escape
from typing import Any
from urllib.parse import quote_plus, unquote_plus, urlencode

from ...plan.errors import StepError
from ...plan.files import File, files_in, is_file, map_files
from ...plan.limits import ARGUMENT_BYTES
from ...plan.references import Render
from ...plan.values import Json, as_text, in_text, json_or_text, quote, size_of, structured
from ..files import Files

_FORM = "application/x-www-form-urlencoded"
_MULTIPART = "multipart/form-data"
_STARTS_AS_JSON = re.compile(r"""[\s\[]*\{\s*["']""")
_STARTS_AS_MARKUP = re.compile(r"\s*<[?!\w]")
_FORM_TEXT = re.compile(r"[\w.\[\]%-]+=[^&\s]*(?:&[\w.\[\]%-]+=[^&\s]*)+")
_QUOTE_OR_ESCAPE = re.compile(r'"|\\.?', re.DOTALL)


def choose_render(body: Json, argument: Callable[[str], Json]) -> Render:
    """A reference is one value of the format that the Content-Type names or, with none, that the text is written in."""
    headers = structured(argument("headers"))
    named = {name.lower(): value for name, value in headers.items()} if isinstance(headers, dict) else {}
    declared = as_text(named.get("content-type") or "")
    return partial(_render, declared if isinstance(body, str) else None)


def _render(declared: str | None, texts: list[str], values: list[Json]) -> Json:
    """`declared` is None for a text inside a mapping or list, which is escaped as a whole when it is sent."""
    if texts == ["", ""]:
        return values[0]
    if file := next(files_in(values), None):
        raise StepError(
            f"The file {quote(file['name'])} cannot stand inside a text of the body. Make the reference the whole "
            "body or a whole field of a mapping, or refer to the file's .name, or to the output of a read step."
        )
    if size_of(values, ARGUMENT_BYTES) > ARGUMENT_BYTES:
        raise StepError(f"The filled-in text is over the limit of {ARGUMENT_BYTES:,} characters.")
    kind = _media_type(declared or "")
    is_json = "json" in kind
    starts_as_json = bool(_STARTS_AS_JSON.match(texts[0]))
    if is_json or starts_as_json or (declared == "" and texts[0].lstrip().startswith(("{", "["))):
        written = _joined(texts, _json_pieces(texts, values))
        reason = _json_error(written, by_line=is_json or starts_as_json)
        if reason is None:
            return written
        if is_json or (declared == "" and starts_as_json):
            raise StepError(
                f"The body is not valid JSON: {reason}. Mend it, write it as a mapping, "
                "or set the header Content-Type to text/plain."
            )
    if not any(text.strip() for text in texts) and len(values) == 1:  # a YAML block ends in a line break
        return _joined(texts, [in_text(values[0])])
    if kind == _FORM or (declared == "" and _FORM_TEXT.fullmatch("x".join(texts))):
        return _into_form(texts, values, _parsed(declared or "").get_content_charset("utf-8"))
    if _is_markup(kind) or (declared == "" and _STARTS_AS_MARKUP.match(texts[0]) and texts[-1].rstrip().endswith(">")):
        return _into_markup(texts, values)
    pieces = list(map(in_text, values))
    if (boundary := _parsed(declared or "").get_boundary()) and any(f"--{boundary}" in each for each in pieces):
        raise StepError("A value holds the body's boundary, and would add a part. Write the body as a mapping.")
    return _joined(texts, pieces)


def _into_form(texts: list[str], values: list[Json], charset: str) -> str:
    """A field may itself be JSON, as a chat service's `payload` is."""
    pieces, field = [], ""
    for before, value in zip(texts, values, strict=False):
        field = (field + before).rpartition("&")[2]
        written = unquote_plus(field.partition("=")[2])
        piece = _json_pieces([written], [value])[0] if _STARTS_AS_JSON.match(written) else in_text(value)
        pieces.append(quote_plus(_encoded(piece, charset)))
    return _joined(texts, pieces)


def _json_pieces(texts: list[str], values: list[Json]) -> list[str]:
    pieces, in_string = [], False
    for before, value in zip(texts, values, strict=False):
        marks = _QUOTE_OR_ESCAPE.findall(before)
        in_string ^= marks.count('"') % 2 == 1
        if not in_string:  # text that spells one value, as a model's 42 does, is that value
            spells_one = not isinstance(value, str) or json_or_text(value) != value
            pieces.append(as_text(value) if spells_one else json.dumps(structured(value), ensure_ascii=False))
        elif marks[-1:] == ["\\"]:
            raise StepError("In the body, a backslash before a reference would escape its value. Write two.")
        else:
            pieces.append(json.dumps(in_text(value), ensure_ascii=False)[1:-1])
    return pieces


def _json_error(text: str, *, by_line: bool) -> str | None:
    """`by_line` also passes a value on each line, as bulk interfaces take."""
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        lines = [line for line in text.split("\n") if line.strip()]
        if by_line and lines and all(json_or_text(line) != line for line in lines):
            return None
        return f"{error.msg.removesuffix(' at').lower()} at line {error.lineno}, column {error.colno}"
    return None


def _into_markup(texts: list[str], values: list[Json]) -> str:
    pieces, written = [], ""
    for before, value in zip(texts, values, strict=False):
        written += before
        if written.rfind("<![CDATA[") > written.rfind("]]>"):
            # The section is closed and opened again around each character that could help to end it.
            pieces.append(re.sub(r"\](?=\]>|\]?\Z)|\A\]?>", r"]]><![CDATA[\g<0>]]><![CDATA[", in_text(value)))
        else:  # a parser turns these into line feeds, and in an attribute into spaces
            lost = r"[\r\n\t]" if written.rfind("<") > written.rfind(">") else r"\r"
            pieces.append(re.sub(lost, lambda space: f"&#{ord(space[0])};", escape(in_text(value))))
    return _joined(texts, pieces)


def _joined(texts: list[str], pieces: list[str]) -> str:
    return texts[0] + "".join(piece + text for piece, text in zip(pieces, texts[1:], strict=True))


def encode_body(body: Json, declared: str, files: Files) -> tuple[str, bytes]:
    """The Content-Type to send, and the bytes. `declared` is the plan's own, or empty.

    A file is the whole body, or a part of a form. Where the format has no parts, it is a text in base64.
    """
    if is_file(body) and _media_type(declared) != _MULTIPART:
        return declared or body["type"], files.read(body)
    if is_file(body) or (isinstance(body, list) and not declared and any(files_in(body))):
        raise StepError('Give the files the name of their field, as in body: {file: "#report"}.')
    if not declared and any(files_in(body)):
        declared = _MULTIPART
    kind, header = _media_type(declared), _parsed(declared)

    def in_base64(value: Json) -> Json:
        return map_files(value, lambda file: b64encode(files.read(file)).decode())

    body = body if kind == _MULTIPART else in_base64(body)
    charset = header.get_content_charset("utf-8")
    spelled = json_or_text(body) if isinstance(body, str) else body
    if kind in (_FORM, _MULTIPART) and not (isinstance(body, str) and (kind == _FORM or header.get_boundary())):
        if not isinstance(form := structured(body), dict):
            raise StepError(f"A form needs a mapping of its fields as the body, but this is {quote(body)}.")
        fields = [
            (name, each if is_file(each) else in_text(in_base64(each)))
            for name, value in form.items()
            for each in (value if isinstance(value, list) else [value])
        ]
        if kind == _MULTIPART:
            return _multipart(fields, declared if header.get_boundary() else None, charset, files)
        return declared, urlencode(
            [(_encoded(name, charset), _encoded(as_text(text), charset)) for name, text in fields]
        ).encode()
    if isinstance(body, dict | list) and _is_markup(kind):
        raise StepError(f"A mapping or list cannot be sent as {kind}. Write the body as text.")
    if "json" in kind and spelled == body:  # a model's reply may hold it in a code fence
        body = structured(body)
    text = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    plain = isinstance(body, str) and not isinstance(spelled, dict | list)
    if plain and not declared and _FORM_TEXT.fullmatch(text):
        declared = _FORM
    return declared or ("text/plain; charset=utf-8" if plain else "application/json"), _encoded(text, charset)


def _multipart(
    fields: Sequence[tuple[str, str | File]], with_boundary: str | None, charset: str, files: Files
) -> tuple[str, bytes]:
    import httpx2

    if not fields:
        raise StepError("A multipart form needs at least one field.")
    # With no file name a part is a plain field. Browsers end each of its lines in CRLF.
    parts: list[tuple[str, Any]] = [
        (name, (None, _encoded(re.sub(r"\r\n?|\n", "\r\n", each), charset)))
        if isinstance(each, str)
        else (name, (each["name"], files.read(each), each["type"]))
        for name, each in fields
    ]
    request = httpx2.Request("POST", "/", files=parts, headers={"content-type": with_boundary} if with_boundary else {})
    return request.headers["content-type"], request.read()


def _encoded(text: str, charset: str) -> bytes:
    try:
        return text.encode(charset)
    except LookupError:
        raise StepError(f"The Content-Type names the charset {quote(charset)}, which is not known.") from None
    except UnicodeEncodeError as error:
        raise StepError(f"The body holds {text[error.start]!r}, which cannot be written in {charset}.") from None


def _is_markup(kind: str) -> bool:
    return kind.endswith(("/xml", "+xml", "/html"))


def _media_type(declared: str) -> str:
    return declared.partition(";")[0].strip().lower()


def _parsed(declared: str) -> Message:
    header = Message()
    header["content-type"] = declared
    return header
