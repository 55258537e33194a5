"""What the services behind tools share: their settings and keys, and a bound on calls at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from ...plan.errors import StepError
from ...store.tables.common import Settings
from ..context import CallContext
from .secrets import Secrets, workspace_secrets


class Service:
    """A built-in tool gets one by annotating a keyword-only parameter with its class."""

    def __init__(self, settings: Settings[Any]) -> None:
        self.settings = settings
        self._places = WeakValueDictionary[str, asyncio.Semaphore]()  # or each host ever asked would stay

    @cached_property
    def secrets(self) -> Secrets:
        return workspace_secrets(self.settings)

    @asynccontextmanager
    async def turn(self, queue: str, at_once: int, context: CallContext) -> AsyncIterator[None]:
        places = self._places.setdefault(queue, asyncio.Semaphore(at_once))
        with context.off_the_clock():
            await places.acquire()
        try:
            yield
        finally:
            places.release()

    def key(self, variable: str, needed_by: str) -> str:
        key = self.settings.variable(variable)
        if key is None:
            raise StepError(
                f"{needed_by} needs the key {variable}: add it on the Settings page, or to the workspace's .env."
            )
        if not (key.isascii() and key.isprintable()):
            raise StepError(
                f"The key {variable} holds a character that no key has: enter it again on the Settings page."
            )
        return key

    def said(self, text: object) -> str:
        """What a service said, as a short clause. Secrets go first, or the cut might leave part of one."""
        words = " ".join(self.secrets.remove(str(text)).split()).rstrip(".")
        return words if len(words) <= 300 else words[:299] + "…"
