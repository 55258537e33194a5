"""One kept connection to an MCP server."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from ...plan.errors import StepError
from ...plan.values import Json, json_or_text
from ...store.settings import McpSettings
from ..services.secrets import remove_known
from ..services.service import host_of

CONNECT_SECONDS = 30


@dataclass(frozen=True)
class Target:
    """All that a connection depends on."""

    name: str
    config: McpSettings
    folder: Path
    variables: dict[str, str | None] = field(repr=False)


class Connection:
    """Its coroutines all run on one loop. `on_listed` gets the server's tools at each connection."""

    def __init__(self, target: Target, on_listed: Callable[[list[Json]], None]) -> None:
        self.target = target
        self._on_listed = on_listed
        self._holder: asyncio.Task[None] | None = None
        self._ready: asyncio.Future[Any]

    async def client(self) -> Any:
        if self._holder is None or self._holder.done():
            self._ready = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(self._ready))
        return await asyncio.shield(self._ready)

    async def close(self) -> None:
        holder, self._holder = self._holder, None
        if holder:
            holder.cancel()
            await asyncio.wait([holder])

    async def call(self, tool: str, args: dict[str, Json]) -> Json:
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT

        name, client = f"{self.target.name}.{tool}", await self.client()
        holder = self._holder
        try:
            result = await client.call_tool(tool, args, self.target.config.timeout)
        except Exception as error:
            code = error.code if isinstance(error, MCPError) else CONNECTION_CLOSED
            if code == REQUEST_TIMEOUT:
                raise StepError(f"{name} did not answer within {self.target.config.timeout:g} s.") from None
            # The next call connects again. This one is not sent again, as it may have had its effect.
            if (code == CONNECTION_CLOSED or "session" in str(error).lower()) and holder is self._holder:
                await self.close()
            raise StepError(f"{name} gave no result: {_innermost(error)}.") from None
        parts = [getattr(getattr(block, "resource", block), "text", f"[{block.type}]") for block in result.content]
        if result.is_error:
            raise StepError(f"{name} reported an error: {_clause(' '.join(parts)) or 'it gave no reason'}.")
        structured = result.structured_content
        if structured is not None:  # Python servers wrap any value that is no object in "result"
            return (
                structured["result"] if isinstance(structured, dict) and list(structured) == ["result"] else structured
            )
        text = "\n".join(parts)
        return json_or_text(text) if text.lstrip().startswith(("{", "[")) else text

    async def _hold(self, ready: asyncio.Future[Any]) -> None:
        """The SDK must be entered and left in one task, so this one lasts as long as the connection."""
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            reason = "it was disconnected"
            try:
                import mcp

                async with (
                    asyncio.timeout(CONNECT_SECONDS) as deadline,
                    self._transport(log) as transport,
                    mcp.Client(transport, read_timeout_seconds=CONNECT_SECONDS, cache=None) as client,
                ):
                    page = await client.list_tools()
                    tools = list(page.tools)
                    while page.next_cursor:
                        page = await client.list_tools(cursor=page.next_cursor)
                        tools += page.tools
                    deadline.reschedule(None)
                    self._on_listed([[tool.name, tool.description or "", tool.input_schema] for tool in tools])
                    ready.set_result(client)
                    await asyncio.Event().wait()
            except TimeoutError:
                reason = f"it did not answer within {CONNECT_SECONDS} s"
            except FileNotFoundError:
                reason = f"the command {self.target.config.command[0]} was not found"
            except Exception as error:
                log.seek(0)
                reason = remove_known(log.read()).strip().rpartition("\n")[2][:300].rstrip(".") or _innermost(error)
            finally:
                if not ready.done():
                    place = f" at {host_of(url)}" if (url := self.target.config.url) else ""
                    ready.set_exception(
                        StepError(f"The MCP server {self.target.name}{place} cannot be used: {reason}.")
                    )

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
            async with httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(CONNECT_SECONDS, read=None)) as http:
                yield streamable_http_client(config.url, http_client=http)
        else:
            command, *args = config.command
            yield stdio_client(
                StdioServerParameters(command=command, args=args, env=variables, cwd=self.target.folder), log
            )


def _innermost(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return _clause(str(error)) or type(error).__name__


def _clause(text: str) -> str:
    return " ".join(text.split()).rstrip(".")
