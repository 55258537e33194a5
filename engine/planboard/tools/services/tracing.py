"""Tracing only if planboard.toml has `tracing`, whatever the variables that LangChain heeds say."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from ...store.tables.common import Settings
from .secrets import Secrets, workspace_secrets
from .untraced import RETIRED, untraced

if TYPE_CHECKING:
    from langsmith import Client

_SWITCHES = ("LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2", "LANGSMITH_TRACING", "LANGCHAIN_TRACING")


@contextmanager
def tracing(settings: Settings) -> Iterator[None]:
    """LangChain and LangGraph trace inside it only if the workspace asks. It covers this context, and its copies."""
    if not (settings.tables.tracing or "langsmith" in sys.modules or any(map(os.getenv, {*_SWITCHES, *RETIRED}))):
        yield  # nothing would trace, and the import is slow
        return
    from langsmith.run_helpers import tracing_context

    if settings.tables.tracing:
        service = (_variable(settings, name) for name in ("ENDPOINT", "API_KEY", "WORKSPACE_ID"))
        client = _client(*service, workspace_secrets(settings))
        with tracing_context(enabled=True, client=client, project_name=_variable(settings, "PROJECT")):
            yield
    else:
        with untraced():
            yield


def tracing_variables(settings: Settings) -> dict[str, str]:
    """What to lay over the environment of a process that runs the workspace's code, so that all its threads obey."""
    if settings.tables.tracing:
        return {_SWITCHES[0]: "true"}
    return dict.fromkeys([*_SWITCHES, *RETIRED], "false")


def _variable(settings: Settings, name: str) -> str | None:
    return settings.variable(f"LANGSMITH_{name}") or settings.variable(f"LANGCHAIN_{name}")


@cache
def _client(endpoint: str | None, key: str | None, workspace: str | None, secrets: Secrets) -> "Client":
    from langsmith import Client

    return Client(endpoint, api_key=key, workspace_id=workspace, anonymizer=secrets.remove)
