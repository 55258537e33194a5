"""The invocations of subgraphs by one task.

LangGraph finds an invocation's checkpoint by the order in which they start. With threads or `asyncio.gather` that order
can differ when the node starts again after a pause, and each would get another's result. Here the input decides.
"""

import dataclasses
import hashlib
import json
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

from .saving import JournalledSaver
from .views import view

_STARTING: ContextVar[tuple[UUID, Any]] = ContextVar("starting")
"""The id and the input of the run that last started here. A graph asks for its number right after its start."""


def _signal() -> Future[Any]:
    """Many may wait for it, so it is marked as running: one that is cancelled cannot cancel it."""
    future = Future[Any]()
    future.set_running_or_notify_cancel()
    return future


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
        self.are_mixed_up = False
        """Whether an invocation has gone on from the checkpoint of another, which came later."""

    def watching(self, config: RunnableConfig) -> RunnableConfig:
        scratchpad = dataclasses.replace(config[CONF][CONFIG_KEY_SCRATCHPAD], subgraph_counter=self._number)
        return merge_configs(config, {"callbacks": [self], CONF: {CONFIG_KEY_SCRATCHPAD: scratchpad}})

    def _number(self) -> int:
        """An unknown input takes the first free number, since it may be a known one with a new time in it."""
        run_id, given = _STARTING.get()
        digest = hashlib.sha256(json.dumps(view(given), sort_keys=True).encode()).hexdigest()[:12]
        with self._lock:
            known = self._saver.invocations[self._namespace]
            own = [number for number, each in known.items() if each == digest]
            free = [number for number in own if number not in self._taken]
            self.are_mixed_up |= not free and any(self._taken[number] != digest for number in own)
            number = free[0] if free else next(each for each in count() if each not in self._taken)
            self._taken[number], self._open[run_id] = digest, _OpenInvocation(number)
            self._saver.note_invocation(self._namespace, number, digest)
            return number

    def rest(self, number: int) -> Iterator[Future[Any]]:
        """What one that pauses must wait for first, since a `TaskGroup` would cancel the others' running nodes."""
        for each in list(self._open.values()):
            if each.number == number:
                with suppress(InvalidStateError):  # another of its tasks has paused
                    each.at_rest.set_result(None)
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
            with suppress(InvalidStateError):  # it has paused
                invocation.at_rest.set_result(None)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self.on_chain_end(None, run_id=run_id)
