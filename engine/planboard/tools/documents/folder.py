"""What lies in a workspace's `docs/`."""

import os
import stat
import time
from dataclasses import dataclass
from pathlib import Path

from ...formats.documents.model import refuse_size
from ...plan.errors import InputError

_NOT_DOCUMENTS = ("thumbs.db", "desktop.ini", "__macosx")
_CLOCK_TICK = 2_000_000_000
"""In nanoseconds, on the coarsest file systems."""


@dataclass(frozen=True)
class Listed:
    name: str
    """Such as `docs/guides/setup.pdf`."""
    path: Path
    size: int = 0
    stamp: str = ""
    """Empty if it would not show a change, as for a file that was written just now."""
    error: str | None = None

    def read(self) -> bytes:
        """Raises InputError."""
        if self.error:
            raise InputError(self.error)
        return read_document(self.path)


def read_document(path: Path) -> bytes:
    try:
        refuse_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(_unopened(error)) from error


def list_documents(folder: Path) -> list[Listed]:
    """Each file at any depth, and each folder that cannot be entered. Hidden files and Office's lock files are none."""
    found: list[Listed] = []
    unread = [(folder, "docs")]
    for inside, prefix in unread:
        try:
            entries = list(os.scandir(inside))
        except FileNotFoundError:
            continue
        except OSError as error:
            found.append(Listed(prefix, inside, error=_unopened(error)))
            continue
        for entry in entries:
            name = f"{prefix}/{os.fsencode(entry.name).decode(errors='backslashreplace')}"
            if is_hidden(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                unread.append((Path(entry), name))
            else:
                found.append(_listed(name, Path(entry)))
    return sorted(found, key=lambda each: each.name)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _NOT_DOCUMENTS


def _listed(name: str, path: Path) -> Listed:
    try:
        facts = path.stat()
    except OSError as error:
        return Listed(name, path, error=_unopened(error))
    if not stat.S_ISREG(facts.st_mode):
        return Listed(name, path, error="It is a link to a folder, or no ordinary file. Put the files themselves here.")
    is_settled = abs(time.time_ns() - facts.st_mtime_ns) > _CLOCK_TICK
    return Listed(name, path, facts.st_size, f"{facts.st_mtime_ns} {facts.st_ctime_ns} {facts.st_size}" * is_settled)


def _unopened(error: OSError) -> str:
    return f"It cannot be opened: {error.strerror}."
