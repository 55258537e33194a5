"""The files of a run's result, as an MCP client takes them."""

from base64 import b64encode
from contextlib import suppress
from urllib.parse import quote, unquote

from mcp import MCPError, types

from ..plan.errors import PlanboardError
from ..plan.files import IMAGE_TYPES, File, describe_file, files_in
from ..plan.values import Json
from .files import ServedFiles

_PREFIX = "planboard://files/"
_INLINE_BYTES = 1_000_000
"""What one reply holds of its files' content. Many clients put all of a reply before a model."""


def file_blocks(files: ServedFiles, result: Json) -> list[types.ContentBlock]:
    """Small files themselves, and a link to each of the others."""
    blocks, room = list[types.ContentBlock](), _INLINE_BYTES
    for file in {each["$file"]: each for each in files_in(result)}.values():
        with suppress(PlanboardError):  # a value that only has a file's shape
            if len(data := files.content(file["$file"])) > room:
                link = types.ResourceLink(uri=_link(file), name=file["name"], mime_type=file["type"], size=len(data))
                blocks.append(link)
                continue
            room -= len(data)
            if file["type"] in IMAGE_TYPES:
                blocks.append(types.ImageContent(data=b64encode(data).decode(), mime_type=file["type"]))
            else:
                blocks.append(types.EmbeddedResource(resource=_contents(file, data)))
    return blocks


def read_link(files: ServedFiles, link: str) -> types.ReadResourceResult:
    file_id, _, name = link.removeprefix(_PREFIX).partition("/")
    try:
        data = files.content(file_id)
    except PlanboardError as error:
        raise MCPError(types.INVALID_PARAMS, str(error)) from None
    return types.ReadResourceResult(contents=[_contents(describe_file(unquote(name), data), data)])


def _link(file: File) -> str:
    return f"{_PREFIX}{file['$file']}/{quote(file['name'], safe='')}"


def _contents(file: File, data: bytes) -> types.BlobResourceContents:
    return types.BlobResourceContents(uri=_link(file), mime_type=file["type"], blob=b64encode(data).decode())
