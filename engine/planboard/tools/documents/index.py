"""The index of a set of documents: SQLite's BM25 over their passages, and each passage's embedding.

Several processes may share one. A file is replaced whole in one transaction, with the stamp that it had before it was
read, so whichever process writes last, the next look at the folder finds what is stale. Every method blocks.
"""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ...formats.documents.model import Content
from .passages import Passage, passages_of
from .terms import indexed_terms, match_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

FORMAT = 1
"""Part of the index file's name. Raise it when the tables, the readers or the terms change what is stored."""
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (
    name TEXT PRIMARY KEY, stamp TEXT, digest TEXT, error TEXT, gaps TEXT, pages INTEGER, passages INTEGER);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT, digest BLOB, title TEXT, page INTEGER, text TEXT);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file, digest);
CREATE INDEX IF NOT EXISTS passages_by_digest ON passages (digest);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(words, tokenize='porter unicode61');
CREATE TABLE IF NOT EXISTS vectors (model TEXT, digest BLOB, vector BLOB, UNIQUE (digest, model));
COMMIT;
"""
_CANDIDATES = 200


@dataclass(frozen=True)
class FileState:
    name: str
    """As a passage's source names it."""
    stamp: str = ""
    """Changes when the file does."""
    digest: str = ""
    error: str | None = None
    """Why none of it is searched."""
    gaps: list[str] = field(default_factory=list)
    pages: int | None = None
    passages: int = 0


class FoundPassage(NamedTuple):
    source: str
    title: str
    page: int | None
    text: str

    @property
    def whole_text(self) -> str:
        """With its headings, which may be what was found."""
        return _embedded_text(self.title, self.text)


class Meaning(NamedTuple):
    """A query's embedding, of length 1."""

    model: str
    vector: Vectors
    least: float
    """The similarity below which a passage is not found by meaning."""


class Index:
    def __init__(self, path: Path | None = None) -> None:
        """With no path it is kept in memory."""
        self._lock = threading.Lock()
        self._database = sqlite3.connect(path or ":memory:", timeout=120, isolation_level=None, check_same_thread=False)
        if not self._database.execute("SELECT 1 FROM sqlite_master WHERE name = 'vectors'").fetchone():
            self._database.executescript(_SCHEMA)
        self._loaded: tuple[object, list[int], Vectors] | None = None

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            self._database.execute(f"BEGIN {kind}")
            yield self._database

    def states(self) -> dict[str, FileState]:
        with self._transaction() as database:
            rows = database.execute("SELECT * FROM files ORDER BY name").fetchall()
        return {row[0]: FileState(row[0], row[1], row[2], row[3], json.loads(row[4]), *row[5:]) for row in rows}

    def put(self, files: Iterable[tuple[FileState, Content | None]]) -> None:
        """Each file takes the place of what the index held of it."""
        prepared = [(state, content, _rows(state.name, content) if content else []) for state, content in files]
        with self._transaction("IMMEDIATE") as database:
            replaced = [digest for state, _, _ in prepared for digest in _delete(database, state.name)]
            for state, content, rows in prepared:
                gaps, pages = (content.gaps, content.pages[-1].number) if content else ([], None)
                values = (state.name, state.stamp, state.digest, state.error, json.dumps(gaps), pages, len(rows))
                database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", values)
                for passage, digest, terms in rows:
                    values_of_passage = (state.name, digest, *passage)
                    added = database.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", values_of_passage)
                    database.execute("INSERT INTO terms (rowid, words) VALUES (?, ?)", (added.lastrowid, terms))
            _drop_vectors(database, replaced)

    def restamp(self, states: Iterable[FileState]) -> None:
        """For files that were touched, and hold what they held."""
        with self._transaction("IMMEDIATE") as database:
            rows = ((each.stamp, each.name, each.digest) for each in states)
            database.executemany("UPDATE files SET stamp = ? WHERE name = ? AND digest = ?", rows)

    def remove(self, names: Iterable[str]) -> None:
        with self._transaction("IMMEDIATE") as database:
            _drop_vectors(database, [digest for name in names for digest in _delete(database, name)])

    def unembedded(self, model: str) -> list[bytes]:
        """The digests of the passages that this model has not embedded."""
        select = "SELECT DISTINCT digest FROM passages EXCEPT SELECT digest FROM vectors WHERE model = ?"
        with self._transaction() as database:
            return [digest for (digest,) in database.execute(select, (model,))]

    def texts_to_embed(self, model: str, digests: Sequence[bytes]) -> dict[bytes, str]:
        """Without those that another process has embedded or removed meanwhile."""
        select = (
            "SELECT title, text FROM passages WHERE digest = ?1 "
            "AND NOT EXISTS (SELECT 1 FROM vectors WHERE digest = ?1 AND model = ?2)"
        )
        with self._transaction() as database:
            found = {digest: database.execute(select, (digest, model)).fetchone() for digest in digests}
        return {digest: _embedded_text(*row) for digest, row in found.items() if row}

    def add_vectors(self, model: str, vectors: Iterable[tuple[bytes, bytes]]) -> None:
        """Another model's vector for a passage goes, so that trying models does not fill the disk."""
        with self._transaction("IMMEDIATE") as database:
            for digest, vector in vectors:
                database.execute("DELETE FROM vectors WHERE digest = ?", (digest,))
                database.execute("INSERT INTO vectors VALUES (?, ?, ?)", (model, digest, vector))

    def search(self, query: str, limit: int, meaning: Meaning | None = None) -> list[FoundPassage]:
        """The best first. Equal passages are in the order of their files, whenever those were indexed."""
        by_keyword = (
            "SELECT passages.id, -rank FROM terms JOIN passages ON passages.id = terms.rowid "
            "WHERE terms MATCH ? ORDER BY rank, file, id LIMIT ?"
        )
        match = match_of(query)
        with self._transaction() as database:
            scores = dict(database.execute(by_keyword, (match, _CANDIDATES if meaning else limit))) if match else {}
            if meaning:
                scores = _combined(scores, *self._vectors(database, meaning.model), meaning)
            select = "SELECT file, title, page, text FROM passages WHERE id = ?"
            best = sorted(scores, key=lambda passage: -scores[passage])[:limit]
            return [FoundPassage(*database.execute(select, (passage,)).fetchone()) for passage in best]

    def _vectors(self, database: sqlite3.Connection, model: str) -> tuple[list[int], Vectors]:
        """They stay in memory until any process writes to the index."""
        import numpy as np

        version = (model, database.execute("PRAGMA data_version").fetchone(), database.total_changes)
        if self._loaded is None or self._loaded[0] != version:
            select = "SELECT id, vector FROM passages JOIN vectors USING (digest) WHERE model = ? ORDER BY id"
            rows = database.execute(select, (model,)).fetchall()
            flat = np.frombuffer(b"".join(vector for _, vector in rows), np.float32)
            self._loaded = version, [passage for passage, _ in rows], flat.reshape(len(rows), -1) if rows else flat
        return self._loaded[1:]


