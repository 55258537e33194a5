"""The `serve` command."""

import logging
import os
import socket
from importlib.util import find_spec

import click

from ..plan.errors import InputError
from .console import DONE, Console, command
from .interrupts import on_interrupt


@command
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8700, show_default=True, help="0 takes a free one.")
def serve(console: Console, host: str, port: int) -> int:
    """Offer the workspace's plans over HTTP and as MCP tools, until stopped."""
    if find_spec("fastapi") is None:
        raise InputError('Serving needs the extra "team": in a checkout, run pip install ".[team]"')

    from ..serve.server import HttpServer
    from ..serve.token import VARIABLE, AccessToken

    token = AccessToken(console.workspace)
    if token.ensure():
        console.say(f"Made a token, and saved it as {VARIABLE} in {console.workspace.env_file}.")
    for fault in console.runner.toolbox.faults():
        console.say(fault)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("uvicorn.access").setLevel(logging.INFO)
    server = HttpServer(console.runner, token)
    with _listen(host, port) as listener, on_interrupt(server.stop, is_service=True):
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        console.print(f"Serving {console.workspace.plans} at {url}, to requests that carry {VARIABLE}.")
        console.print(f"OpenAPI: {url}/openapi.json\nMCP:     {url}/mcp")
        console.print_json({"url": url})
        server.run([listener])
    return DONE


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # which would mean every address
        raise InputError("--host needs an address, such as 127.0.0.1.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None) or 0  # a failed look-up has a negative one
        reason = os.strerror(code) if code > 0 else "no such host"
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Choose another --host or --port.") from error
