"""The calls of one step in one lap, in a run: recorded, stoppable, and some with children."""

import time
from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias, Unpack

from ...plan.model import Step
from ...plan.values import Json
from ...runtime.attempts import Attempt, Tried, Wait
from ...runtime.calls import Call, CallRules, CallState, added_slot, idempotency_key
from ..model.paths import Key
from ..model.records import StepRecord, answer_for
from .frame_context import FrameContext


class Caller(Protocol):
    """One attempt at one call, under way. It ends by calling `Calls.on_tried`."""

    def stop(self, why: str) -> None: ...


StartCall: TypeAlias = Callable[["Calls", str], Caller]


class Calls(CallRules[Caller]):
    """A step's calls in one lap. Their progress is all in the step's record, so another process can take over."""

    def __init__(
        self, frame: FrameContext, step: Step, key: Key, start: StartCall, on_change: Callable[[], None]
    ) -> None:
        super().__init__(step)
        self._start_call = start
        self.frame = frame
        self.key = key
        self._context = frame.context
        self._recorder = frame.context.recorder
        self._on_change = on_change
        self._times: list[float] = []

    @property
    def record(self) -> StepRecord:
        return self.frame.frame.records[self.step.id, self.key[1]]

    def forget_outputs(self, *, of_all: bool) -> None:
        """Have the calls made afresh whose output was turned down, or all of them if all are done."""
        of_all = of_all or all(self.call(item).get("done") for item in self._items)
        for item, call in list(self.record["calls"].items()):
            if of_all or any("output" in last for last in call.get("attempts", [])[-1:]):
                self._forget_output(item)
                self._drop_children(item)

    def turn_down(self, output: Json, reason: str, indexes: tuple[int, ...]) -> bool:
        """With no attempt left the children stay, so that neither Resume nor a fork repeats one."""
        blamed = self._blamed(indexes)
        if is_tried_again := super().turn_down(output, reason, indexes):
            for item in filter(self.may_retry, blamed):
                self._drop_children(item)
        return is_tried_again

    def stop(self, why: str) -> None:
        self.error = why
        self._withdraw(why)
        for caller in list(self._running.values()):
            caller.stop(why)
        self._advance()

    def on_tried(self, item: str, tried: Tried) -> None:
        self._recorder.charge(self.key, tried.usages)
        if tried.redacted:
            self._recorder.mark(self.key, "redacted")
        super().on_tried(item, tried)

    def on_children(self, item: str, *, are_running: bool) -> None:
        """The children of a call have begun or ceased to wait for a person."""
        source, target = (self._waiting, self._running) if are_running else (self._running, self._waiting)
        if caller := source.pop(item, None):
            target[item] = caller
            if self.error is not None:
                self._withdraw("Another item failed.")
            self._advance()

    def call(self, item: str) -> Call:
        return self.record["calls"].get(item, {})

    def note(self, item: str, **changes: Unpack[Call]) -> None:
        self._recorder.note_call(self.key, item, **changes)

    def idempotency_key(self, item: str) -> str:
        slot = self.call(item).get("slot", added_slot(self.step.args) if self.step.literal else item)
        return idempotency_key(self.frame.seed, (self.step.id, self.key[1]), slot)

    @property
    def args(self) -> Json:
        return self.record["args"]

    def _advance(self) -> None:
        super()._advance()
        if self.state in (CallState.DONE, CallState.FAILED):
            self._note_times()
        self._on_change()

    def _note_times(self) -> None:
        """The time in which a call or a child waited for a person is no work."""
        run, records = self._context.run, [self.record]
        if run.plans:
            records += [each for child in run.children(self.frame.frame, self.record) for _, each in run.walk(child)]
        calls = [call for each in records if "reused" not in each["marks"] for call in each["calls"].values()]
        if any("wait" in call for call in calls):
            attempts = (each for call in calls if not call.get("plan") for each in call.get("attempts", []))
            ended = max(self._times, default=time.time())
            self._recorder.note_step(self.key, started=ended - _seconds_in(attempts), ended=ended)
        elif self._times:
            self._recorder.note_step(self.key, started=min(self._times), ended=max(self._times))

    def _launch(self, item: str) -> Caller:
        spec = self.frame.structure.catalog.find(self.step.tool)
        if spec and spec.code != self.call(item).get("code", ""):
            self.note(item, code=spec.code)
        return self._start_call(self, item)

    def _note_attempt(self, item: str, tried: Tried) -> None:
        """An attempt that was stopped before it asked a model anything leaves no trace."""
        if tried.was_stopped and "exchanges" not in tried.attempt:
            return
        self._times += [tried.attempt["started"], tried.attempt["ended"]]
        super()._note_attempt(item, tried)

    def _keep(self, item: str, output: Json) -> None:
        super()._keep(item, output)
        if not item and self.error is not None:  # it ended just as it was stopped, and need not be called again
            self._recorder.note_step(self.key, output=output, produced=True, ended=time.time())

    def _correct(self, item: str, args: dict[str, Json]) -> None:
        before = self.args_of(item)
        super()._correct(item, args)
        if self.args_of(item) is not before:
            self._drop_children(item)

    def _drop_children(self, item: str) -> None:
        if self.call(item).get("plan"):
            self.note(item, plan=None)

    def _set_args(self, args: Json) -> None:
        self._recorder.note_step(self.key, args=args)
        self._recorder.mark(self.key, "edited-args")

    def _give_up(self, item: str, why: str) -> None:
        if caller := self._waiting[item]:
            self._running[item] = caller
            del self._waiting[item]
            caller.stop(why)
        else:
            self._end_wait(item)

    def _seek_approval(self, item: str, *, again: bool) -> None:
        answers = self._context.run.setup["answers"]
        if answers is None:
            super()._seek_approval(item, again=again)
        elif (given := answer_for(answers, self.key)) is not None and isinstance(answers[given], bool):
            self.note(item, approved=answers[given], rejected=not answers[given])
        else:
            self.note(item, approved=False, unanswered="approve")
            lack = f"It waits for a person's approval, and the answers hold no true or false for {self.step.id}."
            self._fail(item, lack)

    def _wait(self, item: str, wait: Wait) -> None:
        # The event's number makes the id unique, so that a late answer cannot reach a later wait.
        wait["id"] = f"{self.key[0]}.{item}.{self._context.run.seq}"
        super()._wait(item, wait)

    def _register(self, item: str) -> None:
        super()._register(item)
        self._context.open_waits.add((self.key, item))

    def _end_wait(self, item: str) -> None:
        super()._end_wait(item)
        self._context.open_waits.discard((self.key, item))


def _seconds_in(attempts: Iterable[Attempt]) -> float:
    """Attempts that overlap count once."""
    seconds = busy_until = 0.0
    for started, ended in sorted((each["started"], each["ended"]) for each in attempts if "started" in each):
        seconds += max(0.0, ended - max(started, busy_until))
        busy_until = max(busy_until, ended)
    return seconds