def _combined(by_keyword: dict[int, float], passages: list[int], vectors: Vectors, query: Meaning) -> dict[int, float]:
    """The sum of two scores from 0 to 1. Ranks alone would bury the one passage that holds a rare code."""
    best = max(by_keyword.values(), default=0.0) or 1.0
    scores = {passage: score / best for passage, score in by_keyword.items()}
    if not passages:
        return scores
    similar = vectors @ query.vector
    usual, most = float(similar.mean()), float(similar.max())
    for at in (-similar).argsort(kind="stable")[:_CANDIDATES]:
        if similar[at] > query.least:
            share = max(0.0, float(similar[at]) - usual) / (most - usual) if most > usual else 1.0
            scores[passages[at]] = scores.get(passages[at], 0.0) + 0.99 * share  # a tie goes to the exact words
    return scores


def _rows(name: str, content: Content) -> list[tuple[Passage, bytes, str]]:
    stem = PurePosixPath(name).stem
    return [
        (
            passage,
            hashlib.sha256(_embedded_text(passage.title, passage.text).encode()).digest()[:16],
            indexed_terms(f"{stem}\n\n{passage.title}\n\n{passage.text}"),
        )
        for passage in passages_of(content)
    ]


def _embedded_text(title: str, text: str) -> str:
    return f"{title}\n{text}" if title else text


def _delete(database: sqlite3.Connection, name: str) -> list[bytes]:
    """The digests of the passages that the file had."""
    digests = [digest for (digest,) in database.execute("SELECT digest FROM passages WHERE file = ?", (name,))]
    if digests:
        database.execute("DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", (name,))
        database.execute("DELETE FROM passages WHERE file = ?", (name,))
    database.execute("DELETE FROM files WHERE name = ?", (name,))
    return digests


def _drop_vectors(database: sqlite3.Connection, digests: list[bytes]) -> None:
    """A passage that is still there, in this file or another, keeps its vector."""
    unused = "DELETE FROM vectors WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM passages WHERE digest = ?1)"
    database.executemany(unused, ((digest,) for digest in digests))
