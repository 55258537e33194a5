"""Runs in PostgreSQL, which many machines can share."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import procrastinate
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from ..plan.errors import InputError, StorageError
from .database import URL_VARIABLE, Execute, Hear, Row

_CONNECTIONS = 10
_OUTAGE_SECONDS = 20
_CHANNEL = "planboard"
_REWRITE_SECONDS = 2
_SETUP_LOCK = 0x706C616E
# A frozen process must not keep a run's row locked for longer than its lease lasts.
_TIMEOUTS = "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '15s'"


class PostgresDatabase:
    now = "extract(epoch FROM clock_timestamp())::float8"
    stored_size = "pg_column_size({})"
    unlocked = "FOR UPDATE SKIP LOCKED"

    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:
            # The library's message would repeat the password.
            raise InputError(f"{URL_VARIABLE} is not a URL like postgresql://user:password@host/database.") from None
        self.url = url
        self.connect_seconds = given.get("connect_timeout", 10)
        self._connecting: dict[str, Any] = {"autocommit": True, "connect_timeout": self.connect_seconds}
        self._open = threading.local()
        with self._explained():
            psycopg.connect(url, **self._connecting).close()  # the pool would wait, and then not say why
        self.pool = ConnectionPool(
            url,
            kwargs=self._connecting,
            min_size=1,
            max_size=_CONNECTIONS,
            timeout=_OUTAGE_SECONDS,
            # The pool doubles its pause between attempts until this time is up, and a long pause outlasts an outage.
            reconnect_timeout=4,
            configure=_configure,
            check=self._check,
            open=True,
        )

    def query(self, sql: str, values: Sequence[Any] = (), /) -> list[Row]:
        with self.connection() as connection:
            return _execute(connection, sql, values)

    @contextmanager
    def transaction(self) -> Iterator[Execute]:
        with self.connection() as connection, connection.transaction():
            yield partial(_execute, connection)

    @contextmanager
    def connection(self) -> Iterator[psycopg.Connection[Any]]:
        """Inside another use by the same thread it is the same connection, so that transactions nest."""
        if outer := getattr(self._open, "connection", None):
            yield outer
            return
        with self._explained(), self.pool.connection() as connection:
            self._open.connection = connection
            try:
                yield connection
            finally:
                self._open.connection = None

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        with self.connection():
            # Polled, because a session that waits for the lock would hold up CREATE INDEX CONCURRENTLY for ever.
            while not self.query("SELECT pg_try_advisory_lock(?) AS taken", [_SETUP_LOCK])[0]["taken"]:
                time.sleep(0.05)
            try:
                yield
            finally:
                self.query("SELECT pg_advisory_unlock(?)", [_SETUP_LOCK])

    def announce(self, execute: Execute, notice: str) -> None:
        execute("SELECT pg_notify(?, ?)", [_CHANNEL, notice])

    @contextmanager
    def listening(self) -> Iterator[Hear]:
        with self._explained(), psycopg.connect(self.url, **self._connecting) as connection:
            connection.execute(f"LISTEN {_CHANNEL}")
            yield lambda seconds: [each.payload for each in connection.notifies(timeout=seconds, stop_after=1)]

    def shrink(self) -> None:
        """The server's autovacuum sees to that."""

    def reclaim(self, tables: Sequence[str]) -> None:
        """Only a rewrite shrinks a table's file, and it locks the table. Where it is slow, the room is only reused."""
        with self.connection() as connection:
            for table in tables:
                began = time.monotonic()
                connection.execute(f"SET statement_timeout = '{_REWRITE_SECONDS}s'")
                try:
                    with suppress(psycopg.errors.QueryCanceled, psycopg.errors.DiskFull):
                        connection.execute(f"VACUUM FULL {table}")
                finally:
                    connection.execute("RESET statement_timeout")
                # Whoever has waited goes on before the next table is locked, so waits never add up to a lease's length.
                time.sleep(time.monotonic() - began)
                connection.execute(f"VACUUM (SKIP_LOCKED) {table}")

    def size_elsewhere(self) -> int:
        return int(self.query("SELECT pg_database_size(current_database()) AS size")[0]["size"])

    def _check(self, connection: psycopg.Connection[Any]) -> None:
        try:
            ConnectionPool.check_connection(connection)
        except psycopg.Error:
            self.pool.check()  # after a restart all are dead, and the pool would pause longer after each
            raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (psycopg.Error, procrastinate.exceptions.ConnectorException) as error:
            reason = str(error.__cause__ or error).partition("\n")[0].rstrip(".")
            raise StorageError(f"The database at {URL_VARIABLE} cannot be used: {reason}.") from error


def _configure(connection: psycopg.Connection[Any]) -> None:
    connection.execute(_TIMEOUTS)


def _execute(connection: psycopg.Connection[Any], sql: str, values: Sequence[Any] = ()) -> list[Row]:
    with connection.cursor(row_factory=dict_row) as cursor:
        cursor.execute(sql.replace("%", "%%").replace("?", "%s"), values)
        return cursor.fetchall() if cursor.description else []
