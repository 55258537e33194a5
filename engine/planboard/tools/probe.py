"""Trying a service or a tool outside any run."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..plan.errors import StepError
from ..plan.model import DEFAULT_TIMEOUT
from ..plan.signature import ToolSpec
from ..plan.values import Json, json_or_text
from .context import CallContext, CutOff, Usage, total_usage
from .custom.mcp_connection import Connection, Target
from .custom.mcp_servers import targets_of
from .loop import submit
from .timeouts import time_limit
from .toolbox import Toolbox
from .toolkit import Toolkit


@dataclass(frozen=True)
class ProbeResult:
    seconds: float
    output: Json = None
    error: str | None = None
    usage: Usage | None = None


def try_tool(toolbox: Toolkit[Any], spec: ToolSpec, typed: dict[str, Json]) -> ProbeResult:
    """An empty field is left out. One that takes any value is read as JSON, else as text."""
    args = {
        name: json_or_text(value) if isinstance(value, str) and not spec.parameter(name).schema else value
        for name, value in typed.items()
        if value not in (None, "")
    }
    context = CallContext()
    if missing := [each.name for each in spec.parameters if each.required and each.name not in args]:
        return ProbeResult(0, error=f"Fill in {' and '.join(missing)} first.")
    return _timed(toolbox.call(spec.name, args, context), context)


def read_others(text: str) -> dict[str, Json]:
    """Further arguments, typed as `name = value` on a line each."""
    pairs = [line.partition("=") for line in text.splitlines() if line.strip()]
    if not all(name.strip() and sign for name, sign, _ in pairs):
        raise StepError("Write each other argument on a line of its own, as name = value.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def try_model(toolbox: Toolbox, name: str) -> ProbeResult:
    """The connection test: one short request."""
    context = CallContext()

    async def greet() -> Json:
        try:
            message = {"role": "user", "content": "Reply with the one word OK."}
            return await toolbox.chat([message], context, model=name, max_tokens=16)
        except CutOff as cut:
            if not cut.at_limit:
                raise
            return cut.text

    return _timed(greet(), context)


def try_search(toolbox: Toolbox) -> ProbeResult:
    context = CallContext()
    return _timed(toolbox.call("search", {"query": "connection test", "max_results": 1}, context), context)


def try_embedding(toolbox: Toolbox) -> ProbeResult:
    context = CallContext()

    async def embed() -> Json:
        if (embedder := toolbox.library().embedder) is None:
            raise StepError("No embedding model is set up.")
        return (await embedder.embed(["connection test"], context)).shape[1]

    return _timed(embed(), context)


def try_servers(toolbox: Toolbox) -> dict[str, ProbeResult]:
    """Each MCP server's number of tools, over a connection of its own.

    The kept list of tools outlasts its server, and a restart of the kept connection would break the runs that use it.
    """
    targets = targets_of(toolbox.settings)
    faults = {name: toolbox.server_fault(name) for name in targets}

    async def listing(target: Target) -> ProbeResult:
        started, error = time.monotonic(), faults[target.name]
        listed: list[list[Json]] = []
        connection = Connection(target, listed.append)
        try:
            if not error:
                await connection.session()
        except StepError as failure:
            error = toolbox.redact(str(failure))
        finally:
            await connection.close()
        return ProbeResult(time.monotonic() - started, len(listed[-1]) if listed else None, error)

    async def all_listings() -> list[ProbeResult]:
        return await asyncio.gather(*map(listing, targets.values()))

    return dict(zip(targets, asyncio.run(all_listings()), strict=True))


def _timed(work: Awaitable[Json], context: CallContext) -> ProbeResult:
    started, output, error = time.monotonic(), None, None

    @contextmanager
    def uncounted(stopped: Callable[[], AbstractContextManager[None]]) -> Iterator[None]:
        nonlocal started
        paused = time.monotonic()
        with stopped():
            yield
        if not context.exchanges:  # a patient model's whole request is off the clock
            started += time.monotonic() - paused

    async def limited() -> Json:
        async with time_limit(context, None):
            context.off_the_clock = partial(uncounted, context.off_the_clock)
            return await work

    try:
        output = submit(limited()).result()
    except StepError as failure:
        error = str(failure)
    except TimeoutError:
        error = f"There was no answer within {DEFAULT_TIMEOUT:g} s."
    return ProbeResult(
        time.monotonic() - started, output, error, total_usage([each["usage"] for each in context.exchanges])
    )
