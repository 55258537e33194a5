"""Inside the tools' process: loading files and calling tools as Planboard asks."""

import asyncio
import atexit
import faulthandler
import gc
import inspect
import io
import json
import logging
import os
import pickle
import signal
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context
from dataclasses import replace
from functools import cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ...plan.signature import ToolSpec
from ...plan.values import Json
from ..custom.code import ToolCode
from ..custom.loader import OwnTool, describe, explain, fresh_package, tools_in
from ..files import MemoryFiles
from ..output import as_evidence
from ..threads import SideLoop, start_thread, tamed
from . import LOADING, working_directory
from .calls import HostedCall, track_task, undisturbed, watch_the_library
from .state import keeps_state


class Server:
    """Each request is the name of a method, a number and the arguments. The main thread only hands work out."""

    def __init__(self, channel: Connection, folder: Path) -> None:
        self._channel, self._folder, self._pid = channel, folder, os.getpid()
        self._package = fresh_package(folder)
        self._tools: dict[tuple[str, str], OwnTool] = {}
        self._loops: defaultdict[str, SideLoop] = defaultdict(SideLoop)
        self._calls: dict[int, HostedCall] = {}
        self._directory = working_directory()
        self._output = io.TextIOWrapper(_Output(self._print), "utf-8", "backslashreplace", "\n", line_buffering=True)

    def serve(self) -> None:
        faulthandler.enable(all_threads=False)
        sys.stdout = sys.stderr = self._output
        if sys.platform != "win32":
            os.set_inheritable(self._channel.fileno(), False)
            # A service manager signals every process, and Planboard alone knows when its calls may end.
            signal.signal(signal.SIGTERM, lambda *_: None)
            os.register_at_fork(after_in_child=self._leave)
        watch_the_library()
        _guard_logs(self._folder.parent)
        atexit.register(_flush_files)
        with suppress(EOFError, OSError):
            while request := self._channel.recv():
                getattr(self, request[0])(*request[1:])

    def ping(self, number: int) -> None:
        self._send("over", number, None, None)

    def follow(self, _: int, changes: dict[str, str | None]) -> None:
        """Take over what has changed in Planboard's environment."""
        for name, value in changes.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    def load(self, number: int, file: str) -> None:
        def load() -> list[tuple[ToolSpec, bool]]:
            os.environ[LOADING] = str(self._folder)
            try:
                tools = tools_in(self._folder / file, self._package)
            finally:
                os.environ.pop(LOADING, None)
            self._tools |= {(file, tool.spec.name): tool for tool in tools}
            code = ToolCode(self._folder)
            return [
                (
                    replace(_plain(tool.spec), code=code.digest(file, tool.spec.name)),
                    keeps_state(tool.value, self._folder),
                )
                for tool in tools
            ]

        self._start(number, file, load, lambda found: found, lambda error: describe(error, self._folder))

    def call(self, number: int, file: str, name: str, args: dict[str, Json], key: str, directory: str) -> None:
        if directory != self._directory:
            self._directory = directory
            with suppress(OSError):
                os.chdir(directory)
        self._start(
            number,
            file,
            lambda: self._tools[file, name].begin(args, key),
            partial(_packed, name),
            lambda error: explain(name, error, self._folder),
        )

    def end(self, number: int) -> None:
        def finish_off(call: HostedCall) -> None:
            call.finish_off(lambda: [each for each in list(self._calls.values()) if each is not call])
            self._over(number, None, "It was ended.")

        with undisturbed:
            if call := self._calls.get(number):
                call.interrupt()
                start_thread(partial(finish_off, call))

    def _start(
        self, number: int, file: str, work: Callable[[], Any], pack: Callable[[Any], Any], say: Callable[[Any], str]
    ) -> None:
        call = self._calls[number] = HostedCall(lambda error: self._send("failed", number, None, say(error)))

        def conclude(output: Any, error: BaseException | None) -> None:
            reason = None
            try:
                if error:
                    raise error
                output = pack(output)
            except BaseException as failure:
                output, reason = None, f"The tool raised {type(failure).__name__}."
                with suppress(Exception):  # an error's own `__str__` may fail
                    reason = say(tamed(failure))
            with undisturbed:
                if call.interrupted.is_set():
                    call.work.discard(call)
                else:
                    call.work.clear()
                    self._over(number, output, reason)

        async def finish(output: Awaitable[Any]) -> None:
            call.task = asyncio.current_task()
            try:
                call.go_on()
                conclude(await output, None)
            except BaseException as error:
                if inspect.iscoroutine(output):
                    output.close()  # it may never have started
                conclude(None, error)

        def begin() -> None:
            try:
                output = call.run(work)
            except BaseException as error:
                conclude(None, error)
                return
            if inspect.isawaitable(output):
                asyncio.run_coroutine_threadsafe(finish(output), Context().run(self._loop_of, file))
            else:
                conclude(output, None)

        start_thread(begin)

    def _loop_of(self, file: str) -> asyncio.AbstractEventLoop:
        with undisturbed:
            loop = self._loops[file].loop
        loop.set_task_factory(track_task)
        return loop

    def _over(self, number: int, value: object, failure: str | None) -> None:
        with undisturbed:
            del self._calls[number]
            with suppress(ValueError):  # a tool has closed it
                self._output.flush()
            self._send("over", number, value, failure)

    def _print(self, data: bytes) -> None:
        if os.getpid() == self._pid:
            self._send("print", 0, data.decode(errors="replace"), None)
        else:
            os.write(2, data)

    def _send(self, *message: object) -> None:
        data = pickle.dumps(message)
        with undisturbed, suppress(OSError):  # Planboard has gone
            self._channel.send_bytes(data)

    def _leave(self) -> None:
        """In a fork, whose copy of the connection would hide this process's end from Planboard."""
        self._channel.close()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _packed(tool: str, output: object) -> tuple[str, dict[str, bytes]]:
    new = MemoryFiles()
    return json.dumps(as_evidence(tool, output, new), ensure_ascii=False), new.contents


class _Output(io.BufferedIOBase):
    """What tools print goes to Planboard, which knows the keys to remove."""

    name = "<stderr>"

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        self._send(bytes(data))
        return len(data)


def _guard_logs(root: Path) -> None:
    """A tool may log to a file. What knows keys is slow to import, so it waits for the first record."""
    make = logging.getLogRecordFactory()

    @cache
    def cleaner() -> tuple[Callable[[logging.LogRecord], object], object]:
        from ...store.settings import Settings, Tables
        from ..services.logs import clean_record
        from ..services.secrets import workspace_secrets

        return clean_record, workspace_secrets(Settings(root, Tables.model_construct()))  # known only while kept

    def cleaned(*args: Any, **kwargs: Any) -> logging.LogRecord:
        cleaner()[0](record := make(*args, **kwargs))
        return record

    logging.setLogRecordFactory(cleaned)


def _flush_files() -> None:
    """Python does not close a file that a daemon thread can still reach, as it can a tool's module."""
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()


def _plain(spec: ToolSpec) -> ToolSpec:
    """With no object of the workspace's own classes, which Planboard's process could not unpickle."""

    def plain(value: object) -> Json:
        return json.loads(json.dumps(to_jsonable_python(value, fallback=str, inf_nan_mode="null")))

    parameters = (replace(each, default=plain(each.default), schema=plain(each.schema)) for each in spec.parameters)
    return replace(spec, parameters=tuple(parameters))
