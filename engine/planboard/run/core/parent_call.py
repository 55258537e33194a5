"""One attempt at a call that child steps answer."""

import asyncio
import time
from collections.abc import Callable
from typing import Protocol, TypeAlias

from ...plan import limits
from ...plan.errors import InputError, StepError
from ...plan.structure import Structure
from ...plan.values import as_text, quote
from ...runtime.attempts import Attempt, Tried
from ...runtime.inputs import complete_inputs
from ...tools.services.secrets import REMOVED
from ..model.records import Frame, Run, args_of, inner_inputs
from .calls import Calls
from .context import Job
from .reuse import Counterpart
from .scope import Scope


class Children(Protocol):
    """The execution of a frame."""

    scope: Scope

    @property
    def is_over(self) -> bool: ...
    @property
    def is_running(self) -> bool: ...
    def reopen(self) -> None: ...
    def advance(self) -> None: ...
    def stop(self, why: str) -> None: ...


OpenChildren: TypeAlias = Callable[[Frame, Structure, str, Counterpart | None, Callable[[], None]], Children]


class ParentCall:
    """One attempt by child steps. After a failure or a Stop the next keeps the children, so no done child repeats."""

    def __init__(self, calls: Calls, item: str, open_children: OpenChildren) -> None:
        self._calls = calls
        self._item = item
        self._context = calls.frame.context
        self._file = as_text(args_of(calls.record, item).get("file", ""))
        self._children: Children | None = None
        self._failure: Tried | None = None
        """How the attempt ends, once that no longer depends on its children."""
        self._seconds_left = calls.step.timeout
        self._timer: tuple[Job[bool], float] | None = None
        self._is_over = False
        self._since = calls.call(item).get("since") or time.time()
        try:
            self._open(open_children)
        except InputError as error:
            self._failure = Tried(Attempt(error=f"The plan {quote(self._file)} cannot run. {error}"), final=True)
            self._context.due[self._on_children] = None

    def stop(self, why: str) -> None:
        self._abort(Tried(Attempt(error=why), was_stopped=True), why)

    def _open(self, open_children: OpenChildren) -> None:
        calls, item, context = self._calls, self._item, self._context
        is_new, is_under_way = not calls.call(item).get("plan"), calls.call(item).get("since")
        if is_new:
            self._choose_plan()
        if not is_under_way:
            calls.note(item, since=self._since)
        call = calls.call(item)
        frame, plan_id = context.run.frame_under(calls.frame.frame, calls.record, item), call["plan"]
        assert frame and plan_id
        reuse = calls.frame.reuse
        self._children = open_children(
            frame,
            context.plans.structure(plan_id, context.run.plans[plan_id]),
            call.get("inner_run") or calls.idempotency_key(item),
            reuse.counterpart(calls.step, calls.record, item) if reuse else None,
            self._on_children,
        )
        if not is_under_way:
            self._children.reopen()
        self._children.advance()

    def _choose_plan(self) -> None:
        calls, context = self._calls, self._context
        if calls.key[0].count("/") >= limits.INNER_PLAN_DEPTH:
            deep = limits.INNER_PLAN_DEPTH
            raise InputError(f"Plans call each other more than {deep} deep. Does one call itself with no end?")
        plan_id, inner = context.plans.open(self._file)
        plan = context.plans.structure(plan_id, inner).plan
        complete_inputs(plan, inner_inputs(args_of(calls.record, self._item)))
        context.child_steps += len(plan.steps)
        if context.child_steps > limits.CHILD_STEPS:
            raise InputError(f"The run would have more than {limits.CHILD_STEPS:,} child steps, which is the limit.")
        context.recorder.note_plan(plan_id, inner)
        calls.note(self._item, plan=plan_id)

    def _on_children(self) -> None:
        if self._is_over:
            return
        children = self._children
        if children and not children.is_over:
            self._time(is_running := children.is_running)
            self._calls.on_children(self._item, are_running=is_running)
            return
        self._is_over = True
        self._time(False)
        tried = self._failure or self._result()
        tried.attempt.update({"started": self._since, "ended": time.time()})
        self._calls.note(self._item, since=None)
        self._calls.on_tried(self._item, tried)

    def _result(self) -> Tried:
        assert self._children
        run = self._context.run
        frame = run.frame_under(self._calls.frame.frame, self._calls.record, self._item)
        try:
            output = self._children.scope.result()
        except StepError as error:
            is_final = frame is not None and _ends_in_a_rejection(run, frame)
            return Tried(Attempt(error=f"The plan {quote(self._file)} failed. {error}"), final=is_final)
        lost_a_key = frame is not None and any("redacted" in each["marks"] for each in frame.records.values())
        return Tried(Attempt(), output=output, redacted=lost_a_key and REMOVED in as_text(output))

    def _time(self, is_running: bool) -> None:
        """The step's own time-out, if it has one, stands still while its children wait for a person."""
        left, is_counting = self._seconds_left, is_running and not self._failure
        if left is not None and is_counting and self._timer is None:
            job = self._context.start(lambda: asyncio.sleep(left, True), self._on_timer, has_effects=False)
            self._timer = job, time.monotonic()
        elif left is not None and self._timer and not is_counting:
            (job, started), self._timer = self._timer, None
            self._seconds_left = left - (time.monotonic() - started)
            self._context.cancel(job)

    def _on_timer(self, has_rung: bool | None) -> None:
        if has_rung and self._timer:
            failure = Tried(Attempt(error=f"It gave no answer within {self._calls.step.timeout:g} s."))
            self._abort(failure, f"{self._calls.step.id} ran out of time.")

    def _abort(self, failure: Tried, why: str) -> None:
        self._failure = self._failure or failure
        if self._children:
            self._children.stop(why)


def _ends_in_a_rejection(run: Run, frame: Frame) -> bool:
    """A person who has said no is not asked again."""
    return any(
        any(call.get("rejected") for call in record["calls"].values())
        or any(_ends_in_a_rejection(run, children) for children in run.children(frame, record))
        for record in frame.records.values()
        if record["status"] == "failed" and not record["to"]
    )
