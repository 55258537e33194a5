"""Plans as MCP tools, called by the official client."""

import asyncio
import re

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.run.support import Bench


@pytest.fixture(params=["auto", "legacy"])
def ask(request, served):
    """Calls a method of a client that speaks the newest protocol, or the one with a handshake."""

    async def session(method, *arguments):
        async with (
            httpx2.AsyncClient(headers=served.headers, timeout=120, trust_env=False) as http,
            mcp.Client(streamable_http_client(f"{served.url}/mcp", http_client=http), mode=request.param) as client,
        ):
            return await getattr(client, method)(*arguments)

    return lambda *call: asyncio.run(session(*call))


def test_a_tools_parameters_are_the_plans_inputs(ask):
    tools = {tool.title: tool for tool in ask("list_tools").tools}
    echo = tools["echo"]
    assert (echo.description, echo.input_schema["required"]) == ("Says it again.", ["text"])
    assert list(echo.input_schema["properties"]) == ["text", "times"]
    assert "broken" not in tools
    assert all(re.fullmatch(r"[\w-]{1,64}", tool.name, re.ASCII) for tool in tools.values())
    assert ask("call_tool", tools["退款 审批"].name, {"金额": 21}).content[0].text == "42"


def test_parameter_names_suit_anthropics_pattern(ask):
    tool = next(tool for tool in ask("list_tools").tools if tool.title == "退款 审批")
    ((name, schema),) = tool.input_schema["properties"].items()
    assert re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name)
    assert (schema["description"], set(tool.input_schema["required"]) - {name}) == ("金额", set())
    assert ask("call_tool", tool.name, {name: 4}).content[0].text == "8"


def test_the_official_client_calls_a_plan(ask, served):
    result = ask("call_tool", "letter-case", {"original": "LANGgRAPH"})
    assert (result.is_error, result.content[0].text) == (False, "LANGRAPH")
    assert served.runner.summary(result.structured_content["run"]).origin == "serve"


def test_a_run_that_waits_for_a_person_says_so_and_is_picked_up_later(ask, served):
    result = ask("call_tool", "refund-approval", {"price": 200})
    run = served.runner.load(result.structured_content["run"])
    assert (result.is_error, result.structured_content["status"]) == (False, "waiting")
    assert "waits for a person" in result.content[0].text
    assert "E3 needs approval" in result.content[0].text
    served.answer(run, "E3", approve=True)
    assert "refunded 800" in ask("call_tool", "planboard_get_run", {"run": run.id}).content[0].text


def test_failures_are_tool_errors_that_name_the_cause(ask, served):
    private = served.run("steps: [{id: a, tool: text, args: private}]").id
    for tool, arguments, words in [
        ("echo", {}, 'needs a value for "text"'),
        ("needy", {"file": "absent"}, "absent is missing"),
        ("broken", {}, "Line 3: "),
        ("planboard_get_run", {"run": private}, "No run"),
        ("planboard_get_run", {}, "Give the id"),
    ]:
        result = ask("call_tool", tool, arguments)
        assert result.is_error
        assert words in result.content[0].text


def test_an_unknown_tool_is_a_protocol_error(ask):
    with pytest.RaisesGroup(pytest.RaisesExc(mcp.MCPError, match="no tool"), flatten_subgroups=True):
        ask("call_tool", "absent", {})


def test_a_web_page_is_refused(served):
    assert served.http.post("/mcp", json={}, headers={"Origin": "https://pages.example"}).status_code == 403


def test_another_workspace_uses_a_served_plan_as_a_step(served, workspace):
    workspace.settings_file.write_text(f'[mcp.plans]\nurl = "{served.url}/mcp"\napi_key_env = "PLANS_TOKEN"')
    workspace.env_file.write_text(f"PLANS_TOKEN={served.token}")
    bench = Bench(workspace)
    run = bench.run("steps: [{id: E1, tool: plans.echo, args: {text: far}}]\nresult: '#E1.result'")
    assert run.result == "far x1"
