"""Starts runs and passes commands to them. Runs go on in threads of their own, whoever is watching."""

import logging
import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent import futures
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import ClassVar, TypedDict, Unpack

from ..plan.check import check
from ..plan.errors import InputError, PlanboardError, StorageError
from ..plan.model import Document, Plan
from ..plan.problems import refuse_errors
from ..plan.read import read_plan
from ..plan.values import Json, quote
from ..store.database import URL_VARIABLE, Queue
from ..store.journal import UnknownRun
from ..store.leases import Lease, LeaseLost
from ..store.workspace import Workspace
from ..tools.context import Exchange
from ..tools.toolbox import Toolbox
from .commands import Command, breakpoints_fault, pace_fault, refusal, step_fault
from .driver import Driver
from .history import PROCESS_ENDED, History, summary_of
from .inner import InnerRuns
from .inputs import complete_inputs, plain_json
from .records import FINISHED, Breakpoint, Event, Mark, Run, RunSetup

_log = logging.getLogger(__name__)


@cache
def toolbox_of(workspace: Workspace) -> Toolbox:
    """The one toolbox of this process for that workspace, which keeps its clients and servers."""
    return Toolbox(workspace)


class Options(TypedDict, total=False):
    """See RunSetup and RunState for what these mean."""

    run_id: str
    """If there already is a run with this id, no other is made."""
    queue: bool
    """Whether workers run it, or this process. By default workers do, if one is alive."""
    name: str
    origin: str
    pins: Mapping[str, Json] | None
    failures: Mapping[str, str]
    pin_marks: Mapping[str, Mark]
    answers: Mapping[str, Json] | None
    planning: Sequence[Exchange]
    parent: str | None
    fork_of: str | None
    rerun: Sequence[str]
    batch: str | None
    pace: float
    breakpoints: Sequence[Breakpoint]
    pausing: bool
    pause_on_failure: bool
    run_to: str | None


