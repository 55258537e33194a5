"""One attempt at a call that child steps answer."""

import asyncio
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import Protocol, TypeAlias

from ...plan import limits
from ...plan.errors import InputError, StepError
from ...plan.structure import Structure
from ...plan.values import Json, as_text
from ...runtime.attempts import Attempt, Tried
from ...tools.services.secrets import REMOVED
from ..model.records import Frame, Run, StepRecord
from .calls import Calls
from .context import Job
from .reuse import Counterpart
from .rounds import Round, add_round, last_round
from .sources.source import Ending, Parent, Source


class Children(Protocol):
    """The execution of one round of a frame."""

    @property
    def is_over(self) -> bool: ...
    @property
    def is_running(self) -> bool: ...
    def reopen(self) -> None: ...
    def advance(self) -> None: ...
    def stop(self, why: str) -> None: ...
    def result(self) -> Json: ...


OpenChildren: TypeAlias = Callable[
    [Frame, Round, str, Counterpart | None, Callable[[], None], Callable[[StepRecord], Json]], Children
]


class ParentCall:
    """One attempt by child steps. After a failure or a Stop the next keeps the children, so no done child repeats."""

    def __init__(self, calls: Calls, item: str, source: type[Source], open_children: OpenChildren) -> None:
        self._calls = calls
        self._item = item
        self._context = calls.frame.context
        args, rejections = calls.args_of(item), calls.rejections(item)
        self._source = source(Parent(self._context, calls.frame.structure, calls.step, calls.key, args, rejections))
        self._open_children = open_children
        self._children: Children | None = None
        self._failure: Tried | None = None
        """How the attempt ends, once that no longer depends on its children."""
        self._seconds_left = calls.step.timeout
        self._timer: tuple[Job[bool], float] | None = None
        self._is_over = False
        self._since = calls.call(item).get("since") or time.time()
        try:
            self._open()
        except InputError as error:
            self._failure = Tried(Attempt(error=str(error)), final=True)
            self._context.due[self._on_children] = None

    def stop(self, why: str) -> None:
        self._abort(Tried(Attempt(error=why), was_stopped=True), why)

    def _open(self) -> None:
        calls, item = self._calls, self._item
        is_under_way = calls.call(item).get("since")
        if not calls.call(item).get("plan"):
            self._choose_plan()
        if not is_under_way:
            calls.note(item, since=self._since)
        children = self._schedule(last_round(self._frame, self._opening))
        if not is_under_way:
            children.reopen()
        children.advance()

    @cached_property
    def _frame(self) -> Frame:
        frame = self._context.run.frame_under(self._calls.frame.frame, self._calls.record, self._item)
        assert frame
        return frame

    @cached_property
    def _opening(self) -> Structure:
        return self._context.plans.structure(self._frame.plan_id, self._context.run.plans[self._frame.plan_id])

    def _schedule(self, steps: Round) -> Children:
        calls, item, reuse = self._calls, self._item, self._calls.frame.reuse
        self._children = self._open_children(
            self._frame,
            steps,
            calls.call(item).get("inner_run") or calls.idempotency_key(item),
            reuse.counterpart(calls.step, calls.record, item) if reuse else None,
            self._on_children,
            partial(self._source.given, self._frame),
        )
        return self._children

    def _choose_plan(self) -> None:
        calls, context = self._calls, self._context
        if calls.key[0].count("/") >= limits.INNER_PLAN_DEPTH:
            deep = limits.INNER_PLAN_DEPTH
            raise InputError(f"Plans call each other more than {deep} deep. Does one call itself with no end?")
        plan_id, inner = self._source.open()
        self._count(len(inner["plan"]["steps"]))
        context.recorder.note_plan(plan_id, inner)
        calls.note(self._item, plan=plan_id)

    def _count(self, steps: int) -> None:
        self._context.child_steps += steps
        if self._context.child_steps > limits.CHILD_STEPS:
            raise InputError(f"The run would have more than {limits.CHILD_STEPS:,} child steps, which is the limit.")

    def _on_children(self) -> None:
        if self._is_over:
            return
        children = self._children
        if children and not children.is_over:
            self._time(is_running := children.is_running)
            self._calls.on_children(self._item, are_running=is_running)
            return
        if (tried := self._failure or self._go_on()) is None:
            return
        self._is_over = True
        self._time(False)
        tried.attempt.update({"started": self._since, "ended": time.time()})
        self._calls.note(self._item, since=None)
        self._calls.on_tried(self._item, tried)

    def _go_on(self) -> Tried | None:
        """How the attempt ends, or None if the source has added steps."""
        assert self._children
        frame = self._frame
        try:
            following = self._source.next(frame, self._children.result)
            if not isinstance(following, Ending):
                self._count(len(following))
                self._schedule(add_round(self._context.recorder, frame, self._opening, following)).advance()
                return None
        except (InputError, StepError) as error:
            is_final = isinstance(error, InputError) or _ends_in_a_rejection(self._context.run, frame)
            return Tried(Attempt(error=str(error)), final=is_final)
        lost_a_key = any("redacted" in each["marks"] for each in frame.records.values())
        return Tried(Attempt(), output=following.output, redacted=lost_a_key and REMOVED in as_text(following.output))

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
