"""One kept connection to an MCP server."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from ...plan.errors import StepError
from ...plan.values import Json
from ...store.tables.mcp import McpSettings
from ..services.network import host_of
from ..services.proxies import client_options
from ..services.secrets import remove_known
from .mcp_results import clause, output_of

CONNECT_SECONDS = 30
_LISTEN_AGAIN_SECONDS = 2


@dataclass(frozen=True)
class Target:
    """All that a connection depends on."""

    name: str
    config: McpSettings
    folder: Path
    variables: dict[str, str | None] = field(repr=False)


class Connection:
    """Its coroutines all run on one loop. `on_listed` gets the server's tools on connecting, and as they change."""

    def __init__(self, target: Target, on_listed: Callable[[list[Json]], None]) -> None:
        self.target = target
        self._on_listed = on_listed
        self._sessions: list[_Session] = []

    async def session(self) -> "_Session":
        self._sessions = [each for each in self._sessions if not each.holder.done()]
        if not self._sessions or self._sessions[-1].is_spent:
            self._sessions.append(_Session(self.target, self._on_listed))
        session = self._sessions[-1]
        await asyncio.shield(session.ready)
        return session

    async def close(self) -> None:
        holders, self._sessions = [each.holder for each in self._sessions], []
        for holder in holders:
            holder.cancel()
        if holders:
            await asyncio.wait(holders)

    async def call(self, tool: str, args: dict[str, Json], seconds: float) -> Json:
        """A call is sent again only if the server refused it unread. One that broke off may have had its effect."""
        try:
            return await (await self.session()).call(tool, args, seconds)
        except _Expired:
            return await (await self.session()).call(tool, args, seconds)


class _Expired(StepError):
    """The server no longer knows the session."""


class _Session:
    def __init__(self, target: Target, on_listed: Callable[[list[Json]], None]) -> None:
        self.target = target
        self.is_spent = False
        """It takes no new call, and ends with the last that is under way."""
        self._on_listed = on_listed
        self._calls = 0
        self._was_refused = False
        self._changed = asyncio.Event()
        self.ready: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self.holder = asyncio.create_task(self._hold(self.ready))

    async def call(self, tool: str, args: dict[str, Json], seconds: float) -> Json:
        from mcp import MCPError, SessionNotFoundError
        from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT

        name = f"{self.target.name}.{tool}"
        self._calls += 1
        try:
            result = await self.ready.result().call_tool(tool, args, seconds)
        except Exception as error:
            code = error.code if isinstance(error, MCPError) else CONNECTION_CLOSED
            if code == REQUEST_TIMEOUT:
                raise StepError(f"{name} did not answer within {seconds:g} s.") from None
            names_session = "session" in str(error).lower()
            expired = isinstance(error, SessionNotFoundError) or (self._was_refused and names_session)
            self.is_spent |= expired or names_session or code == CONNECTION_CLOSED
            raise (_Expired if expired else StepError)(f"{name} gave no result: {_innermost(error)}.") from None
        finally:
            self._calls -= 1
            if self.is_spent and not self._calls:
                self.holder.cancel()
        return output_of(name, result)

    async def _hold(self, ready: asyncio.Future[Any]) -> None:
        """The SDK must be entered and left in one task, so this one lasts as long as the connection."""
        with ExitStack() as files:
            log, reason = None, "it was disconnected"
            try:
                log = files.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace"))
                import mcp

                async with (
                    asyncio.timeout(CONNECT_SECONDS) as deadline,
                    self._transport(log) as transport,
                    mcp.Client(
                        transport, read_timeout_seconds=CONNECT_SECONDS, cache=None, message_handler=self._on_message
                    ) as client,
                    asyncio.TaskGroup() as helpers,
                ):
                    helpers.create_task(self._listen(client))
                    await self._list(client)
                    deadline.reschedule(None)
                    ready.set_result(client)
                    while await self._changed.wait():
                        self._changed.clear()
                        with suppress(mcp.MCPError, ValueError):  # calls can go on with the list as it was
                            await self._list(client)
            except TimeoutError:
                reason = f"it did not answer within {CONNECT_SECONDS} s"
            except Exception as error:
                reason = self._cause(error, log)
            finally:
                if not ready.done():
                    place = f" at {host_of(url)}" if (url := self.target.config.url) else ""
                    ready.set_exception(
                        StepError(f"The MCP server {self.target.name}{place} cannot be used: {reason}.")
                    )

    def _cause(self, error: Exception, log: TextIO | None) -> str:
        if log is None:
            return f"no temporary file can be made: {_innermost(error)}"
        if isinstance(error, FileNotFoundError) and self.target.config.command:
            return f"the command {self.target.config.command[0]} was not found"
        log.seek(0)
        return remove_known(log.read()).strip().rpartition("\n")[2][:300].rstrip(".") or _innermost(error)

    async def _list(self, client: Any) -> None:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        self._on_listed([[tool.name, tool.description or "", tool.input_schema] for tool in tools])

    async def _on_message(self, message: object) -> None:
        if getattr(message, "method", None) == "notifications/tools/list_changed":
            self._changed.set()

    async def _listen(self, client: Any) -> None:
        """Since protocol 2026-07-28, a server tells of changes only on a stream that the client asks for."""
        from mcp import MCPError
        from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost

        tools = client.server_capabilities.tools
        with suppress(ListenNotSupportedError, MCPError):
            while tools and tools.list_changed:
                with suppress(SubscriptionLost, TimeoutError):
                    async with client.listen(tools_list_changed=True) as changes:
                        self._changed.set()  # the stream does not replay what came before it
                        async for _ in changes:
                            self._changed.set()
                await asyncio.sleep(_LISTEN_AGAIN_SECONDS)

    async def _on_response(self, response: Any) -> None:
        """The protocol's answer to an unknown session is 404, but many servers give 400."""
        request = response.request
        if response.status_code == 400 and request.method == "POST" and "mcp-session-id" in request.headers:
            self._was_refused = True

    @asynccontextmanager
    async def _transport(self, log: TextIO) -> AsyncIterator[Any]:
        import httpx2
        from mcp import StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        config = self.target.config
        variables = {name: value for name, value in self.target.variables.items() if value is not None}
        if missing := sorted(self.target.variables.keys() - variables.keys()):
            raise StepError(f"it needs {missing[0]} in the workspace's .env")
        if config.url:
            headers = {"Authorization": f"Bearer {variables[config.api_key_env]}"} if config.api_key_env else {}
            async with httpx2.AsyncClient(
                headers=headers,
                timeout=httpx2.Timeout(CONNECT_SECONDS, read=None),
                event_hooks={"response": [self._on_response]},
                **client_options(config.url),
            ) as http:
                yield streamable_http_client(config.url, http_client=http)
        else:
            command, *args = config.command
            yield stdio_client(
                StdioServerParameters(command=command, args=args, env=variables, cwd=self.target.folder), log
            )


def _innermost(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return clause(str(error)) or type(error).__name__
