"""Drives one run while this process holds its lease: stores what happens, starts jobs and takes commands."""

import time
from functools import partial

from ...plan.structure import Structure
from ...plan.values import Json
from ...store.database import encode
from ...store.journal import EventBatch, UnknownRun
from ...store.leases import LEASE_SECONDS, Lease
from ...store.saves import read_saves
from ...tools.services.tracing import tracing
from ...tools.toolbox import Toolbox
from ..core.context import RunContext
from ..core.machine import Machine
from ..core.recorder import Recorder
from ..core.saves import Saves
from ..inspect.history import History, progress_of, summary_of
from ..model.commands import Command, read_command
from ..model.events import RunEvent
from ..model.records import FINISHED, Run
from .inner_plans import InnerPlans
from .jobs import Jobs

_POLL_SECONDS = 0.08
_STREAMED_CHARACTERS = 4_000
_STREAMED_REPLY = 60_000
"""A conversation shows its reply from the start, as it streams."""
_SHOWN_WITHIN_SECONDS = 0.02
"""How long the events of steps that have no effects may gather before they are stored, and so seen."""


class Driver:
    """Drives one run.

    No job with effects starts, and nothing follows from one, until the events before it are on disk.
    """

    def __init__(self, history: History, toolbox: Toolbox, lease: Lease, structure: Structure | None) -> None:
        self._history = history
        self._journal = history.journal
        self._toolbox = toolbox
        self._lease = lease
        self._structure = structure
        self._jobs = Jobs()
        self._commit_by = 0.0
        self._streams: dict[str, Json] = {}
        self._next_poll = 0.0
        self._next_beat = time.monotonic() + LEASE_SECONDS / 5

    def poke(self) -> None:
        """A command has been stored. Any thread may call this."""
        self._jobs.poke()

    def drive(self) -> None:
        """Go on until nothing more can run, and no command is unread."""
        from .graph import run_graph

        row = self._journal.row(self._lease.run)
        if row["status"] in FINISHED and row["commands_sent"] == row["commands_done"]:
            self._journal.abandon(self._lease)
            return
        try:
            self._begin(self._history.read(self._lease.run))
            while True:
                with tracing(self._toolbox.settings):
                    run_graph(self._journal, self._lease, self._work)
                if self._rest():
                    return
                if self._machine.is_stopped:  # a stopped machine cannot go on, and the command may be a resume
                    self._begin(self._context.run)
                self._take_commands()
        finally:
            self._jobs.cancel_all()

    def _begin(self, run: Run) -> None:
        self._structure = self._structure or Structure.of(run.setup["plan"], self._toolbox.catalog())
        files = self._journal.files.of_run(run.id)
        self._context = RunContext(Recorder(run), self._toolbox, InnerPlans(self._toolbox), self._original, files)
        self._context.saves = Saves(partial(read_saves, self._journal.database, run.id))
        self._machine = Machine(self._context, self._structure)
        if run.status not in FINISHED or any(each["do"] == "resume" for each in self._unread()):
            self._machine.begin()
        self._commit_by = 0.0
        self._take_commands()

    def _original(self, run: Run) -> Run | None:
        try:
            return self._history.read(original) if (original := run.setup["fork_of"]) else None
        except UnknownRun:
            return None

    def _work(self) -> EventBatch | None:
        """Go on until there are events that must be stored, and give them. None if there will be no more."""
        context, recorder = self._context, self._context.recorder
        while not ((recorder.events or context.saves.unstored) and self._must_commit()):
            while context.cancelled:
                self._jobs.cancel(context.cancelled.pop())
            jobs, context.jobs = context.jobs, []
            for job in jobs:
                self._jobs.start(job, self._machine.budget.meter, context.run.setup.get("model"))
            if self._machine.budget.reason and not self._jobs.have_effects:  # calls under way end, and are kept
                self._machine.stop_at_budget()
            elif self._jobs:
                self._listen()
            else:
                return None
        events, recorder.events = recorder.events, []
        saves, context.saves.unstored = context.saves.unstored, []
        self._commit_by = time.monotonic() + _SHOWN_WITHIN_SECONDS
        return EventBatch(encode(events) if events else "", progress_of(context.run, len(context.open_waits)), saves)

    def _must_commit(self) -> bool:
        jobs = self._context.jobs
        is_idle = not (jobs or self._jobs)
        return is_idle or time.monotonic() >= self._commit_by or any(job.has_effects for job in jobs)

    def _listen(self) -> None:
        has_events = self._context.recorder.events
        seconds = max(self._commit_by - time.monotonic(), 0) if has_events else _POLL_SECONDS
        for job, result in self._jobs.collect(seconds):
            self._machine.finish(job, result)
            if job.has_effects:
                self._commit_by = 0.0
        if self._jobs.was_poked or time.monotonic() >= self._next_poll:
            self._take_commands()
            self._beat()

    def _take_commands(self) -> None:
        self._next_poll = time.monotonic() + _POLL_SECONDS
        for command in self._unread():
            if not self._machine.can_obey(command):
                break
            self._machine.obey(command)
            self._commit_by = 0.0

    def _unread(self) -> list[Command]:
        return list(map(read_command, self._journal.commands(self._lease.run, self._context.run.state["commands"])))

    def _beat(self) -> None:
        most = {"text": _STREAMED_REPLY} if self._context.run.setup["plan"].get("chat") else {}
        streams = {
            path: {kind: str(text)[-most.get(kind, _STREAMED_CHARACTERS) :] for kind, text in stream.items()}
            for path, stream in self._context.streams.copy().items()
        }
        if streams != self._streams or time.monotonic() >= self._next_beat:
            self._journal.beat(self._lease, streams)
            self._streams, self._next_beat = streams, time.monotonic() + LEASE_SECONDS / 5

    def _rest(self) -> bool:
        """Give the run up, unless a command has come that must be carried out first."""
        self._journal.database.shrink()
        run = self._context.run
        running = run.state.copy()
        event: RunEvent = {"seq": run.seq + 1, "at": time.time(), "type": "run", **self._machine.rest()}
        run.apply(event)
        if self._journal.release(self._lease, encode([event]), progress_of(run), summary_of(run)):
            return True
        run.state, run.seq = running, run.seq - 1
        return False
