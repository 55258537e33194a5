"""The gate in front of each node, at which its task waits for Planboard's orders."""

import asyncio
from collections.abc import Generator
from concurrent.futures import Future
from typing import Any, Protocol, TypeAlias

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.errors import GraphBubbleUp, GraphInterrupt, ParentCommand

from ...plan.errors import StepError
from .invocations import InnerPause
from .messages import Arrived, Called, Failed, Interrupted, Left, Note, Order, Routed
from .saving import JournalledSaver, Serializer
from .shape import Shape
from .task import TASK, Invocation, Task, Work
from .views import bounded, view

SESSION = "__planboard_session"
_Steps: TypeAlias = Generator[Invocation | Future[Order], Any, None]


class Keeper(Protocol):
    """The session, as its gates know it."""

    shape: Shape
    serializer: Serializer
    saver: JournalledSaver

    def enter(self, task: Task) -> None: ...
    def leave(self, task: Task, *, waits: bool) -> None: ...
    def send(self, note: Note) -> None: ...
    def ask(self, task: Task, note: Note) -> Future[Order]: ...
    def describe(self, error: BaseException) -> str: ...


class NodeFailed(RuntimeError):
    """Stands for a failure that is pinned, or that came about in an earlier session. No retry policy takes it."""


def install_gates(shape: Shape) -> None:
    """In place, since a node's function may hold its subgraph by a name of its own. The process serves nothing else."""
    for name in shape.ids:
        node = shape.graph.nodes[name]
        if node.node and not isinstance(node.node, Gate):
            vars(node)["node"] = Gate(name, node.node)
    # Planboard asks for approval at these itself. A cached node would never come to its gate.
    shape.graph.interrupt_before_nodes, shape.graph.interrupt_after_nodes, shape.graph.cache = (), (), None
    for inner in shape.inner.values():
        install_gates(inner)


class Gate(Runnable[Any, Any]):
    """Stands in for a node with its writers. It lets a task pass that has no step: one of an undeclared subgraph."""

    def __init__(self, node: str, plain: Runnable[Any, Any]) -> None:
        self.name = self._node = node
        self._plain = plain

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        if (steps := self._steps(input, config)) is None:
            return self._plain.invoke(input, config, **kwargs)
        step = next(steps, None)
        while step is not None:
            try:
                result = step.result() if isinstance(step, Future) else step[0].invoke(*step[1:])
            except BaseException as error:
                step = _resumed(steps.throw, error)
            else:
                step = _resumed(steps.send, result)
        return None

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        if (steps := self._steps(input, config)) is None:
            return await self._plain.ainvoke(input, config, **kwargs)
        step = next(steps, None)
        while step is not None:
            try:
                result = await (asyncio.wrap_future(step) if isinstance(step, Future) else step[0].ainvoke(*step[1:]))
            except BaseException as error:
                step = _resumed(steps.throw, error)
            else:
                step = _resumed(steps.send, result)
        return None

    def _steps(self, given: Any, config: RunnableConfig | None) -> _Steps | None:
        configurable = (config or {}).get("configurable", {})
        keeper: Keeper | None = configurable.get(SESSION)
        owner: Task | None = configurable.get(TASK)
        shape = keeper and (owner.shape.inner.get(owner.node) if owner else keeper.shape)
        if not (config and keeper and shape and self._node in shape.ids and shape.graph.nodes[self._node].node is self):
            return None
        return _Passage(keeper, Task(shape, self._node, owner, given, config, keeper.saver)).steps()


def _resumed(resume: Any, value: Any) -> Any:
    try:
        return resume(value)
    except StopIteration:
        return None


