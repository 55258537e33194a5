"""The journal's tables, in SQL that both SQLite and PostgreSQL take. A released migration never changes."""

from collections.abc import Callable
from contextlib import suppress

from ..plan.errors import StorageError
from .database import Database, Execute
from .migration_2 import upgrade_runs

MIGRATIONS: list[list[str | Callable[[Execute], None]]] = [
    [
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY,
            created DOUBLE PRECISION NOT NULL,
            name TEXT NOT NULL,
            origin TEXT NOT NULL,
            parent TEXT,
            fork_of TEXT,
            batch TEXT,
            status TEXT NOT NULL,
            summary TEXT NOT NULL,
            words TEXT NOT NULL,
            waits INTEGER NOT NULL DEFAULT 0,
            seq INTEGER NOT NULL DEFAULT 0,
            commands_sent INTEGER NOT NULL DEFAULT 0,
            commands_done INTEGER NOT NULL DEFAULT 0,
            owner TEXT,
            fence INTEGER NOT NULL DEFAULT 0,
            expires DOUBLE PRECISION NOT NULL DEFAULT 0,
            thread TEXT
        )""",
        "CREATE INDEX runs_by_time ON runs (created)",
        "CREATE INDEX runs_by_name ON runs (name, created)",
        "CREATE INDEX runs_by_status ON runs (status, created)",
        "CREATE INDEX runs_by_origin ON runs (origin, created)",
        "CREATE INDEX runs_but_cases ON runs (created) WHERE origin != 'case'",
        "CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL",
        "CREATE INDEX runs_by_batch ON runs (batch, created) WHERE batch IS NOT NULL",
        "CREATE INDEX runs_that_wait ON runs (created) WHERE waits > 0",
        # Apart from `runs`, whose row is written again at every step.
        "CREATE TABLE run_setups (run TEXT PRIMARY KEY, body TEXT NOT NULL)",
        # `seq` is the number of a row's last event. See `event_rows`.
        "CREATE TABLE run_events (run TEXT NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, seq))",
        """CREATE TABLE run_commands (
            run TEXT NOT NULL, number INTEGER NOT NULL, once TEXT, body TEXT NOT NULL,
            PRIMARY KEY (run, number), UNIQUE (run, once)
        )""",
        "CREATE TABLE run_streams (run TEXT PRIMARY KEY, body TEXT NOT NULL)",
    ],
    [
        upgrade_runs,
        "ALTER TABLE runs DROP COLUMN thread",
        "CREATE INDEX runs_with_commands ON runs (id) WHERE commands_sent > commands_done",
    ],
    [
        # Apart from the bodies, as its rows are written to lock them.
        "CREATE TABLE files (id TEXT PRIMARY KEY, size INTEGER NOT NULL)",
        "CREATE TABLE file_bodies (file TEXT PRIMARY KEY, body BYTEA NOT NULL)",
        """CREATE TABLE file_holds (
            holder TEXT NOT NULL, file TEXT NOT NULL, expires DOUBLE PRECISION, PRIMARY KEY (holder, file)
        )""",
        "CREATE INDEX file_holds_by_file ON file_holds (file)",
        "CREATE INDEX file_holds_that_expire ON file_holds (expires) WHERE expires IS NOT NULL",
    ],
    [
        """CREATE TABLE conversations (
            id TEXT PRIMARY KEY,
            plan TEXT NOT NULL,
            owner TEXT NOT NULL,
            name TEXT NOT NULL,
            title TEXT NOT NULL,
            head TEXT,
            changes INTEGER NOT NULL,
            updated DOUBLE PRECISION NOT NULL,
            UNIQUE (plan, owner, name)
        )""",
        "CREATE INDEX conversations_by_time ON conversations (plan, owner, updated)",
        """CREATE TABLE turns (
            run TEXT PRIMARY KEY, conversation TEXT NOT NULL, parent TEXT NOT NULL, number INTEGER NOT NULL,
            message TEXT NOT NULL, remembered INTEGER
        )""",
        "CREATE INDEX turns_by_parent ON turns (conversation, parent, number)",
    ],
    [
        """CREATE TABLE run_saves (
            run TEXT NOT NULL, name TEXT NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (run, name, number)
        )""",
    ],
    ["CREATE INDEX runs_by_original ON runs (fork_of) WHERE fork_of IS NOT NULL"],
]


def migrate(database: Database) -> None:
    with suppress(StorageError):  # asked without a lock, so that runs can be read while another program holds it
        if len(database.query("SELECT number FROM run_migrations")) == len(MIGRATIONS):
            return
    with database.setting_up(), database.transaction() as execute:
        execute("CREATE TABLE IF NOT EXISTS run_migrations (number INTEGER PRIMARY KEY)")
        applied = len(execute("SELECT number FROM run_migrations"))
        if applied > len(MIGRATIONS):
            raise StorageError("The run database was written by a newer Planboard. Upgrade Planboard to open it.")
        for number, statements in enumerate(MIGRATIONS[applied:], applied + 1):
            for statement in statements:
                if callable(statement):
                    statement(execute)
                else:
                    execute(statement)
            execute("INSERT INTO run_migrations VALUES (?)", [number])
