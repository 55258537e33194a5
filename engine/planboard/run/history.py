"""Reading stored runs. A run whose process has died is first marked as interrupted."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast

from ..plan.errors import InputError, StorageError
from ..plan.values import Json, as_text
from ..store.choosing import open_database
from ..store.database import Queue, Row
from ..store.journal import UNCLAIMED_SECONDS, Journal, Progress, UnknownRun, encode
from ..store.leases import Lease, LeaseLost
from ..store.workspace import Workspace
from ..tools.context import Stream, Usage
from .commands import OpenWait, open_waits
from .records import FINISHED, Event, Mark, Run, RunSetup, RunStatus

PROCESS_ENDED = "Its process ended before the run did. Resume it to go on."

_PREVIEW_CHARACTERS = 300
_ALL = 1_000_000


@dataclass(frozen=True)
class RunSummary:
    """A line in a list of runs. Inputs and result are cut short."""

    run: str
    status: RunStatus
    created: float
    name: str
    title: str
    origin: str
    inputs: dict[str, str]
    result: str | None
    error: str | None
    started: float | None
    ended: float | None
    usage: Usage | None
    marks: list[Mark]
    """Those of its steps, so that a list can show that a result rests on given values."""
    waits: int
    parent: str | None
    fork_of: str | None
    batch: str | None


def summary_of(run: Run) -> dict[str, Json]:
    return {
        "name": run.setup["name"],
        "title": as_text(run.setup["plan"].get("name") or run.setup["name"]),
        "inputs": {name: as_text(value)[:_PREVIEW_CHARACTERS] for name, value in run.setup["inputs"].items()},
        "result": as_text(run.result)[:_PREVIEW_CHARACTERS] if run.status == "done" else None,
        "error": run.error and run.error[:_PREVIEW_CHARACTERS],
        "started": run.state["started"],
        "ended": run.state["ended"],
        "usage": run.usage,
        "marks": sorted({mark for record in run.records.values() for mark in record["marks"]}),
    }


def progress_of(run: Run, waits: int | None = None) -> Progress:
    if waits is None:
        waits = sum(each.wait["kind"] != "plan" for each in open_waits(run))
    return Progress(run.seq, run.status, waits, run.state["commands"])


class History:
    """The database is opened at its first use, so that plans can be edited while it is locked, damaged or down."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._opening = threading.Lock()
        self._opened: tuple[Journal, Queue | None] | None = None

    @property
    def journal(self) -> Journal:
        return self._open()[0]

    @property
    def queue(self) -> Queue | None:
        return self._open()[1]

    def _open(self) -> tuple[Journal, Queue | None]:
        with self._opening:
            if self._opened is None:
                database, queue = open_database(self.workspace)
                self._opened = Journal(database), queue
            return self._opened

    def load(self, run_id: str) -> Run:
        self._mend(self.journal.row(run_id))
        return self.read(run_id)

    def read(self, run_id: str) -> Run:
        """The run just as the journal has it."""
        run = Run(run_id, cast(RunSetup, self.journal.setup(run_id)))
        for event in self.journal.events(run_id):
            run.apply(event)
        return run

    def events(self, run_id: str, after: int = 0) -> list[Event]:
        return self.journal.events(run_id, after) if self.has_events(run_id, after) else []

    def has_events(self, run_id: str, after: int) -> bool:
        return bool(self._mend(self.journal.row(run_id))["seq"] > after)

    def streams(self, run_id: str) -> dict[str, Stream]:
        """The end of each running step's reply so far."""
        return self.journal.streams(run_id)

    def summary(self, run_id: str) -> RunSummary:
        return _summary(self._mend(self.journal.row(run_id)))

    def is_active(self, run_id: str) -> bool:
        """Whether it will change with nobody doing anything more."""
        row = self._mend(self.journal.row(run_id))
        if self.journal.leases.is_owned(row):
            return True
        if row["status"] == "interrupted":
            # Asked in this order, or a worker could take the run and end it between the two.
            return self._is_queued(run_id) or self.journal.row(run_id)["seq"] > row["seq"]
        return _is_unsettled(row) and not (row["status"] in FINISHED and self._is_forsaken(row))

    def needs_driving(self, run_id: str) -> bool:
        return _is_unsettled(self.journal.row(run_id))

    def runs(
        self,
        *,
        search: str = "",
        status: str | None = None,
        name: str | None = None,
        origin: str | None = None,
        batch: str | None = None,
        parent: str | None = None,
        cases: bool = True,
        limit: int = 50,
        offset: int = 0,
    ) -> list[RunSummary]:
        """Newest first. `search` looks for each of its words in the id, name, inputs, result and error."""
        for unsettled in ("running", "queued"):
            for row in self.journal.rows(status=unsettled, limit=_ALL):
                self._mend(row)
        rows = self.journal.rows(
            search=search,
            status=status,
            name=name,
            origin=origin,
            batch=batch,
            parent=parent,
            cases=cases,
            limit=limit,
            offset=offset,
        )
        return [_summary(row) for row in rows]

    def waiting(self, run_id: str | None = None, limit: int = 100) -> list[OpenWait]:
        """What waits for a person: in a run and its inner runs, or in the newest `limit` runs that have any."""
        if run_id is None:
            runs = [self.read(row["id"]) for row in self.journal.rows(waiting=True, limit=limit)]
            return [each for run in runs for each in open_waits(run) if each.wait["kind"] != "plan"]
        run = self.load(run_id)
        found = [each for each in open_waits(run) if each.wait["kind"] != "plan"]
        for (step, _), record in run.records.items():
            for item, call in record["calls"].items() if record["status"] in ("running", "waiting") else ():
                if "inner_run" in call and not call.get("done"):
                    within = f"{step}.{item}/" if item else f"{step}/"
                    with suppress(UnknownRun):  # it is about to be made
                        found += [
                            replace(each, within=within + each.within) for each in self.waiting(call["inner_run"])
                        ]
        return found

    def delete(self, run_id: str) -> None:
        """Delete a run with its inner runs."""
        self.journal.row(run_id)
        if (lease := self.journal.leases.take(run_id)) is None:
            raise InputError(f"Run {run_id} is running. Stop it before you delete it.")
        try:
            for row in self.journal.rows(parent=run_id, limit=_ALL):
                self.delete(row["id"])
            self.drop_checkpoints(lease.left_thread)
            self.journal.delete(lease)
        finally:
            self.journal.leases.drop(lease)

    def take_over(self, lease: Lease) -> Run:
        """The run for its new owner, with whatever a dead owner checkpointed but did not get into the journal."""
        run = self.read(lease.run)
        missing = []
        if lease.left_thread:
            from .graph import checkpointed_events

            with self.journal.database.checkpoints() as saver:
                missing = [event for event in checkpointed_events(saver, lease.left_thread) if event["seq"] > run.seq]
        for event in missing:
            run.apply(event)
        self.journal.append(lease, encode(missing) if missing else None, progress_of(run))
        self.drop_checkpoints(lease.left_thread)
        return run

    def interrupt(self, lease: Lease, reason: str) -> None:
        """Give up a run whose owner could not go on. Steps that were in flight are pending again."""
        run = self.take_over(lease)
        changes: list[Event] = [
            {"type": "step", "id": key[0], "lap": key[1], "status": "pending"}
            for key, record in run.records.items()
            if record["status"] == "running"
        ]
        if run.is_stopping:
            changes.append({"type": "run", "status": "cancelled", "ended": time.time(), "pausing": False})
        elif run.status not in FINISHED:
            changes.append({"type": "run", "status": "interrupted", "error": reason})
        events = [{"seq": run.seq + number, "at": time.time(), **each} for number, each in enumerate(changes, 1)]
        for event in events:
            run.apply(event)
        self.journal.release(lease, encode(events) if events else "", progress_of(run), summary_of(run), force=True)

    def _mend(self, row: Row) -> Row:
        if row["owner"] is None:
            if not (_awaits_an_owner(row) and self._is_forsaken(row)):
                return row
        elif self.journal.leases.is_owned(row):
            return row
        if lease := self.journal.leases.take(row["id"]):
            try:
                # Its owner may have left in good order since the row was read.
                if _awaits_an_owner(self.journal.row(row["id"])) or lease.left_thread:
                    self.interrupt(lease, PROCESS_ENDED)
                else:
                    self.journal.abandon(lease)
            except LeaseLost:
                pass  # another process sees to it
            finally:
                self.journal.leases.drop(lease)
        return self.journal.row(row["id"])

    def drop_checkpoints(self, thread: str | None) -> None:
        """Nobody will read them again, so a failure here costs only room."""
        if thread:
            with suppress(StorageError), self.journal.database.checkpoints() as saver:
                saver.delete_thread(thread)

    def _is_forsaken(self, row: Row) -> bool:
        """Whether the process that stored a run, or a command for it, has died before it could have the run driven."""
        if time.time() - row["created"] < UNCLAIMED_SECONDS or row["time_left"] > 0:
            return False
        while not self._is_queued(row["id"]):
            if row["parent"] is None:
                return True
            row = self.journal.row(row["parent"])
            if self.journal.leases.is_owned(row):
                break
        return False

    def _is_queued(self, run_id: str) -> bool:
        return self.queue is not None and self.queue.holds(run_id)


def _is_unsettled(row: Row) -> bool:
    return row["status"] in ("queued", "running", "interrupted") or row["commands_sent"] > row["commands_done"]


def _awaits_an_owner(row: Row) -> bool:
    return _is_unsettled(row) and row["status"] not in (*FINISHED, "interrupted")


def _summary(row: Row) -> RunSummary:
    columns = {name: row[name] for name in ("status", "created", "origin", "waits", "parent", "fork_of", "batch")}
    return RunSummary(run=row["id"], **columns, **json.loads(row["summary"]))
