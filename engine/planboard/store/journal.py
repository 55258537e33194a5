"""Runs as stored: their setup, their numbered events, and the commands that wait for their owner."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

from ..plan.errors import InputError, StorageError
from ..plan.values import Json, as_text, quote
from .database import Database, Execute, Row, among, encode
from .event_rows import EventRows
from .file_store import FileStore, GivenFiles
from .leases import Lease, Leases
from .migrations import migrate
from .removal import remove_runs
from .saves import Save, hand_down, write_saves
from .turns import NewTurn, move_conversations
from .watcher import Topic, Watcher

UNCLAIMED_SECONDS = 5.0
"""How long a new run, or a command for a run at rest, may go without an owner before that counts as a crash."""

_SEARCHED_CHARACTERS = 1_000


@dataclass(frozen=True)
class Progress:
    """Where a run stands after some events, for lists of runs and for its next owner."""

    seq: int
    status: str
    waits: int
    commands_done: int


class EventBatch(NamedTuple):
    """Encoded events that are stored together."""

    events: str
    progress: Progress
    saves: Sequence[Save] = ()
    summary: dict[str, Json] | None = None
    """Set in the last batch, with which the run is given up."""


class Journal:
    def __init__(self, database: Database) -> None:
        migrate(database)
        self.database = database
        self.leases = Leases(database)
        self.watcher = Watcher(database, self.leases)
        self._events = EventRows(database)
        self.files = FileStore(database)
        self._columns = f"*, expires - {database.now} AS time_left"

    def create(
        self,
        run_id: str,
        setup: dict[str, Json],
        summary: dict[str, Json],
        events: list[Json],
        files: GivenFiles | None = None,
        turn: NewTurn | None = None,
        lease: Lease | None = None,
    ) -> bool:
        """False if there already is such a run. With `lease`, its first, this process is its owner from the start."""
        self.files.sweep()
        labels = [setup[name] for name in ("name", "origin", "parent", "fork_of", "batch")]
        with self.leases.claiming(lease) if lease else nullcontext(), self.database.transaction() as execute:
            if not execute(
                "INSERT INTO runs (id, created, name, origin, parent, fork_of, batch, status, summary, words, seq)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, 'queued', ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
                [run_id, time.time(), *labels, encode(summary), _words(run_id, summary), len(events)],
            ):
                if lease:
                    self.leases.drop(lease)
                return False
            if lease:
                self.leases.sign(execute, lease)
            execute("INSERT INTO run_setups VALUES (?, ?)", [run_id, encode(setup)])
            execute("INSERT INTO run_events VALUES (?, ?, ?)", [run_id, len(events), encode(events)])
            if setup["fork_of"]:
                # The update locks the original, so it is not pruned just as it gains a fork that needs it.
                original = setup["fork_of"]
                _found(original, execute("UPDATE runs SET seq = seq WHERE id = ? RETURNING id", [original]))
                hand_down(execute, original, run_id)
            if turn:
                turn.add(execute, run_id)
            if files:
                files.give(execute, run_id)
        return True

    def row(self, run_id: str) -> Row:
        if not run_id.isprintable():  # a database may refuse to look for it
            return _found(run_id, [])
        return _found(run_id, self.database.query(f"SELECT {self._columns} FROM runs WHERE id = ?", [run_id]))

    def rows(
        self,
        *,
        search: str = "",
        waiting: bool = False,
        status: str | None = None,
        abandoned: Sequence[str] = (),
        cases: bool = True,
        limit: int = 50,
        offset: int = 0,
        **equal: str | None,
    ) -> list[Row]:
        """Newest first. Each keyword names a column; None stands for any value.

        The `abandoned` runs count as interrupted, whatever their rows say.
        """
        tests = {f"{column} = ?": value for column, value in equal.items() if value is not None}
        words = [
            f"%{word.replace('!', '!!').replace('%', '!%').replace('_', '!_')}%" for word in _plain(search).split()
        ]
        kinds = ["waits > 0" if waiting else "1 = 1", "1 = 1" if cases else "origin != 'case'"]
        if status:
            kinds.append(f"(status = ? {'OR' if status == 'interrupted' else 'AND NOT'} {among('id', abandoned)})")
        where = " AND ".join([*tests, *["words LIKE ? ESCAPE '!'"] * len(words), *kinds])
        sql = f"SELECT {self._columns} FROM runs WHERE {where} ORDER BY created DESC LIMIT ? OFFSET ?"
        return self.database.query(
            sql, [*tests.values(), *words, *([status, *abandoned] if status else []), limit, offset]
        )

    def unsettled_rows(self) -> list[Row]:
        """The runs that are owed a driver: those under way, and those with a command that is not carried out."""
        tests = ("status IN ('queued', 'running')", "commands_sent > commands_done")
        return self.database.query(" UNION ".join(f"SELECT {self._columns} FROM runs WHERE {each}" for each in tests))

    def setup(self, run_id: str) -> Json:
        """Its text never changes, since events copy from it. So a renamed plan's name comes from the run's row."""
        sql = "SELECT body, name FROM run_setups JOIN runs ON id = run WHERE run = ?"
        row = _found(run_id, self.database.query(sql, [run_id]))
        return json.loads(row["body"]) | {"name": row["name"]}

    def events(self, run_id: str, after: int = 0) -> list[Json]:
        try:
            return self._events.read(run_id, after)
        except StorageError:
            self.row(run_id)  # it may have been deleted meanwhile
            raise

    def event(self, run_id: str, seq: int) -> list[Json]:
        """A list of that event alone, or of none."""
        return self._events.read_one(run_id, seq)

    def append(self, lease: Lease, events: str, progress: Progress, saves: Sequence[Save] = ()) -> None:
        """Store encoded events, synced to disk. Raises LeaseLost if the run has a newer owner."""
        events = self._events.pack(lease, progress.seq, events)
        with self._changing("progress", lease.run) as execute:
            self._append(execute, lease, events, progress)
            write_saves(execute, lease.run, saves)

    def release(
        self, lease: Lease, events: str, progress: Progress, summary: dict[str, Json], *, force: bool = False
    ) -> bool:
        """Store the last events and give the run up. Unless forced, do neither if a command has come in meanwhile."""
        events = self._events.pack(lease, progress.seq, events)
        with self._changing("progress", lease.run) as execute:
            if self.leases.renew(execute, lease)["commands_sent"] > progress.commands_done and not force:
                return False
            self._append(execute, lease, events, progress)
            # The plan may have been renamed since the owner read the run.
            summary = _named(summary, execute("SELECT name FROM runs WHERE id = ?", [lease.run])[0]["name"])
            self.leases.renew(execute, lease, owner=None, summary=encode(summary), words=_words(lease.run, summary))
            execute("DELETE FROM run_streams WHERE run = ?", [lease.run])
        self._events.forget(lease)
        return True

    def abandon(self, lease: Lease) -> None:
        """Give the run up as it is."""
        self._events.forget(lease)
        with self._changing("progress", lease.run) as execute:
            self.leases.renew(execute, lease, owner=None)

    def beat(self, lease: Lease, streams: dict[str, Json]) -> None:
        with self._changing("progress", lease.run) as execute:
            self.leases.renew(execute, lease)
            execute(
                "INSERT INTO run_streams VALUES (?, ?) ON CONFLICT (run) DO UPDATE SET body = excluded.body",
                [lease.run, encode(streams)],
            )

    def streams(self, run_id: str) -> dict[str, Json]:
        rows = self.database.query("SELECT body FROM run_streams WHERE run = ?", [run_id])
        return dict(json.loads(rows[0]["body"])) if rows else {}

    def add_command(self, run_id: str, command: Json, *, once: str | None, refused_when: tuple[str, ...]) -> bool:
        """False if the run has one of those statuses, or already has a command with that `once`."""
        with self._changing("commands", run_id) as execute:
            # The update locks the row, so that numbers have no gaps and the owner cannot leave in between.
            row = _found(
                run_id, execute("UPDATE runs SET seq = seq WHERE id = ? RETURNING status, commands_sent", [run_id])
            )
            number = row["commands_sent"] + 1
            insert = "INSERT INTO run_commands VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING number"
            if row["status"] in refused_when or not execute(insert, [run_id, number, once, encode(command)]):
                return False
            execute(
                "UPDATE runs SET commands_sent = ?,"
                f" expires = CASE WHEN owner IS NULL THEN {self.database.now} + ? ELSE expires END WHERE id = ?",
                [number, UNCLAIMED_SECONDS, run_id],
            )
        return True

    def commands(self, run_id: str, after: int) -> list[Json]:
        rows = self.database.query(
            "SELECT body FROM run_commands WHERE run = ? AND number > ? ORDER BY number", [run_id, after]
        )
        return [json.loads(row["body"]) for row in rows]

    def rename(self, old: str, new: str) -> None:
        """File a plan's runs and conversations under its new name, those under way too."""
        with self.database.transaction() as execute:
            move_conversations(execute, old, new)
            for row in execute("UPDATE runs SET name = ? WHERE name = ? RETURNING id, summary", [new, old]):
                run_id, summary = row["id"], _named(json.loads(row["summary"]), new)
                words = _words(run_id, summary)
                execute("UPDATE runs SET summary = ?, words = ? WHERE id = ?", [encode(summary), words, run_id])

    def delete(self, lease: Lease) -> None:
        with self._changing("progress", lease.run) as execute:
            self.leases.renew(execute, lease)
            remove_runs(execute, [lease.run])
        self.files.sweep()

    @contextmanager
    def _changing(self, topic: Topic, run_id: str) -> Iterator[Execute]:
        """A transaction that wakes those who watch the run."""
        with self.database.transaction() as execute:
            yield execute
            self.watcher.announce(execute, topic, run_id)
        self.watcher.tell(topic, run_id)

    def _append(self, execute: Execute, lease: Lease, events: str, progress: Progress) -> None:
        self.leases.renew(execute, lease, **vars(progress))
        if events:
            self._events.add(execute, lease, progress.seq, events)


class UnknownRun(InputError):
    pass


def _found(run_id: str, rows: list[Row]) -> Row:
    if not rows:
        raise UnknownRun(f"There is no run {quote(run_id)} in this workspace.")
    return rows[0]


def _named(summary: dict[str, Json], name: str) -> dict[str, Json]:
    """A plan with no title of its own goes by its name."""
    return summary | {"name": name, "title": name if summary["title"] == summary["name"] else summary["title"]}


def _words(run_id: str, summary: dict[str, Json]) -> str:
    texts = (summary[name] for name in ("name", "title", "inputs", "result", "error"))
    return _plain(" ".join([run_id, *(as_text(text)[:_SEARCHED_CHARACTERS] for text in texts if text)]))


def _plain(text: str) -> str:
    return text.casefold().replace("\0", " ").encode(errors="replace").decode()
