"""Drives one run while this process holds its lease: stores what happens, starts jobs and takes commands."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from ...plan.structure import Structure
from ...plan.values import Json
from ...store.database import encode
from ...store.journal import EventBatch, Progress, UnknownRun
from ...store.leases import Lease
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
from .heartbeat import Heartbeat
from .inner_plans import InnerPlans
from .jobs import Jobs
from .new_run import NewRun
from .resting import Resting, keep_resting, take_resting

_STREAMED_EVERY_SECONDS = 0.08
_STREAMED_CHARACTERS = 4_000
_STREAMED_REPLY = 60_000
"""A conversation shows its reply from the start, as it streams."""
_SHOWN_WITHIN_SECONDS = 0.02
"""How long the events of steps that have no effects may gather before they are stored, and so seen."""
_STORED_WITHIN_SECONDS = 0.002
"""How long the end of a call with effects may wait for its route and the next call, to share their commit."""
_ASLEEP_AFTER_SECONDS = 1.0
"""How long a run keeps its thread while nothing happens. Waking takes a millisecond or two."""


class Driver:
    """Drives one run.

    No job with effects starts, and nobody sees an event, until the events before it are on disk.
    """

    def __init__(
        self, history: History, toolbox: Toolbox, heartbeat: Heartbeat, lease: Lease, new: NewRun | None
    ) -> None:
        """`new` is the run, if this process has just stored it."""
        self.lease = lease
        self._history = history
        self._journal = history.journal
        self._toolbox = toolbox
        self._new = new
        self._structure = new and new.structure
        self._jobs = Jobs()
        self._has_begun = self._is_released = False
        self._has_commands = self._has_streamed = self._must_renew = False
        self._commit_by = self._stream_at = self._sleep_at = 0.0
        self._streams: dict[str, Json] = {}
        self._watches = ExitStack()
        self._watches.enter_context(self._journal.watcher.watch("commands", lease.run, self.poke))
        self._watches.enter_context(heartbeat.keep(lease, self._on_missed_beat))

    def poke(self) -> None:
        """A command has been stored. Any thread may call this."""
        self._has_commands = True
        self._jobs.poke()

    def drive(self, wake: Callable[[], object]) -> bool:
        """Go on until nothing more can run, and no command is unread.

        False if the run has gone to sleep instead, since its jobs are silent. `wake` must then have this called again.
        """
        from .graph import run_graph

        if not self._has_begun and not self._take_up():
            return True
        while True:
            self._sleep_at = time.monotonic() + _ASLEEP_AFTER_SECONDS
            with tracing(self._toolbox.settings):
                run_graph(self.lease.run, self._work, self._commit)
            if self._is_released:
                assert self._structure
                keep_resting(self._history, Resting(self._context, self._machine, self._structure))
                return True
            if not self._jobs:  # a command has kept it from leaving
                if self._machine.is_stopped:  # a stopped machine cannot go on, and the command may be a resume
                    self._begin(self._context.run)
                self._take_commands()
            elif self._jobs.sleep(wake):
                return False

    def close(self) -> None:
        self._watches.close()
        self._jobs.cancel_all()

    def _take_up(self) -> bool:
        """False if there is nothing to do."""
        self._has_begun = True
        if self._new:
            self._new.run.apply(self._new.first)
            self._begin(self._new.run)
            return True
        row = self._journal.row(self.lease.run)
        if row["status"] in FINISHED and row["commands_sent"] == row["commands_done"]:
            self._journal.abandon(self.lease)
            return False
        if resting := take_resting(self._history, self._toolbox, row):
            self._context, self._machine, self._structure = resting
            self._context.plans = InnerPlans(self._toolbox)
            self._go_on()
        else:
            self._begin(self._history.read(self.lease.run))
        return True

    def _begin(self, run: Run) -> None:
        self._structure = self._structure or Structure.of(run.setup["plan"], self._toolbox.catalog())
        files = self._journal.files.of_run(run.id)
        self._context = RunContext(Recorder(run), self._toolbox, InnerPlans(self._toolbox), self._original, files)
        self._context.saves = Saves(partial(read_saves, self._journal.database, run.id))
        self._machine = Machine(self._context, self._structure)
        self._go_on()

    def _go_on(self) -> None:
        self._context.on_stream, status = self._on_stream, self._context.run.status
        if status in FINISHED:
            begins = any(each["do"] == "resume" for each in self._unread())
        else:  # a run that is stopped in the queue never starts
            begins = bool(self._new) or status != "queued" or all(each["do"] != "stop" for each in self._unread())
        if begins:
            self._machine.begin()
        self._commit_by = time.monotonic() + _SHOWN_WITHIN_SECONDS
        self._take_commands()

    def _original(self, run: Run) -> Run | None:
        try:
            return self._history.read(original) if (original := run.setup["fork_of"]) else None
        except UnknownRun:
            return None

    def _work(self) -> EventBatch | None:
        """Go on until there are events that must be stored, and give them. None if it is time to sleep."""
        context, recorder = self._context, self._context.recorder
        while not (self._has_unstored and self._must_commit()):
            while context.cancelled:
                self._jobs.cancel(context.cancelled.pop())
            jobs, context.jobs = context.jobs, []
            for job in jobs:
                self._jobs.start(job, self._machine.budget.meter, context.run.setup.get("model"))
            if self._machine.budget.reason and not self._jobs.have_effects:  # calls under way end, and are kept
                self._machine.stop_at_budget()
            elif not self._jobs:
                if not context.saves.unstored:
                    return self._rest()
                break
            elif not self._listen():
                return None
        events, recorder.events = recorder.events, []
        saves, context.saves.unstored = context.saves.unstored, []
        self._commit_by = time.monotonic() + _SHOWN_WITHIN_SECONDS
        return EventBatch(encode(events) if events else "", self._progress(), saves)

    @property
    def _has_unstored(self) -> bool:
        return bool(self._context.recorder.events or self._context.saves.unstored)

    def _must_commit(self) -> bool:
        return time.monotonic() >= self._commit_by or any(job.has_effects for job in self._context.jobs)

    def _progress(self) -> Progress:
        return progress_of(self._context.run, len(self._context.open_waits))

    def _listen(self) -> bool:
        """Take what has happened, or wait for it. False if nothing has for long."""
        until = self._commit_by if self._has_unstored else self._sleep_at
        if self._has_streamed or self._streams:
            until = min(until, self._stream_at)
        ended = self._jobs.collect(max(until - time.monotonic(), 0))
        if any(job.has_effects for job, _ in ended):
            soon = time.monotonic() + _STORED_WITHIN_SECONDS
            self._commit_by = min(self._commit_by, soon) if self._has_unstored else soon
        for job, result in ended:
            self._machine.finish(job, result)
        now = time.monotonic()
        if ended or self._has_streamed:
            self._sleep_at = now + _ASLEEP_AFTER_SECONDS
        if self._has_commands:
            self._take_commands()
        if self._must_renew or ((self._has_streamed or self._streams) and now >= self._stream_at):
            self._beat()
        return now < self._sleep_at or self._has_unstored

    def _take_commands(self) -> None:
        self._has_commands = False
        for command in self._unread():
            if not self._machine.can_obey(command):
                self._has_commands = True
                break
            self._machine.obey(command)
            self._commit_by = 0.0

    def _unread(self) -> list[Command]:
        return list(map(read_command, self._journal.commands(self.lease.run, self._context.run.state["commands"])))

    def _on_stream(self) -> None:
        if not self._has_streamed:
            self._has_streamed = True
            self._jobs.poke()

    def _on_missed_beat(self) -> None:
        self._must_renew = True
        self._jobs.poke()

    def _beat(self) -> None:
        """Store the replies so far, which renews the lease."""
        must_renew, self._must_renew, self._has_streamed = self._must_renew, False, False
        self._stream_at = time.monotonic() + _STREAMED_EVERY_SECONDS
        most = {"text": _STREAMED_REPLY} if self._context.run.setup["plan"].get("chat") else {}
        streams = {
            path: {kind: str(text)[-most.get(kind, _STREAMED_CHARACTERS) :] for kind, text in stream.items()}
            for path, stream in self._context.streams.copy().items()
        }
        if streams != self._streams or must_renew:
            self._journal.beat(self.lease, streams)
            self._streams = streams

    def _rest(self) -> EventBatch:
        """The run's last events, with which it is given up."""
        run = self._context.run
        self._running = run.state.copy()
        event: RunEvent = {"seq": run.seq + 1, "at": time.time(), "type": "run", **self._machine.rest()}
        run.apply(event)
        return EventBatch(encode([*self._context.recorder.events, event]), progress_of(run), summary=summary_of(run))

    def _commit(self, batch: EventBatch) -> None:
        if batch.summary is None:
            self._journal.append(self.lease, batch.events, batch.progress, batch.saves)
            return
        self._journal.database.shrink()
        self._is_released = self._journal.release(self.lease, batch.events, batch.progress, batch.summary)
        run, recorder = self._context.run, self._context.recorder
        events, recorder.events = recorder.events, []
        if not self._is_released:  # a command has come, which must be carried out first
            run.state, run.seq = self._running, run.seq - 1
            if events:
                self._journal.append(self.lease, encode(events), self._progress())
