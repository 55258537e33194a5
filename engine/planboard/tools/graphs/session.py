"""One `invoke` of a graph, from its start or its last checkpoint until it ends or all its tasks wait."""

import json
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphRecursionError
from langgraph.store.base import BaseStore
from langgraph.types import Command

from ...plan.errors import StepError
from ...plan.limits import LAPS
from .gates import SESSION
from .inputs import Inputs
from .loading import describe
from .messages import Checkpointed, Note, Opening, Order, SessionEnd
from .places import Place
from .saving import JournalledSaver, Serializer
from .shape import Shape
from .task import Task
from .views import view
from .watching import CallWatcher


class Session:
    shape: Shape
    saver: JournalledSaver

    def __init__(self, place: Place, opening: Opening, send: Callable[[Note], None]) -> None:
        self._place, self._opening, self._send = place, opening, send
        self.serializer = Serializer(opening["thread"])
        self._orders: dict[str, Future[Order]] = {}
        self._tasks: dict[str, str] = {}
        """The names of those under way, by their namespaces."""
        self._waits = False
        self._is_over = False

    async def run(self, shape: Shape, config: RunnableConfig, store: BaseStore | None) -> SessionEnd:
        self.shape, opening, inputs = shape, self._opening, Inputs(shape)
        self.saver = saver = JournalledSaver(
            self.serializer, opening["checkpoints"], lambda text: self.send(Checkpointed(kind="saved", checkpoint=text))
        )
        graph = shape.graph.copy({"checkpointer": saver, "store": shape.graph.store or store})
        given: Any = Command(resume=opening["answers"]) if opening["answers"] else None
        if not opening["checkpoints"]:
            given = inputs.input_of(opening["args"])
        # The ids of the input's messages are made from `run_id`. A fork needs the same ones, as kept writes name them.
        run_id = str(uuid5(NAMESPACE_OID, json.dumps(opening["args"], sort_keys=True)))
        config = RunnableConfig(
            configurable={**config["configurable"], "thread_id": opening["thread"], "run_id": run_id, SESSION: self},
            callbacks=[CallWatcher(self._task_of, self.send)],
            recursion_limit=min((graph.config or {}).get("recursion_limit", LAPS), LAPS),
        )
        try:
            output = await graph.ainvoke(given, config, context=inputs.context_of(opening["args"]), durability="sync")
        except GraphRecursionError:
            raise StepError(f"It did not end within {config['recursion_limit']:,} supersteps.") from None
        finally:
            self._is_over = True
            for waiting in list(self._orders.values()):  # a thread of a cancelled task must not wait for ever
                self._give(waiting, Order(do="park", task=""))
        if self._waits:
            return SessionEnd(is_done=False, output=None)
        self.serializer.forget()
        return SessionEnd(is_done=True, output=view(output))

    def obey(self, order: Order) -> None:
        if waiting := self._orders.pop(order["task"], None):
            self._give(waiting, order)

    def enter(self, task: Task) -> None:
        self._tasks[task.namespace] = task.name

    def leave(self, task: Task, *, waits: bool) -> None:
        self._tasks.pop(task.namespace, None)
        self._waits |= waits

    def send(self, note: Note) -> None:
        if not self._is_over:
            self._send(note)

    def ask(self, task: Task, note: Note) -> Future[Order]:
        waiting = self._orders[task.name] = Future[Order]()
        if self._is_over:
            self._give(waiting, Order(do="park", task=""))
        self.send(note)
        return waiting

    def describe(self, error: BaseException) -> str:
        return describe(error, self._place.root)

    def _give(self, waiting: Future[Order], order: Order) -> None:
        with suppress(InvalidStateError):  # its task was cancelled
            waiting.set_result(order)

    def _task_of(self, metadata: dict[str, Any]) -> str | None:
        namespace = metadata.get("langgraph_checkpoint_ns", "")
        while namespace and namespace not in self._tasks:
            namespace = namespace.rpartition("|")[0]
        return self._tasks.get(namespace)
