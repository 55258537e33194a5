"""How a tool's call reaches the content of file values, and the one folder whose paths a plan may name."""

import os
from collections.abc import Callable
from io import IOBase
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, NamedTuple, Protocol, TypeAlias, cast

from ..plan.errors import InputError, StepError
from ..plan.files import File, describe_file, map_files, refuse_large, suffix_for, type_shown
from ..plan.limits import STORED_FILE_BYTES
from ..plan.values import Json, quote

AddFile: TypeAlias = Callable[..., File]
"""As `Files.add`."""

_BYTES = (bytes, bytearray, memoryview)


class Files(Protocol):
    """The files that a call may use. Both methods block, so a coroutine calls them through `on_thread`."""

    def read(self, file: File) -> bytes:
        """Raises StepError for a file that the run was neither given nor has made."""

    def add(self, name: str, data: bytes, media_type: str | None = None) -> File:
        """A new file, which lasts as long as the run."""


class MemoryFiles:
    """For calls outside a run, and for a run that is not stored yet."""

    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}

    def read(self, file: File) -> bytes:
        if file["$file"] not in self.contents:
            raise StepError(f"This call was not given the file {quote(file['name'])}.")
        return self.contents[file["$file"]]

    def add(self, name: str, data: bytes, media_type: str | None = None) -> File:
        file = describe_file(name, data, media_type)
        self.contents[file["$file"]] = data
        return file

    def take(self, tool: str, value: object) -> object:
        """What a tool returned, with its bytes, open files and path objects of files added here as file values."""
        if isinstance(value, str | int | float | None):
            return value
        if is_source(value) and (not isinstance(value, os.PathLike) or os.path.isfile(value)):
            return as_file(tool, value, self.add)
        if isinstance(value, dict):
            return {key: self.take(tool, each) for key, each in value.items()}
        return [self.take(tool, each) for each in value] if isinstance(value, list | tuple) else value


class NewFile(NamedTuple):
    """What a tool gives for a file that is not stored yet."""

    name: str
    data: bytes
    media_type: str | None = None


def is_source(value: object) -> bool:
    """Whether the value is a file's content, perhaps after a name, or says where that is. No JSON is."""
    if isinstance(value, tuple):
        return len(value) in (2, 3) and isinstance(value[0], str) and isinstance(value[1], _BYTES)
    return isinstance(value, (os.PathLike, IOBase, *_BYTES))


def as_file(stem: str, source: Any, add: AddFile) -> File:
    """`stem` names a file that has no name of its own. Raises InputError."""
    if isinstance(source, os.PathLike):
        return add(Path(source).name, read_path(Path(source)))
    if isinstance(source, tuple):
        return add(source[0], bytes(source[1]), *source[2:])
    name, data = getattr(source, "name", None), source
    if isinstance(source, IOBase):
        if source.closed or not source.readable():
            raise InputError("The file is not open for reading.")
        if source.seekable():
            source.seek(0)  # a buffer that was just written stands at its end
        if not isinstance(data := cast(BinaryIO, source).read(STORED_FILE_BYTES + 1), bytes):
            raise InputError('The file is open as text. Open it with the mode "rb".')
    data = bytes(data)
    return add(name if isinstance(name, str) else stem + suffix_for(type_shown(data) or ""), data)


def with_contents(evidence: Json, contents: dict[str, bytes]) -> object:
    """The evidence with the bytes of its new files in place again, for `as_evidence` in another process."""

    def filled(file: Json) -> object:
        return NewFile(file["name"], contents[file["$file"]], file["type"]) if file["$file"] in contents else file

    return map_files(evidence, filled) if contents else evidence


def path_in_docs(docs: Path, named: str) -> Path:
    """The file that a plan names, with or without `docs/` in front. Raises InputError for one outside, or missing."""
    written = PureWindowsPath(named.strip())
    if written.anchor or ".." in written.parts or not named.isprintable():
        raise InputError(f"{quote(named)} is outside docs/, and a plan can name no path there. Put the file in docs/.")
    spellings = [written.parts, *([written.parts[1:]] if written.parts[:1] == ("docs",) else [])]
    for parts in spellings:
        try:
            path = docs.joinpath(*parts)
            is_there = path.is_file() and not any(part.startswith(".") for part in parts)
        except OSError:  # such as a name that is too long
            continue
        if is_there and not path.resolve().is_relative_to(docs.resolve()):
            raise InputError(f"{quote(named)} is a link that leads out of docs/. Put the file itself there.")
        if is_there:
            return path
    raise InputError(f"There is no file {quote(named)} in docs/.")


def read_path(path: Path) -> bytes:
    """The bytes for a file value. Raises InputError, and for a file that is too large reads nothing."""
    try:
        if path.is_dir():
            raise InputError(f"{quote(str(path), 200)} is a folder. Name a file in it.")
        refuse_large(path.name, path.stat().st_size)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The file {quote(str(path), 200)} cannot be read: {reason}.") from error
