"""A session of a graph as Planboard sees it. Its coroutines run on the tools' loop, and `take` on the run's thread."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from ...plan.errors import StepError
from ...store.tables.common import ModelSettings
from ..context import CallContext
from ..services.metering import METER, OverBudget
from ..services.prices import cost_of
from ..threads import on_thread
from ..toolbox import Toolbox
from .messages import Activity, Note, Opening, Order, SessionEnd

_ANY_MODEL = ModelSettings.model_construct(model="", input_price=0.0, output_price=0.0)


class GraphLink:
    def __init__(self, toolbox: Toolbox, name: str, run: str) -> None:
        self._toolbox, self._name, self._run = toolbox, name, run
        self._notes: deque[Note] = deque()
        self._has_news = asyncio.Event()
        self._tell: Callable[[Any], None] = lambda orders: None
        self._hear: Callable[[Note], object] = lambda note: None

    async def run(self, opening: Opening) -> SessionEnd | str:
        """How the session ended, or why it failed."""
        loop, meter = asyncio.get_running_loop(), METER.get()

        def arrive(note: Note) -> None:
            if note["kind"] == "progress" and "exchange" in note:
                self._price(note)
                if meter:
                    meter.count(note["exchange"]["usage"])
            self._notes.append(note)
            self._has_news.set()

        self._hear = lambda note: loop.call_soon_threadsafe(arrive, note)
        toolbox, name, context = self._toolbox, self._name, CallContext(opening["thread"], self._run)
        try:
            pool = await on_thread(lambda: toolbox.graphs.pool(toolbox.settings, name))
            return cast(SessionEnd, toolbox.redact(await pool.call(name, name, True, dict(opening), context, self)))
        except StepError as error:
            return str(toolbox.redact(str(error)))

    def hear(self, message: Any) -> None:
        self._hear(message)

    def answer_by(self, tell: Callable[[Any], None]) -> None:
        self._tell = tell

    async def wait(self, seconds: float) -> bool:
        """Return once there are notes to take, or else after that long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._has_news.wait()
        self._has_news.clear()
        return True

    async def tell(self, orders: list[Order]) -> bool:
        """Raises OverBudget. No request inside a node can be held back, so the budget is kept between nodes."""
        meter, calls = METER.get(), any(order["do"] == "call" for order in orders)
        if meter and calls and (reason := meter.refusal(_ANY_MODEL)):
            self._tell([order for order in orders if order["do"] != "call"])
            raise OverBudget(reason)
        self._tell(orders)
        return True

    def take(self) -> list[Note]:
        return [self._toolbox.redact(self._notes.popleft()) for _ in range(len(self._notes))]

    def _price(self, note: Activity) -> None:
        """By the prices of a model in the settings that has its name and address, else by the public list."""
        usage, name, host = note["exchange"]["usage"], note["exchange"]["model"], note["host"].rstrip("/")
        if usage["input_tokens"] is None or not host:
            return
        listed = self._toolbox.settings.models.values()
        same = (each for each in listed if (each.model, each.base_url.rstrip("/")) == (name, host))
        model = next(same, None) or ModelSettings.model_construct(model=name, base_url=host)
        usage["cost"] = cost_of(model, {**usage, "cached_tokens": note.get("cached_tokens")})
