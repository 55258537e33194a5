"""The real SDK against a real server."""

import json
import socket
import sys
import threading

import psutil
import uvicorn

from tests.servers import mcp_server

COMMAND = json.dumps([sys.executable, "-P", mcp_server.__file__])


def test_a_server_over_stdio(workspace, add_settings, toolbox, call, failure, monkeypatch):
    monkeypatch.setenv("OTHER", "not for the server")
    workspace.env_file.write_text("COLOUR=blue")
    add_settings(f'[mcp.sample]\ncommand = {COMMAND}\nenv = ["COLOUR"]\ntimeout = 2')
    assert toolbox.catalog().find("sample.add").parameter("b").default == 1
    assert call("sample.add", a="2") == 3
    first = call("sample.about", variable="COLOUR")
    assert first["value"] == "blue"
    assert "Not today" in failure("sample.misbehave", how="refuse")
    assert "did not answer within 2 s" in failure("sample.misbehave", how="hang")
    assert call("sample.about", variable="OTHER") == {"pid": first["pid"], "value": None}

    assert "sample.misbehave gave no result" in failure("sample.misbehave", how="crash")
    second = call("sample.about", variable="COLOUR")["pid"]
    assert second != first["pid"]
    toolbox.close()
    assert not psutil.pid_exists(second)

    children = psutil.Process().children()
    (kept,) = (workspace.state / "mcp").iterdir()
    kept.write_text(kept.read_text().replace('"add"', '"older"'))
    catalog = toolbox.catalog()
    assert "sample.older" in [tool.name for tool in catalog]
    assert psutil.Process().children() == children
    assert "sample.add" in catalog
    assert "sample.older" not in catalog


def test_a_server_over_http_gets_its_token(workspace, add_settings, call):
    app, tokens = mcp_server.server.streamable_http_app(), set()

    async def noting(scope, receive, send):
        tokens.update(value for name, value in scope.get("headers", ()) if name == b"authorization")
        await app(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(noting, log_level="critical", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        workspace.env_file.write_text("WEB_TOKEN=token-for-web")
        add_settings(f'[mcp.web]\nurl = "http://127.0.0.1:{listener.getsockname()[1]}/mcp"\napi_key_env = "WEB_TOKEN"')
        assert call("web.add", a=2, b=5) == 7
        server.should_exit = True
        thread.join()
    assert tokens == {b"Bearer token-for-web"}


def test_servers_that_do_not_start_are_reported(add_settings, toolbox, call, dead_port):
    add_settings('[mcp.absent]\ncommand = ["no-such-program-here"]')
    add_settings(f"[mcp.quits]\ncommand = {json.dumps([sys.executable, '-c', 'raise SystemExit(repr(404))'])}")
    add_settings(f'[mcp.dead]\nurl = "http://127.0.0.1:{dead_port}/mcp"')
    absent, quits, dead = toolbox.faults()
    assert absent == "The MCP server absent cannot be used: the command no-such-program-here was not found."
    assert quits == "The MCP server quits cannot be used: 404."
    assert f"127.0.0.1:{dead_port}" in dead and "TaskGroup" not in dead
    assert call("text", value=1) == 1
