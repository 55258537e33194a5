"""Running under `langgraph dev`, which fails any blocking call, even `os.access`, that is made on an event loop."""

import sys
from typing import Any

from ...tools.loop import submit


def exempt_tools_loop() -> None:
    """The server guards its own loop, but its detector watches every loop in the process.

    The tools' loop has a thread of its own and cannot hold the server up. The clients on it, such as MCP's, look at
    the disk as they start. So the detector is turned off for that thread alone, by its own flag for each thread.
    """
    if flag := getattr(sys.modules.get("blockbuster.blockbuster"), "_skip", None):
        submit(_set(flag)).result()


async def _set(flag: Any) -> None:
    flag.value = True
