"""Running code that may block, exit or never end, without holding up the tools' loop or the process's exit."""

import asyncio
import contextvars
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import cached_property
from queue import SimpleQueue
from typing import TypeVar

from ..plan.errors import StepError
from .loop import start_loop

T = TypeVar("T")

_KEPT_IDLE = 8
_idle: list[SimpleQueue[Callable[[], None]]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a child has none of these threads


def start_thread(work: Callable[[], T]) -> Future[T]:
    """The future cannot be cancelled: it is done when the work really is."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(tamed(error))

    try:
        _idle.pop().put(run)
    except IndexError:
        threading.Thread(target=_serve, args=(run,), name="planboard-tool", daemon=True).start()
    return future


def _serve(work: Callable[[], None]) -> None:
    """The standard pool will not do: it is bounded, and joins its threads at exit."""
    inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
    while True:
        contextvars.Context().run(work)
        if len(_idle) >= _KEPT_IDLE:
            return
        _idle.append(inbox)
        del work  # it may hold a whole run
        work = inbox.get()


async def on_thread(work: Callable[[], T], started: list[Future[T]] | None = None) -> T:
    future = start_thread(work)
    if started is not None:
        started.append(future)
    return await asyncio.wrap_future(future)


class SideLoop:
    """An event loop on a thread of its own. It lasts, so that the clients made on it stay usable."""

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        return start_loop("planboard-side-loop")

    async def run(self, work: Callable[[], Awaitable[T]], started: list[Future[T]]) -> T:
        """Await the work from another loop. A cancellation is passed on, and not waited for."""
        future: Future[T] = Future()
        started.append(future)

        async def guarded() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(await work())
                except BaseException as error:
                    future.set_exception(tamed(error))

        task = asyncio.run_coroutine_threadsafe(guarded(), self.loop)
        try:
            return await asyncio.wrap_future(future)
        finally:
            task.cancel()


def tamed(error: BaseException) -> Exception:
    """An error that a future can carry: SystemExit would end the loop that awaits it."""
    if isinstance(error, SystemExit):
        return StepError(f"The tool called sys.exit({'' if error.code is None else repr(error.code)}).")
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    return StepError(f"The tool raised {type(error).__name__}.")
