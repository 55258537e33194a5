"""A run as a state machine: it is told of commands and ended jobs, and notes the events and jobs that follow."""

import time
from typing import Any

from ...plan.errors import StepError
from ...plan.structure import Structure
from ...tools.services.metering import OverBudget
from ..model.commands import Command, StepChange
from ..model.events import RunState
from ..model.paths import Key, stands_for
from ..model.records import FINISHED
from ..model.refusals import find_paused, refusal
from ..model.waits import find_wait
from .budget import BudgetKeeper
from .context import Job, RunContext
from .frame import FrameExecution
from .reuse import origin_of
from .rounds import Round
from .step import Phase, StepExecution


class Machine:
    """One run's state machine. It goes on from the run's records, so starting and recovering are the same."""

    def __init__(self, context: RunContext, structure: Structure) -> None:
        self._context = context
        self._run = run = context.run
        self._note = context.recorder.note_run
        self.budget = BudgetKeeper(context.recorder)
        original = origin_of(context, run)
        self._executions: dict[Key, StepExecution] = {}
        self._root = FrameExecution(
            context, run.root, Round(structure), run.id, original, None, all_executions=self._executions
        )

    @property
    def is_stopped(self) -> bool:
        return self._root.is_stopped

    def begin(self) -> None:
        if self._run.status in ("failed", "cancelled"):
            self._root.reopen()
        self._note(status="running", error=None, ended=None, started=self._run.state["started"] or time.time())
        self._root.advance()
        self._catch_up()

    def finish(self, job: Job[Any], result: Any) -> None:
        if isinstance(result, OverBudget):
            self.budget.hold(job, result)
        else:
            job.then(result)
        self._catch_up()

    def stop_at_budget(self) -> None:
        self._stop("The run was stopped by its budget.", self.budget.reason)
        self._catch_up()

    def can_obey(self, command: Command) -> bool:
        """A command waits while stopped calls are ending, and while an output that a person typed is judged."""
        if self.is_stopped:
            return False
        return command["do"] == "stop" or not any(each.is_judging_edit for each in self._executions.values())

    def obey(self, command: Command) -> None:
        """Carry out a stored command, unless the run has moved past it."""
        self._note(commands=self._run.state["commands"] + 1)
        if refusal(self._run, command):
            return
        match command["do"]:
            case "stop":
                self._stop("The run was stopped.", None)
            case "pace":
                self._note(pace=command["seconds"])
            case "breakpoints":
                self._note(breakpoints=command["breakpoints"], pause_on_failure=command.get("pause_on_failure", False))
            case "pause":
                self._note(pausing=True)
            case "step":
                for each in self._held(command.get("step"))[:1]:
                    each.release()
            case "continue":
                self._go_on(None)
            case "resume":
                self.budget.resume(command.get("budget", {}))
                self._go_on(None)
            case "run_to":
                self._go_on(command["step"])
            case "answer":
                waiting = find_wait(self._run, command["wait"])
                assert waiting is not None
                self._executions[waiting.prefix + waiting.step, waiting.lap].answer(waiting.item, command)
            case "retry":
                self._paused(command).retry()
            case "set_args":
                self._paused(command).set_args(command["args"])
            case "set_output":
                self._paused(command).set_output(command["output"])
            case "force":
                self._paused(command).force(command["rule"])
        self._catch_up()

    def rest(self) -> RunState:
        """The run's state once no job is left."""
        if self.is_stopped:
            return {"status": "cancelled"}
        if self._run.status in FINISHED:  # it was taken up only for commands that came too late
            return {"status": self._run.status}
        if self._executions:
            return {"status": "paused" if self._held() else "waiting"}
        ended: RunState = {"ended": time.time(), "pausing": False}
        try:
            return {"status": "done", "result": self._root.result(), **ended}
        except StepError as error:
            return {"status": "failed", "error": str(error), **ended}

    def _stop(self, why: str, error: str | None) -> None:
        self._root.stop(why)
        self._note(status="cancelled", error=error, ended=time.time(), pausing=False)

    def _catch_up(self) -> None:
        due = self._context.due
        self.budget.catch_up()
        while due:
            for call in list(due):
                del due[call]  # only now: a frame whose `advance` is still due is not over
                call()
            self.budget.catch_up()

    def _go_on(self, until: str | None) -> None:
        if until and any(each.record["hold"] == "before" for each in self._held(until)):
            return
        self._note(pausing=False, run_to=until)
        for each in self._held():
            each.release()

    def _held(self, name: str | None = None) -> list[StepExecution]:
        held = (each for each in self._executions.values() if each.phase is Phase.HELD)
        return [each for each in held if name is None or stands_for(name, each.key)]

    def _paused(self, command: StepChange) -> StepExecution:
        ((frame, record),) = find_paused(self._run, command["step"])
        return self._executions[frame.key(record)]
