"""Calling tools. Whatever a call may reach is passed in, so that an export holds only what it passes."""

import asyncio
import inspect
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar, cast

from ..plan.errors import InputError, PlanboardError, StepError
from ..plan.files import File, files_in
from ..plan.signature import Catalog
from ..plan.values import Json, quote
from ..store.tables.common import AUTOMATIC_VARIABLES, Settings, T_co, parse_as, parse_variables, read_text
from ..store.workspace import Workspace
from .catalog import LiveCatalog, ToolFiles, ToolServers
from .context import CallContext, CutOff
from .files import MemoryFiles
from .function import Function, Loaded, Tool
from .lending import lent
from .output import as_evidence
from .services.secrets import Secrets, workspace_secrets
from .services.service import Service
from .services.tracing import tracing
from .threads import on_thread, start_thread

S = TypeVar("S", bound=Service)

BuiltIn: TypeAlias = Callable[..., Any]
"""A function whose keyword-only parameters name the services that it needs."""

_MESSAGE_LENGTH = 2_000


class _Setup(Generic[T_co]):
    """One version of the settings, with the clients made from it. Files that cannot be read leave a `fault`."""

    def __init__(self, workspace: Workspace, kind: type[T_co]) -> None:
        workspace.keep_private()  # an editor may have just written .env anew, open to all
        self.fault: str | None = None
        tables, saved = kind.model_construct(), {}
        try:
            saved = parse_variables(read_text(workspace.env_file))
            tables = parse_as(kind, read_text(workspace.settings_file))
        except InputError as error:
            self.fault = str(error)
        self.settings = Settings(workspace.root, tables, saved)
        self.secrets = workspace_secrets(self.settings)
        self._services: dict[type[Service], Service] = {}

    def service(self, kind: type[S]) -> S:
        if self.fault:  # or a request would go to a default endpoint that the user did not choose
            raise StepError(self.fault)
        return cast(S, self._services.get(kind) or self._services.setdefault(kind, kind(self.settings)))


