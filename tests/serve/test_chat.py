"""A conversation by its name, over HTTP and MCP."""

from uuid import uuid4

import pytest

import planboard
from tests.chat.conftest import ECHO
from tests.serve.test_mcp import ask  # noqa: F401


@pytest.fixture
def post(served):
    served.write("talk", ECHO.replace("keep: [count]", "keep: [count], turns: 2"))

    def send(chat, question, key=None, **inputs):
        body, headers = (
            {"chat": chat, "inputs": {"question": question, **inputs}},
            {"Idempotency-Key": key} if key else {},
        )
        return served.http.post("/plans/talk/runs", json=body, params={"wait": 60}, headers=headers)

    yield send
    (served.workspace.plans / "talk.yaml").unlink()


def test_a_name_goes_on_with_a_conversation_of_the_servers_own(served, post):
    planboard.load(served.workspace.plans / "talk.yaml", workspace=served.workspace.root).run(
        {"question": "own"}, chat="a"
    )
    replies = [post("a", "a", tone="dry").json(), *(post("a", each).json() for each in "bcd")]
    assert [(each["result"], each["chat"], each["history_cut"]) for each in replies[2:]] == [
        ("a b c (3 dry)", "a", False),
        ("b c d (4 dry)", "a", True),
    ]
    assert post("b", "x").json()["result"] == "x (1 plain)"


def test_a_repeated_request_is_one_turn_and_a_waiting_turn_is_a_conflict(post):
    post("c", "a", tone="dry")
    first, again = post("c", "b", key="turn b"), post("c", "b", key="turn b")
    assert (again.status_code, again.json()["run"]) == (200, first.json()["run"])
    assert post("d", "b", key="turn b").status_code == 409
    assert post("c", "wait").json()["status"] == "waiting"
    assert post("c", "more").status_code == 409


def test_an_mcp_tool_takes_the_name(post, ask):  # noqa: F811
    tool = next(tool for tool in ask("list_tools").tools if tool.name == "talk")
    assert list(tool.input_schema["properties"]) == ["question", "tone", "chat"]
    name = uuid4().hex
    results = [ask("call_tool", "talk", {"question": each, "chat": name}).content[0].text for each in "ab"]
    assert results == ["a (1 plain)", "a b (2 plain)"]
