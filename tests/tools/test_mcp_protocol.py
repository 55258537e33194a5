"""Results, sessions and schemas of MCP servers: the real SDK at both ends, over loopback."""

import asyncio
import json
import socket
import threading
import time
from base64 import b64encode
from contextlib import contextmanager

import pytest
import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.mcpserver import Context, MCPServer

from planboard.tools.context import CallContext
from planboard.tools.loop import submit
from tests.servers import Server as HttpServer

ADDRESS = {"type": "object", "properties": {"zip": {"type": "string"}, "floor": {"type": "integer"}}}
SCHEMAS = {
    "give": {"type": "object"},
    "open": {"type": "object", "properties": {"a": True}, "additionalProperties": {}},
    "counts": {"type": "object", "additionalProperties": {"type": "integer"}},
    "closed": {"type": "object", "properties": {"a": {"type": "string"}}},
    "order": {
        "type": "object",
        "$ref": "#/definitions/Order",
        "definitions": {
            "Size": {"type": "integer", "enum": [1, 2], "description": "How large."},
            "Loop": {"$ref": "#/definitions/Loop"},
            "Order": {
                "required": ["size"],
                "properties": {
                    "size": {"allOf": [{"$ref": "#/definitions/Size"}], "default": 1},
                    "count": {"type": ["null", "integer"], "description": "How many."},
                    "ids": {"oneOf": [{"type": "integer"}, {"type": "array", "items": {"type": "integer"}}]},
                    "code": {"anyOf": [{"type": "integer"}, {"type": "string"}, True]},
                    "to": ADDRESS,
                    "bill": {"$ref": "#/definitions/Order/properties/to"},
                    "next": {"anyOf": [{"$ref": "#/definitions/Order"}, {"type": "null"}]},
                    "odd": {"$ref": "#/definitions/Loop"},
                },
            },
        },
    },
    "either": {
        "type": "object",
        "oneOf": [
            {"properties": {"by": {"const": "id"}, "id": {"type": "integer"}}, "required": ["by", "id"]},
            {"properties": {"by": {"const": "mail"}, "mail": {"type": "string"}}, "required": ["by", "mail"]},
        ],
    },
}
LINK = {"type": "resource_link", "uri": "file:///q3.pdf", "name": "Q3", "description": "The report"}


def text(words):
    return {"type": "text", "text": words}


def blob(kind, data):
    return {"type": "resource", "resource": {"uri": "file:///a", "mimeType": kind, "blob": b64encode(data).decode()}}


class Remote:
    """`give` answers with the result that it is given, and any other tool with its arguments."""

    def __init__(self):
        self.schemas, self.calls = dict(SCHEMAS), []
        self.server = Server("remote", on_list_tools=self.list_tools, on_call_tool=self.call_tool)

    async def list_tools(self, *_):
        return types.ListToolsResult(tools=[types.Tool(name=n, input_schema=s) for n, s in self.schemas.items()])

    async def call_tool(self, context, call):
        self.calls.append(args := call.arguments)
        await asyncio.sleep(args.get("sleep", 0))
        if "adds" in args:
            self.schemas[args["adds"]] = {"type": "object"}
            await context.session.send_tool_list_changed()
        result = args if call.name == "give" else {"content": [text(json.dumps(args))]}
        return types.CallToolResult.model_validate(result)


