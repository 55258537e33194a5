"""A plan's earlier texts, and the texts that could not be saved yet. Both lie in a folder of its own."""

import hashlib
import json
import os
import time
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from .files import write_atomically

Reason: TypeAlias = Literal["created", "edited", "outside", "restored", "chosen", "set aside"]
"""`outside`: written by another program. `chosen` and `set aside`: the two sides of a conflict.

A draft that a tab found, and then changed or discarded, is `set aside` too.
"""

PAUSE_SECONDS = 60
BURST_SECONDS = 600
_KEPT_SHARE = 0.8


@dataclass(frozen=True)
class Version:
    number: int
    time: float
    reason: Reason
    author: str | None
    text: str
    begun: float
    """When the burst of edits that ends in this text began."""
    writer: str | None = None
    """The tab that made those edits. Two tabs may have one author, or none."""


@dataclass(frozen=True)
class Draft:
    text: str
    base: str
    """The revision of the file that it was meant to replace."""
    owner: str = ""
    """Stands for whoever typed it, if they had signed in."""


def revision_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:20]


class VersionStore:
    """One plan's versions and drafts. PlanStore makes one for each call, and holds its lock during changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def versions(self, most: int | None = None) -> list[Version]:
        """Newest first."""
        numbers = sorted(self._numbers, reverse=True)[:most]
        return [version for number in numbers if (version := self.version(number))]

    def version(self, number: int) -> Version | None:
        try:
            return Version(**json.loads((self.folder / f"{number}.json").read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None  # one damaged version must not hide the others, or stop a save

    def record(self, text: str, reason: Reason, author: str | None = None, writer: str | None = None) -> None:
        """Adds a version, unless the newest has this text. One writer's burst of edits is one version."""
        number = max(self._numbers, default=0)
        last = self.version(number)
        if last and last.text == text:
            return
        now = time.time()
        if last and last.writer == writer and _continues(last, text, reason, author, now):
            version = Version(number, now, reason, author, text, last.begun, writer)
        else:
            version = Version(number + 1, now, reason, author, text, now, writer)
        write_atomically(self.folder / f"{version.number}.json", json.dumps(asdict(version)).encode())
        self._numbers.add(version.number)

    def drafts(self) -> list[Draft]:
        """Newest first."""
        files = sorted(self.folder.glob("*.*.draft"), key=lambda file: -file.stat().st_mtime_ns)
        return list(map(_read_draft, files))

    def has(self, draft: Draft) -> bool:
        return self._draft_file(draft).exists()

    def keep(self, draft: Draft) -> None:
        write_atomically(self._draft_file(draft), draft.text.encode())

    def drop(self, draft: Draft) -> None:
        self._draft_file(draft).unlink(missing_ok=True)

    def _draft_file(self, draft: Draft) -> Path:
        # Named by content, so that two tabs never write over each other's draft.
        return self.folder / ".".join(filter(None, (draft.base, revision_of(draft.text), draft.owner, "draft")))

    @cached_property
    def _numbers(self) -> set[int]:
        """Every save asks for these, and `glob` takes ten times as long over thousands of versions."""
        names = os.listdir(self.folder) if self.folder.is_dir() else ()
        return {int(stem) for name in names if (stem := name.removesuffix(".json")).isdecimal()}


def _read_draft(file: Path) -> Draft:
    base, _, *owner = file.stem.split(".")
    return Draft(file.read_bytes().decode(errors="replace"), base, "".join(owner))


def _continues(last: Version, text: str, reason: Reason, author: str | None, now: float) -> bool:
    """Whether the text may take the last version's place. What stood before a large deletion is kept."""
    return (
        (last.reason, reason, last.author) == ("edited", "edited", author)
        and now - last.time < PAUSE_SECONDS
        and now - last.begun < BURST_SECONDS
        and len(text) > len(last.text) * _KEPT_SHARE
    )
