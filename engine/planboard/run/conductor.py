"""Takes a run from where its records stand to where nothing more can happen without a person."""

import time

from ..plan.errors import StepError
from ..plan.structure import Loop
from ..plan.values import Json
from .commands import Command, open_waits, refusal
from .ledger import Ledger
from .records import Key, blank_record
from .reuse import Reuse
from .scheduler import Decision
from .turn import Turn, forget_failure


class Conductor:
    """It only notes events and asks for jobs, in its ledger; the driver stores the one and starts the other."""

    def __init__(self, ledger: Ledger, reuse: Reuse | None) -> None:
        self._ledger = ledger
        self._run = ledger.run
        self._reuse = reuse
        self._turns: dict[str, Turn] = {}
        self._unchecked_loops = set(ledger.structure.loops if ledger.run.records else ())
        self.stopped = ledger.run.is_stopping
        self.inner_runs_left: list[str] = []
        """Inner runs that were waiting when the run was stopped."""

    @property
    def busy(self) -> bool:
        """Whether a step is between two pauses, so that commands had better wait."""
        return any(turn.busy and "edited" in turn.record["marks"] for turn in self._turns.values())

    def begin(self) -> None:
        if self._run.status in ("failed", "cancelled"):
            self._reopen()
        self._ledger.note_run(
            status="running", error=None, ended=None, started=self._run.state["started"] or time.time()
        )
        self.advance()

    def advance(self) -> None:
        """Act on all that the scheduler can decide."""
        while not self.stopped and (decision := self._ledger.scope.scheduler.next()):
            self._follow(decision)

    def rest(self) -> dict[str, Json]:
        """The run's state once no job is left."""
        if self.stopped:
            return {"status": "cancelled", "ended": time.time(), "pausing": False}
        if self._turns:
            return {"status": "paused" if self._held() else "waiting"}
        ended = {"ended": time.time(), "pausing": False}
        try:
            return {"status": "done", "result": self._ledger.scope.result(), **ended}
        except StepError as error:
            return {"status": "failed", "error": str(error), **ended}

    def obey(self, command: Command) -> None:
        """Carry out a stored command, unless the run has moved past it."""
        self._ledger.note_run(commands=self._run.state["commands"] + 1)
        if self.stopped or refusal(self._run, self._ledger.structure.plan, command):
            return
        note_run, held = self._ledger.note_run, self._held()
        match command["do"]:
            case "stop":
                self.stop()
            case "pace":
                note_run(pace=command["seconds"])
            case "breakpoints":
                note_run(breakpoints=command["breakpoints"], pause_on_failure=command.get("pause_on_failure", False))
            case "pause":
                note_run(pausing=True)
            case "step":
                for turn in [turn for turn in held if command.get("step") in (None, turn.step.id)][:1]:
                    turn.release()
            case "continue" | "resume" | "run_to":
                self._go_on(held, command.get("step"))
            case "wake":
                self._wake(command["run"])
            case "answer":
                waiting = next(each for each in open_waits(self._run) if each.wait["id"] == command["wait"])
                self._turns[waiting.step].calls.answer(waiting.item, command)
            case "retry":
                self._turns[command["step"]].retry()
            case "set_args":
                self._turns[command["step"]].set_args(command["args"])
            case "set_output":
                self._turns[command["step"]].set_output(command["output"])
            case "force":
                self._turns[command["step"]].force(command["rule"])
        self.advance()

    def stop(self) -> None:
        self.stopped = True
        self._ledger.jobs.clear()
        self.inner_runs_left = [each.wait["run"] for each in open_waits(self._run) if each.wait["kind"] == "plan"]
        for turn in self._turns.values():
            turn.calls.withdraw()
        for record in self._run.steps:
            key = record["id"], record["lap"]
            if record["status"] in ("pending", "running", "paused", "waiting"):
                ended = record["ended"] or (record["started"] and time.time())
                self._ledger.note_step(key, status="cancelled", hold=None, ended=ended, why="The run was stopped.")

    def _go_on(self, held: list[Turn], until: str | None) -> None:
        there = [turn for turn in held if turn.step.id == until and turn.record["hold"] == "before"]
        if there:
            return
        self._ledger.note_run(pausing=False, run_to=until)
        for turn in held:
            turn.release()
        self._wake(None)

    def _wake(self, inner_run: str | None) -> None:
        for turn in list(self._turns.values()):
            turn.calls.wake(inner_run)

    def _held(self) -> list[Turn]:
        return [turn for turn in self._turns.values() if turn.record["status"] == "paused"]

    def _reopen(self) -> None:
        for key, record in self._run.records.items():
            if record["status"] == "failed" and not self._ledger.structure.steps[key[0]].on_error:
                forget_failure(self._ledger, record)
            elif record["status"] in ("blocked", "cancelled"):
                self._ledger.note_step(key, status="pending", why="", causes=[], error=None)
                if not record["produced"]:
                    self._ledger.note_step(key, started=None, ended=None)

    def _follow(self, decision: Decision) -> None:
        ledger, step = self._ledger, self._ledger.structure.steps[decision.step]
        record = self._run.records.get(decision.key)
        if decision.repeats in self._unchecked_loops and record is None:
            self._forget_after(decision.repeats)
        if decision.verdict != "run":
            if record is None or (record["status"], record["why"]) != (decision.verdict, decision.why):
                if record:
                    self._forget(decision.key)
                ledger.note_step(
                    decision.key, status=decision.verdict, tool=step.tool, why=decision.why, causes=decision.causes
                )
        elif record and record["status"] == "done":
            ledger.scope.done(step, record["output"], record["rule"])
        elif record and record["status"] == "failed":
            ledger.scope.failed(step, record["error"] or "")
        else:
            self._turns[step.id] = Turn(ledger, decision, self._reuse, self._turns.pop)
            self._turns[step.id].open()

    def _forget_after(self, loop: Loop) -> None:
        """A loop that a failure cut short goes on, so what was made from that lap no longer holds."""
        self._unchecked_loops.remove(loop)
        around = self._ledger.structure.loops_around
        for key, record in list(self._run.records.items()):
            # In a loop around both, only the lap after the last one decided can have been made from it.
            decided = self._ledger.scope.scheduler.laps[key[0]] if around[key[0]] else 0
            if key[1] > decided and record["status"] != "pending" and self._ledger.structure.precedes(loop, key[0]):
                self._forget(key)

    def _forget(self, key: Key) -> None:
        blank = {name: value for name, value in blank_record(*key).items() if name not in ("id", "lap", "usage")}
        self._ledger.note_step(key, **blank)
