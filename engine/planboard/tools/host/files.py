"""A workspace's tools, called in processes of their own and loaded again whenever a file changes."""

import os
import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from ...plan.errors import StepError
from ...plan.values import Json
from ..context import CallContext
from ..custom.loader import collect, survey
from ..function import Loaded, Tool
from ..threads import on_thread
from . import LOADING
from .pool import Pool
from .process import ToolReply


class HostedFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._stamp: object = None
        self._variables: dict[str, str] = {}
        self._pool: Pool | None = None

    def load(self, variables: dict[str, str]) -> Loaded:
        """Files may read `variables` as they load, so a change in those loads them again too."""
        if os.environ.get(LOADING) == str(self._folder):
            return Loaded()  # a file opens its own workspace as it loads, which would start processes without end
        return collect((file, self._found(file, load)) for file, load in self._current(variables).loads.items())

    def close(self) -> None:
        with self._lock:
            self._retire()

    def _current(self, variables: dict[str, str]) -> Pool:
        with self._lock:
            files, stamp = survey(self._folder)
            environment = {**os.environ, **variables} if files else {}
            if self._pool is None or (stamp, variables) != (self._stamp, self._variables):
                self._retire()
                self._stamp, self._variables, pool = stamp, variables, Pool(self._folder, files, environment)
                pool.load()
                self._pool = pool
            self._pool.follow(environment)
            return self._pool

    def _retire(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.retire()

    def _found(self, file: str, load: Future[ToolReply]) -> list[Tool] | str | None:
        if not load.done():
            return None
        tools, fault = load.result()
        return fault or [Tool(spec, partial(self._call, file, spec.name)) for spec, _ in tools]

    async def _call(self, file: str, name: str, args: dict[str, Json], context: CallContext) -> Json:
        """A tool that was listed before a change is called as it now is."""
        if (pool := self._pool) is None:
            with context.off_the_clock():
                pool = await on_thread(lambda: self._current(self._variables))
        load = pool.loads.get(file)
        tools, fault = load.result() if load and load.done() else (None, None)
        for spec, keeps_state in tools or ():
            if spec.name == name:
                return await pool.call(file, name, keeps_state, args, context)
        raise StepError(f"tools/{file} cannot be loaded: {fault}" if fault else f"tools/{file} no longer has {name}.")
