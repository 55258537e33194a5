"""A run's jobs while they are on the tools' loop."""

import asyncio
import queue
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from ...tools import loop
from ...tools.services.metering import METER, Meter, OverBudget
from ...tools.services.models import MODEL_OVERRIDE
from ..core.context import Job


@dataclass
class _Flight:
    future: Future[Any] = field(init=False)
    task: asyncio.Task[Any] | None = None


class Jobs:
    """The jobs of one run. A job counts as ended only once its work has returned, even if it was cancelled."""

    def __init__(self) -> None:
        self._flights: dict[Job[Any], _Flight] = {}
        self._arrivals: queue.SimpleQueue[Job[Any] | None] = queue.SimpleQueue()
        self.was_poked = False

    def __bool__(self) -> bool:
        return bool(self._flights)

    @property
    def have_effects(self) -> bool:
        return any(job.has_effects for job in self._flights)

    def start(self, job: Job[Any], meter: Meter, model: str | None = None) -> None:
        self._flights[job] = flight = _Flight()
        flight.future = loop.submit(_fly(job, flight, meter, model))
        flight.future.add_done_callback(lambda _: self._arrivals.put(job))

    def cancel(self, job: Job[Any]) -> None:
        job.is_cancelled = True
        if (flight := self._flights.get(job)) and (task := flight.task):
            task.get_loop().call_soon_threadsafe(task.cancel)

    def cancel_all(self) -> None:
        for job in self._flights:
            self.cancel(job)

    def poke(self) -> None:
        """End the wait in `collect`. Any thread may call this."""
        self._arrivals.put(None)

    def collect(self, seconds: float) -> list[tuple[Job[Any], Any]]:
        """The jobs that have ended, with their results. It waits that long for the first."""
        try:
            arrived = [self._arrivals.get(timeout=seconds)]
        except queue.Empty:
            arrived = []
        arrived += [self._arrivals.get() for _ in range(self._arrivals.qsize())]
        self.was_poked = None in arrived
        return [(job, self._flights.pop(job).future.result()) for job in arrived if job]


async def _fly(job: Job[Any], flight: _Flight, meter: Meter, model: str | None) -> Any:
    METER.set(meter)
    MODEL_OVERRIDE.set(model)
    flight.task = asyncio.current_task()  # set first, so that a cancellation finds either it or the flag
    try:
        return None if job.is_cancelled else await job.work()
    except OverBudget as refusal:
        return refusal
    except asyncio.CancelledError:
        if not job.is_cancelled:
            raise
        return None
    finally:
        flight.task = None
