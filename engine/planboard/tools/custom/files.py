"""A workspace's tools called directly, on threads of this process, as an export calls them."""

import inspect
import os
import threading
from collections import defaultdict
from concurrent.futures import Future, wait
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any

from ...plan.errors import StepError
from ...plan.values import Json
from ..context import CallContext
from ..function import Loaded, Tool
from ..threads import SideLoop, on_thread, start_thread
from .loader import LOAD_SECONDS, OwnTool, collect, describe, explain, fresh_package, survey, tools_in
from .printing import prints_to_stderr


class DirectFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._stamp: object = None
        self._variables: dict[str, str] = {}
        self._loads: dict[str, Future[list[Tool]]] = {}
        self._loops: defaultdict[str, SideLoop] = defaultdict(SideLoop)

    def load(self, variables: dict[str, str]) -> Loaded:
        """Files may read `variables` as they load, so a change in those loads them again too."""
        with self._lock:
            files, stamp = survey(self._folder)
            if (stamp, variables) != (self._stamp, self._variables):
                for name in self._variables:
                    os.environ.pop(name, None)
                os.environ.update(variables)
                self._stamp, self._variables, self._loads = stamp, variables, {}
                package = fresh_package(self._folder) if files else ""
                for file in files:
                    self._loads[file] = start_thread(partial(self._tools_in, file, package))
                    wait([self._loads[file]], LOAD_SECONDS)
            return collect((file, self._found(load)) for file, load in self._loads.items())

    def close(self) -> None:
        """Threads cannot be ended."""

    def _found(self, load: Future[list[Tool]]) -> list[Tool] | str | None:
        if not load.done():
            return None
        return describe(error, self._folder) if (error := load.exception()) else load.result()

    def _tools_in(self, file: str, package: str) -> list[Tool]:
        with prints_to_stderr():
            tools = tools_in(self._folder / file, package)
        return [Tool(tool.spec, partial(self._run, tool, self._loops[file])) for tool in tools]

    async def _run(self, tool: OwnTool, side_loop: SideLoop, args: dict[str, Json], context: CallContext) -> object:
        def begin() -> Any:
            with prints_to_stderr():
                return tool.begin(args, context.idempotency_key)

        async def finish() -> Any:
            with prints_to_stderr():
                return await result

        try:
            result = await on_thread(partial(copy_context().run, begin), context.threads)  # which says whether to trace
            return await side_loop.run(finish, context.threads) if inspect.isawaitable(result) else result
        except Exception as error:
            raise StepError(explain(tool.spec.name, error, self._folder)) from error
