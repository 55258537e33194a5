"""One attempt at one call: the tool, under its time-out."""

import asyncio
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..plan.errors import PlanboardError, StorageError
from ..plan.values import Json
from ..tools.context import CallContext, Suspended, Usage
from ..tools.toolbox import Toolbox
from .records import Attempt, Wait


class Waiting(Suspended):
    """A call cannot go on until a person acts."""

    def __init__(self, wait: Wait) -> None:
        self.wait = wait


class Interruption(Suspended):
    """A call cannot go on because runs cannot be stored. That is no failure of its step, and takes no `on_error`."""


class Final(PlanboardError):
    """A failure that another attempt cannot mend."""


@dataclass
class Tried:
    attempt: Attempt
    """It has an `error` if the attempt failed."""
    output: Json = None
    wait: Wait | None = None
    final: bool = False
    usages: list[Usage] = field(default_factory=list)


class _Clock:
    """A time-out that can stand still."""

    def __init__(self, timeout: asyncio.Timeout) -> None:
        self._timeout = timeout
        self._stops = 0
        self._left = 0.0

    @contextmanager
    def stopped(self) -> Iterator[None]:
        loop, deadline = asyncio.get_running_loop(), self._timeout.when()
        if deadline is not None and not self._timeout.expired():
            self._left = deadline - loop.time()
            self._timeout.reschedule(None)
        self._stops += 1
        try:
            yield
        finally:
            self._stops -= 1
            if self._stops == 0 and not self._timeout.expired():
                self._timeout.reschedule(loop.time() + self._left)


async def attempt(
    toolbox: Toolbox,
    tool: str,
    args: dict[str, Json],
    context: CallContext,
    seconds: float,
    *,
    delay: float = 0,
    more_to_come: bool = False,
) -> Tried:
    if delay:
        await asyncio.sleep(delay)
    tried = Tried(Attempt(started=time.time()))
    try:
        async with asyncio.timeout(seconds) as timeout:
            context.off_the_clock = _Clock(timeout).stopped
            tried.output = await toolbox.call(tool, args, context)
    except Waiting as waiting:
        tried.wait = waiting.wait
    except Interruption as interruption:
        raise StorageError(str(interruption)) from None
    except TimeoutError:
        tried.attempt["error"] = f"It gave no answer within {seconds:g} s."
    except PlanboardError as error:
        tried.attempt["error"] = str(error)
        tried.final = isinstance(error.__context__, Final)  # the toolbox has made a StepError of it
    tried.attempt["ended"] = time.time()
    if context.exchanges:
        tried.attempt["exchanges"] = context.exchanges
        tried.usages = [exchange["usage"] for exchange in context.exchanges]
    if more_to_come and "error" in tried.attempt and not await _ended_within(context.threads, seconds):
        tried.attempt["error"] += " It is still running, so it is not tried again."
        tried.final = True
    return tried


async def _ended_within(threads: list[Future[Json]], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not all(thread.done() for thread in threads):
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.01)
    return True
