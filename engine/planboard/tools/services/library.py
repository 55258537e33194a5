"""Keyword search over the text and Markdown files in a workspace's `docs/`, with SQLite's BM25."""

import re
import sqlite3
import threading
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ...plan.errors import StepError
from ...store.tables.common import Settings
from .service import Service

_SUFFIXES = (".md", ".markdown", ".txt", ".rst")
TOTAL_BYTES = 50_000_000
PASSAGE_LENGTH = 1_000
QUERY_TERMS = 200

_UNSPACED = "ぁ-ヿ㐀-鿿가-힯"
_TERM = re.compile(rf"([{_UNSPACED}]+)|[^\W_{_UNSPACED}]+")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a about an and any are as at be but by can could did do does for from get had has have how i if in is it its "
        "me much my of on or our s should so t that the their there they this to was we were what when where which who "
        "why will with would you your 什么 怎么 如何 是什 可以 请问 多少",
    )
)


class Library(Service):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._folder = settings.root / "docs"
        self._lock = threading.Lock()
        self._stamp: object = None

    @cached_property
    def _index(self) -> sqlite3.Connection:
        index = sqlite3.connect(":memory:", check_same_thread=False)
        index.execute(
            "CREATE VIRTUAL TABLE passages USING fts5"
            "(terms, title UNINDEXED, source UNINDEXED, text UNINDEXED, tokenize='porter unicode61')"
        )
        return index

    def find(self, query: str, limit: int) -> list[tuple[str, str, str]]:
        """The title, source and text of the passages that best match."""
        every = list(dict.fromkeys(_terms(query)))
        terms = ([term for term in every if term not in _STOP_WORDS] or every)[:QUERY_TERMS]
        # The star lets a lone Chinese character find the pairs that it starts.
        match = " OR ".join(f'"{term}"' + "*" * (len(term) == 1 and not term.isascii()) for term in terms)
        with self._lock:
            self._refresh()
            select = "SELECT title, source, text FROM passages WHERE terms MATCH ? ORDER BY rank, rowid LIMIT ?"
            return self._index.execute(select, (match, limit)).fetchall() if terms else []

    def _refresh(self) -> None:
        names = document_names(self._folder)
        stamp = [(name, (stat := (self._folder / name).stat()).st_mtime_ns, stat.st_size) for name in names]
        if not names:
            raise StepError("There is nothing to retrieve from: put .md or .txt files in the workspace's docs folder.")
        if sum(size for _, _, size in stamp) > TOTAL_BYTES:
            raise StepError(f"The workspace's docs folder holds more than {TOTAL_BYTES // 10**6} MB of text.")
        if stamp != self._stamp:
            rows = (
                (" ".join(_terms(f"{name.stem} {title} {text}")), title, f"docs/{name.as_posix()}", text)
                for name in names
                for title, text in _passages(self._read(name))
            )
            with self._index:
                self._index.execute("DELETE FROM passages")
                self._index.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", rows)
            self._stamp = stamp

    def _read(self, name: Path) -> str:
        try:
            text = (self._folder / name).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        except OSError as error:
            raise StepError(f"docs/{name.as_posix()} cannot be read: {error.strerror}.") from error
        if "\0" in text:
            raise StepError(f"docs/{name.as_posix()} is not UTF-8 text: save it as UTF-8.")
        return text


def document_names(folder: Path) -> list[Path]:
    """The files that are searched, by their paths inside the folder."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [name for name in names if name.suffix.lower() in _SUFFIXES and "/." not in f"/{name.as_posix()}"]


def _terms(text: str) -> Iterator[str]:
    """Words, and in scripts without spaces each pair of neighbouring characters."""
    for match in _TERM.finditer(unicodedata.normalize("NFKC", text).casefold()):
        run = match[1]
        yield from (run[at : at + 2] for at in range(max(1, len(run) - 1))) if run else [match[0]]


def _passages(text: str) -> Iterator[tuple[str, str]]:
    """Runs of whole paragraphs, each with the headings that it stands under."""
    headings: dict[int, str] = {}
    gathered = ""
    for block in _blocks(text):
        heading = re.fullmatch(r"(#{1,6}) +(.*)", block)
        if gathered and (heading or len(gathered) + len(block) + 2 > PASSAGE_LENGTH):
            yield " › ".join(headings.values()), gathered
            gathered = ""
        if heading:
            level = len(heading[1])
            headings = {above: title for above, title in headings.items() if above < level} | {level: heading[2]}
        else:
            gathered = f"{gathered}\n\n{block}" if gathered else block
    if gathered:
        yield " › ".join(headings.values()), gathered


def _blocks(text: str) -> Iterator[str]:
    """Headings, code blocks and paragraphs. A long one is cut where a sentence ends, if it can be."""
    for paragraph in re.split(r"(^```.*?^```|^#{1,6} [^\n]*)|\n[^\S\n]*\n", text, flags=re.MULTILINE | re.DOTALL):
        block, start = (paragraph or "").strip(), 0
        while start < len(block):
            piece = block[start : start + PASSAGE_LENGTH]
            if start + len(piece) < len(block):
                end = max(map(piece.rfind, (". ", "。", "\n", "？", "！")))
                piece = piece[: (end if end > PASSAGE_LENGTH // 3 else piece.rfind(" ")) + 1] or piece
            start += len(piece)
            yield piece.strip()