class Runner(History):
    _shared: ClassVar[dict[Path, "Runner"]] = {}
    _sharing: ClassVar[threading.Lock] = threading.Lock()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.toolbox = toolbox_of(workspace)
        self._driving: dict[str, tuple[Driver, futures.Future[None]]] = {}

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
        run, first = self._draft(document, inputs or {}, options)
        queue = self._workers(options.get("queue"))
        with self.journal.database.transaction() if queue else nullcontext():
            fresh = self.journal.create(run.id, dict(run.setup), summary_of(run), [first])
            if fresh and queue:
                queue.add(run.id)
        if fresh and not queue:
            self.drive(run.id)
        return run.id

    def create(self, document: Document, inputs: Mapping[str, Json], **options: Unpack[Options]) -> None:
        """Store a run that the caller will drive."""
        run, first = self._draft(document, inputs, options)
        self.journal.create(run.id, dict(run.setup), summary_of(run), [first])

    def _draft(self, document: Document, inputs: Mapping[str, Json], options: Options) -> tuple[Run, Event]:
        document = plain_json(document, "The plan")
        refuse_errors(check(document, self.toolbox.catalog()))
        plan, answers = read_plan(document)[0], options.get("answers")
        setup = RunSetup(
            plan=document,
            inputs=complete_inputs(plan, inputs),
            name=options.get("name", ""),
            pins=_checked_pins(plan, options.get("pins") or {}),
            failures=_checked_pins(plan, options.get("failures", {})),
            pin_marks=dict(options.get("pin_marks", {})),
            origin=options.get("origin", "api"),
            parent=options.get("parent"),
            fork_of=options.get("fork_of"),
            rerun=list(options.get("rerun", ())),
            batch=options.get("batch"),
            answers=None if answers is None else plain_json(dict(answers), "An answer"),
            planning=list(options.get("planning", ())),
        )
        first = {"seq": 1, "at": time.time(), "type": "run", "status": "queued", **_controls(plan, options)}
        return Run(options.get("run_id") or secrets.token_hex(6), self.toolbox.redact(setup)), first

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
        old = self.load(original).setup
        document = old["plan"] if document is None else document
        plan, outputs = read_plan(document)[0], dict(outputs or {})
        old_defaults = read_plan(old["plan"])[0].inputs
        # An input that was left at its default follows a changed default.
        kept = {
            name: value
            for name, value in old["inputs"].items()
            if name in plan.inputs and (value != old_defaults[name] or plan.inputs[name] is None)
        }
        still_pinned = plan.by_id.keys() - {*outputs, *options.get("rerun", ())}
        pins, failures = (
            {key: value for key, value in each.items() if key.partition("@")[0] in still_pinned}
            for each in (old["pins"], old["failures"])
        )
        if (given := options.get("pins")) is not None:
            pins, failures = dict(given), {}
        marks: dict[str, Mark] = {
            **old["pin_marks"],
            **options.get("pin_marks", {}),
            **dict.fromkeys(outputs, "edited"),
        }
        merged: Options = {"name": old["name"], "answers": old["answers"], "failures": failures, **options}
        merged.update({"pins": {**pins, **outputs}, "pin_marks": marks, "fork_of": original})
        return self.start(document, kept | dict(inputs or {}), **merged)

    def vet(self, run_id: str, command: Command) -> Run:
        """Raise InputError if the run, as it stands, would refuse the command."""
        run = self.load(run_id)
        if fault := refusal(run, read_plan(run.setup["plan"])[0], command):
            raise InputError(fault)
        if command["do"] == "resume" and run.status == "running":
            raise InputError(f"Run {run_id} is already running.")
        return run

    def send(self, run_id: str, command: Command) -> None:
        """Store a command (see run/commands.py), and have the run driven if nobody drives it. Raises InputError."""
        command = self.toolbox.redact(plain_json(command, "The value"))
        run = self.vet(run_id, command)
        once = command["wait"] if command["do"] == "answer" else None
        ended = ("done",) if command["do"] == "resume" else tuple(FINISHED)
        parent = None if run.status in FINISHED else run.setup["parent"]
        queue = None if parent else self._workers(None)
        with self.journal.database.transaction() if queue else nullcontext():
            if not self.journal.add_command(run_id, command, once=once, refused_when=ended):
                raise InputError("That step has already been answered." if once else f"Run {run_id} has just ended.")
            # An owner cannot leave while a command is unread.
            unattended = not self.journal.leases.is_owned(self.journal.row(run_id))
            if unattended and queue:
                queue.add(run_id)
        if driving := self._driving.get(run_id):
            driving[0].poke()
        if unattended and not queue and not (parent and self._wake(parent, run_id)):
            self.drive(run_id)

    def wait(self, run_id: str) -> Run:
        """The run once it has ended, waits or is paused."""
        while not self.settles(run_id, within=0.2):  # in short turns, so that Ctrl-C gets through on Windows
            pass
        return self.load(run_id)

    def settles(self, run_id: str, within: float) -> bool:
        """Whether the run has ended, waits or is paused, after at most that many seconds."""
        deadline = time.monotonic() + within
        while self.is_active(run_id):
            left = deadline - time.monotonic()
            if left <= 0:
                return False
            if driving := self._driving.get(run_id):
                with suppress(TimeoutError):
                    driving[1].result(left)
            else:
                time.sleep(min(left, 0.05))
        return True

    def drive(self, run_id: str) -> futures.Future[None] | None:
        """Drive the run in this process until nothing more can run. None if it has another owner."""
        if (lease := self.journal.leases.take(run_id)) is None:
            return None
        driver = Driver(self, self.toolbox, InnerRuns(self), lease)
        ended: futures.Future[None] = futures.Future()
        ended.set_running_or_notify_cancel()
        self._driving[run_id] = driver, ended
        threading.Thread(target=self._drive, args=(driver, lease, ended), name=f"run-{run_id}", daemon=True).start()
        return ended

    def cancel_here(self, run_id: str) -> None:
        """Stop the run if this process drives it."""
        if driving := self._driving.get(run_id):
            driving[0].cancel()

    def _workers(self, wanted: bool | None) -> Queue | None:
        if self.queue is None or wanted is False:
            return None
        return self.queue if wanted or self.queue.has_workers() else None

    def _wake(self, outer: str, inner: str) -> bool:
        """Have an outer run drive its inner one. False if it has ended."""
        try:
            self.send(outer, {"do": "wake", "run": inner})
        except InputError:
            return False
        return True

    def _drive(self, driver: Driver, lease: Lease, ended: futures.Future[None]) -> None:
        failure: PlanboardError | None = None
        try:
            for inner_run in driver.drive():
                with suppress(InputError):
                    self.send(inner_run, {"do": "stop"})
        except (LeaseLost, UnknownRun):
            self.drop_checkpoints(lease.thread)
        except Exception as error:
            failure = self._give_up(lease, error)
        finally:
            self.journal.leases.drop(lease)
            if self._driving.get(lease.run, (None,))[0] is driver:
                self._driving.pop(lease.run, None)
            if failure:
                ended.set_exception(failure)
            else:
                ended.set_result(None)

    def _give_up(self, lease: Lease, error: Exception) -> PlanboardError | None:
        """Mark the run as interrupted. Gives the error if even that cannot be stored."""
        if not threading.main_thread().is_alive():  # libraries refuse work while Python shuts down
            error = PlanboardError(PROCESS_ENDED)
        elif not isinstance(error, PlanboardError):
            _log.error("Run %s met a fault in Planboard", lease.run, exc_info=error)
            error = PlanboardError(
                self.toolbox.redact(f"Planboard met a fault of its own ({type(error).__name__}: {error}).")
            )
        try:
            self.interrupt(replace(lease, left_thread=self.journal.row(lease.run)["thread"]), str(error))
        except (LeaseLost, UnknownRun):
            return None
        except PlanboardError:
            return StorageError(f"{error} Run {lease.run} can then be resumed.")
        return None


def _checked_pins(plan: Plan, pins: Mapping[str, Json]) -> dict[str, Json]:
    for key in pins:
        step_id, at, lap = key.partition("@")
        if fault := step_fault(plan, step_id):
            raise InputError(fault)
        if at and not (lap.isascii() and lap.isdecimal() and lap[0] != "0"):
            raise InputError(f'{quote(key)} names no lap. Write "{step_id}@2" for the second.')
    return {key: plain_json(value, f"The value for {key}") for key, value in pins.items()}


def _controls(plan: Plan, options: Options) -> dict[str, Json]:
    controls: dict[str, Json] = {
        "pace": options.get("pace", 0.0),
        "breakpoints": list(options.get("breakpoints", ())),
        "pausing": options.get("pausing", False),
        "pause_on_failure": options.get("pause_on_failure", False),
        "run_to": options.get("run_to"),
    }
    named = [*options.get("rerun", ()), *filter(None, [controls["run_to"]])]
    faults = [
        pace_fault(controls["pace"]),
        breakpoints_fault(plan, controls["breakpoints"]),
        *(step_fault(plan, each) for each in named),
    ]
    if fault := next(filter(None, faults), None):
        raise InputError(fault)
    return controls
