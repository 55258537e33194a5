"""The one event loop on which all tools run, so that clients and connections can be kept and shared."""

import asyncio
import contextvars
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def start_loop(name: str) -> asyncio.AbstractEventLoop:
    """An event loop on a thread of its own."""
    loop = asyncio.new_event_loop()

    def run() -> None:
        # `langgraph dev` guards its own loop with a detector that fails a blocking call, even `os.getcwd`, on any loop.
        # This one cannot hold that server up, so the detector's flag for each thread exempts it.
        if exempt := getattr(sys.modules.get("blockbuster.blockbuster"), "_skip", None):
            exempt.value = True
        loop.run_forever()

    threading.Thread(target=run, name=name, daemon=True).start()
    return loop


def shared_loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _lock:
        _loop = _loop or start_loop("planboard-tools")
        return _loop


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Start the work from any thread. Cancelling the future cancels it."""
    # A blank context, or a tool that is itself a LangGraph graph would join the run's graph.
    return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, shared_loop())
