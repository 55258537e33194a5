"""One attempt at a node's function, with the steps of its subgraph if it has one."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from ....plan.values import quote
from ....runtime.attempts import Attempt, Tried
from ....tools.context import Stream
from ....tools.graphs.messages import Activity, Interrupted, Order, Reply
from ...model.events import InnerPlan
from ...model.records import Frame, answer_for, plan_id_of
from ..calls import Calls
from ..frame_context import FrameContext
from ..reuse import Counterpart
from .interrupts import reading, resumed_with, wait_for
from .keeping import NodeReuse
from .sessions import Errand, Sessions
from .ways import Ways, node_of

_MOST_GIVEN_ANSWERS = 20


class Inner(Protocol):
    """The steps of a subgraph."""

    @property
    def has_unended(self) -> bool: ...
    @property
    def is_running(self) -> bool: ...
    def restore(self) -> None: ...
    def stop(self, why: str) -> None: ...
    def finish(self) -> None: ...


OpenInner: TypeAlias = Callable[[str, Frame, Counterpart | None, Callable[[], None]], Inner]


@dataclass(frozen=True)
class NodePlace:
    """What the nodes of one frame share."""

    frame: FrameContext
    sessions: Sessions
    ways: Ways
    reuse: NodeReuse | None
    open_inner: OpenInner


class NodeCall:
    def __init__(self, place: NodePlace, calls: Calls) -> None:
        self._place, self._calls = place, calls
        self._context = place.frame.context
        self._task = node_of(calls.record)["task"]
        self._attempt = Attempt(started=calls.call("").get("since") or time.time())
        self._is_asked = self._is_over = False
        self._given_answers = 0
        node = node_of(calls.record).copy()
        self._is_afresh = node.pop("update", None) is not None
        if self._is_afresh:
            self._context.recorder.note_step(calls.key, node=node)
        self._inner = self._open_inner()
        self._context.due[self._go_on] = None

    def stop(self, why: str) -> None:
        self._place.sessions.withdraw(self._task)
        self._end(Tried(Attempt(error=why), was_stopped=True))

    def _open_inner(self) -> Inner | None:
        calls, place, recorder = self._calls, self._place, self._context.recorder
        if (document := place.ways.shape(calls.step.id)["inside"]) is None:
            return None
        if not calls.call("").get("plan"):
            plan = InnerPlan(name=document["name"], plan=document)
            recorder.note_plan(plan_id_of(plan), plan)
            calls.note("", plan=plan_id_of(plan))
            self._is_afresh = True
        calls.note("", since=self._attempt["started"])
        frame = self._context.run.frame_under(place.frame.frame, calls.record, "")
        assert frame
        inner = place.open_inner(
            self._task, frame, place.reuse.inside(calls.record) if place.reuse else None, self._go_on
        )
        inner.restore()
        return inner

    def _go_on(self) -> None:
        """The node is called again whenever its subgraph can go on, since only LangGraph can take it there."""
        if self._is_over or self._is_asked:
            return
        calls, inner = self._calls, self._inner
        self._is_asked = not (inner and inner.has_unended and not inner.is_running)
        if self._is_asked:
            order, node = Order(do="call", task=self._task, afresh=self._is_afresh), node_of(calls.record)
            if "edited-args" in calls.record["marks"]:
                order["state"] = calls.record["args"]
            answers = {}
            if calls.call("").get("answered") and (asked := node.get("interrupt")):
                answers[asked["id"]] = resumed_with(calls.call("")["answer"], asked["actions"], asked["is_text"])
            self._place.sessions.ask(
                Errand(order, self._on_reply, self._on_progress, answers=answers, is_timed=not inner)
            )
        calls.on_children("", are_running=self._is_asked)

    def _on_progress(self, note: Activity) -> None:
        if "text" in note:
            self._context.stream(
                self._calls.key[0], Stream(text=self._context.toolbox.secrets.remove_from_partial(note["text"]))
            )
        if "tool" in note:
            self._attempt.setdefault("tools", []).append(note["tool"])
        if "exchange" in note:
            self._attempt.setdefault("exchanges", []).append(note["exchange"])
            self._context.recorder.charge(self._calls.key, [note["exchange"]["usage"]])

    def _on_reply(self, reply: Reply) -> None:
        self._is_asked = self._is_afresh = False
        record, recorder = self._calls.record, self._context.recorder
        if reply["kind"] == "called":
            recorder.note_step(
                self._calls.key, node=node_of(record) | {"update": self._context.saves.keep(reply["packed"])}
            )
            self._end(Tried(Attempt(), output=reply["output"]))
        elif reply["kind"] == "failed":
            self._end(Tried(Attempt(error=reply["error"])))
        elif reply["kind"] == "interrupted":
            self._on_interrupt(reply)
        else:
            self._note_part()
            self._go_on()

    def _on_interrupt(self, reply: Interrupted) -> None:
        calls, answers = self._calls, self._context.run.setup["answers"]
        asked = reading(reply["id"], reply["value"], reply["schema"])
        self._context.recorder.note_step(calls.key, node=node_of(calls.record) | {"interrupt": asked})
        calls.note("", answered=False)
        wait = wait_for(reply["value"], reply["schema"])
        self._given_answers += 1
        if answers is None:
            self._note_part()
            self._end(Tried(Attempt(), wait=wait))
        elif (given := answer_for(answers, calls.key)) is None:
            calls.note("", unanswered="ask")
            lack = f"It asks a person {quote(wait['question'])}, and the answers hold none for {calls.step.id}."
            self._end(Tried(Attempt(error=lack), final=True))
        elif self._given_answers > _MOST_GIVEN_ANSWERS:
            self._end(
                Tried(Attempt(error=f"It keeps asking {quote(wait['question'])} after the given answer."), final=True)
            )
        else:
            calls.note("", answered=True, answer=answers[given])
            self._go_on()

    def _note_part(self) -> None:
        """The calls that the node made before it had to wait. It will start again from its first line."""
        if "exchanges" in self._attempt or "tools" in self._attempt:
            attempts = self._calls.call("").get("attempts", [])
            self._calls.note("", attempts=[*attempts, self._attempt | {"ended": time.time()}])
            self._attempt = Attempt(started=time.time())

    def _end(self, tried: Tried) -> None:
        if self._is_over:
            return
        self._is_over = True
        if self._inner:
            if "error" in tried.attempt:
                self._inner.stop(tried.attempt["error"] if tried.was_stopped else f"{self._calls.step.id} failed.")
            elif not tried.wait:
                self._inner.finish()
            self._calls.note("", since=None)
        self._context.streams.pop(self._calls.key[0], None)
        tried.attempt = self._attempt | tried.attempt | {"ended": time.time()}
        self._calls.on_tried("", tried)
