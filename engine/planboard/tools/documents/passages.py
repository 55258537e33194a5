"""Cutting a document into the passages that a search gives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...formats.documents.model import Content

PASSAGE_LENGTH = 1_000
TABLE_HEAD = re.compile(r"\|[^\n]*\n\|[-:| ]+(?:\n|\Z)")

_HEADING = re.compile(r"(#{1,6}) +(.*)")
_LONGEST_HEADING = 300
_BREAK = re.compile(rf"(^```.*?^```|^#{{1,6}} [^\n]{{0,{_LONGEST_HEADING}}}$)|\n[^\S\n]*\n", re.MULTILINE | re.DOTALL)


class Passage(NamedTuple):
    title: str
    """The headings that it stands under."""
    page: int | None
    text: str


def passages_of(content: Content) -> Iterator[Passage]:
    """Runs of whole paragraphs on one page. A heading with nothing under it is a passage itself."""
    headings: dict[int, str] = {}
    bare: Passage | None = None
    for page in content.pages:
        gathered = ""
        for block in _blocks(page.text):
            heading = _HEADING.fullmatch(block) if len(block) < _LONGEST_HEADING + 8 else None
            if gathered and (heading or len(gathered) + len(block) + 2 > PASSAGE_LENGTH):
                yield Passage(_title(headings), page.number, gathered)
                gathered = ""
            if not heading:
                gathered, bare = f"{gathered}\n\n{block}" if gathered else block, None
                continue
            level = len(heading[1])
            if bare and level <= max(headings):
                yield bare
            headings = {above: title for above, title in headings.items() if above < level}
            bare = Passage(_title(headings), page.number, heading[2])
            headings[level] = heading[2]
        if gathered:
            yield Passage(_title(headings), page.number, gathered)
    if bare:
        yield bare


def _title(headings: dict[int, str]) -> str:
    return " › ".join(headings.values())


def _blocks(text: str) -> Iterator[str]:
    """Headings, code blocks, paragraphs and tables. Each part of a long table repeats its header."""
    for paragraph in _BREAK.split(text):
        block = (paragraph or "").strip()
        head = TABLE_HEAD.match(block) if len(block) > PASSAGE_LENGTH else None
        if head and head.end() < PASSAGE_LENGTH * 0.7:
            yield from (head[0] + rows for rows in _cut(block[head.end() :], PASSAGE_LENGTH - head.end(), by_line=True))
        else:
            yield from _cut(block, PASSAGE_LENGTH, by_line=bool(head))


def _cut(block: str, length: int, *, by_line: bool) -> Iterator[str]:
    """Where a row or a sentence ends, if it can be."""
    start = 0
    while start < len(block):
        piece = block[start : start + length]
        if start + len(piece) < len(block):
            if not by_line or (end := piece.rfind("\n")) <= 0:
                end = max(map(piece.rfind, (". ", ".\n", "。", "？", "！")))
                end = next((at for at in (end, piece.rfind("\n")) if at > length // 3), piece.rfind(" "))
            piece = piece[: end + 1] or piece
        start += len(piece)
        if piece.strip():
            yield piece.strip()
