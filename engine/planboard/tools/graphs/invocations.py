"""The invocations of subgraphs by one task.

LangGraph finds an invocation's checkpoint by the order in which they start. With threads or `asyncio.gather` that order
can differ when the node starts again after a pause, and each would get another's result. Here the input decides.
"""

import dataclasses
import threading
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from contextvars import ContextVar
from itertools import count
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableConfig
from langgraph._internal._config import merge_configs
from langgraph._internal._constants import CONF, CONFIG_KEY_SCRATCHPAD
from langgraph.errors import GraphInterrupt

from .messages import input_digest
from .saving import JournalledSaver
from .views import view

_STARTING: ContextVar[tuple[UUID, Any]] = ContextVar("starting")
"""The id and the input of the run that last started here. A graph asks for its number right after its start."""
_LATEST_START = 5.0
"""Seconds for which a pause waits for an invocation that was under way at the last one, and may never come again."""


class InnerPause(BaseException):
    """Leaves a node in place of its subgraph's GraphInterrupt, which an `except Exception` would catch."""


def _signal() -> Future[Any]:
    """Many may wait for it, so it is marked as running: one that is cancelled cannot cancel it."""
    future = Future[Any]()
    future.set_running_or_notify_cancel()
    return future


def _give(signal: Future[Any]) -> None:
    with suppress(InvalidStateError):  # it has been given
        signal.set_result(None)


@dataclasses.dataclass
class _OpenInvocation:
    number: int
    at_rest: Future[Any] = dataclasses.field(default_factory=_signal)
    """Set once it has ended, or one of its tasks is about to pause."""
    ended: Future[Any] = dataclasses.field(default_factory=_signal)


class Invocations(BaseCallbackHandler):
    run_inline = True

    def __init__(self, namespace: str, saver: JournalledSaver) -> None:
        self._namespace, self._saver = namespace, saver
        self._lock = threading.Lock()
        self._open: dict[UUID, _OpenInvocation] = {}
        self._taken: dict[int, str] = {}
        """The digest of the input that has taken each number."""
        self._names: dict[int, str] = {}
        self._all_started = _signal()
        self.interrupt: GraphInterrupt | None = None
        """That of the first one to pause."""
        self.overlap = False
        """Whether two have been under way at once."""
        self.are_mixed_up = False
        """Whether one has gone on from the checkpoint of another, which came later."""

    def watching(self, config: RunnableConfig) -> RunnableConfig:
        scratchpad = dataclasses.replace(config[CONF][CONFIG_KEY_SCRATCHPAD], subgraph_counter=self._number)
        return merge_configs(config, {"callbacks": [self], CONF: {CONFIG_KEY_SCRATCHPAD: scratchpad}})

    def name_of(self, number: int) -> str:
        """The same in a fork that gives it the same input, whenever it starts."""
        return self._names.get(number, "")

    def rest(self, number: int) -> Iterator[Future[Any]]:
        """What one that pauses waits for, since `batch` would drop those to come, and a `TaskGroup` those that run."""
        for each in list(self._open.values()):
            if each.number == number:
                _give(each.at_rest)
        if not self._all_started.done():
            timer = threading.Timer(_LATEST_START, _give, [self._all_started])
            timer.daemon = True
            self._all_started.add_done_callback(lambda _: timer.cancel())
            timer.start()
            yield self._all_started
        while busy := [each for each in list(self._open.values()) if not each.at_rest.done()]:
            yield busy[0].at_rest

    def ends(self) -> Iterator[Future[Any]]:
        """What the task must wait for, since `asyncio.gather` passes a pause on and leaves the others running."""
        while under_way := list(self._open.values()):
            yield under_way[0].ended

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **_: Any) -> None:
        _STARTING.set((run_id, inputs))

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        if invocation := self._open.pop(run_id, None):
            invocation.ended.set_result(None)
            _give(invocation.at_rest)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        pause = error if isinstance(error, GraphInterrupt) and run_id in self._open else None
        self.interrupt = self.interrupt or pause
        self.on_chain_end(None, run_id=run_id)
        if pause:
            raise InnerPause

    def _number(self) -> int:
        """An unknown input takes the first free number, since it may be a known one with a new time in it."""
        run_id, given = _STARTING.get()
        digest = input_digest(view(given))
        with self._lock:
            known = self._saver.invocations[self._namespace]
            own = [number for number, each in known.items() if each == digest]
            free = [number for number in own if number not in self._taken]
            if self.interrupt and not free:
                raise InnerPause  # its input may be made from the pause of another
            self.are_mixed_up |= not free and any(self._taken[number] != digest for number in own)
            number = free[0] if free else next(each for each in count() if each not in self._taken)
            self.overlap |= bool(self._open)
            self._taken[number], self._open[run_id] = digest, _OpenInvocation(number)
            self._saver.note_invocation(self._namespace, number, digest)
            alike = [each for each in known if known[each] == known[number]]
            self._names[number] = f"{known[number]}-{alike.index(number)}"
            if known.keys() <= self._taken.keys():
                _give(self._all_started)
            return number
