"""Measuring and removing runs by the thousand, in statements short enough that runs under way hardly notice."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .database import Database, Execute, Row, among
from .file_store import release
from .leases import Leases
from .turns import remove_turn

RUN_TABLES = ("run_setups", "run_events", "run_commands", "run_streams", "run_saves")
ALL_TABLES = ("runs", *RUN_TABLES, "turns", "conversations", "files", "file_bodies", "file_holds")

_AT_ONCE = 200
_ROW_BYTES, _RUN_BYTES = 60, 400
"""About what keys and indexes add to a row of a run's tables, and to its row in `runs`."""


class RunStamp(NamedTuple):
    """It changes with anything that happens to a run: an event, a command or a new owner."""

    id: str
    created: float
    seq: int
    commands_sent: int
    fence: int

    @classmethod
    def of(cls, row: Row) -> "RunStamp":
        return cls(*(row[name] for name in cls._fields))


class RunGroup(NamedTuple):
    """Runs that go together or not at all."""

    runs: tuple[RunStamp, ...]
    conversation: tuple[str, int] | None = None
    """The id and the count of changes of the conversation whose turns they are."""


def all_runs(database: Database) -> list[Row]:
    columns = "id, created, name, parent, fork_of, batch, status, summary, waits, seq, commands_sent, commands_done"
    sql = f"SELECT {columns}, owner, fence, expires - {database.now} AS time_left FROM runs WHERE id > ? ORDER BY id"
    rows: list[Row] = []
    while page := database.query(f"{sql} LIMIT {_AT_ONCE}", [rows[-1]["id"] if rows else ""]):
        rows += page
    return rows


def run_sizes(database: Database, run_ids: Sequence[str]) -> Counter[str]:
    """About how many bytes each takes, without its files."""
    size, sizes = database.stored_size.format, Counter[str]()
    for start in range(0, len(run_ids), _AT_ONCE):
        part = run_ids[start : start + _AT_ONCE]
        own, body = f"{size('summary')} + {size('words')} + {_RUN_BYTES}", f"sum({size('body')} + {_ROW_BYTES})"
        for sql in (
            f"SELECT id AS run, {own} AS size FROM runs WHERE {among('id', part)}",
            *(f"SELECT run, {body} AS size FROM {each} WHERE {among('run', part)} GROUP BY run" for each in RUN_TABLES),
        ):
            sizes.update({row["run"]: row["size"] for row in database.query(sql, part)})
    return sizes


def remove_unchanged(database: Database, groups: Sequence[RunGroup]) -> list[RunGroup]:
    """In one transaction. Gives the groups that stay: those that have changed, and those that a fork still needs."""
    ids, leases = sorted(run.id for group in groups for run in group.runs), Leases(database)
    with database.transaction() as execute:
        # The update locks the rows, so no command or owner can come between this look and the removal.
        columns = f"{', '.join(RunStamp._fields)}, owner, expires - {database.now} AS time_left"
        rows = execute(f"UPDATE runs SET seq = seq WHERE {among('id', ids)} RETURNING {columns}", ids)
        at_rest = {RunStamp.of(row) for row in rows if not leases.is_owned(row)}
        going = [each for each in groups if at_rest.issuperset(each.runs) and _is_unchanged(execute, each.conversation)]
        forks = execute(f"SELECT id, fork_of FROM runs WHERE {among('fork_of', ids)} AND status != 'done'", ids)
        while True:
            gone = {run.id for group in going for run in group.runs}
            if not (needed := gone & {fork["fork_of"] for fork in forks if fork["id"] not in gone}):
                break
            going = [group for group in going if needed.isdisjoint(run.id for run in group.runs)]
        for conversation, _ in filter(None, (group.conversation for group in going)):
            execute("DELETE FROM turns WHERE conversation = ?", [conversation])
            execute("DELETE FROM conversations WHERE id = ?", [conversation])
        if gone:
            remove_runs(execute, list(gone))
    return [group for group in groups if group.runs[0].id not in gone]


def remove_runs(execute: Execute, run_ids: Sequence[str]) -> None:
    execute(f"DELETE FROM runs WHERE {among('id', run_ids)}", run_ids)
    for table in RUN_TABLES:
        execute(f"DELETE FROM {table} WHERE {among('run', run_ids)}", run_ids)
    for turn in execute(f"SELECT run FROM turns WHERE {among('run', run_ids)}", run_ids):
        remove_turn(execute, turn["run"])
    release(execute, *run_ids)


def _is_unchanged(execute: Execute, conversation: tuple[str, int] | None) -> bool:
    """It locks the conversation, so no message can come in meanwhile."""
    lock = "UPDATE conversations SET changes = changes WHERE id = ? AND changes = ? RETURNING id"
    return conversation is None or bool(execute(lock, conversation))
