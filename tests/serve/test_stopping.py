"""Cancelling a run that waits for a worker, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.run.support import Bench, statuses, until
from tests.support.command import in_process_json
from tests.support.postgres import use_database
from tests.support.serving import Served
from tests.support.workers import workers

PLAN = "steps: [{id: a, tool: note, args: called}, {id: b, tool: gate, args: [door, '#a']}]"


@contextmanager
def command(workspace, *arguments):
    """In a process group of its own, as in a terminal. Nothing that it prints may be a traceback."""
    line = [sys.executable, "-m", "planboard", *map(str, arguments), "-w", str(workspace.root)]
    log = workspace.root / "command.log"
    with log.open("w") as file, subprocess.Popen(line, stdout=file, stderr=file, start_new_session=True) as process:
        process.said = log.read_text
        try:
            yield process
        finally:
            process.kill()
    assert "Traceback" not in log.read_text(), log.read_text()


def press(process, times=1):
    for _ in range(times):
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.02)
    return process.wait(60)


def test_a_queued_run_is_cancelled_at_once_and_its_job_does_nothing(workspace, postgres):
    use_database(workspace, postgres.new_database("cancelling"))
    with Served(workspace) as served, workers(workspace, 1, concurrency=1) as team:
        served.write("plan", PLAN)
        until(served.runner.queue.has_workers)
        busy = served.start("steps: [{id: a, tool: gate, args: busy}]")
        until(served.calls)
        by_http, by_mcp, by_command = (served.post("plan", wait=0).json()["run"] for _ in range(3))
        assert served.http.post(f"/runs/{by_http}/cancel?wait=60").json()["status"] == "cancelled"
        call = {"name": "planboard_cancel_run", "arguments": {"run": by_mcp}}
        result = served.http.post(
            "/mcp",
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
            headers={"Accept": "application/json, text/event-stream"},
        ).json()["result"]
        assert (result["isError"], result["structuredContent"]["status"]) == (False, "cancelled")
        code, run = in_process_json(workspace, "stop", by_command)
        assert (code, run["status"], run["started"]) == (0, "cancelled", None)

        served.http.post(f"/runs/{by_http}/resume").raise_for_status()  # which waits for the worker too
        assert served.http.post(f"/runs/{by_http}/cancel?wait=60").json()["status"] == "cancelled"
        runs = [served.runner.load(each) for each in (by_http, by_mcp, by_command)]
        assert [statuses(each) for each in runs] == [{"a": "cancelled", "b": "cancelled"}] * 3

        served.open_gate("busy")
        until(lambda: not any(served.runner.queue.holds(each) for each in (busy, by_http, by_mcp, by_command)))
        assert ([served.runner.load(each.id) for each in runs], served.calls()) == (runs, ["busy"])
        served.open_gate("door")
        assert served.http.post(f"/runs/{by_mcp}/resume?wait=60").json()["result"] == "called"
        team.all[0].send_signal(signal.SIGINT)
        assert team.all[0].wait(60) == 0
    assert "Traceback" not in (workspace.root / "workers.log").read_text()


@pytest.mark.long
def test_ctrl_c_cancels_a_run_that_no_worker_will_take(workspace, postgres):
    use_database(workspace, postgres.new_database("unattended"))
    bench, file = Bench(workspace), workspace.plans / "plan.yaml"
    file.write_text(PLAN)
    with command(workspace, "run", file, "--queue") as process:
        until(lambda: "No worker" in process.said())
        assert press(process) == 1
    assert [each.status for each in bench.runner.runs()] == ["cancelled"]


def test_ctrl_c_pressed_twice_ends_the_server_with_no_traceback(workspace):
    with Served(workspace) as served:
        served.write("plan", PLAN)
        with served.events(served.post("plan", wait=0).json()["run"]) as stream:
            next(stream)
            until(lambda: "door" in served.calls())
            for _ in range(2):
                served.process.send_signal(signal.SIGINT)
                time.sleep(0.02)
            assert served.process.wait(60) in (0, -signal.SIGINT)


@pytest.mark.parametrize("name", ["serve", "run", "test"])
def test_ctrl_c_during_start_up_ends_a_command_silently(workspace, name):
    """Its `.env` is a pipe, which holds it while it reads its settings."""
    os.mkfifo(workspace.env_file)
    (file := workspace.plans / "plan.yaml").write_text(PLAN)
    with command(workspace, name, *[file] * (name != "serve")) as process, workspace.env_file.open("w"):
        assert press(process) == -signal.SIGINT
