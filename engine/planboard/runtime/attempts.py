"""One attempt at one call: the tool, under its time-out."""

import asyncio
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from ..plan.errors import PlanboardError
from ..plan.model import DEFAULT_TIMEOUT
from ..plan.values import Json
from ..tools.context import CallContext, Exchange, InnerCall, Suspended, Usage
from ..tools.timeouts import time_limit
from ..tools.toolkit import Toolkit

_LONGEST_PAUSE = 2.0


class Attempt(TypedDict, total=False):
    """One try of a call. Only one that failed keeps its `error`, and the `output` that was turned down."""

    started: float
    ended: float
    error: str
    output: Json
    exchanges: list[Exchange]
    notes: list[str]
    tools: list[InnerCall]


class Wait(TypedDict):
    """What a call waits for: an approval of `args`, or an answer to `question`."""

    id: str
    kind: Literal["approve", "ask"]
    args: NotRequired[dict[str, Json]]
    again: NotRequired[bool]
    """The call was approved before, and may already have had its effect."""
    question: NotRequired[str]
    choices: NotRequired[list[str] | None]


class Waiting(Suspended):
    """A call cannot go on until a person acts."""

    def __init__(self, wait: Wait) -> None:
        self.wait = wait


class Final(PlanboardError):
    """A failure that another attempt cannot mend."""


@dataclass
class Tried:
    attempt: Attempt
    """It has an `error` if the attempt failed."""
    output: Json = None
    wait: Wait | None = None
    final: bool = False
    redacted: bool = False
    was_stopped: bool = False
    usages: list[Usage] = field(default_factory=list)

    def take_exchanges(self, context: CallContext) -> None:
        if context.exchanges:
            self.attempt["exchanges"] = context.exchanges
            self.usages = [exchange["usage"] for exchange in context.exchanges]


async def attempt(
    toolbox: Toolkit[Any],
    tool: str,
    args: dict[str, Json],
    context: CallContext,
    timeout: float | None,
    *,
    tries: int = 0,
    retries: int = 0,
) -> Tried:
    """`tries` is how many attempts the call has had."""
    if tries:
        await asyncio.sleep(min(0.05 * 2.0**tries, _LONGEST_PAUSE))
    tried, seconds = Tried(Attempt(started=time.time())), timeout or DEFAULT_TIMEOUT
    try:
        async with time_limit(context, timeout):
            tried.output = await toolbox.call(tool, args, context)
    except Waiting as waiting:
        tried.wait = waiting.wait
    except TimeoutError:
        tried.attempt["error"] = f"It gave no answer within {seconds:g} s."
    except PlanboardError as error:
        tried.attempt["error"] = str(error)
        tried.final = isinstance(error.__context__, Final)  # the toolbox has made a StepError of it
    tried.attempt["ended"] = time.time()
    tried.redacted = context.redacted
    if context.notes:
        tried.attempt["notes"] = toolbox.redact(context.notes)
    tried.take_exchanges(context)
    if tries < retries and "error" in tried.attempt and not await _ended_within(context.threads, seconds):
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
