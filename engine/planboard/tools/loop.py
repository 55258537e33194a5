"""The one event loop on which all tools run, so that clients and connections can be kept and shared."""

import asyncio
import contextvars
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Start the work from any thread. Cancelling the future cancels it."""
    global _loop
    with _lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="planboard-tools", daemon=True).start()
    # A blank context, or a tool that is itself a LangGraph graph would join the run's graph.
    return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, _loop)
