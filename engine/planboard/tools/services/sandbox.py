"""The sandbox in which a plan's Python runs: a worker process with no files, network or environment."""

import threading
import time
from typing import TYPE_CHECKING

from ...plan.code import accident_in, runnable
from ...plan.code_variables import as_used
from ...plan.errors import StepError
from ...plan.values import Json
from ..threads import on_thread

if TYPE_CHECKING:
    from pydantic_monty import Monty

SECONDS = 5.0
MEMORY_BYTES = 256_000_000
CODE_LENGTH = 100_000
WORKERS = 4

_lock = threading.Lock()
_pools: list["Monty"] = []


async def run_python(code: str, variables: dict[str, Json]) -> object:
    """The value that the code gives. Null is a failure if the code could give nothing else by accident."""
    if len(code) > CODE_LENGTH:
        raise StepError(f"The code is longer than {CODE_LENGTH:,} characters.")
    return await on_thread(lambda: _value_of(code.strip(), variables))


async def passes(code: str, value: Json) -> bool:
    """The `python` test of a condition."""
    return bool(await run_python(code, {"value": value}))


def _value_of(code: str, variables: dict[str, Json]) -> object:
    value = _run(runnable(code, list(variables)), as_used(code, variables))
    if value is None and (accident := accident_in(code, list(variables))):
        raise StepError(f"The Python code {accident.reason}")
    return value


def _pool() -> "Monty":
    from pydantic_monty import Monty

    with _lock:
        if not _pools:
            _pools.append(Monty(max_processes=WORKERS, request_timeout=SECONDS * 4).__enter__())
        return _pools[0]


def _run(code: str, variables: dict[str, Json]) -> object:
    import pydantic_monty as monty

    limits = monty.ResourceLimits(max_feed_duration_secs=SECONDS, max_memory=MEMORY_BYTES, max_total_sleep_secs=SECONDS)
    now = time.localtime()
    clock = monty.OSPolicy(timezone=monty.TimeZone(offset_seconds=now.tm_gmtoff, name=now.tm_zone))
    too_slow = f"The Python code ran for more than {SECONDS:g} s."
    try:
        with _pool().checkout(limits=limits, os_policy=clock) as session:
            return session.feed_run(code, inputs=variables, print_callback=lambda stream, text: None)
    except monty.MontyCrashedError as error:
        raise StepError(too_slow if error.timed_out else "The Python code crashed the sandbox.") from error
    except monty.MontyError as error:
        inner = error.exception()
        if isinstance(inner, TimeoutError):
            raise StepError(too_slow) from error
        if isinstance(inner, MemoryError):
            raise StepError(f"The Python code needed more than {MEMORY_BYTES // 10**6} MB.") from error
        frames = error.traceback() if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) else []
        line = f" on line {frames[-1].line}" if frames and "\n" in code else ""
        said = f"The Python code raised {type(inner).__name__}{line}: {str(inner).rstrip('.')}"
        raise StepError(said if said.endswith("?") else f"{said}.") from error
