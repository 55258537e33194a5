"""The workspace's `tools/*.py` as an editor reads and writes them, with their versions."""

import codecs
import io
import re
import shutil
import tokenize
from collections.abc import Callable
from contextlib import AbstractContextManager
from difflib import SequenceMatcher
from pathlib import Path
from statistics import mode
from uuid import uuid4

from ..formats.encoding import as_unicode
from ..plan import limits
from ..plan.errors import InputError, StorageError
from ..plan.values import quote
from .files import replacing
from .locks import WorkspaceLock
from .plans import NO_FILE
from .versions import Reason, VersionStore, revision_of
from .workspace import Workspace

_LINE_END = re.compile(r"\r\n?|\n")
_FILE_NAME = re.compile(r"[^./\\:\0][^/\\:\0]{0,200}\.py")


class ToolChanged(StorageError):
    def __init__(self, name: str) -> None:
        super().__init__(f"tools/{name} has just been changed elsewhere, so nothing was done. Look it over first.")


def revision(text: str | None) -> str:
    return NO_FILE if text is None else revision_of(text)


class ToolStore:
    """Its texts end their lines with a line feed, whatever the file has. Versions keep what `conceal` makes of them."""

    def __init__(self, workspace: Workspace, conceal: Callable[[str], str], author: str | None = None) -> None:
        self._folder, self._conceal, self._author = workspace.tools, conceal, author
        self._histories = workspace.state / "tool-versions"
        self._lock = WorkspaceLock(workspace, "tools")

    def names(self) -> list[str]:
        files = self._folder.glob("*.py")
        return sorted(file.name for file in files if _FILE_NAME.fullmatch(file.name) and file.is_file())

    def deleted(self) -> list[str]:
        """The files of which only versions are left."""
        return sorted({folder.name for folder in self._histories.glob("*.py")} - set(self.names()))

    def path(self, name: str) -> Path:
        if not _FILE_NAME.fullmatch(name):
            raise InputError(f"{quote(name)} is no Python file in tools/.")
        return self._folder / name

    def history(self, name: str) -> VersionStore:
        return VersionStore(self._histories / self.path(name).name)

    def read(self, name: str) -> str | None:
        """None if there is no such file."""
        data = self._data(name)
        return None if data is None else _LINE_END.sub("\n", _decode(name, data))

    def encode(self, name: str, text: str) -> bytes:
        """The text with the file's own line endings and byte order mark, in the encoding that the text declares."""
        old = self._data(name) or b""
        encoding = _declared(text.encode(errors="replace")) or "utf-8"
        ended = _with_endings_of(_decode(name, old), text)
        try:
            data = ended.encode("utf-8-sig" if encoding == "utf-8" and old.startswith(codecs.BOM_UTF8) else encoding)
        except UnicodeEncodeError as error:
            line = len(_LINE_END.findall(ended, 0, error.start)) + 1
            advice = "Remove it" if encoding == "utf-8" else "Remove it, or the file's coding line"
            raise InputError(f"Line {line} has a character that {encoding} cannot hold. {advice}.") from error
        if len(data) > limits.FILE_BYTES:
            raise InputError(f"The file would be over the limit of {limits.FILE_BYTES:,} bytes. Split it.")
        return data

    def save(self, name: str, text: str, base: str, reason: Reason) -> None:
        """Raises ToolChanged unless the file is at the revision `base`."""
        with self.changing():
            self._keep_found(name, base)
            with replacing(self.path(name), self.encode(name, text)):
                self._keep_found(name, base)  # other programs do not take our lock
            self.record(name, text, reason)

    def delete(self, name: str, base: str) -> None:
        with self.changing():
            self._keep_found(name, base)
            self.path(name).unlink(missing_ok=True)

    def rename(self, name: str, to: str) -> None:
        """The versions and drafts follow. They come after those of a deleted file that had the new name."""
        with self.changing():
            if to.casefold() in {each.casefold() for each in self.names() if each != name}:
                raise InputError(f"tools/{to} exists already. Choose another name.")
            self.path(name).rename(self.path(to))
            old, new = self.history(name), self.history(to)
            if not old.folder.exists():
                return
            if not new.folder.exists() or new.folder.samefile(old.folder):
                old.folder.rename(new.folder)
                return
            for version in reversed(old.versions()):
                new.record(version.text, version.reason, version.author, uuid4().hex)
            for draft in old.drafts():
                new.keep(draft)
            shutil.rmtree(old.folder)

    def record(self, name: str, text: str, reason: Reason) -> None:
        """Each has a writer of its own, so that no save takes the place of the one before."""
        with self.changing():
            author = None if reason == "outside" else self._author
            self.history(name).record(self._conceal(text), reason, author, uuid4().hex)

    def notice(self, name: str, text: str) -> None:
        """Keeps what another program has written."""
        known = (each.text for each in self.history(name).versions(20) if each.reason != "set aside")
        if next(known, None) != self._conceal(text):
            self.record(name, text, "outside")

    def changing(self) -> AbstractContextManager[None]:
        return self._lock.held(f"The tools in {self._folder} cannot be changed")

    def _keep_found(self, name: str, base: str) -> None:
        if revision(found := self.read(name)) != base:
            raise ToolChanged(name)
        if found is not None:
            self.notice(name, found)

    def _data(self, name: str) -> bytes | None:
        try:
            with self.path(name).open("rb") as file:
                data = file.read(limits.FILE_BYTES + 1)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"tools/{name} cannot be read: {error.strerror}.") from error
        if len(data) > limits.FILE_BYTES:
            raise InputError(f"tools/{name} is over the editor's limit of {limits.FILE_BYTES:,} bytes.")
        return data


def _declared(data: bytes) -> str | None:
    """The encoding that Python reads the file in. None if it would refuse the file."""
    try:
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        "".encode(encoding)  # a codec such as hex is none for text
    except (SyntaxError, LookupError):
        return None
    return encoding


def _decode(name: str, data: bytes) -> str:
    try:
        return as_unicode(data, _declared(data))
    except InputError as error:
        raise InputError(f"tools/{name} cannot be opened. {error}") from error


def _with_endings_of(old: str, text: str) -> str:
    """A line that stays keeps its ending, and a new one gets the most usual."""
    endings, lines = _LINE_END.findall(old), text.split("\n")
    chosen = [mode(endings or ["\n"])] * (len(lines) - 1)
    if len(set(endings)) > 1:
        for at, to, size in SequenceMatcher(None, _LINE_END.split(old)[:-1], lines[:-1]).get_matching_blocks():
            chosen[to : to + size] = endings[at : at + size]
    return "".join(line + ending for line, ending in zip(lines, [*chosen, ""], strict=True))
