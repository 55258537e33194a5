"""A document's text, the limits on reading one, and the Markdown that all readers write."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ...plan.errors import InputError

DOCUMENT_BYTES = 50_000_000
UNPACKED_BYTES = 200_000_000
PAGES = 2_000
ROWS = 200_000

_LONGEST_STAMP = 40
"""A scanner may write its name, or the number, on each page."""

DAMAGED = "The file is damaged or incomplete. Save or download it again."
ENCRYPTED = "The file is encrypted. Save a copy without a password."
NEEDS_OCR = "Run it through OCR first."


@dataclass(frozen=True)
class Page:
    number: int | None
    """From 1. None in a format that has no pages."""
    text: str
    is_unread: bool = False
    """It shows something that cannot be read as text, such as a scan. A stamp on it may still be text."""


@dataclass(frozen=True)
class Content:
    pages: list[Page]
    gaps: list[str] = field(default_factory=list)
    """A sentence for each kind of thing that the text lacks."""

    @classmethod
    def of(cls, text: str, gaps: Iterable[str] = ()) -> "Content":
        return cls([Page(None, text.strip("\n").rstrip())], list(gaps))

    @property
    def markdown(self) -> str:
        """Whoever reads it, a model too, is told what it lacks."""
        blocks = []
        for page in self.pages:
            unread = ": its content is a picture, which was not read" * page.is_unread
            blocks += [f"[Page {page.number}{unread}]" if page.number else "", page.text]
        return "\n\n".join(filter(None, [*blocks, *(f"[{gap}]" for gap in self.gaps)]))


def paged(pages: list[Page]) -> Content:
    """Raises InputError if nothing but pictures is there."""
    unread = [page.number for page in pages if page.is_unread and page.number]
    stamps = {re.sub(r"\d", "", page.text) for page in pages if page.text}
    is_all_pictures = unread and not any(page.text for page in pages if not page.is_unread)
    if is_all_pictures and len(stamps) <= 1 and sum(map(len, stamps)) <= _LONGEST_STAMP:
        raise InputError(f"The file is scanned, or made of pictures: it has no text that can be read. {NEEDS_OCR}")
    if not unread:
        return Content(pages)
    subject = f"Pages {_ranges(unread)} are" if unread[1:] else f"Page {unread[0]} is"
    return Content(pages, [f"{subject} scanned or made of pictures, and could not be read."])


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])]
    named = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ", ".join(named[:20]) + " and more" * (len(named) > 20)


def refuse_size(size: int) -> None:
    if size > DOCUMENT_BYTES:
        raise InputError(f"The file is over the limit of {DOCUMENT_BYTES:,} bytes. Split it.")


def refuse_pages(count: int) -> None:
    if count > PAGES:
        raise InputError(f"The file has {count:,} pages, and the limit is {PAGES:,}. Split it.")


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Rows and columns that hold nothing are left out."""
    cells = [[_cell(text) for text in row] for row in rows]
    used = sorted({at for row in cells for at, text in enumerate(row) if text})
    lines = [[row[at] if at < len(row) else "" for at in used] for row in cells if any(row)]
    if not lines:
        return ""
    return "\n".join(f"| {' | '.join(line)} |" for line in [lines[0], ["---"] * len(used), *lines[1:]])


def _cell(text: str) -> str:
    return re.sub(r"[\r\n\v]\s*", "<br>", text.strip().replace("|", "\\|"))
