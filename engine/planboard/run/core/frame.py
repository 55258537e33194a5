"""Running the steps of one plan: the run's own, or the children of a call."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Unpack

from ...plan.structure import Loop
from ...plan.values import Json
from ..model.events import StepFields
from ..model.paths import Key
from ..model.records import Frame, StepRecord, blank_record
from .calls import Caller, Calls
from .context import RunContext
from .frame_context import FrameContext
from .parent_call import ParentCall
from .reuse import Counterpart, Reuse
from .rounds import Round
from .scheduler import Decision, Outcome
from .scope import Scope
from .sources import source_of
from .sources.graph import Graph
from .step import StepExecution, forget_failure
from .tool_call import ToolCall

_UNENDED = ("pending", "running", "paused", "waiting", "interrupted")


class FrameExecution:
    """Runs one round of a frame with a scheduler of its own. It shares the run's journal, jobs and thread."""

    def __init__(
        self,
        context: RunContext,
        frame: Frame,
        steps: Round,
        seed: str,
        original: Counterpart | None,
        on_change: Callable[[], None] | None,
        given: Callable[[StepRecord], Json] = lambda record: None,
        *,
        all_executions: dict[Key, StepExecution],
    ) -> None:
        """`original` is its counterpart in a forked run. `all_executions` lists the run's unended steps by key."""
        structure, self._round = steps.structure, steps
        self.scope = Scope(structure, {**steps.unread, **frame.inputs})
        first_laps = {**steps.laps, **{step_id: record["lap"] for step_id, record in steps.earlier.items()}}
        self.scope.scheduler.laps.update({step_id: lap - 1 for step_id, lap in first_laps.items()})
        self.is_stopped = False
        self._context = context
        self._frame = frame
        self._structure = structure
        self._on_change = on_change
        self._all_executions = all_executions
        self._executions: dict[str, StepExecution] = {}
        self._unchecked_loops = set(structure.loops if frame.records else ())
        reuse = Reuse(context, frame, structure, self.scope.scheduler, original) if original else None
        if reuse and reuse.has_parted(key for key, record in frame.records.items() if not steps.holds(record)):
            reuse = None
        self._shared = FrameContext(context, frame, structure, self.scope, seed, reuse, self._changed, given)

    @property
    def is_over(self) -> bool:
        return not self._executions and self.advance not in self._context.due

    @property
    def is_running(self) -> bool:
        """Whether something happens in it with no person acting."""
        return self.advance in self._context.due or any(each.is_running for each in self._executions.values())

    def result(self) -> Json:
        """Raises StepError."""
        return self.scope.result()

    def advance(self) -> None:
        """Act on all that the scheduler can decide."""
        while not self.is_stopped and (decision := self.scope.scheduler.next()):
            self._follow(decision)
        self._changed()

    def stop(self, why: str) -> None:
        """Cancel every step that has not ended. The frame is over once their jobs have ended too."""
        if self.is_stopped:
            return
        self.is_stopped = True
        for each in list(self._executions.values()):
            each.stop(why)
        for record in self._frame.steps:
            if record["status"] in _UNENDED:
                ended = record["ended"] or (record["started"] and time.time())
                self._note(record, status="cancelled", hold=None, ended=ended, why=why)
        self._changed()

    def reopen(self) -> None:
        """Make what failed or was stopped ready to go on."""
        for record in filter(self._round.holds, self._frame.records.values()):
            if record["status"] == "failed" and not record["to"]:
                forget_failure(self._context.recorder, self._frame.key(record))
            elif record["status"] in ("blocked", "cancelled"):
                self._note(record, status="pending", why="", causes=[], error=None)
                if added := record["added"]:
                    self._note(record, why=added["why"], causes=added["after"])
                if not record["produced"]:
                    self._note(record, started=None, ended=None)

    def _follow(self, decision: Decision) -> None:
        step, record = self._structure.steps[decision.step], self._frame.records.get(decision.key)
        path = self._frame.prefix + step.id
        if ended := self._round.earlier.get(step.id):
            self._recall(ended)
            return
        if record and (added := record["added"]) and added["why"] and not decision.causes:
            decision = replace(decision, why=added["why"], causes=tuple(added["after"]))
        if decision.repeats in self._unchecked_loops and record is None:
            self._forget_after(decision.repeats)
        if decision.verdict != "run":
            if record is None or (record["status"], record["why"]) != (decision.verdict, decision.why):
                if record:
                    self._forget(decision.key)
                self._context.recorder.note_step(
                    (path, decision.lap),
                    status=decision.verdict,
                    tool=step.tool,
                    why=decision.why,
                    causes=list(decision.causes),
                )
        elif record and record["status"] in ("done", "failed"):
            self._recall(record)
        else:
            execution = StepExecution(self._shared, decision, self._start_call, self._ended)
            self._executions[step.id] = self._all_executions[execution.key] = execution
            execution.open()

    def _recall(self, record: StepRecord) -> None:
        """Tell the scope of a step that had ended before this execution began."""
        step = self._structure.steps[record["id"]]
        if record["status"] == "done":
            self.scope.done(step, record["output"], record["rule"] if step.rules else None)
        elif record["status"] == "failed":
            self.scope.failed(step, record["error"] or "")
        else:
            self.scope.scheduler.finish(step.id, Outcome("blocked" if record["status"] == "blocked" else "skipped"))

    def _start_call(self, calls: Calls, item: str) -> Caller:
        source = source_of(self._structure, calls.step)
        if source is Graph:  # LangGraph is its scheduler
            from .graph.execution import GraphExecution

            return ParentCall(calls, item, source, partial(GraphExecution, calls, item, self._all_executions))
        if source:
            open_children = partial(FrameExecution, self._context, all_executions=self._all_executions)
            return ParentCall(calls, item, source, open_children)
        return ToolCall(calls, item)

    def _ended(self, step_id: str) -> None:
        del self._all_executions[self._executions.pop(step_id).key]
        self._context.due[self.advance] = None

    def _changed(self) -> None:
        if self._on_change:
            self._context.due[self._on_change] = None

    def _forget_after(self, loop: Loop) -> None:
        """A loop that a failure cut short goes on, so what was made from that lap no longer holds."""
        self._unchecked_loops.remove(loop)
        around = self._structure.loops_around
        for key, record in [each for each in self._frame.records.items() if self._round.holds(each[1])]:
            # In a loop around both, only the lap after the last one decided can have been made from it.
            decided = self.scope.scheduler.laps[key[0]] if around[key[0]] else 0
            if key[1] > decided and record["status"] != "pending" and self._structure.precedes(loop, key[0]):
                self._forget(key)

    def _forget(self, key: Key) -> None:
        kept = ("id", "lap", "usage", "added")
        blank: Json = {name: each for name, each in blank_record(*key).items() if name not in kept}
        self._note(self._frame.records[key], **blank)

    def _note(self, record: StepRecord, **changes: Unpack[StepFields]) -> None:
        self._context.recorder.note_step(self._frame.key(record), **changes)
