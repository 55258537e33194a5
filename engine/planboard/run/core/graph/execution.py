"""One call of a user's graph, as the children of its step."""

from collections.abc import Callable
from typing import Any

from ....plan.errors import StepError
from ....plan.model import Document
from ....plan.values import Json
from ....tools.graphs.messages import Arrived, Order, SessionEnd
from ...model.paths import Key
from ...model.records import Frame
from ..calls import Calls
from ..reuse import Counterpart
from ..step import StepExecution
from .frame import GraphState, NodeFrame
from .sessions import Sessions

_CHANGED = "Its nodes are no longer those that this run began with. Fork the run, or run the plan anew."
_UNCLEAR = (
    "{} names one lap, but {} invokes its subgraph several times at once, so the order of the laps is chance. "
    "Leave the lap out, or pin that node as a whole."
)


class GraphExecution:
    def __init__(
        self,
        calls: Calls,
        item: str,
        all_executions: dict[Key, StepExecution],
        frame: Frame,
        _steps: object,
        seed: str,
        original: Counterpart | None,
        on_change: Callable[[], None],
        _given: object,
    ) -> None:
        self._context = context = calls.frame.context
        self._on_change = on_change
        self._outcome: SessionEnd | str | None = None
        if not frame.records:
            context.saves.clear(seed)  # of children that were dropped
        spec = calls.frame.structure.catalog.find(calls.step.tool)
        self._has_changed = bool(spec and spec.graph and _nodes(spec.graph) != _nodes(frame.opening))
        self._sessions = Sessions(context, self, frame.name, calls.args_of(item), seed, calls.step.timeout)
        self._graph = GraphState(context, self._sessions, all_executions)
        self._root = NodeFrame(self._graph, frame, seed, original, self._sessions.look_again)

    @property
    def is_over(self) -> bool:
        return self._outcome is not None and not self._sessions.is_open and not self._root.has_unended

    @property
    def is_running(self) -> bool:
        return self._sessions.is_open or self._sessions.is_due or self._root.is_running

    def reopen(self) -> None:
        """A node that failed or was stopped goes on when LangGraph comes to it again."""

    def advance(self) -> None:
        if self._has_changed:
            self.end(_CHANGED)
        else:
            self._root.restore()
        self._sessions.look_again()

    def stop(self, why: str) -> None:
        self._outcome = self._outcome or why
        self._sessions.close()
        self._root.stop(why)

    def result(self) -> Json:
        """Raises StepError."""
        assert self._outcome is not None
        if isinstance(self._outcome, str):
            raise StepError(self._outcome)
        return self._outcome["output"]

    def arrive(self, note: Arrived) -> bool:
        frame = self._graph.inner_frames.get(note["owner"]) if note["owner"] else self._root
        if frame and not frame.has_step(note["id"]):
            self.end(_CHANGED)
            return False
        if frame and note["overlaps"] and (name := frame.unclear_name()):
            self.end(_UNCLEAR.format(name, frame.prefix[:-1]))
            return False
        return bool(frame and frame.arrive(note))

    def cancel(self, task: str) -> None:
        if frame := self._graph.homes.get(task):
            frame.cancel(task)

    def last_order(self, task: str) -> tuple[Order, str | None] | None:
        frame = self._graph.homes.get(task)
        return frame.last_order(task) if frame else (Order(do="park", task=task), None)

    def needs_a_session(self) -> bool:
        return not self._root.has_unended

    def end(self, outcome: SessionEnd | str) -> None:
        if isinstance(outcome, str):
            path, error = self._graph.last_failure
            self._outcome = (
                f"{path.removeprefix(self._root.prefix)} failed: {error}"
                if error and error.rstrip(".") in outcome
                else outcome
            )
            self.stop("The graph failed before this node had ended.")
        else:
            self._outcome = outcome
            self._sessions.close()
            self._root.finish()

    def changed(self) -> None:
        self._context.due[self._on_change] = None


def _nodes(document: Document) -> dict[str, Any]:
    return {step["id"]: (inside := step["args"]["inside"]) and _nodes(inside) for step in document["steps"]}
