"""LangChain uploads all that it handles if a variable of the shell says so. This overrules those variables."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

RETIRED = ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")
"""With one of these set, LangChain refuses to run unless it has a tracer."""


@contextmanager
def untraced() -> Iterator[None]:
    """It covers this context, and its copies."""
    from langsmith.run_helpers import tracing_context

    with tracing_context(enabled=False, parent=False), _idle_tracer():
        yield


@contextmanager
def _idle_tracer() -> Iterator[None]:
    if not any(map(os.getenv, RETIRED)):
        yield
        return
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.tracers.context import tracing_v2_callback_var

    idle: Any = BaseCallbackHandler()
    idle.run_inline = True
    token = tracing_v2_callback_var.set(idle)
    try:
        yield
    finally:
        tracing_v2_callback_var.reset(token)