class Toolkit(Generic[T_co]):
    """Calls tools. Its coroutines run on the loop in `tools.loop`."""

    def __init__(
        self,
        workspace: Workspace,
        tables: type[T_co],
        built_ins: Iterable[BuiltIn] = (),
        *,
        tests: Mapping[str, BuiltIn] | None = None,
        files: Callable[[Path], ToolFiles] | None = None,
        servers: Callable[[Path], ToolServers] | None = None,
    ) -> None:
        """`tables` says what planboard.toml may hold, and `tests` answer the conditions "python" and "judge"."""
        self.workspace = workspace
        self._tables = tables
        self._built_ins = [self._built_in(function) for function in built_ins]
        self._tests = tests or {}
        self._files = files(workspace.tools) if files else None
        self._servers = servers(workspace.state) if servers else None
        self._found: dict[str, Future[Tool]] = {}
        self._settings_files = [str(workspace.settings_file), str(workspace.env_file)]
        self._lock = threading.Lock()
        self._kept: tuple[object, _Setup[T_co]] | None = None

    @property
    def settings(self) -> Settings[T_co]:
        return self._setup().settings

    @property
    def secrets(self) -> Secrets:
        return self._setup().secrets

    def catalog(self) -> Catalog:
        """The tools as their files now are. Calls use those that were last listed, and do not look at the disk."""
        self._found = {}
        return self._catalog()

    def faults(self) -> list[str]:
        """A sentence for each settings file, tool file or server that cannot be used."""
        faults = [*filter(None, [self._setup().fault]), *self.own_tools().faults, *self._served()[1].values()]
        return list(self.redact(faults))

    def close(self) -> None:
        """End the servers and the tools' processes. This process's exit does so too."""
        for each in (self._files, self._servers):
            if each:
                each.close()

    def redact(self, value: Json) -> Json:
        return self.secrets.remove(value)

    async def call(self, name: str, args: dict[str, Json], context: CallContext) -> Json:
        """The tool's output as plain JSON. Every failure is a StepError."""
        with self._one_sentence(name, may_trace=not context.is_instant):
            tool = await self._find(name, context)
            if misfits := tool.spec.misfits(args):
                raise StepError(misfits[0])
            return await self._run(tool, args, context)

    async def _run(self, tool: Tool, args: dict[str, Json], context: CallContext) -> Json:
        context.read_file, new = partial(self._read_file, context), MemoryFiles()
        async with lent(tool, args, context.files) as taken:
            output = as_evidence(tool.spec.name, await tool.run(taken, context), new)
        if new.contents:
            await on_thread(lambda: self._store(output, new, context))
        return self.secrets.remove(output, context)

    def _store(self, output: Json, new: MemoryFiles, context: CallContext) -> None:
        """A key cannot be taken out of a file, as it is out of text."""
        for file in files_in(output):
            if (data := new.contents.pop(file["$file"], None)) is not None:
                self.secrets.refuse(data.decode("latin-1"), f"The file {quote(file['name'])}")
                context.files.add(file["name"], data, file["type"])

    async def _read_file(self, context: CallContext, file: File) -> Json:
        if reader := next((each for each in self._built_ins if each.spec.name == "read"), None):
            return await self._run(reader, {"source": file}, context)
        raise StepError(f"A model cannot take the file {quote(file['name'])}. Give it the output of a read step.")

    async def test_python(self, code: str, value: Json) -> bool:
        with self._one_sentence("The condition"):
            return await self._test("python", code, value, CallContext())

    async def judge(self, sentence: str, value: Json, context: CallContext) -> bool:
        with self._one_sentence("The judge"):
            return await self._test("judge", sentence, value, context)

    async def _test(self, key: str, operand: str, value: Json, context: CallContext) -> bool:
        if key not in self._tests:
            raise StepError(f'The toolkit has no "{key}" among its tests.')
        function, context.read_file = _described(self._tests[key]), partial(self._read_file, context)
        return bool(await function.function(operand, value, **self._hidden(function, context)))

    async def _find(self, name: str, context: CallContext) -> Tool:
        """Calls share one look-up, which is on a thread because a file may take seconds to load."""
        found = self._found
        # A server may have to be started again.
        if not (last := found.get(name)) or (last.done() and (last.exception() or last.result().spec.origin == "mcp")):
            last = found[name] = start_thread(lambda: self._catalog().tool(name))
        if last.done():
            return last.result()
        with context.off_the_clock():
            return await asyncio.wrap_future(last)

    def _setup(self) -> _Setup[T_co]:
        stats = [os.stat(file) for file in self._settings_files if os.access(file, os.F_OK)]
        stamp = [(stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size) for stat in stats]
        with self._lock:
            if self._kept is None or self._kept[0] != stamp:
                self._kept = stamp, _Setup(self.workspace, self._tables)
            return self._kept[1]

    def _catalog(self) -> LiveCatalog:
        return LiveCatalog(self._tools, self.faults, self._servers, self.secrets)

    def _tools(self) -> list[Tool]:
        return [*self._built_ins, *self._served()[0], *self.own_tools().tools]

    def _served(self, *, anew: bool = False) -> tuple[list[Tool], dict[str, str]]:
        return self._servers.load(self.settings, anew=anew) if self._servers else ([], {})

    def own_tools(self) -> Loaded:
        """What `tools/*.py` give now. Its faults may hold secrets."""
        return self._files.load(self._shared_variables()) if self._files else Loaded()

    def _shared_variables(self) -> dict[str, str]:
        """The workspace's code finds the variables of `.env` in its environment, but for the services' own keys."""
        settings = self.settings
        own = [name for name in settings.saved if name.startswith("PLANBOARD_")]
        reserved = {*settings.key_names, *AUTOMATIC_VARIABLES, *own}
        return {name: value for name, value in settings.saved.items() if name not in reserved and "\0" not in value}

    def _built_in(self, built_in: BuiltIn) -> Tool:
        function, is_async = _described(built_in), inspect.iscoroutinefunction(built_in)

        async def run(args: dict[str, Json], context: CallContext) -> object:
            call = function.bind(args, self._hidden(function, context))
            return await call() if is_async else call() if context.is_instant else await on_thread(call)

        return Tool(function.spec, run)

    def _hidden(self, function: Function, context: CallContext) -> dict[str, object]:
        kinds = function.hidden.items()
        return {name: context if kind is CallContext else self._setup().service(kind) for name, kind in kinds}

    @contextmanager
    def _one_sentence(self, subject: str, *, may_trace: bool = True) -> Iterator[None]:
        try:
            with tracing(self.settings) if may_trace else nullcontext():
                yield
        except CutOff:
            raise
        except Exception as error:
            known = isinstance(error, PlanboardError)
            message = self.redact(str(error) if known else f"{subject} raised {type(error).__name__}: {error}")
            raise StepError(message if len(message) <= _MESSAGE_LENGTH else message[:_MESSAGE_LENGTH] + "…") from None


@cache
def _described(function: BuiltIn) -> Function:
    return Function(function.__name__, function, "built-in")
