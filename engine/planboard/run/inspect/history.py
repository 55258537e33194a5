"""Reading stored runs. Nothing here takes a lease or writes.

A run whose process has died is *abandoned*. It reads as interrupted, through the very events that its next owner will
store first, so whoever follows it misses none and sees none twice.
"""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

from ...plan.chat import telling_inputs
from ...plan.files import with_file_names
from ...plan.values import Json, as_text
from ...store.choosing import open_database
from ...store.database import Queue, Row
from ...store.file_store import FileStore
from ...store.journal import UNCLAIMED_SECONDS, Journal, Progress
from ...store.leases import LEASE_SECONDS
from ...store.workspace import Workspace
from ...tools.context import Stream, Usage
from ..model.events import Event, Mark, RunEvent, RunStatus, StepEvent, read_events
from ..model.records import FINISHED, Run, RunSetup
from ..model.waits import OpenWait
from .held import HeldRun, HeldRuns

PROCESS_ENDED = "Its process ended before the run did. Resume it to go on."

_PREVIEW_CHARACTERS = 300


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
    inputs = telling_inputs(run.setup["plan"], run.setup["inputs"])
    return {
        "name": run.setup["name"],
        "title": as_text(run.setup["plan"].get("name") or run.setup["name"]),
        "inputs": {name: with_file_names(value)[:_PREVIEW_CHARACTERS] for name, value in inputs.items()},
        "result": with_file_names(run.result)[:_PREVIEW_CHARACTERS] if run.status == "done" else None,
        "error": run.error and run.error[:_PREVIEW_CHARACTERS],
        "started": run.state["started"],
        "ended": run.state["ended"],
        "usage": run.usage,
        "marks": run.marks,
    }


def progress_of(run: Run, waits: int | None = None) -> Progress:
    return Progress(run.seq, run.status, len(run.waits_at) if waits is None else waits, run.state["commands"])


