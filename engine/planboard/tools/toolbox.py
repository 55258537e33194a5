"""A workspace's tools: which there are, and calling them."""

import asyncio
import importlib
import inspect
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar, cast

from ..plan.conditions import expand_accept, leaves
from ..plan.errors import InputError, PlanboardError, StepError
from ..plan.model import Plan
from ..plan.signature import Catalog
from ..plan.values import Json, as_text
from ..store.settings import AUTOMATIC_VARIABLES, Settings, Tables, parse_tables, parse_variables, read_text
from ..store.workspace import Workspace
from .catalog import LiveCatalog
from .context import CallContext
from .custom.files import DirectFiles
from .custom.loader import Loaded, ToolFiles
from .custom.mcp_servers import McpServers
from .function import Function, Tool
from .output import as_evidence
from .services import prompts
from .services.model_errors import CutOff
from .services.models import Message, Models
from .services.sandbox import run_python
from .services.secrets import Secrets, workspace_secrets
from .services.service import Service
from .services.tavily import Tavily
from .services.tracing import tracing, tracing_variables
from .threads import on_thread, start_thread

__all__ = ["BUILT_INS", "CutOff", "Toolbox"]

S = TypeVar("S", bound=Service)

BUILT_INS = (
    *("llm", "classify", "solve", "search", "wikipedia", "retrieve", "http"),
    *("calculator", "python", "text", "wait", "ask", "plan"),
)
_MESSAGE_LENGTH = 2_000


class _Setup:
    """One version of the settings, with the clients made from it. Files that cannot be read leave a `fault`."""

    def __init__(self, workspace: Workspace) -> None:
        workspace.keep_private()  # an editor may have just written .env anew, open to all
        self.fault: str | None = None
        tables, saved = Tables.model_construct(), {}
        try:
            saved = parse_variables(read_text(workspace.env_file))
            tables = parse_tables(read_text(workspace.settings_file))
        except InputError as error:
            self.fault = str(error)
        self.settings = Settings(workspace.root, tables, saved)
        self.secrets = workspace_secrets(self.settings)
        self._services: dict[type[Service], Service] = {}

    def service(self, kind: type[S]) -> S:
        if self.fault:  # or a request would go to a default endpoint that the user did not choose
            raise StepError(self.fault)
        return cast(S, self._services.get(kind) or self._services.setdefault(kind, kind(self.settings)))


