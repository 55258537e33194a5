"""A real MCP server, which speaks over stdio when run as a script."""

import asyncio
import os
from base64 import b64decode
from pathlib import Path

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("sample", log_level="ERROR")


@server.tool()
def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def about(variable: str) -> dict:
    """This process's id, and one of its variables."""
    return {"pid": os.getpid(), "value": os.environ.get(variable)}


@server.tool()
def compare(path: str, image_base64: str) -> Image:
    """Give the picture back, if both are the same."""
    assert Path(path).read_bytes() == b64decode(image_base64)
    return Image(path=path)


@server.tool()
async def misbehave(how: str) -> str:
    """Refuse, hang or crash."""
    if how == "hang":
        await asyncio.Event().wait()
    if how == "crash":
        os._exit(1)
    raise ToolError("Not today")


if __name__ == "__main__":
    server.run()