class WithSessions:
    """A server from before protocol 2026-07-28, which knows only the handshake and can forget its sessions."""

    def __init__(self, app, status=404):
        self.app, self.status, self.seen, self.forgotten = app, status, set(), set()

    async def __call__(self, scope, receive, send):
        headers = dict(scope.get("headers", ()))
        session = headers.get(b"mcp-session-id")
        self.seen |= {session} - {None}
        if headers.get(b"mcp-protocol-version", b"") >= b"2026":
            return await self.refuse(send, 400, "Unsupported protocol version")
        if session in self.forgotten and self.status == 400:
            return await self.refuse(send, 400, "Bad Request: No valid session ID provided")
        if session in self.forgotten:
            scope = scope | {"headers": list((headers | {b"mcp-session-id": b"0" * 32}).items())}
        return await self.app(scope, receive, send)

    async def refuse(self, send, status, message):
        body = json.dumps({"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": message}}).encode()
        await send(
            {"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]}
        )
        await send({"type": "http.response.body", "body": body})


@pytest.fixture
def serving(add_settings, toolbox):
    @contextmanager
    def serve(app):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            add_settings(f'[mcp.r]\nurl = "http://127.0.0.1:{listener.getsockname()[1]}/mcp"')
            try:
                yield
            finally:
                toolbox.close()
                server.should_exit = True
                thread.join()

    return serve


@pytest.fixture
def remote(serving):
    remote = Remote()
    with serving(remote.server.streamable_http_app()):
        yield remote


def await_tool(toolbox, name):
    for _ in range(400):
        if name in [tool.name for tool in toolbox.catalog()]:
            return
        time.sleep(0.05)
    pytest.fail(f"{name} was never listed")


def test_no_text_or_link_is_lost(remote, call):
    def given(*content, structured=None):
        return call("r.give", content=list(content), structuredContent=structured)

    line, link = "[Q3](file:///q3.pdf): The report", {key: LINK[key] for key in ("uri", "name", "description")}
    assert given(text("Found:"), LINK) == given(text("Found:"), LINK, structured={}) == f"Found:\n{line}"
    assert given(text("2 of 9"), LINK, structured={"n": 2}) == {"n": 2, "text": "2 of 9", "links": [link]}
    assert given(text("Cut short"), structured={"text": "a"}) == {"text": "a", "_text": "Cut short"}
    assert given(blob("text/csv", "a,退".encode())) == "a,退"
    assert given(structured={}) == {}
    assert given(text('{"b": [1.0],\n "a": "x"}'), structured={"a": "x", "b": [1]}) == {"a": "x", "b": [1]}
    assert given(text("007"), text('{"a": 1}'), structured={"result": ["007", {"a": 1}]}) == ["007", {"a": 1}]


def test_content_that_is_not_text_becomes_files(remote, call, failure, context):
    image = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
    alone = call("r.give", content=[image])
    assert (alone["name"], alone["type"], context.files.read(alone)) == ("image.png", "image/png", bytes(3))
    assert call("r.give", content=[text("A chart"), image]) == {"text": "A chart", "files": [alone]}
    both = call("r.give", content=[blob("application/pdf", b"%PDF")], structuredContent={"a": 1})
    assert (both["a"], both["files"][0]["name"], context.files.read(both["files"][0])) == (1, "a.pdf", b"%PDF")
    assert "not valid base64" in failure("r.give", content=[image | {"data": "A"}])
    assert "reached by a URL" in failure("r.open", path=alone)
    assert "quota" in failure("r.give", content=[], structuredContent={"error": "quota"}, isError=True)


def test_open_properties_unions_and_references(remote, toolbox, call, failure):
    assert call("r.open", a=1, other="2", none=None) == {"a": 1, "other": "2", "none": None}
    assert call("r.counts", pears="2") == {"pears": 2}
    assert 'no parameter "b"' in failure("r.closed", b=1)
    typed = {"size": "2", "count": 3.0, "ids": '["4"]', "code": "5", "bill": {"zip": 75001, "floor": "6"}, "odd": "7"}
    fitted = {"size": 2, "count": 3, "ids": [4], "code": "5", "bill": {"zip": "75001", "floor": 6}, "odd": "7"}
    assert call("r.order", **typed, next=json.dumps(typed)) == fitted | {"next": fitted}
    assert 'needs the argument "size"' in failure("r.order")
    size, count = toolbox.catalog().find("r.order").parameters[:2]
    assert (size.schema["enum"], size.default, size.description) == ([1, 2], 1, "How large.")
    assert (count.schema["type"], count.description) == ("integer", "How many.")
    assert call("r.either", by="id", id="8") == {"by": "id", "id": 8}
    assert call("r.either", by="mail", mail="a") == {"by": "mail", "mail": "a"}
    assert 'needs the argument "by"' in failure("r.either", id=8)


@pytest.mark.parametrize("status", [404, 400])
def test_an_expired_session_is_renewed_and_each_call_made_once(serving, toolbox, call, status):
    remote = Remote()
    with serving(app := WithSessions(remote.server.streamable_http_app(), status)):
        call("r.open", a=0)
        app.forgotten |= app.seen
        calls = [submit(toolbox.call("r.open", {"a": a}, CallContext())) for a in range(1, 6)]
        assert [each.result()["a"] for each in calls] == [1, 2, 3, 4, 5]
    assert sorted(each["a"] for each in remote.calls) == [0, 1, 2, 3, 4, 5]
    assert len(app.seen) == 2


def test_a_changed_list_is_heeded_in_a_session(serving, toolbox, call):
    with serving(WithSessions(Remote().server.streamable_http_app())):
        call("r.open", adds="later")
        await_tool(toolbox, "r.later")
        assert call("r.later", a=1) == {"a": 1}


def test_a_changed_list_is_heeded_by_subscription(serving, toolbox, call):
    server = MCPServer("growing", log_level="ERROR")

    @server.tool()
    async def grow(name: str, context: Context) -> None:
        server.add_tool(lambda: "here", name=name)
        await context.notify_tools_changed()

    with serving(server.streamable_http_app()):
        for name in ("second", "third"):
            call("r.grow", name=name)
            await_tool(toolbox, f"r.{name}")
        assert call("r.third") == "here"


def test_a_steps_own_timeout_wins(remote, add_settings, call, failure, context):
    add_settings("timeout = 0.1")
    assert "within 0.1 s" in failure("r.open", sleep=0.4)
    context.timeout = 30
    assert call("r.open", sleep=0.4) == {"sleep": 0.4}


def test_a_loopback_server_is_not_reached_through_a_proxy(remote, call, monkeypatch):
    with HttpServer() as proxy:
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            for spelled in (name, name.upper()):
                monkeypatch.setenv(spelled, "" if name == "no_proxy" else proxy.url)
        assert call("r.open", a=1) == {"a": 1}
        assert not proxy.requests


def test_a_missing_temporary_folder_is_a_fault_and_no_hang(remote, toolbox, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    assert "no temporary file can be made" in toolbox.faults()[0]
