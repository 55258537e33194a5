"""What the clients of services on the network share: retries with back-off, and TLS."""

import ssl
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TypeVar
from urllib.parse import urlsplit

from ...plan.errors import StepError

T = TypeVar("T")

USER_AGENT = "Planboard/0.1 (a self-hosted tool that runs plans for LLM agents)"
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0


class TransientError(StepError):
    """A failure that trying again may mend."""

    def __init__(self, message: str, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.pause = _seconds_to_wait(retry_after or "0")


def _seconds_to_wait(retry_after: str) -> float:
    """The header is a number of seconds, or a date in GMT."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(retry_after)
        return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    return 0.0


async def with_back_off(attempt: Callable[[], Awaitable[T]], retries: int) -> T:
    """Tries again after each TransientError, no sooner than the service asked."""
    import tenacity

    growing = tenacity.wait_exponential(FIRST_PAUSE, LONGEST_PAUSE) + tenacity.wait_random(0, FIRST_PAUSE)

    def pause(state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        return max(growing(state), error.pause if isinstance(error, TransientError) else 0)

    async def awaited() -> T:
        return await attempt()

    passing = tenacity.retry_if_exception(
        lambda error: isinstance(error, TransientError) and error.pause <= LONGEST_PAUSE
    )
    stop = tenacity.stop_after_attempt(retries + 1)
    return await tenacity.AsyncRetrying(retry=passing, wait=pause, stop=stop, reraise=True)(awaited)


@cache
def tls_context() -> ssl.SSLContext:
    """Slow the first time, as is the import."""
    import httpx2

    return httpx2.create_ssl_context()


def host_of(url: str) -> str:
    """The part of an address that is safe and useful in a message."""
    return urlsplit(url).netloc.rpartition("@")[2] or url
