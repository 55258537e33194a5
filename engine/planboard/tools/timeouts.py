"""The time-out around a call, which stands still in queues and, by default, counts only silence."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from ..plan.model import DEFAULT_TIMEOUT
from .context import CallContext


@asynccontextmanager
async def time_limit(context: CallContext, timeout: float | None) -> AsyncIterator[None]:
    """Raises TimeoutError after the step's own `timeout`, or after DEFAULT_TIMEOUT with no progress."""
    if context.is_instant:
        yield
        return
    async with asyncio.timeout(timeout or DEFAULT_TIMEOUT) as deadline:
        clock = _Clock(deadline)
        context.timeout, context.off_the_clock = timeout, clock.stopped
        if timeout is None:
            context.on_progress = clock.restart
        yield


class _Clock:
    def __init__(self, deadline: asyncio.Timeout) -> None:
        self._deadline = deadline
        self._stops = 0
        self._left = 0.0

    def restart(self) -> None:
        self._left = DEFAULT_TIMEOUT
        self._run_on()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        if (when := self._deadline.when()) is not None and not self._deadline.expired():
            self._left = when - asyncio.get_running_loop().time()
            self._deadline.reschedule(None)
        self._stops += 1
        try:
            yield
        finally:
            self._stops -= 1
            self._run_on()

    def _run_on(self) -> None:
        if self._stops == 0 and not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + self._left)
