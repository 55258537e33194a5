"""The database that holds runs, and its default: one SQLite file in the workspace."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from ..plan.errors import StorageError

Row: TypeAlias = dict[str, Any]

URL_VARIABLE = "PLANBOARD_DATABASE_URL"
_LOCKED_SECONDS = 20
_LARGE_LOG_BYTES = 1_000_000
_POLL_SECONDS = 0.05

Hear: TypeAlias = Callable[[float], list[str] | None]
"""Waits up to that many seconds for notices. None says that something has changed, but not what."""


def encode(value: object) -> str:
    """JSON that any database takes: half a surrogate pair is written as its escape."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace").decode()


def among(column: str, values: Sized) -> str:
    """SQL that tests for one of the values."""
    return f"{column} IN ({', '.join('?' * len(values))})" if values else "1 = 0"


class Execute(Protocol):
    def __call__(self, sql: str, values: Sequence[Any] = (), /) -> list[Row]:
        """Run one statement whose values are marked `?`."""


class Database(Protocol):
    """A database of runs. It raises every failure as a StorageError."""

    now: str
    """SQL for the database's own clock, in Unix seconds."""
    stored_size: str
    """SQL for the bytes that a column's value takes, with `{}` for the column."""
    unlocked: str
    """SQL that ends a SELECT, so that it locks its rows and passes over those that are locked."""

    def query(self, sql: str, values: Sequence[Any] = (), /) -> list[Row]: ...

    def transaction(self) -> AbstractContextManager[Execute]:
        """Once it has ended, its writes are synced to disk."""

    def setting_up(self) -> AbstractContextManager[None]:
        """Keeps other processes from making tables at the same time."""

    def announce(self, execute: Execute, notice: str) -> None:
        """Those who listen hear it once the transaction is committed."""

    def listening(self) -> AbstractContextManager[Hear]: ...

    def shrink(self) -> None:
        """Give back disk space that only a run under way needed, if that takes no waiting."""

    def reclaim(self, tables: Sequence[str]) -> None:
        """Give back the disk space of deleted rows, as far as that keeps runs waiting only briefly."""

    def size_elsewhere(self) -> int:
        """The bytes that it takes outside the workspace's folder."""


class Queue(Protocol):
    """The runs that are queued for workers."""

    def add(self, run_id: str) -> None:
        """Inside a transaction of the database, this is part of it."""

    def holds(self, run_id: str) -> bool: ...

    def has_workers(self) -> bool: ...


class SqliteDatabase:
    now = "((julianday('now') - 2440587.5) * 86400.0)"
    stored_size = "length(CAST({} AS BLOB))"
    unlocked = ""  # a transaction locks the whole file

    def __init__(self, path: Path) -> None:
        self._path = path
        # Writers of this process queue here: SQLite's own wait for a lock sleeps, and is not fair.
        self._writing = threading.Lock()
        self._reading = threading.Lock()
        with self._explained():
            self._writer = self._connect()
            self._reader = self._connect()
            self._writer.execute("PRAGMA synchronous = FULL")

    def query(self, sql: str, values: Sequence[Any] = (), /) -> list[Row]:
        with self._explained(), self._reading:
            return _rows(self._reader.execute(sql, values))

    @contextmanager
    def transaction(self) -> Iterator[Execute]:
        with self._explained(), self._writing, self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield lambda sql, values=(): _rows(self._writer.execute(sql, values))

    def setting_up(self) -> AbstractContextManager[None]:
        return nullcontext()  # any transaction keeps all others out

    def announce(self, execute: Execute, notice: str) -> None:
        """SQLite has no notices, but it counts commits."""

    @contextmanager
    def listening(self) -> Iterator[Hear]:
        seen = None

        def hear(seconds: float) -> list[str] | None:
            nonlocal seen
            time.sleep(min(seconds, _POLL_SECONDS))
            before, seen = seen, self.query("PRAGMA data_version")
            return [] if seen == before else None

        yield hear

    def shrink(self) -> None:
        """SQLite reuses its write-ahead log, but leaves it as long as it has ever been."""
        with suppress(OSError):
            if os.path.getsize(f"{self._path}-wal") > _LARGE_LOG_BYTES:
                self._empty_log(within=0)

    def reclaim(self, tables: Sequence[str]) -> None:
        """The file shrinks once it has taken in the log."""
        self._empty_log(within=1)

    def size_elsewhere(self) -> int:
        return 0

    def _empty_log(self, within: float) -> None:
        with suppress(sqlite3.Error), self._writing, closing(sqlite3.connect(self._path, timeout=within)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, timeout=_LOCKED_SECONDS, check_same_thread=False)
        deadline = time.monotonic() + _LOCKED_SECONDS
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            connection.execute("PRAGMA page_size = 2048")  # less is written at each step, and less left empty
            connection.execute("PRAGMA auto_vacuum = FULL")  # gives back the room of deleted runs
            while not _switch_to_wal(connection, deadline):
                time.sleep(0.01)
        connection.execute("PRAGMA secure_delete = FAST")
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                advice = "is locked by another program. Close that program, and try again"
            elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                advice = f"cannot be written ({error}). Free some disk space, and try again"
            elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                advice = (
                    "is damaged. Restore it from a backup, or move it away to start a new history; plans are not in it"
                )
            else:
                advice = f"cannot be used: {error}"
            raise StorageError(f"The run database {self._path} {advice}.") from error


def _switch_to_wal(connection: sqlite3.Connection, deadline: float) -> bool:
    """False if another process is making the database too: here SQLite does not wait for its lock."""
    try:
        connection.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
            raise
        return False
    return True


def _rows(cursor: sqlite3.Cursor) -> list[Row]:
    names = [column[0] for column in cursor.description or ()]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