class Toolbox:
    """Its coroutines run on the loop in `tools.loop`. Only the modules of `built_ins` are imported."""

    def __init__(self, workspace: Workspace, built_ins: Iterable[str] = BUILT_INS, *, direct: bool = False) -> None:
        """With `direct`, the workspace's own tools run in this process."""
        self.workspace = workspace
        self._built_ins = [self._built_in(name) for name in built_ins]
        self._direct = direct
        # By name, since an export ships every module that an import statement leads to.
        files = DirectFiles if direct else importlib.import_module(".host.files", __package__).HostedFiles
        self._files: ToolFiles = files(workspace.tools)
        self._servers = McpServers(workspace.state / "mcp")
        self._found: dict[str, Future[Tool]] = {}
        self._settings_files = [str(workspace.settings_file), str(workspace.env_file)]
        self._lock = threading.Lock()
        self._kept: tuple[object, _Setup] | None = None

    @property
    def settings(self) -> Settings:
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
        setup = self._setup()
        _, server_faults = self._servers.load(setup.settings)
        return list(self.redact([*filter(None, [setup.fault]), *self._loaded().faults, *server_faults.values()]))

    def server_fault(self, name: str) -> str | None:
        """Why that MCP server could not be reached when it was last needed."""
        return cast(str | None, self.redact(self._servers.load(self.settings)[1].get(name)))

    def reconnect(self) -> None:
        """Start each MCP server afresh, and list its tools again."""
        self._servers.load(self.settings, anew=True)

    def close(self) -> None:
        """End the MCP servers and the tools' processes. This process's exit does so too."""
        self._files.close()
        self._servers.close()

    def model_names(self) -> list[str]:
        """The models that have their keys, the default first."""
        setup, usable = self._setup(), []
        for name in setup.settings.models:
            with suppress(StepError):
                setup.service(Models).choose(name)
                usable.append(name)
        return usable

    def redact(self, value: Json) -> Json:
        return self.secrets.remove(value)

    async def call(self, name: str, args: dict[str, Json], context: CallContext) -> Json:
        """The tool's output as plain JSON. Every failure is a StepError."""
        with self._one_sentence(name):
            tool = await self._find(name, context)
            if misfits := tool.spec.misfits(args):
                raise StepError(misfits[0])
            output = as_evidence(tool.spec.name, await tool.run(args, context))
            return self.secrets.remove(output, context)

    async def test_python(self, code: str, value: Json) -> bool:
        with self._one_sentence("The condition"):
            return bool(await run_python(code, {"value": value}))

    async def judge(self, sentence: str, value: Json, context: CallContext) -> bool:
        with self._one_sentence("The judge"):
            return await prompts.judge(sentence, value, self._setup().service(Models), context)

    async def chat(
        self,
        messages: Sequence[Message],
        context: CallContext,
        *,
        model: str | None = None,
        stop: Sequence[str] | None = None,
        max_tokens: int | None = None,
    ) -> str:
        with self._one_sentence("The model"):
            models = self._setup().service(Models)
            return await models.chat(messages, context, model=model, stop=stop, max_tokens=max_tokens)

    def missing_setup(self, plan: Plan) -> list[str]:
        """A sentence for each key or model that the plan needs and the workspace lacks."""
        setup, missing = self._setup(), []
        for reaches, model in dict.fromkeys(_needs(plan, self.catalog())):
            try:
                if reaches == "model":
                    setup.service(Models).choose(model)
                elif reaches == "search":
                    setup.service(Tavily).own_key()
            except StepError as error:
                missing.append(str(error))
        return list(dict.fromkeys(missing))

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

    def _setup(self) -> _Setup:
        stats = [os.stat(file) for file in self._settings_files if os.access(file, os.F_OK)]
        stamp = [(stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in stats]
        with self._lock:
            if self._kept is None or self._kept[0] != stamp:
                self._kept = stamp, _Setup(self.workspace)
            return self._kept[1]

    def _catalog(self) -> LiveCatalog:
        return LiveCatalog(self._tools, self.faults, self._servers, self.secrets)

    def _tools(self) -> list[Tool]:
        served, _ = self._servers.load(self.settings)
        return [*self._built_ins, *served, *self._loaded().tools]

    def _loaded(self) -> Loaded:
        """The workspace's code finds the variables of `.env` in its environment, but for the services' own keys."""
        settings = self.settings
        own = [name for name in settings.saved if name.startswith("PLANBOARD_")]
        reserved = {*settings.key_names, *AUTOMATIC_VARIABLES, *own}
        shared = {name: value for name, value in settings.saved.items() if name not in reserved and "\0" not in value}
        return self._files.load(shared if self._direct else shared | tracing_variables(settings))

    def _built_in(self, name: str) -> Tool:
        function = _described(name)

        async def run(args: dict[str, Json], context: CallContext) -> object:
            hidden = {
                parameter: context if kind is CallContext else self._setup().service(kind)
                for parameter, kind in function.hidden.items()
            }
            call = function.bind(args, hidden)
            return await (call() if inspect.iscoroutinefunction(function.function) else on_thread(call))

        return Tool(function.spec, run)

    @contextmanager
    def _one_sentence(self, subject: str) -> Iterator[None]:
        try:
            with tracing(self.settings):
                yield
        except CutOff:
            raise
        except Exception as error:
            known = isinstance(error, PlanboardError)
            message = self.redact(str(error) if known else f"{subject} raised {type(error).__name__}: {error}")
            raise StepError(message if len(message) <= _MESSAGE_LENGTH else message[:_MESSAGE_LENGTH] + "…") from None


@cache
def _described(name: str) -> Function:
    return Function(name, getattr(importlib.import_module(f".builtin.{name}", __package__), name), "built-in")


def _needs(plan: Plan, catalog: Catalog) -> Iterator[tuple[str | None, str | None]]:
    """What each tool and condition reaches, with the model that it names."""
    for step in plan.steps:
        if spec := catalog.find(step.tool):
            model = as_text(spec.name_arguments(step.args).get("model") or "")
            yield spec.reaches, model if model and "#" not in model else None
        conditions = [rule.when for rule in step.rules if rule.when is not None]
        if step.accept is not None:
            conditions.append(expand_accept(step.accept, catalog.__contains__))
        for key, operand in (leaf for condition in conditions for leaf in leaves(condition)):
            if key == "judge":
                yield "model", None
            elif key == "tool" and (checker := catalog.find(as_text(operand))):
                yield checker.reaches, None
