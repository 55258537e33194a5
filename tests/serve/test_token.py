"""The token, what it reaches, and starting and stopping the server."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from planboard.cli import main
from tests.run.support import until
from tests.support.serving import Served


@pytest.mark.parametrize("path", ["/plans", "/openapi.json", "/runs", "/runs/a/events", "/mcp", "/nothing"])
def test_every_path_needs_the_token(served, path):
    for given in ("", "Bearer", f"Bearer {served.token[:-1]}", f"Basic {served.token}", "Bearer é".encode()):
        for method in ("GET", "POST"):
            reply = served.http.request(method, path, headers={"Authorization": given})
            assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_token_stays_out_of_logs_and_evidence(served):
    assert served.http.get("/plans", params={"token": served.token}, headers={"Authorization": ""}).status_code == 401
    reply = served.post("echo", {"text": served.token})
    assert reply.status_code == 422
    assert "An input holds the secret of PLANBOARD_API_TOKEN, in text." in reply.json()["error"]
    assert "?token=[secret]" in served.log.read_text()
    assert served.token not in served.log.read_text() + reply.text
    assert served.workspace.env_file.stat().st_mode & 0o077 == 0


def test_runs_from_elsewhere_are_out_of_reach(served):
    waiting = served.run("steps: [{id: pay, tool: text, args: paid, approve: true}]", origin="app")
    fork = served.runner.fork(served.post("echo", {"text": "a"}).json()["run"], outputs={"say": "b"}, origin="app")
    assert served.runner.wait(fork).result == "b"
    for run in (waiting.id, fork):
        replies = [served.http.get(f"/runs/{run}{path}") for path in ("", "/events")]
        replies += [served.http.post(f"/runs/{run}/{path}") for path in ("cancel", "resume")]
        replies.append(served.http.post(f"/runs/{run}/waits/any", json={"approve": True}))
        assert {each.json()["error"] for each in replies} == {f'No run "{run}" was started through this server.'}
        assert run not in served.http.get("/runs").text
    assert served.runner.load(waiting.id).status == "waiting"


def test_changing_the_token_revokes_the_old_one_at_once(served):
    file = served.workspace.env_file
    before, new = file.read_text(), "another-token-of-some-length"
    try:
        for value, accepted in [(new, [new]), ("", []), ("short", [])]:
            file.write_text(before.replace(served.token, value))
            tried = (served.token, new, "short", "")
            replies = {
                each: served.http.get("/runs", headers={"Authorization": f"Bearer {each}".strip()}) for each in tried
            }
            assert [each for each, reply in replies.items() if reply.status_code == 200] == accepted
    finally:
        file.write_text(before)


def test_ctrl_c_ends_the_server_despite_open_requests_and_the_run_can_go_on(workspace):
    with Served(workspace) as first, ThreadPoolExecutor() as pool:
        first.write("held", "steps: [{id: a, tool: note, args: once}, {id: b, tool: gate, args: [door, '#a']}]")
        held_reply = pool.submit(first.post, "held", key="k", wait=300)
        until(lambda: "door" in first.calls())
        run = first.runner.runs()[0].run
        with first.events(run) as stream:
            next(stream)
            first.process.send_signal(signal.SIGINT)
            assert first.process.wait(60) == 0
            assert "end" not in [each.event for each in stream]
        assert held_reply.result().json()["status"] == "running"
    with Served(workspace) as second:
        assert second.token == first.token
        assert second.post("held", key="k").json()["status"] == "interrupted"
        second.open_gate("door")
        assert second.http.post(f"/runs/{run}/resume?wait=60").json()["result"] == "once"
        assert second.calls().count("once") == 1


def refusal(workspace, *arguments):
    ended = CliRunner().invoke(main, ["serve", "-w", str(workspace.root), *arguments])
    assert ended.exit_code == 2, ended.output
    return ended.stderr.splitlines()[-1]


def test_a_short_token_is_refused(workspace):
    workspace.env_file.write_text("PLANBOARD_API_TOKEN=letmein")
    assert "at least 16" in refusal(workspace)


def test_a_port_in_use_is_named(workspace, served):
    assert "already in use" in refusal(workspace, "--port", served.url.rpartition(":")[2])


def test_without_the_extra_the_command_says_so(workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[team]"' in refusal(workspace)
