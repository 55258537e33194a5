"""A run's jobs while they are under way."""

import asyncio
import contextvars
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ...tools import loop
from ...tools.services.metering import METER, Meter, OverBudget
from ...tools.services.models import MODEL_OVERRIDE
from ..core.context import Job

_Arrival: TypeAlias = tuple[Job[Any], Callable[[], Any]]
"""A job that has ended, and what gives its result or raises its error."""


@dataclass
class _Flight:
    task: asyncio.Task[Any] | None = None


class Jobs:
    """The jobs of one run. A job counts as ended only once its work has returned, even if it was cancelled."""

    def __init__(self) -> None:
        self._flights: dict[Job[Any], _Flight] = {}
        self._arrivals: queue.SimpleQueue[_Arrival | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._wake: Callable[[], object] | None = None

    def __bool__(self) -> bool:
        return bool(self._flights)

    @property
    def have_effects(self) -> bool:
        return any(job.has_effects for job in self._flights)

    def start(self, job: Job[Any], meter: Meter, model: str | None = None) -> None:
        self._flights[job] = flight = _Flight()
        if job.is_instant:
            result = None if job.is_cancelled else _result_of(job)
            self._arrivals.put((job, lambda: result))
            return

        def take_off() -> None:
            METER.set(meter)
            MODEL_OVERRIDE.set(model)
            # The task is set first, so that a cancellation finds either it or the flag.
            flight.task = task = asyncio.create_task(_fly(job))
            task.add_done_callback(lambda _: self._arrive((job, lambda: None if task.cancelled() else task.result())))

        # A blank context, or a tool that is itself a LangGraph graph would join the run's graph.
        loop.shared_loop().call_soon_threadsafe(take_off, context=contextvars.Context())

    def cancel(self, job: Job[Any]) -> None:
        job.is_cancelled = True
        if (flight := self._flights.get(job)) and (task := flight.task):
            task.get_loop().call_soon_threadsafe(task.cancel)

    def cancel_all(self) -> None:
        for job in self._flights:
            self.cancel(job)

    def poke(self) -> None:
        """End the wait in `collect`, or the sleep. Any thread may call this."""
        self._arrive(None)

    def collect(self, seconds: float) -> list[tuple[Job[Any], Any]]:
        """The jobs that have ended, with their results. It waits that long for the first, or for a poke."""
        try:
            arrived = [self._arrivals.get(timeout=seconds)]
        except queue.Empty:
            return []
        arrived += [self._arrivals.get() for _ in range(self._arrivals.qsize())]
        ended = list(filter(None, arrived))
        for job, _ in ended:
            del self._flights[job]
        return [(job, result()) for job, result in ended]

    def sleep(self, wake: Callable[[], object]) -> bool:
        """Have `wake` called once there is something to collect. False if there already is."""
        with self._lock:
            self._wake = wake if self._arrivals.empty() else None
            return self._wake is not None

    def _arrive(self, arrival: _Arrival | None) -> None:
        with self._lock:
            self._arrivals.put(arrival)
            wake, self._wake = self._wake, None
        if wake:
            wake()


def _result_of(job: Job[Any]) -> Any:
    """Of a job that awaits nothing, which spares it the way to the tools' loop and back."""
    try:
        job.work().send(None)
    except StopIteration as end:
        return end.value
    raise RuntimeError("An instant job has waited.")


async def _fly(job: Job[Any]) -> Any:
    try:
        return None if job.is_cancelled else await job.work()
    except OverBudget as refusal:
        return refusal
    except asyncio.CancelledError as error:
        if not job.is_cancelled:
            raise RuntimeError("A job was cancelled, and not by its run.") from error
        return None
