"""Drives one run while this process holds its lease: stores what happens, starts jobs and takes commands."""

import queue
import time
from concurrent.futures import Future
from typing import Any

from ..plan.structure import Structure
from ..store.journal import Progress, UnknownRun, encode
from ..store.leases import LEASE_SECONDS, Lease
from ..tools import loop
from ..tools.toolbox import Toolbox
from .conductor import Conductor
from .history import History, progress_of, summary_of
from .ledger import InnerPlans, Job, Ledger
from .records import FINISHED
from .reuse import Reuse
from .scope import Scope

_POLL_SECONDS = 0.08
_STREAMED_CHARACTERS = 4_000
_JOURNAL_LAG_SECONDS = 0.015
_JOURNAL_LAG_CHARACTERS = 8_000


class Driver:
    """Events go to a checkpoint before the jobs that follow from them start, and then to the journal."""

    def __init__(
        self, history: History, toolbox: Toolbox, inner_plans: InnerPlans, lease: Lease, structure: Structure | None
    ) -> None:
        self._history = history
        self._journal = history.journal
        self._toolbox = toolbox
        self._inner_plans = inner_plans
        self._lease = lease
        self._structure = structure
        self._inbox: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._flying: dict[Job, Future[Any]] = {}
        self._ahead: tuple[str, Progress] | None = None
        """The events that the checkpoint has and the journal lacks, and where they leave the run."""
        self._journaled_at = 0.0
        self._streams: dict[str, dict[str, str]] = {}
        self._next_poll = 0.0
        self._next_beat = time.monotonic() + LEASE_SECONDS / 5
        self._cancelled = False

    def poke(self) -> None:
        """A command has been stored. Any thread may call this."""
        self._inbox.put(None)

    def cancel(self) -> None:
        """Stop the run, but only as long as this driver owns it. Any thread may call this."""
        self._cancelled = True
        self.poke()

    def drive(self) -> list[str]:
        """Go on until nothing more can run. Gives the waiting inner runs that a Stop has left behind."""
        from .graph import run_graph

        if not self._prepare():
            self._journal.abandon(self._lease)
            return []
        try:
            while True:
                with self._journal.database.checkpoints() as saver:
                    run_graph(saver, self._lease.thread, self._work)
                    self._flush()
                    saver.delete_thread(self._lease.thread)
                if not (self._flying or self._ledger.jobs or self._ledger.events) and self._rest():
                    return self._conductor.inner_runs_left
        finally:
            self._cancel_jobs()

    def _prepare(self) -> bool:
        row = self._journal.row(self._lease.run)
        if row["status"] in FINISHED and row["commands_sent"] == row["commands_done"]:
            return False
        run = self._history.take_over(self._lease)
        structure = self._structure or Structure.of(run.setup["plan"], self._toolbox.catalog())
        self._ledger = Ledger(run, structure, Scope(structure, run.setup["inputs"]), self._toolbox, self._inner_plans)
        self._conductor = Conductor(self._ledger, self._reuse())
        self._conductor.begin()
        self._take_commands()
        return True

    def _reuse(self) -> Reuse | None:
        original = self._ledger.run.setup["fork_of"]
        try:
            return Reuse(self._ledger, self._history.read(original)) if original else None
        except UnknownRun:
            return None

    def _work(self) -> str | None:
        """Wait for events, and give all that the journal lacks. None if there will be no more."""
        ledger = self._ledger
        while not ledger.events:
            if not self._journal_may_lag():
                self._flush()
            self._start_jobs()
            if not self._flying:
                return None
            self._listen()
        batch, ledger.events = encode(ledger.events), []
        if self._ahead:
            batch = f"{self._ahead[0][:-1]},{batch[1:]}"
        self._ahead = batch, progress_of(ledger.run, len(ledger.open_waits))
        return batch

    def _journal_may_lag(self) -> bool:
        """Quick steps share a write. The last one renewed the lease just now, so the run can have no other owner."""
        is_small = self._ahead is None or len(self._ahead[0]) < _JOURNAL_LAG_CHARACTERS
        # By the wall clock, as the monotonic one stands still while a machine sleeps.
        return is_small and 0 <= time.time() - self._journaled_at < _JOURNAL_LAG_SECONDS

    def _flush(self) -> None:
        if self._ahead:
            self._journaled_at = time.time()
            self._journal.append(self._lease, *self._ahead)
            self._ahead = None

    def _start_jobs(self) -> None:
        jobs, self._ledger.jobs = self._ledger.jobs, []
        for job in jobs:
            self._flying[job] = loop.submit(job.work())
            self._flying[job].add_done_callback(lambda _, job=job: self._inbox.put(job))  # type: ignore[misc]

    def _listen(self) -> None:
        try:
            arrived = [self._inbox.get(timeout=_JOURNAL_LAG_SECONDS if self._ahead else _POLL_SECONDS)]
        except queue.Empty:
            arrived = []
        arrived += [self._inbox.get() for _ in range(self._inbox.qsize())]
        for job in arrived:
            if job in self._flying:
                job.then(self._flying.pop(job).result())
                self._conductor.advance()
        if None in arrived or time.monotonic() >= self._next_poll:
            self._take_commands()
            self._beat()

    def _take_commands(self) -> None:
        self._next_poll = time.monotonic() + _POLL_SECONDS
        for command in self._journal.commands(self._lease.run, self._ledger.run.state["commands"]):
            if self._conductor.busy and command["do"] != "stop":
                break
            self._conductor.obey(command)
        if self._cancelled and not self._conductor.stopped:
            self._conductor.stop()
        if self._conductor.stopped:
            self._cancel_jobs()

    def _beat(self) -> None:
        streams = {
            step: {kind: str(text)[-_STREAMED_CHARACTERS:] for kind, text in stream.items()}
            for step, stream in self._ledger.streams.copy().items()
        }
        if streams != self._streams or time.monotonic() >= self._next_beat:
            self._journal.beat(self._lease, streams)
            self._streams, self._next_beat = streams, time.monotonic() + LEASE_SECONDS / 5

    def _cancel_jobs(self) -> None:
        while self._flying:
            self._flying.popitem()[1].cancel()

    def _rest(self) -> bool:
        """Give the run up, unless a command has come that must be carried out first."""
        self._journal.database.shrink()
        run = self._ledger.run
        running = run.state.copy()
        event = {"seq": run.seq + 1, "at": time.time(), "type": "run", **self._conductor.rest()}
        run.apply(event)
        if self._journal.release(self._lease, encode([event]), progress_of(run), summary_of(run)):
            return True
        run.state, run.seq = running, run.seq - 1
        self._take_commands()
        return False
