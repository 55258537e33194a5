"""Typed inputs and files, over HTTP and MCP."""

import asyncio
import socket
from base64 import b64decode, b64encode

import httpx2
import mcp
import pytest
from jsonschema import Draft202012Validator
from mcp.client.streamable_http import streamable_http_client

from tests.support.pictures import picture

PLAN = """
inputs: {report: null, tone: plain, pages: 1, extra: {}}
form:
  report: {type: file, label: The report, help: Any kind.}
  tone: {choices: [plain, formal]}
steps: [{id: same, tool: text, args: "#report"}]
"""


@pytest.fixture(autouse=True)
def plans(served):
    served.write("echo-file", PLAN)
    served.write("open-json", "inputs: {data: null}\nsteps: [{id: a, tool: note, args: {value: 1}}]\nresult: '#data'")
    yield
    for name in ("echo-file", "open-json"):
        (served.workspace.plans / f"{name}.yaml").unlink()


def test_a_file_is_sent_in_line_or_uploaded_and_fetched_again(served):
    page = b"<script>alert(1)</script>" * 300_000
    uploaded = served.http.post("/files", params={"name": "页面.html"}, content=page).json()
    forms = [
        (uploaded, page),
        ({"name": "a.png", "data": b64encode(picture()).decode()}, picture()),
        ({"name": "a.png", "data": "data:image/png;base64," + b64encode(picture()).decode()}, picture()),
        ({"name": "a.txt", "text": "退款"}, "退款".encode()),
    ]
    schema = served.http.get("/plans/echo-file").json()["inputs"]
    for given, content in forms:
        Draft202012Validator(schema).validate({"report": given})
        first, again = (served.post("echo-file", {"report": given}, key=ascii(given)[-99:]) for _ in range(2))
        file = first.json()["result"]
        assert (file["name"], file["size"], again.status_code) == (given["name"], len(content), 200)
        assert served.http.get(f"/files/{file['$file']}").content == content
    headers = served.http.get(f"/files/{uploaded['$file']}", params={"name": "页面.html"}).headers
    assert (headers["content-type"], headers["content-disposition"][:11]) == ("application/octet-stream", "attachment;")
    assert schema["properties"]["tone"] == {"type": "string", "enum": ["plain", "formal"], "default": "plain"}
    assert schema["properties"]["report"]["title"] == "The report"


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"report": "manual.md"}, "must be a file"),
        ({"report": {"name": "a.txt", "data": "Dear sir, hello!"}}, "is not base64"),
        ({"report": [{"name": "a", "text": "a"}] * 2}, "must be a file, but is a list of 2 files"),
        ({"report": {"name": "a", "text": "a"}, "tone": "rude"}, 'one of "plain", "formal"'),
        ({"report": {"name": "a", "text": "a"}, "pages": "2"}, "must be a number"),
    ],
)
def test_a_wrong_value_is_refused(served, inputs, words):
    (served.workspace.docs / "manual.md").write_text("Not for callers")
    reply = served.post("echo-file", inputs)
    assert (reply.status_code, words in reply.json()["error"]) == (422, True), reply.text


def test_a_file_of_the_app_is_out_of_a_callers_reach(served):
    private = served.run(PLAN, {"report": ("salaries.csv", b"Ann,100")}, origin="app").result
    assert served.post("echo-file", {"report": private}).status_code == 422
    assert served.post("open-json", {"data": private}).json()["result"] == private
    assert served.http.get(f"/files/{private['$file']}").status_code == 404


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(served):
    url = httpx2.URL(served.url)
    head = f"POST /files?name=a.bin HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {served.token}\r\n"
    with socket.create_connection((url.host, url.port)) as connection:
        connection.sendall(f"{head}Content-Length: 25000001\r\n\r\n".encode())
        assert b" 413 " in connection.recv(100)
    unmeasured = served.http.post("/files?name=a.bin", content=(bytes(1_000_000) for _ in range(26)))
    assert "over the limit of 25 MB" in unmeasured.json()["error"]


def test_an_mcp_client_sends_and_fetches_files(served):
    large = bytes(range(256)) * 5000

    async def session():
        async with (
            httpx2.AsyncClient(headers=served.headers, timeout=120, trust_env=False) as http,
            mcp.Client(streamable_http_client(f"{served.url}/mcp", http_client=http)) as client,
        ):
            small, linked = [
                await client.call_tool("echo-file", {"report": {"name": "a b", "data": b64encode(data).decode()}})
                for data in (picture(), large)
            ]
            return small.content[1], (await client.read_resource(linked.content[1].uri)).contents[0]

    image, fetched = asyncio.run(session())
    assert (image.mime_type, b64decode(image.data), b64decode(fetched.blob)) == ("image/png", picture(), large)
