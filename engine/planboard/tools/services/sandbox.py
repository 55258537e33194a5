"""The sandbox in which a plan's Python runs: a worker process with no files, network or environment."""

import ast
import threading
from typing import TYPE_CHECKING

from ...plan.errors import StepError
from ...plan.values import Json
from ..threads import on_thread

if TYPE_CHECKING:
    from pydantic_monty import Monty

SECONDS = 5.0
MEMORY_BYTES = 256_000_000
CODE_LENGTH = 100_000
WORKERS = 4
READY_MODULES = ("datetime", "json", "math", "re")

_lock = threading.Lock()
_pools: list["Monty"] = []


async def run_python(code: str, variables: dict[str, Json]) -> object:
    """The value of the last expression. If that is a lambda, it is called with the variables."""
    if len(code) > CODE_LENGTH:
        raise StepError(f"The code is longer than {CODE_LENGTH:,} characters.")
    names = list(variables)
    return await on_thread(lambda: _run(_with_imports(_with_lambda_called(code.strip(), names), names), variables))


def _with_imports(code: str, names: list[str]) -> str:
    """A lone expression, such as a lambda, has no place for an import, so it gets the modules that it names."""
    try:
        tree = ast.parse(code, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}.difference(names)
    return "".join(f"import {module}; " for module in READY_MODULES if module in used) + code


def _with_lambda_called(code: str, names: list[str]) -> str:
    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code  # the sandbox says what is wrong
    if not (body and isinstance(last := body[-1], ast.Expr) and isinstance(last.value, ast.Lambda)):
        return code
    wanted = [each.arg for each in last.value.args.args]
    by_name = set(names) <= set(wanted)
    arguments = ", ".join(f"{name}={name}" if by_name else name for name in names)
    return "\n".join([*map(ast.unparse, body[:-1]), f"({ast.unparse(last.value)})({arguments})"])


def _pool() -> "Monty":
    from pydantic_monty import Monty

    with _lock:
        if not _pools:
            _pools.append(Monty(max_processes=WORKERS, request_timeout=SECONDS * 4).__enter__())
        return _pools[0]


def _run(code: str, variables: dict[str, Json]) -> object:
    import pydantic_monty as monty

    limits = monty.ResourceLimits(max_feed_duration_secs=SECONDS, max_memory=MEMORY_BYTES, max_total_sleep_secs=SECONDS)
    too_slow = f"The Python code ran for more than {SECONDS:g} s."
    try:
        with _pool().checkout(limits=limits) as session:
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
