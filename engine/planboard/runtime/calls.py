"""The rules for the calls of one step in one lap: its items, their attempts, and their waits for a person."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from enum import Enum, auto
from typing import Generic, Literal, TypeVar, Unpack

from typing_extensions import TypedDict

from ..plan import limits
from ..plan.equality import same
from ..plan.model import Step
from ..plan.values import Json, quote
from ..tools.context import Rejection
from .attempts import Attempt, Tried, Wait

C = TypeVar("C")


class Call(TypedDict, total=False):
    """A step makes the one call "", or with `for_each` the calls "0", "1" and so on."""

    attempts: list[Attempt]
    tries: int
    """How many attempts count against `retries`. A resumed step starts at none."""
    done: bool
    output: Json
    """Set for an item of `for_each` once it is done."""
    error: str | None
    """Why the item has no output, where `item_errors` lets the step go on without it."""
    proposed: dict[str, Json]
    """The arguments as the plan filled them in, if a person corrected them on approval."""
    wait: Wait | None
    approved: bool
    rejected: bool
    answered: bool
    answer: Json
    unanswered: Literal["approve", "ask"]
    """Set if it failed because the run's `answers` hold none for it."""
    by: str | None
    """Who approved, rejected or answered, if people sign in."""
    code: str
    """For a tool in `tools/`, a digest of the code that was called last."""
    plan: str | None
    """The id of the plan whose steps are this call's children."""
    since: float | None
    """When the attempt began whose children are under way."""
    inner_run: str
    """The run that release 0.1.0 made for these children. Their idempotency keys derive from it."""
    slot: str
    """What its idempotency key is made from, if not its item: a person has moved the item, or changed its arguments."""


class CallState(Enum):
    """The state of one call, or of a step's calls taken together."""

    RUNNING = auto()
    WAITING = auto()
    """For a person: to approve or answer it, or to act on its children."""
    DONE = auto()
    FAILED = auto()


