"""Runs stay with the account that made them, unless the workspace asks for tracing."""

import os
import subprocess
import sys

import pytest

from planboard.store.settings_edits import save_key
from planboard.store.workspace import Workspace
from tests.servers import OpenAIServer, Raw, Server, configure

TOOLS = '''
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool

@tool
def shout(text: str) -> str:
    """Shout it."""
    return RunnableLambda(str.upper).invoke(text)

@tool
async def whisper(text: str) -> str:
    """Whisper it."""
    return text.lower()
'''
PLAN = "Plan: a\n#E1 = shout[medlar]\nPlan: b\n#E2 = whisper[#E1]\nPlan: c\n#E3 = llm[Say #E2]"
KEY = "lsv2_pt_0a1b2c3d4e5f6a7b"


@pytest.fixture
def langsmith():
    with Server(lambda request: Raw({}, 200 if request.method == "GET" else 202)) as server:
        yield server


@pytest.fixture
def model(workspace):
    (workspace.tools / "voice.py").write_text(TOOLS)
    with OpenAIServer(lambda request: "quince" if "Say medlar" in request.prompt else PLAN) as server:
        configure(workspace.root, server)
        yield server


def python(*arguments, variables, folder=None):
    """A process of its own, because LangSmith keeps what it first read, and sends the rest as the process ends."""
    line, environment = [sys.executable, *map(str, arguments)], os.environ | variables
    done = subprocess.run(line, env=environment, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def save(workspace, variables):
    with workspace.env_file.open("a") as file:
        file.writelines(f"{name}={value}\n" for name, value in variables.items())


@pytest.mark.parametrize(
    ("in_file", "switches"),
    [
        (False, ["LANGSMITH_TRACING", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2", "LANGSMITH_OTEL_ENABLED"]),
        (True, ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING"]),
    ],
)
def test_no_variable_makes_the_planner_a_run_or_a_tool_upload(workspace, model, langsmith, in_file, switches):
    service = dict.fromkeys(["LANGSMITH_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"], langsmith.url)
    asking = dict.fromkeys(switches, "true") | {"LANGSMITH_API_KEY": KEY}
    save(workspace, asking if in_file else {})
    variables = service if in_file else service | asking
    assert python("-m", "planboard", "ask", "Shout", "-w", workspace.root, variables=variables) == "quince"
    assert langsmith.requests == []


def test_a_program_keeps_its_own_tracing_and_its_environment(workspace, langsmith):
    program = """
import os, sys, planboard
from langchain_core.runnables import RunnableLambda
before = dict(os.environ)
planboard.parse("steps: [{id: a, tool: text, args: medlar}]", workspace=sys.argv[1]).run()
assert dict(os.environ) == before
RunnableLambda(str.upper).invoke("its own work")
"""
    variables = {"LANGSMITH_TRACING": "true", "LANGSMITH_ENDPOINT": langsmith.url, "LANGSMITH_API_KEY": KEY}
    python("-c", program, workspace.root, variables=variables)
    sent = b"".join(request.body for request in langsmith.requests)
    assert (b"its own work" in sent, b"medlar" in sent) == (True, False)


def test_the_setting_uploads_with_the_variables_of_env(workspace, model, langsmith):
    workspace.settings_file.write_text("tracing = true\n" + workspace.settings_file.read_text())
    save(workspace, {"LANGSMITH_API_KEY": KEY, "LANGSMITH_PROJECT": "orchard"})
    variables = {"LANGSMITH_ENDPOINT": langsmith.url}
    assert python("-m", "planboard", "ask", "Shout", "-w", workspace.root, variables=variables) == "quince"
    posts = [request for request in langsmith.requests if request.method == "POST"]
    sent = b"".join(request.body for request in posts)
    assert [each for each in (b"orchard", b"Say medlar", b'"shout"', b'"LangGraph"') if each not in sent] == []
    assert {request.headers["x-api-key"] for request in posts} == {KEY}
    assert model.key.encode() not in sent


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_runs_and_keys_are_closed_to_other_accounts_in_new_and_old_workspaces(workspace, cli):
    def modes():
        return [path.stat().st_mode & 0o777 for path in (workspace.state, workspace.env_file)]

    save_key(workspace, "CRM_TOKEN", "abc")
    assert modes() == [0o700, 0o600]
    workspace.state.chmod(0o755)
    workspace.env_file.chmod(0o664)
    shared = workspace.plans.stat().st_mode
    assert cli("runs").exit_code == 0
    assert (modes(), Workspace.open(workspace.root).plans.stat().st_mode) == ([0o700, 0o600], shared)


@pytest.mark.parametrize(
    ("switch", "is_asked_for"),
    [
        ("LANGSMITH_TRACING", False),
        pytest.param("LANGCHAIN_TRACING", False, marks=pytest.mark.long),
        ("LANGSMITH_TRACING", True),
    ],
)
def test_an_export_is_traced_only_if_its_settings_say_so(
    workspace, model, langsmith, cli, tmp_path, switch, is_asked_for
):
    workspace.settings_file.write_text("tracing = true\n" * is_asked_for + workspace.settings_file.read_text())
    (plan := tmp_path / "plan.txt").write_text(PLAN)
    folder = tmp_path / "out"
    assert cli("export", plan, "--to", "langgraph", "-o", folder).exit_code == 0
    (folder / ".env").write_text(model.variables)
    variables = {switch: "true", "LANGSMITH_ENDPOINT": langsmith.url, "LANGSMITH_API_KEY": KEY}
    program = """
import asyncio
from graph import builder, graph
from langchain_core.runnables import RunnableLambda
async def events():
    return [each async for each in builder.compile().astream_events({})][-1]["data"]["output"]
print(graph.invoke({})["result"], asyncio.run(graph.ainvoke({}))["result"], asyncio.run(events())["result"])
for _ in graph.stream({}):
    RunnableLambda(str.upper).invoke("its own work")
"""
    assert python("-c", program, variables=variables, folder=folder) == "quince quince quince"
    sent = b"".join(request.body for request in langsmith.requests)
    assert {each in sent for each in (b'"shout"', b'"whisper"', b"Say medlar", b"run.log")} == {is_asked_for}
    assert b"its own work" in sent
