"""Starts runs and passes commands to them. Runs go on in the background, whoever is watching."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from concurrent import futures
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import ClassVar, Unpack

from ...plan.errors import InputError, PlanboardError, StorageError
from ...plan.model import Document
from ...plan.values import Json
from ...runtime.given import plain_json
from ...store.database import URL_VARIABLE, Queue, encode
from ...store.file_store import GivenFiles
from ...store.journal import UnknownRun
from ...store.leases import Lease, LeaseLost
from ...store.workspace import Workspace
from ...tools.services.logs import clean_record
from ...tools.threads import start_thread
from ...tools.toolbox import Toolbox
from ..inspect.history import PROCESS_ENDED, History, interruption, progress_of, summary_of
from ..model.commands import Command, read_command
from ..model.records import FINISHED, Run
from ..model.refusals import refusal
from .driver import Driver
from .heartbeat import Heartbeat
from .new_run import NewRun, Options, inherited, prepare_run
from .reviews import reviews_folder, vet_review

_log = logging.getLogger(__name__)
_log.addFilter(clean_record)

_ALL = 1_000_000


@cache
def toolbox_of(workspace: Workspace) -> Toolbox:
    """The one toolbox of this process for that workspace, which keeps its clients and servers."""
    return Toolbox(workspace)


class Runner(History):
    _shared: ClassVar[dict[Path, "Runner"]] = {}
    _sharing: ClassVar[threading.Lock] = threading.Lock()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.toolbox = toolbox_of(workspace)
        self._driving: dict[str, tuple[Driver, futures.Future[None]]] = {}
        self._unstored_failures: dict[str, PlanboardError] = {}
        """Why a run was given up, if the database could not take that. Whoever waits for the run is told."""

    @classmethod
    def of(cls, workspace: Workspace) -> "Runner":
        """The one runner of this process for that workspace."""
        with cls._sharing:
            if workspace.root not in cls._shared:
                cls._shared[workspace.root] = cls(workspace)
            return cls._shared[workspace.root]

    def start(self, document: Document, inputs: Mapping[str, Json] | None = None, **options: Unpack[Options]) -> str:
        """Check the plan, start a run of its own copy, and give the run's id at once."""
        if options.get("queue") and self.queue is None:
            raise InputError(f"There is no queue without a shared database. Set {URL_VARIABLE} to a PostgreSQL URL.")
        draft = prepare_run(self.toolbox, document, inputs or {}, options)
        if queue := self._workers(options.get("queue")):
            with self.journal.database.transaction():
                if self._store(draft, options):
                    queue.add(draft.run.id)
        elif self._store(draft, options, lease := Lease(draft.run.id, 1)):
            self._launch(lease, draft)
        return draft.run.id

    def _store(self, draft: NewRun, options: Options, lease: Lease | None = None) -> bool:
        holders = list(filter(None, [options.get("fork_of"), *options.get("files_of", ())]))
        files = GivenFiles(draft.files, draft.contents, holders)
        run, turn = draft.run, options.get("turn")
        return self.journal.create(run.id, dict(run.setup), summary_of(run), [draft.first], files, turn, lease)

    def fork(
        self,
        original: str,
        *,
        outputs: Mapping[str, Json] | None = None,
        document: Document | None = None,
        inputs: Mapping[str, Json] | None = None,
        **options: Unpack[Options],
    ) -> str:
        """A new run with other outputs, inputs or plan, which calls only what the change affects.

        It keeps the old run's pins unless `pins` is given.
        """
        old = self.load(original)
        document = old.setup["plan"] if document is None else document
        kept, merged = inherited(old, document, outputs or {}, options)
        return self.start(document, kept | dict(inputs or {}), **merged)

    def vet(self, run_id: str, given: Mapping[str, Json]) -> Command:
        """The command, unless it is malformed or the run as it stands would refuse it. Raises InputError."""
        self.toolbox.secrets.refuse(given := plain_json(given, "The value"), "What you gave")
        command = read_command(given)
        with self.held(run_id) as held:
            run = held.run
            if command["do"] == "stop" and run.status in ("failed", "cancelled") and self.needs_driving(run_id):
                return command  # its resume waits for a worker
            if reason := refusal(run, command):
                raise InputError(reason)
            if command["do"] == "answer":
                vet_review(run, command, self.toolbox)
            if command["do"] == "resume" and run.status == "running":
                raise InputError(f"Run {run_id} is already running.")
        return command

    def send(self, run_id: str, given: Mapping[str, Json]) -> None:
        """Store a command, and have the run driven if nobody drives it. Raises InputError."""
        self._note_abandonment(run_id)
        command = self.vet(run_id, given)
        once = command["wait"] if command["do"] == "answer" else None
        ended = ("done",) if command["do"] in ("resume", "stop") else tuple(FINISHED)
        queue = None if command["do"] == "stop" else self._workers(None)  # a stop calls nothing, so it needs no worker
        with self.journal.database.transaction() if queue else nullcontext():
            if not self.journal.add_command(run_id, command, once=once, refused_when=ended):
                raise InputError("That step has already been answered." if once else f"Run {run_id} has just ended.")
            # An owner cannot leave while a command is unread.
            unattended = not self.journal.leases.is_owned(self.journal.row(run_id))
            if unattended and queue:
                queue.add(run_id)
        if driving := self._driving.get(run_id):
            driving[0].poke()
        if unattended and not queue:
            self.drive(run_id)

    def wait(self, run_id: str) -> Run:
        """The run once it has ended, waits or is paused."""
        while not self.settles(run_id, within=0.2):  # in short turns, so that Ctrl-C gets through on Windows
            pass
        return self.load(run_id)

    def watch(self, run_id: str, callback: Callable[[], None]) -> AbstractContextManager[None]:
        """Inside the block, the callback follows each change of the run in any process, its owner's death too.

        It is called on any thread, at times for nothing, and must not block.
        """
        return self.journal.watcher.watch("progress", run_id, callback)

    def settles(self, run_id: str, within: float) -> bool:
        """Whether the run has ended, waits or is paused, after at most that many seconds."""
        deadline = time.monotonic() + within
        if (driving := self._driving.get(run_id)) and futures.wait([driving[1]], within).not_done:
            return False
        if self.is_active(run_id) and not self._settles_elsewhere(run_id, deadline):
            return False
        if failure := self._unstored_failures.pop(run_id, None):
            raise failure
        return True

    def _settles_elsewhere(self, run_id: str, deadline: float) -> bool:
        changed = threading.Event()
        with self.watch(run_id, changed.set):
            while self.is_active(run_id):
                if not changed.wait(deadline - time.monotonic()) or time.monotonic() > deadline:
                    return False
                changed.clear()
        return True

    def drive(self, run_id: str) -> futures.Future[None] | None:
        """Drive the run in this process until nothing more can run. None if it has another owner."""
        self._note_abandonment(run_id)
        return self._launch(lease) if (lease := self.journal.leases.take(run_id)) else None

    def _launch(self, lease: Lease, new: NewRun | None = None) -> futures.Future[None]:
        driver = Driver(self, self.toolbox, self._heartbeat, lease, new)
        ended: futures.Future[None] = futures.Future()
        ended.set_running_or_notify_cancel()
        self._driving[lease.run] = driver, ended
        self._unstored_failures.pop(lease.run, None)
        self._wake(driver, ended)
        return ended

    @cached_property
    def _heartbeat(self) -> Heartbeat:
        return Heartbeat(self.journal.leases)

    def delete(self, run_id: str) -> None:
        self.journal.row(run_id)
        if (lease := self.journal.leases.take(run_id)) is None:
            raise InputError(f"Run {run_id} is running. Stop it before you delete it.")
        try:
            for row in self.journal.rows(parent=run_id, limit=_ALL):  # release 0.1.0 made runs for `plan` steps
                self.delete(row["id"])
            self.journal.delete(lease)
            shutil.rmtree(reviews_folder(self.workspace, run_id), ignore_errors=True)
        finally:
            self.journal.leases.drop(lease)

    def _workers(self, wanted: bool | None) -> Queue | None:
        if self.queue is None or wanted is False:
            return None
        return self.queue if wanted or self.queue.has_workers() else None

    def _note_abandonment(self, run_id: str) -> None:
        """Store the interruption that readers may have seen already, before anything else happens to the run."""
        row = self.journal.row(run_id)
        if self.is_abandoned(row) and (lease := self.journal.leases.take(run_id)):
            try:
                with suppress(LeaseLost):  # another process sees to it
                    if lease.fence == row["fence"] + 1:
                        self._interrupt(lease, PROCESS_ENDED)
                    else:
                        self.journal.abandon(lease)
            finally:
                self.journal.leases.drop(lease)

    def _interrupt(self, lease: Lease, reason: str) -> None:
        run = self.read(lease.run)
        for event in (events := interruption(run, reason)):
            run.apply(event)
        self.journal.release(lease, encode(events) if events else "", progress_of(run), summary_of(run), force=True)

    def _wake(self, driver: Driver, ended: futures.Future[None]) -> None:
        try:
            start_thread(partial(self._drive, driver, ended))
        except RuntimeError as error:  # the system has no thread left, or Python shuts down
            self._end(driver, ended, error)

    def _drive(self, driver: Driver, ended: futures.Future[None]) -> None:
        try:
            is_over = driver.drive(partial(self._wake, driver, ended))
        except Exception as error:
            self._end(driver, ended, error)
        else:
            if is_over:
                self._end(driver, ended, None)

    def _end(self, driver: Driver, ended: futures.Future[None], error: Exception | None) -> None:
        lease, failure = driver.lease, None
        try:
            driver.close()
            # A run that has a newer owner, or is deleted, is no longer this one's to give up.
            if error and not isinstance(error, LeaseLost | UnknownRun) and (failure := self._give_up(lease, error)):
                self._unstored_failures[lease.run] = failure
        finally:
            self.journal.leases.drop(lease)
            if self._driving.get(lease.run, (None,))[0] is driver:
                self._driving.pop(lease.run, None)
            if failure:
                ended.set_exception(failure)
            else:
                ended.set_result(None)
            self.journal.watcher.tell("progress", lease.run)

    def _give_up(self, lease: Lease, error: Exception) -> PlanboardError | None:
        """Mark the run as interrupted. Gives the error if even that cannot be stored."""
        if not threading.main_thread().is_alive():  # libraries refuse work while Python shuts down
            error = PlanboardError(PROCESS_ENDED)
        elif not isinstance(error, PlanboardError):
            _log.error("Run %s met an internal error", lease.run, exc_info=error)
            error = PlanboardError(
                self.toolbox.redact(f"Planboard met an internal error ({type(error).__name__}: {error}).")
            )
        try:
            self._interrupt(lease, str(error))
        except (LeaseLost, UnknownRun):
            return None
        except PlanboardError:
            return StorageError(f"{error} Run {lease.run} can then be resumed.")
        return None