class CallRules(ABC, Generic[C]):
    """A subclass keeps each `Call`, and makes the attempts. An attempt under way is a `C`, and ends in `on_tried`.

    An item is in one of `_queued`, `_running` and `_waiting` until it is done or left out, or the step has failed.
    """

    def __init__(self, step: Step) -> None:
        self.step = step
        self.error: str | None = None
        self._queued: deque[str] = deque()
        self._running: dict[str, C] = {}
        self._waiting: dict[str, C | None] = {}
        self._outputs: dict[str, Json] = {}
        self._left_out: dict[str, str] = {}
        self.unfilled: dict[str, str] = {}
        """Why an item's arguments could not be filled in."""

    @property
    @abstractmethod
    def args(self) -> Json:
        """The arguments by name; with `for_each`, a list of those."""

    @abstractmethod
    def _set_args(self, args: Json) -> None: ...
    @abstractmethod
    def call(self, item: str) -> Call: ...
    @abstractmethod
    def note(self, item: str, **changes: Unpack[Call]) -> None: ...
    @abstractmethod
    def _launch(self, item: str) -> C: ...

    @property
    def state(self) -> CallState:
        if self._running or self._queued:
            return CallState.RUNNING
        if self._waiting:
            return CallState.WAITING
        return CallState.DONE if self.error is None else CallState.FAILED

    @property
    def output(self) -> Json:
        return list(map(self._outputs.get, self._listed)) if self.step.for_each else self._outputs[""]

    @property
    def has_attempts_left(self) -> bool:
        """Whether anything is gained by knowing which items missed the accept check."""
        return self.step.spares_items or any(map(self.may_retry, self._items))

    def begin(self) -> None:
        """Make every call that has no committed output and does not wait."""
        self.error = None
        self._outputs.clear()
        self._left_out.clear()
        for item in self._items:
            call = self.call(item)
            if call.get("done"):
                self._outputs[item] = call["output"]
            elif error := call.get("error") or (
                item in self.unfilled and not self.args_of(item) and self.unfilled[item]
            ):
                self._fail_item(item, error)
            elif call.get("wait"):
                self._register(item)
            elif call.get("approved") and not call.get("answered") and not call.get("since"):
                self._approve_again(item)
            else:
                self._queued.append(item)
        self._advance()

    def turn_down(self, output: Json, reason: str, indexes: tuple[int, ...]) -> bool:
        """Note that the accept check missed, and say whether to begin again. `indexes` are the outputs to blame."""
        blamed = self._blamed(indexes)
        for item in blamed:
            *earlier, last = self.call(item).get("attempts") or [Attempt()]
            missed = last | Attempt(error=reason, output=self.call(item)["output"] if item else output)
            self.note(item, attempts=[*earlier, missed])
            self._forget_output(item)
            if self.step.spares_items and not self.may_retry(item):
                self.note(item, error=reason)
        return bool(blamed) and (self.step.spares_items or all(map(self.may_retry, blamed)))

    def answer(self, item: str, reply: Mapping[str, Json]) -> None:
        """`reply` has the `answer`, or `approve` with optional `args`. It may say `by` whom."""
        wait = self.call(item)["wait"]
        assert wait is not None
        if wait["kind"] == "ask":
            self.note(item, answered=True, answer=reply["answer"], by=reply.get("by"))
        else:
            self.note(item, approved=reply["approve"], rejected=not reply["approve"], by=reply.get("by"))
            if reply["approve"] and (args := reply.get("args")) is not None:
                self._correct(item, args)
        self._end_wait(item)
        self._queued.append(item)
        self._advance()

    def on_tried(self, item: str, tried: Tried) -> None:
        self._running.pop(item, None)
        self._waiting.pop(item, None)
        if not tried.wait:
            self._note_attempt(item, tried)
        if not tried.wait and "error" not in tried.attempt:
            self._keep(item, tried.output)
        elif self.error is not None:
            pass  # another item has failed the step, or it is stopped
        elif tried.wait:
            self._wait(item, tried.wait)
        elif tried.final or not self.may_retry(item):
            self._fail_item(item, tried.attempt["error"])
        elif self.step.approve:
            self._approve_again(item)
        else:
            self._queued.append(item)
        self._advance()

    def may_retry(self, item: str) -> bool:
        return self.call(item).get("tries", 0) <= self.step.retries

    def args_of(self, item: str) -> dict[str, Json]:
        args: dict[str, Json] = self.args[int(item)] if item else self.args
        return args

    def rejections(self, item: str) -> list[Rejection]:
        turned_down = (each for each in self.call(item).get("attempts", []) if "output" in each)
        return [Rejection(output=each["output"], reason=each["error"]) for each in turned_down]

    @property
    def _items(self) -> list[str]:
        return [str(index) for index in range(len(self.args))] if self.step.for_each else [""]

    @property
    def _listed(self) -> list[str]:
        """The items that have a place in the output."""
        return [item for item in self._items if self.step.item_errors != "skip" or not self.call(item).get("error")]

    def _blamed(self, indexes: tuple[int, ...]) -> list[str]:
        if not self.step.for_each:
            return [""]
        return [item for item in map(self._listed.__getitem__, indexes) if not self.call(item).get("error")]

    def _advance(self) -> None:
        while self._queued and len(self._running) < limits.ITEMS_AT_ONCE:
            self._start(self._queued.popleft())

    def _start(self, item: str) -> None:
        if self.step.approve and not self.call(item).get("approved") and not self.call(item).get("rejected"):
            self._seek_approval(item, again=False)
        call = self.call(item)
        if call.get("rejected"):
            self._fail_item(item, f"It was rejected{' by ' + by if (by := call.get('by')) else ''}.")
        elif not self.step.approve or call.get("approved"):
            self._running[item] = self._launch(item)

    def _note_attempt(self, item: str, tried: Tried) -> None:
        call = self.call(item)
        tries = call.get("tries", 0) + (not tried.was_stopped)
        self.note(item, attempts=[*call.get("attempts", []), tried.attempt], tries=tries)

    def _keep(self, item: str, output: Json) -> None:
        self._outputs[item] = output
        if self.step.for_each:
            self.note(item, done=True, output=output)

    def _forget_output(self, item: str) -> None:
        self.note(item, done=False, answered=False)

    def _correct(self, item: str, args: dict[str, Json]) -> None:
        before = self.args_of(item)
        if json.dumps(args, sort_keys=True) != json.dumps(before, sort_keys=True):
            self.note(item, proposed=self.call(item).get("proposed", before))
            self._forget_output(item)
            self._set_args([*self.args[: int(item)], args, *self.args[int(item) + 1 :]] if item else args)

    def _fail_item(self, item: str, error: str) -> None:
        if not self.step.spares_items:
            self._fail(item, error)
            return
        if self.call(item).get("error") != error:
            self.note(item, error=error)
        self._left_out[item] = error
        if len(self._left_out) == len(self.args):
            self.error = every_item_failed(self._left_out["0"])

    def _fail(self, item: str, error: str) -> None:
        self.error = f"Item {item}: {error}" if item else error
        self._withdraw("Another item failed.")

    def _withdraw(self, why: str) -> None:
        """Start no more calls, and stop waiting for people."""
        self._queued.clear()
        for item in list(self._waiting):
            self._give_up(item, why)

    def _give_up(self, item: str, why: str) -> None:
        self._end_wait(item)

    def _approve_again(self, item: str) -> None:
        """One approval is one call."""
        self._seek_approval(item, again=True)
        if item not in self._waiting and self.error is None:
            self._queued.append(item)

    def _seek_approval(self, item: str, *, again: bool) -> None:
        self.note(item, approved=False)
        self._wait(item, Wait(id="", kind="approve", args=self.args_of(item), again=again))

    def _wait(self, item: str, wait: Wait) -> None:
        self.note(item, wait=wait)
        self._register(item)

    def _register(self, item: str) -> None:
        self._waiting[item] = None

    def _end_wait(self, item: str) -> None:
        self.note(item, wait=None)
        del self._waiting[item]


def every_item_failed(first_error: str) -> str:
    return f"Every item failed. Item 0: {first_error}"


def answer_refusal(label: str, choices: list[str] | None, answer: Json) -> str | None:
    """Why this does not answer the question of the step that has that label."""
    if not choices and (answer is None or (isinstance(answer, str) and not answer.strip())):
        return f"The answer for {label} is empty."
    if choices and not any(same(choice, answer) for choice in choices):
        return f"The answer for {label} must be one of: {', '.join(map(quote, choices))}."
    return None


def added_slot(args: Json) -> str:
    """An agent that starts again may give another call the same id, so such a call's key is made from its arguments."""
    return json.dumps(args, sort_keys=True)


def idempotency_key(seed: str, key: tuple[str, int], item: str) -> str:
    """`seed` is the run's id, or for a child step the idempotency key of the call that owns it."""
    return hashlib.sha256(json.dumps([seed, *key, item]).encode()).hexdigest()[:32]
