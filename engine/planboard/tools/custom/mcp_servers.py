"""The tools of a workspace's MCP servers. Their lists are kept on disk, so that only a server in use is started."""

import asyncio
import atexit
import hashlib
import json
import threading
from concurrent.futures import Future, wait
from contextlib import nullcontext, suppress
from pathlib import Path

from ...plan.errors import StepError
from ...plan.signature import ToolSpec
from ...plan.values import Json
from ...store.tables.common import Settings
from ...store.tables.mcp import McpTables
from ..context import CallContext
from ..function import Tool
from ..services.service import Service
from ..threads import SideLoop
from .mcp_connection import Connection, Target
from .schemas import fit, is_open, parameters_of

AT_ONCE = 8


def targets_of(settings: Settings[McpTables]) -> dict[str, Target]:
    return {
        name: Target(
            name, each, settings.root, {key: settings.variable(key) for key in [*each.env, each.api_key_env] if key}
        )
        for name, each in settings.tables.mcp.items()
    }


class McpServers:
    def __init__(self, state: Path) -> None:
        self._folder = state / "mcp"
        self._side = SideLoop()
        self._lock = threading.Lock()
        self._servers: dict[str, _Server] = {}

    def load(self, settings: Settings[McpTables], *, anew: bool = False) -> tuple[list[Tool], dict[str, str]]:
        """The tools, and faults by server. It waits for servers whose tools are not known, or with `anew` for all."""
        targets = targets_of(settings)
        with self._lock:
            for name, server in list(self._servers.items()):
                if anew or server.connection.target != targets.get(name):
                    self._servers.pop(name).close()
            for name in targets.keys() - self._servers.keys():
                self._servers[name] = _Server(targets[name], Service(settings), self._folder, self._side, anew)
            servers = [self._servers[name] for name in targets]
        wait([server.first for server in servers if server.first])
        faults = {each.connection.target.name: each.fault for each in servers if each.fault}
        return [tool for each in servers for tool in each.tools], faults

    def start_server_of(self, tool: str) -> bool:
        """Whether the name is that of a server's tool. If so, that server's list is now this process's own."""
        with self._lock:
            owners = [each for name, each in self._servers.items() if tool.casefold().startswith(f"{name.casefold()}.")]
            starts = [each.start() for each in owners]
        wait(starts)
        return bool(owners)

    def close(self) -> None:
        with self._lock:
            while self._servers:
                self._servers.popitem()[1].close()


class _Server:
    def __init__(self, target: Target, service: Service, folder: Path, side: SideLoop, anew: bool) -> None:
        self.connection = Connection(target, self._remember)
        self.tools: list[Tool] = []
        self.fault: str | None = None
        self.first: Future[None] | None = None
        self._service, self._side = service, side
        self._file = folder / f"{hashlib.sha256(target.config.model_dump_json().encode()).hexdigest()[:16]}.json"
        with suppress(OSError, ValueError, TypeError):
            self.tools = [self._tool(*each) for each in json.loads(self._file.read_bytes())]
        if anew or not self.tools:
            self.start()
        atexit.register(self.close)

    def start(self) -> Future[None]:
        self.first = self.first or asyncio.run_coroutine_threadsafe(self._connect(), self._side.loop)
        return self.first

    def close(self) -> None:
        atexit.unregister(self.close)
        wait([asyncio.run_coroutine_threadsafe(self.connection.close(), self._side.loop)], timeout=10)

    async def _connect(self) -> None:
        try:
            await self.connection.session()
        except StepError as error:
            self.fault = str(error)

    def _remember(self, listed: list[Json]) -> None:
        self.tools, self.fault = [self._tool(*each) for each in listed], None
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_text(json.dumps(listed), encoding="utf-8")

    def _tool(self, name: str, description: str, schema: dict[str, Json]) -> Tool:
        full_name = f"{self.connection.target.name}.{name}"
        spec = ToolSpec(full_name, description.strip(), parameters_of(schema), (), is_open(schema), "mcp", "network")

        async def run(args: dict[str, Json], context: CallContext) -> object:
            async with self._service.turn("calls", AT_ONCE, context):
                with context.off_the_clock():
                    await self._side.run(self._connect, [])
                if self.fault:
                    raise StepError(self.fault)
                seconds, fitted = context.timeout or self.connection.target.config.timeout, fit(spec, args, schema)
                # The setting takes the place of a step's default time-out, which may be shorter.
                with nullcontext() if context.timeout else context.off_the_clock():
                    return await self._side.run(lambda: self.connection.call(name, fitted, seconds), [])

        return Tool(spec, run, is_remote=bool(self.connection.target.config.url))