class _Passage:
    """One task's way through its gate."""

    def __init__(self, keeper: Keeper, task: Task) -> None:
        self._keeper, self._task = keeper, task
        self._error: Exception | None = None

    def steps(self) -> _Steps:
        keeper, task, waits = self._keeper, self._task, False
        keeper.enter(task)
        try:
            yield from self._obey()
        except GraphInterrupt:
            waits = True
            if task.owner:
                yield from task.owner.invocations.rest(task.superstep[0])
            raise
        except BaseException as error:
            if not isinstance(error, Exception):
                keeper.send(Left(kind="left", task=task.name, was_cancelled=True))
            raise
        finally:
            keeper.leave(task, waits=waits)

    def _obey(self) -> _Steps:
        keeper, task = self._keeper, self._task
        note: Note = Arrived(
            kind="arrived",
            task=task.name,
            owner=task.owner.name if task.owner else "",
            id=task.shape.ids[task.node],
            superstep=task.superstep,
            code=task.shape.facts[task.node]["code"],
            wiring=task.shape.facts[task.node]["wiring"],
            is_sent=task.is_sent,
            overlaps=bool(task.owner and task.owner.invocations.overlap),
            state=task.shown_input,
        )
        while (order := (yield keeper.ask(task, note)))["do"] in ("call", "route"):
            self._error = None
            try:
                if order.get("afresh"):
                    keeper.saver.forget_under(task.namespace)
                if "state" in order:
                    task.edit_input(order["state"])
                note = yield from (self._call() if order["do"] == "call" else self._route(order))
            except GraphInterrupt as interrupt:
                self._report(interrupt)
                raise
            except (Exception, SystemExit) as error:
                if isinstance(error, GraphBubbleUp) or (
                    isinstance(error, SystemExit) and type(error) is not SystemExit
                ):
                    raise
                self._error = error if isinstance(error, Exception) else None
                note = Failed(kind="failed", task=task.name, error=keeper.describe(error))
        if order["do"] == "park":
            raise GraphInterrupt(())  # as for `interrupt_before`: LangGraph keeps the task, and saves nothing of it
        if order["do"] == "raise":
            raise self._error or NodeFailed(order["error"])
        if "packed" in order:
            task.update, writes = keeper.serializer.unpack(order["packed"])
            task.write(writes)
        if leaving := task.leaving:
            raise ParentCommand(leaving)

    def _call(self) -> Generator[Invocation | Future[Order], Any, Called]:
        task = self._task
        yield from self._unless_waiting(task.call())
        packed = self._keeper.serializer.pack(task.update)
        return Called(kind="called", task=task.name, output=task.shown_update, packed=packed)

    def _unless_waiting(self, work: Work) -> _Steps:
        """The node may have caught what was to suspend it, as `gather` does with `return_exceptions`."""
        invocations = self._task.invocations
        try:
            yield from work
        except (Exception, InnerPause, BaseExceptionGroup):
            if not invocations.interrupt:
                raise
        if invocations.interrupt:
            yield from invocations.ends()
        if invocations.are_mixed_up:
            raise StepError(
                "It started again after a pause and invoked its subgraph with other inputs, "
                "so the results would be mixed up. Run it without pausing inside it."
            )
        if invocations.interrupt:
            raise invocations.interrupt

    def _route(self, order: Order) -> Generator[Invocation, Any, Routed]:
        task, serializer = self._task, self._keeper.serializer
        if "packed" in order:
            task.update = serializer.unpack(order["packed"])
        if "output" in order:
            task.edit_update(order["output"])
        try:
            yield from task.route(order.get("force"))
        except GraphInterrupt:
            raise StepError("Its router calls interrupt(), which can be answered only in a node.") from None
        changes, state = task.outcome()
        packed = serializer.pack([task.leaving, task.writes])
        return Routed(
            kind="routed",
            task=task.name,
            ways=task.ways,
            returned=task.returned,
            changes=changes,
            state=bounded(state) if order.get("tells_state") else {},
            packed=packed,
        )

    def _report(self, interrupt: GraphInterrupt) -> None:
        task = self._task
        if task.invocations.interrupt or not interrupt.args[0]:
            self._keeper.send(Left(kind="left", task=task.name, was_cancelled=False))
            return
        first = interrupt.args[0][0]
        value, schema = bounded(view(first.value)), view(first.response_schema)
        self._keeper.send(Interrupted(kind="interrupted", task=task.name, id=first.id, value=value, schema=schema))
