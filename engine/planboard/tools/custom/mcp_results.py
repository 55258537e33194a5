"""What an MCP tool gave, as a step's output. No part of it is dropped."""

from base64 import b64decode
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from ...plan.errors import StepError
from ...plan.files import suffix_for
from ...plan.values import Json, as_text, json_or_text
from ..files import NewFile


def output_of(tool: str, result: Any) -> Json:
    """`result` is the SDK's CallToolResult."""
    blocks, structured = result.content, result.structured_content
    if result.is_error:
        said = " ".join(filter(None, map(_written, blocks))) or (as_text(structured) if structured else "")
        raise StepError(f"{tool} reported an error: {clause(said) or 'it gave no reason'}.")
    files = [_file(tool, block) for block in blocks if _written(block) is None]
    value = _value([block for block in blocks if _written(block) is not None], structured)
    if not files:
        return value
    if value in ("", {}, []):
        return files if files[1:] else files[0]
    output = value if isinstance(value, dict) else {"text" if isinstance(value, str) else "result": value}
    return _with(output, {"files": files})


def _file(tool: str, block: Any) -> NewFile:
    holder = getattr(block, "resource", block)
    kind, name = holder.mime_type or "", unquote(urlsplit(str(getattr(holder, "uri", ""))).path.rpartition("/")[2])
    try:
        data = b64decode(getattr(holder, "blob", None) or getattr(holder, "data", ""))
    except ValueError:
        raise StepError(f"{tool} ran, but the {kind or block.type} data in its result is not valid base64.") from None
    return NewFile(name if "." in name else (name or block.type) + suffix_for(kind), data, kind)


def _value(blocks: list[Any], structured: Json) -> Json:
    parts = [_written(block) or "" for block in blocks]
    if structured is None or (structured in ({}, []) and any(parts)):
        text = "\n".join(parts)
        return json_or_text(text) if text.lstrip().startswith(("{", "[")) else text
    # Python servers wrap any value that is no object in "result".
    value = structured["result"] if isinstance(structured, dict) and list(structured) == ["result"] else structured
    links = [block for block in blocks if block.type == "resource_link"]
    texts = [part for block, part in zip(blocks, parts, strict=True) if block.type != "resource_link" and part.strip()]
    known = _spellings(structured) if blocks else set()
    beside = {
        "text": "\n".join(text for text in texts if not {_spelled(text), _spelled(json_or_text(text))} & known),
        "links": [
            link.model_dump(mode="json", include={"uri", "name", "title", "description"}, exclude_none=True)
            for link in links
            if str(link.uri) not in known
        ],
    }
    if not any(beside.values()):
        return value
    return _with(structured if isinstance(structured, dict) else {"result": structured}, beside)


def _with(output: dict[str, Json], beside: dict[str, Json]) -> dict[str, Json]:
    output = dict(output)
    for key, each in beside.items():
        while each and key in output:
            key = f"_{key}"
        output |= {key: each} if each else {}
    return output


def _written(block: Any) -> str | None:
    """None for content that is not text."""
    if block.type == "resource_link":
        return f"[{block.title or block.name}]({block.uri})" + (f": {block.description}" if block.description else "")
    holder = getattr(block, "resource", block)
    if hasattr(holder, "blob") and (holder.mime_type or "").startswith(("text/", "application/json")):
        with suppress(ValueError):
            return b64decode(holder.blob).decode("utf-8-sig")
    return getattr(holder, "text", None)


def _spellings(value: Json) -> set[str]:
    """Of the value and of each value inside it. Most servers repeat one of these as text, for older clients."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {_spelled(value)}.union(*map(_spellings, inner))


def _spelled(value: Json) -> str:
    """The same whatever the order of keys, and whether nulls are written."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_spelled(value[key])}" for key in sorted(value) if value[key] is not None) + "}"
    return f"[{','.join(map(_spelled, value))}]" if isinstance(value, list) else as_text(value).strip()


def clause(text: str) -> str:
    return " ".join(text.split()).rstrip(".")