class History:
    """Reads stored runs. The database opens at first use, so plans can be edited while it is locked or down."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._opening = threading.Lock()
        self._opened: tuple[Journal, Queue | None] | None = None
        self._held = HeldRuns()

    @property
    def journal(self) -> Journal:
        return self._open()[0]

    @property
    def files(self) -> FileStore:
        return self.journal.files

    @property
    def queue(self) -> Queue | None:
        return self._open()[1]

    def _open(self) -> tuple[Journal, Queue | None]:
        with self._opening:
            if self._opened is None:
                database, queue = open_database(self.workspace)
                self._opened = Journal(database), queue
            return self._opened

    @contextmanager
    def held(self, run_id: str) -> Iterator[HeldRun]:
        """The run as `load` gives it, at the cost of its new events. It stays held for as long as it is referred to."""
        with self._caught_up(row := self.journal.row(run_id)) as held:
            yield HeldRun(self.load(run_id)) if self._interruption(row, held.run) else held

    @contextmanager
    def _caught_up(self, row: Row) -> Iterator[HeldRun]:
        run_id = row["id"]
        # A rename changes the setup, and the id of a deleted run may be used again.
        held = self._held.get((run_id, row["created"], row["name"]), lambda: Run(run_id, self.setup(run_id)))
        with held.lock:
            if held.run.seq < row["seq"]:
                held.fold(read_events(run_id, self.journal.events(run_id, held.run.seq)))
            self._held.keep(held)
            yield held

    def load(self, run_id: str) -> Run:
        """A copy that is the caller's own, from all its events."""
        row, run = self.journal.row(run_id), self.read(run_id)
        for event in self._interruption(row, run):
            run.apply(event)
        return run

    def setup(self, run_id: str) -> RunSetup:
        return cast(RunSetup, self.journal.setup(run_id))

    def read(self, run_id: str) -> Run:
        """The run just as the journal has it."""
        run = Run(run_id, self.setup(run_id))
        for event in read_events(run_id, self.journal.events(run_id)):
            run.apply(event)
        return run

    def events(self, run_id: str, after: int = 0) -> list[Event]:
        row = self.journal.row(run_id)
        stored = read_events(run_id, self.journal.events(run_id, after)) if row["seq"] > after else []
        if not self.is_abandoned(row):
            return stored
        with self._caught_up(row) as held:
            return stored + [event for event in self._interruption(row, held.run) if event["seq"] > after]

    def has_events(self, run_id: str, after: int) -> bool:
        row = self.journal.row(run_id)
        return bool(row["seq"] > after) or (row["seq"] == after and self.is_abandoned(row))

    def streams(self, run_id: str) -> dict[str, Stream]:
        """The end of each running step's reply so far."""
        return self.journal.streams(run_id)

    def summary(self, run_id: str) -> RunSummary:
        row = self.journal.row(run_id)
        return _summary(row, self.is_abandoned(row))

    def is_active(self, run_id: str) -> bool:
        """Whether it will change with nobody doing anything more."""
        row = self.journal.row(run_id)
        if self.journal.leases.is_owned(row):
            return True
        if not _is_unsettled(row):
            return False
        if row["owner"] is None and _is_fresh(row):
            return True
        # Asked in this order, or a worker could take the run and end it between the two.
        return self._is_queued(run_id) or self.journal.row(run_id)["fence"] > row["fence"]

    def is_abandoned(self, row: Row) -> bool:
        """Whether the process that drove the run, or that stored it or a command for it, has died meanwhile."""
        if not _is_unsettled(row) or row["status"] in (*FINISHED, "interrupted"):
            return False
        if row["owner"] is None and (_is_fresh(row) or self._is_queued(row["id"])):
            return False
        if self.journal.leases.is_owned(row):
            return False
        # Its owner may have left in good order since the row was read, or a new one may have come.
        now = self.journal.row(row["id"])
        return all(now[column] == row[column] for column in ("seq", "fence", "owner"))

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
        cases: bool = True,
        limit: int = 50,
        offset: int = 0,
    ) -> list[RunSummary]:
        """Newest first. `search` looks for each of its words in the id, name, inputs, result and error."""
        abandoned = [row["id"] for row in self.journal.unsettled_rows() if self.is_abandoned(row)]
        rows = self.journal.rows(
            search=search,
            status=status,
            abandoned=abandoned,
            name=name,
            origin=origin,
            batch=batch,
            cases=cases,
            limit=limit,
            offset=offset,
        )
        return [_summary(row, row["id"] in abandoned) for row in rows]

    def waiting(self, run_id: str | None = None, limit: int = 100) -> list[OpenWait]:
        """What waits for a person: in one run, or in the newest `limit` runs that have any."""
        found = []
        for row in self.journal.rows(waiting=True, limit=limit) if run_id is None else [self.journal.row(run_id)]:
            with self._caught_up(row) as held:
                found += held.waits
        return found

    def _interruption(self, row: Row, run: Run) -> list[Event]:
        is_current = run.seq == row["seq"] and self.is_abandoned(row)
        return interruption(run, PROCESS_ENDED) if is_current else []

    def _is_queued(self, run_id: str) -> bool:
        return self.queue is not None and self.queue.holds(run_id)


def interruption(run: Run, reason: str) -> list[Event]:
    """The events that give up a run whose owner could not go on, and the steps that were in flight."""
    if run.status in FINISHED:
        return []
    running = (frame.key(record) for frame, record in run.walk() if record["status"] == "running")
    events: list[Event] = [
        StepEvent(seq=seq, at=run.changed_at, type="step", id=path, lap=lap, status="interrupted")
        for seq, (path, lap) in enumerate(running, run.seq + 1)
    ]
    seq = run.seq + len(events) + 1
    return [*events, RunEvent(seq=seq, at=run.changed_at, type="run", status="interrupted", error=reason)]


def _is_unsettled(row: Row) -> bool:
    return row["status"] in ("queued", "running", "interrupted") or row["commands_sent"] > row["commands_done"]


def _is_fresh(row: Row) -> bool:
    """Whether the run or its last command was stored just now. A clock that was set back does not prolong that."""
    is_new = row["status"] == "queued" and abs(time.time() - row["created"]) < UNCLAIMED_SECONDS
    return bool(is_new) or bool(row["commands_sent"] > row["commands_done"] and 0 < row["time_left"] <= LEASE_SECONDS)


def _summary(row: Row, is_abandoned: bool) -> RunSummary:
    columns = {name: row[name] for name in ("status", "created", "origin", "waits", "parent", "fork_of", "batch")}
    interrupted = {"status": "interrupted", "error": PROCESS_ENDED} if is_abandoned else {}
    return RunSummary(run=row["id"], **(columns | json.loads(row["summary"]) | interrupted))
