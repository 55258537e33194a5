"""The calls of one step in one lap: its items, their attempts, and their waits for a person."""

import hashlib
import json
import time
from collections import deque
from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol, TypeAlias, Unpack

from ...plan import limits
from ...plan.model import Step
from ...plan.values import Json
from ...runtime.attempts import Attempt, Tried, Wait
from ..model.commands import AnswerWait
from ..model.events import Call
from ..model.paths import Key
from ..model.records import StepRecord, answer_for, args_of
from .frame_context import FrameContext


class CallState(Enum):
    """Of one call, and of a step's calls together."""

    RUNNING = auto()
    WAITING = auto()
    """For a person: to approve or answer it, or to act on its children."""
    DONE = auto()
    FAILED = auto()


class Caller(Protocol):
    """One attempt at one call, under way. It ends by calling `Calls.on_tried`."""

    def stop(self, why: str) -> None: ...


StartCall: TypeAlias = Callable[["Calls", str], Caller]


class Calls:
    """All progress is in the step's record, so that another process can take over from it.

    An item is in one of `_queued`, `_running` and `_waiting` until it is done or the step has failed.
    """

    def __init__(
        self, frame: FrameContext, step: Step, key: Key, start: StartCall, on_change: Callable[[], None]
    ) -> None:
        self._start_call = start
        self.frame = frame
        self.step = step
        self.key = key
        self.error: str | None = None
        self._context = frame.context
        self._recorder = frame.context.recorder
        self._on_change = on_change
        self._queued: deque[str] = deque()
        self._running: dict[str, Caller] = {}
        self._waiting: dict[str, Caller | None] = {}
        self._outputs: dict[str, Json] = {}
        self._times: list[float] = []

    @property
    def record(self) -> StepRecord:
        return self.frame.frame.records[self.step.id, self.key[1]]

    @property
    def state(self) -> CallState:
        if self._running or self._queued:
            return CallState.RUNNING
        if self._waiting:
            return CallState.WAITING
        return CallState.DONE if self.error is None else CallState.FAILED

    @property
    def output(self) -> Json:
        return [self._outputs[item] for item in self._items] if self.step.for_each else self._outputs[""]

    @property
    def has_attempts_left(self) -> bool:
        return any(map(self.may_retry, self._items))

    def begin(self) -> None:
        """Make every call that has no committed output and does not wait."""
        self.error = None
        self._outputs.clear()
        for item in self._items:
            call = self.call(item)
            if call.get("done"):
                self._outputs[item] = call["output"]
            elif call.get("wait"):
                self._register(item)
            elif call.get("approved") and not call.get("answered") and not call.get("since"):
                self._approve_again(item)
            else:
                self._queued.append(item)
        self._advance()

    def turn_down(self, output: Json, reason: str, indexes: tuple[int, ...]) -> bool:
        """Note that the accept check missed, and say whether to try again. `indexes` are the items to blame."""
        blamed = [str(index) for index in indexes] if self.step.for_each else [""]
        for item in blamed:
            *earlier, last = self.call(item).get("attempts") or [Attempt()]
            missed = last | Attempt(error=reason, output=output[int(item)] if item else output)
            self.note(item, attempts=[*earlier, missed])
            self._forget_output(item)
        return bool(blamed) and all(map(self.may_retry, blamed))

    def forget_outputs(self) -> None:
        for item in self.record["calls"]:
            self._forget_output(item)

    def answer(self, item: str, command: AnswerWait) -> None:
        wait = self.call(item)["wait"]
        assert wait is not None
        if wait["kind"] == "ask":
            self.note(item, answered=True, answer=command["answer"], by=command.get("by"))
        else:
            self.note(item, approved=command["approve"], rejected=not command["approve"], by=command.get("by"))
            if command["approve"] and (args := command.get("args")) is not None:
                self._correct(item, args)
        self._end_wait(item)
        self._queued.append(item)
        self._advance()

    def stop(self, why: str) -> None:
        self.error = why
        self._withdraw(why)
        for caller in list(self._running.values()):
            caller.stop(why)
        self._advance()

    def on_tried(self, item: str, tried: Tried) -> None:
        self._running.pop(item, None)
        self._waiting.pop(item, None)
        self._recorder.charge(self.key, tried.usages)
        if tried.redacted:
            self._recorder.mark(self.key, "redacted")
        if not tried.wait:
            self._note_attempt(item, tried)
        if not tried.wait and "error" not in tried.attempt:
            self._keep(item, tried.output)
        elif self.error is not None:
            pass  # another item has failed the step, or it is stopped
        elif tried.wait:
            self._wait(item, tried.wait)
        elif tried.final or not self.may_retry(item):
            self._fail(item, tried.attempt["error"])
        elif self.step.approve:
            self._approve_again(item)
        else:
            self._queued.append(item)
        self._advance()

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

    def may_retry(self, item: str) -> bool:
        return self.call(item).get("tries", 0) <= self.step.retries

    def idempotency_key(self, item: str) -> str:
        return idempotency_key(self.frame.seed, (self.step.id, self.key[1]), item)

    @property
    def _items(self) -> list[str]:
        return [str(index) for index in range(len(self.record["args"]))] if self.step.for_each else [""]

    def _advance(self) -> None:
        while self._queued and len(self._running) < limits.ITEMS_AT_ONCE:
            self._start(self._queued.popleft())
        if self._times and self.state in (CallState.DONE, CallState.FAILED):
            self._recorder.note_step(self.key, started=min(self._times), ended=max(self._times))
        self._on_change()

    def _start(self, item: str) -> None:
        if self.step.approve and not self.call(item).get("approved") and not self.call(item).get("rejected"):
            self._seek_approval(item, again=False)
        call = self.call(item)
        if call.get("rejected"):
            self._fail(item, f"It was rejected{' by ' + by if (by := call.get('by')) else ''}.")
        elif not self.step.approve or call.get("approved"):
            self._running[item] = self._start_call(self, item)

    def _note_attempt(self, item: str, tried: Tried) -> None:
        """An attempt that was stopped before it asked a model anything leaves no trace."""
        if tried.was_stopped and "exchanges" not in tried.attempt:
            return
        call = self.call(item)
        self._times += [tried.attempt["started"], tried.attempt["ended"]]
        tries = call.get("tries", 0) + (not tried.was_stopped)
        self.note(item, attempts=[*call.get("attempts", []), tried.attempt], tries=tries)

    def _keep(self, item: str, output: Json) -> None:
        self._outputs[item] = output
        if self.step.for_each:
            self.note(item, done=True, output=output)
        elif self.error is not None:  # it ended just as it was stopped, and need not be called again
            self._recorder.note_step(self.key, output=output, produced=True, ended=time.time())

    def _forget_output(self, item: str) -> None:
        self.note(item, done=False, answered=False)
        if self.call(item).get("plan"):
            self.note(item, plan=None)

    def _correct(self, item: str, args: dict[str, Json]) -> None:
        before, listed = args_of(self.record, item), self.record["args"]
        if json.dumps(args, sort_keys=True) == json.dumps(before, sort_keys=True):
            return
        self.note(item, proposed=self.call(item).get("proposed", before))
        self._forget_output(item)
        corrected = [*listed[: int(item)], args, *listed[int(item) + 1 :]] if item else args
        self._recorder.note_step(self.key, args=corrected)
        self._recorder.mark(self.key, "edited-args")

    def _fail(self, item: str, error: str) -> None:
        self.error = f"Item {item}: {error}" if item else error
        self._withdraw("Another item failed.")

    def _withdraw(self, why: str) -> None:
        """Start no more calls, and stop waiting for people."""
        self._queued.clear()
        for item, caller in list(self._waiting.items()):
            if caller:
                self._running[item] = caller
                del self._waiting[item]
                caller.stop(why)
            else:
                self._end_wait(item)

    def _approve_again(self, item: str) -> None:
        """One approval is one call."""
        self._seek_approval(item, again=True)
        if item not in self._waiting and self.error is None:
            self._queued.append(item)

    def _seek_approval(self, item: str, *, again: bool) -> None:
        answers = self._context.run.setup["answers"]
        if answers is None:
            self.note(item, approved=False)
            self._wait(item, Wait(id="", kind="approve", args=args_of(self.record, item), again=again))
        elif (given := answer_for(answers, self.key)) is not None and isinstance(answers[given], bool):
            self.note(item, approved=answers[given], rejected=not answers[given])
        else:
            self.note(item, approved=False, unanswered="approve")
            lack = f"It waits for a person's approval, and the answers hold no true or false for {self.step.id}."
            self._fail(item, lack)

    def _wait(self, item: str, wait: Wait) -> None:
        # The event's number makes the id unique, so that a late answer cannot reach a later wait.
        wait["id"] = f"{self.key[0]}.{item}.{self._context.run.seq}"
        self.note(item, wait=wait)
        self._register(item)

    def _register(self, item: str) -> None:
        self._waiting[item] = None
        self._context.open_waits.add((self.key, item))

    def _end_wait(self, item: str) -> None:
        self.note(item, wait=None)
        del self._waiting[item]
        self._context.open_waits.discard((self.key, item))


def idempotency_key(seed: str, key: Key, item: str) -> str:
    """`seed` is the run's id, or for a child step the idempotency key of the call that owns it."""
    return hashlib.sha256(json.dumps([seed, *key, item]).encode()).hexdigest()[:32]
