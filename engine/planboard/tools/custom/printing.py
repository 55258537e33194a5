"""Keeping what a workspace's code prints off standard output, which may be a command's JSON."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TextIO

from ..services.secrets import remove_known

_in_tool = ContextVar("in_tool", default=False)


class _Switch:
    """Stands in for sys.stdout. `redirect_stdout` would also take what other threads print."""

    def __init__(self, stdout: TextIO) -> None:
        self._stdout = stdout

    def write(self, text: str) -> int:
        return sys.stderr.write(remove_known(text)) if _in_tool.get() else self._stdout.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr if _in_tool.get() else self._stdout, name)


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    if not isinstance(sys.stdout, _Switch):
        sys.stdout = _Switch(sys.stdout)
    token = _in_tool.set(True)
    try:
        yield
    finally:
        _in_tool.reset(token)
