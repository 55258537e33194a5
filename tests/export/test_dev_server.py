"""An export runs under `langgraph dev`, set up as its README says. That server fails a run on any blocking call."""

import json
import os
import subprocess
import sys

import httpx
import psutil
import pytest
from uv import find_uv_bin

from planboard import examples
from planboard.export.langgraph.project import project_files
from planboard.export.saving import save_folder
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from tests.run.support import document, until
from tests.servers import MediaWikiServer, OpenAIServer, Server, TavilyServer, configure, mcp_server
from tests.support.app import free_port

OFFLINE = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "1", "LANGSMITH_TRACING": "false"}
TOOLS = """
import time

def plain(value):
    time.sleep(0.01)
    return f"plain {value}"

async def careless(value):
    time.sleep(0.01)
    return f"careless {value}"
"""
PLAN = """
name: Every tool
inputs: {n: 2, url: null}
steps:
  - {id: sum, tool: calculator, args: "#n * 3", accept: {matches: '\\d'}}
  - {id: code, tool: python, args: {code: n + 1, n: "#sum"}, accept: {schema: {type: integer}, python: value > 1}}
  - {id: own, tool: plain, args: "#code"}
  - {id: own_async, tool: careless, args: "#code"}
  - {id: served, tool: sample.add, args: ["#n", 3]}
  - {id: found, tool: search, args: kettles}
  - {id: article, tool: wikipedia, args: kettle}
  - {id: passage, tool: retrieve, args: warranty}
  - {id: page, tool: http, args: "#url"}
  - {id: inner, tool: plan, args: inner}
  - {id: reply, tool: llm, args: Say hello}
  - {id: send, tool: text, args: "#reply", approve: true}
result: ["#own", "#own_async", "#served", "#found", "#article", "#passage", "#page", "#inner", "#send"]
"""


@pytest.fixture(scope="module")
def site():
    with Server(lambda request: {"open": True}) as site:
        yield site


@pytest.fixture(scope="module")
def runner(site, tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("dev"))
    examples.install(workspace, "corrective-rag")
    (workspace.tools / "mine.py").write_text(TOOLS)
    (workspace.plans / "inner.yaml").write_text("steps: [{id: a, tool: wait, args: [0, inside]}]")
    with OpenAIServer() as model, TavilyServer() as search, MediaWikiServer() as wiki:
        model.respond = lambda request: "Hello"
        configure(workspace.root, model, search, wiki)
        with workspace.settings_file.open("a") as settings:
            settings.write(f"\n[http]\nallow = [{site.url.removeprefix('http://')!r}]\n")
            settings.write(f"\n[mcp.sample]\ncommand = {json.dumps([sys.executable, '-P', mcp_server.__file__])}\n")
        yield Runner.of(workspace)
        Runner.of(workspace).toolbox.close()


@pytest.fixture(scope="module")
def server(runner, tmp_path_factory):
    """The server needs older versions of some of our packages, so it gets an environment of its own."""
    folder, env, uv = tmp_path_factory.mktemp("export"), tmp_path_factory.mktemp("env"), find_uv_bin()
    save_folder(project_files(document(PLAN), runner.toolbox), folder)
    (folder / ".env").write_text(runner.workspace.env_file.read_text())
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, env], check=True)
    for wanted in (["-r", folder / "requirements.txt"], ["langgraph-cli[inmem]"]):
        subprocess.run([uv, "pip", "install", "-q", "--python", env / "bin/python", *wanted], check=True)
    port = free_port()
    command = [env / "bin/langgraph", "dev", "--no-browser", "--host", "127.0.0.1", "--port", str(port)]
    variables = {"PATH": os.environ["PATH"], "HOME": str(env), **OFFLINE}
    with (env / "server.log").open("w") as log:
        process = psutil.Popen(command, cwd=folder, env=variables, stdout=log, stderr=log)

    def answers():
        assert process.poll() is None, (env / "server.log").read_text()
        try:
            return client.get("/ok").is_success
        except httpx.TransportError:
            return False

    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=45, trust_env=False) as client:
            until(answers)
            yield client
    finally:
        for each in [*process.children(recursive=True), process]:
            each.kill()
        process.wait()


@pytest.mark.timeout(120)
@pytest.mark.long
def test_each_kind_of_tool_gives_the_engines_result_and_an_approval_goes_on(runner, server, site):
    inputs = {"n": 4, "url": site.url}
    thread = server.post("/threads", json={}).json()["thread_id"]

    def run(**given):
        return server.post(f"/threads/{thread}/runs/wait", json={"assistant_id": "every_tool", **given}).json()

    assert 'no input "m"' in run(input={"m": 4})["__error__"]["message"]
    waiting = run(input=inputs)
    assert "__interrupt__" in waiting, waiting
    expected = runner.wait(runner.start(document(PLAN), inputs, answers={"send": True}))
    assert expected.status == "done", expected.error
    assert run(command={"resume": True}) == {"result": expected.result}
    [assistant] = server.post("/assistants/search", json={}).json()
    assert "n" in server.get(f"/assistants/{assistant['assistant_id']}/schemas").json()["input_schema"]["properties"]
