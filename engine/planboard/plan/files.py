"""File values. A value says which file it is; the bytes are elsewhere, and only a run that holds the file gets them."""

import hashlib
import mimetypes
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import PurePosixPath, PureWindowsPath
from typing import Final, TypeGuard

from typing_extensions import TypedDict

from .errors import InputError
from .limits import STORED_FILE_BYTES
from .values import Json, as_list, as_text, json_or_text, quote

ID: Final = "$file"

File = TypedDict("File", {"$file": str, "name": str, "type": str, "size": int})
"""`$file` is the SHA-256 of the content, `type` a media type, and `size` in bytes."""

UNKNOWN_TYPE = "application/octet-stream"
IMAGE_TYPES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}
"""The images that models and browsers take, each with how its files start."""

_SIGNATURES = IMAGE_TYPES | {"application/pdf": rb"%PDF-"}
_OFFICE = "application/vnd.openxmlformats-officedocument."
_NEWER_TYPES = {
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".yaml": "application/yaml",
    ".yml": "application/yaml",
    ".webp": "image/webp",
    ".docx": f"{_OFFICE}wordprocessingml.document",
    ".pptx": f"{_OFFICE}presentationml.presentation",
    ".xlsx": f"{_OFFICE}spreadsheetml.sheet",
}
_DIGEST = re.compile(r"[0-9a-f]{64}")
_MEDIA_TYPE = re.compile(r"[a-z0-9][\w.+-]{0,60}/[a-z0-9][\w.+-]{0,120}", re.ASCII)
_UNSHOWN = re.compile(r"[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_STEM = 180
_STRING = r'"(?>(?:[^"\\]++|\\.)*)"'
_WRITTEN = rf'\{{"\$file": "[0-9a-f]{{64}}", "name": {_STRING}, "type": {_STRING}, "size": \d+\}}'
_WRITTEN_FILES = re.compile(rf"\[{_WRITTEN}(?>(?:, {_WRITTEN})*)\]|{_WRITTEN}")


def is_file(value: Json) -> TypeGuard[File]:
    """Whether the value has a file's shape. That is no proof that there is such a file."""
    return (
        isinstance(value, dict)
        and ID in value
        and [type(value.get(key)) for key in (ID, "name", "type", "size")] == [str, str, str, int]
        and _DIGEST.fullmatch(value[ID]) is not None
    )


def files_in(value: Json) -> Iterator[File]:
    """The files at any depth of a value."""
    if is_file(value):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from files_in(each)


def map_files(value: Json, change: Callable[[File], Json]) -> Json:
    """The value with each file in it changed, at any depth."""
    if is_file(value):
        return change(value)
    if isinstance(value, list):
        return [map_files(each, change) for each in value]
    if isinstance(value, dict):
        return {key: map_files(each, change) for key, each in value.items()}
    return value


def with_file_names(value: Json) -> str:
    """The value as text for a list or a title, where a file is its name."""
    listed = as_list(value)
    if listed and all(map(is_file, listed)):
        return ", ".join(each["name"] for each in listed)
    return as_text(map_files(value, lambda file: file["name"]))


def files_in_text(text: str) -> Iterator[tuple[re.Match[str], list[File]]]:
    """Each file, or list of files, that a reference has left inside a text."""
    for found in _WRITTEN_FILES.finditer(text) if ID in text else ():
        if files := list(files_in(json_or_text(found[0]))):
            yield found, files


def describe_file(name: str, data: bytes, media_type: str | None = None) -> File:
    """The value for these bytes. Raises InputError if they are too many.

    The type is what the bytes show, else `media_type`, else what the name says.
    """
    name = file_name(name)
    refuse_large(name, len(data))
    said = (media_type or "").partition(";")[0].strip().lower()
    if said == UNKNOWN_TYPE or not _MEDIA_TYPE.fullmatch(said):
        said = _types().get(PurePosixPath(name).suffix.lower(), UNKNOWN_TYPE)
    return {
        "$file": hashlib.sha256(data).hexdigest(),
        "name": name,
        "type": type_shown(data) or said,
        "size": len(data),
    }


def type_shown(data: bytes) -> str | None:
    """The media type, if the bytes start as an image or a PDF does."""
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), None)


def suffix_for(media_type: str) -> str:
    spellings = (media_type, media_type.replace("/", "/x-")) if media_type != UNKNOWN_TYPE else ()
    return next((suffix for suffix, kind in _types().items() if kind in spellings), "")


def file_name(given: str) -> str:
    """A name with no folder in it, and no character that could hide a part of it."""
    name = PureWindowsPath(_UNSHOWN.sub("", given).replace(":", "_")).name.strip()
    stem, dot, suffix = name.rpartition(".") if "." in name[-20:] else (name, "", "")
    short = stem.encode()[:_LONGEST_STEM].decode(errors="ignore") + dot + suffix
    return short if short.strip(".") else "file"


def refuse_large(name: str, size: int) -> None:
    if size > STORED_FILE_BYTES:
        raise InputError(f"The file {quote(name)} is over the limit of {STORED_FILE_BYTES / 1e6:g} MB.")


@cache
def _types() -> dict[str, str]:
    """Python's own table, without the machine's, so that every machine gives a file the same type."""
    return (
        {".txt": "text/plain", ".jpg": "image/jpeg", ".mp3": "audio/mpeg"}
        | mimetypes.MimeTypes().types_map[True]
        | _NEWER_TYPES
    )
