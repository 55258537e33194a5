"""Runs on workers, through a real PostgreSQL."""

import signal

import pytest

from planboard import InputError
from planboard.cases.batches import Batches
from planboard.cases.model import read_cases
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from tests.run.support import Bench, document, statuses, until
from tests.support.command import planboard_json
from tests.support.postgres import use_database
from tests.support.workers import workers


def gated(name):
    return f"""
steps:
  - {{id: first, tool: note, args: "first {name}"}}
  - {{id: held, tool: gate, args: [{name}, "#first"]}}
  - {{id: last, tool: note, args: "last after #held"}}
"""


@pytest.fixture(scope="module")
def team(postgres, tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("team"))
    use_database(workspace, postgres.new_database("team"))
    bench = Bench(workspace)
    with workers(workspace, 1, concurrency=1) as bench.workers:
        until(bench.runner.queue.has_workers)
        yield bench


def held(team, name):
    run_id = team.start(gated(name))
    until(lambda: name in team.calls())
    return run_id


def test_run_queue_hands_the_run_over_and_waits(team):
    (team.workspace.tools / "whose.py").write_text("import os\n\ndef pid():\n    return os.getppid()\n")
    (team.workspace.plans / "pid.yaml").write_text("steps: [{id: a, tool: pid}]")
    code, run = planboard_json(team.workspace, "run", team.workspace.plans / "pid.yaml", "--queue")
    assert (code, run["result"]) == (0, team.workers.all[0].pid)


def test_a_worker_reads_and_makes_files_through_the_database(team):
    loud = "import os\n\ndef loud(data: bytes):\n    return f'{os.getppid()}.bin', data.upper()\n"
    (team.workspace.tools / "loud.py").write_text(loud)
    plan = "{inputs: {a: null}, form: {a: {type: file}}, steps: [{id: b, tool: loud, args: '#a'}]}"
    run = team.run(plan, {"a": b"\0\xffquiet"}, queue=True)
    made = run.result["name"], team.runner.files.read(run.result)
    assert made == (f"{team.workers.all[0].pid}.bin", b"\0\xffQUIET")
    team.runner.delete(run.id)
    assert team.runner.journal.database.query("SELECT file FROM file_bodies") == []


def test_a_batch_of_cases_runs_on_workers(team):
    (team.workspace.tools / "place.py").write_text("import os\n\ndef where(n):\n    return f'{n} {os.getppid()}'\n")
    plan = document("{inputs: {n: 0}, steps: [{id: a, tool: where, args: '#n', approve: true}]}")
    expected = {n: f"{n} {team.workers.all[0].pid}" for n in range(3)} | {3: "something else"}
    cases = [{"inputs": {"n": n}, "answers": {"a": True}, "expect": {"result": expected[n]}} for n in expected]
    batch = Batches(team.runner, "batched").start(plan, read_cases(cases, plan, team.runner.toolbox.catalog()))
    assert batch.settles(within=120)
    assert [each.status for each in batch.outcomes] == ["passed", "passed", "passed", "failed"]


def test_a_run_that_waits_for_a_person_holds_no_worker(team):
    waiting = team.run("steps: [{id: pay, tool: text, args: paid, approve: true}]")
    assert team.run("steps: [{id: a, tool: text, args: free}]").result == "free"
    assert team.answer(waiting, "pay", approve=True).result == "paid"


def test_highlighting_breakpoints_and_stop_work_across_processes(team):
    run = team.run(gated("debugged"), breakpoints=[{"step": "held", "at": "before"}])
    assert statuses(run) == {"first": "done", "held": "paused", "last": "pending"}
    team.runner.send(run.id, {"do": "continue"})
    until(lambda: statuses(team.runner.load(run.id))["held"] == "running")
    assert team.workers.owner_of(team.runner, run.id)
    assert team.send(run, "stop").status == "cancelled"


def test_a_run_outlives_a_restart_of_postgres(team, postgres):
    run_id = held(team, "restarted")
    postgres.stop()
    team.open_gate("restarted")
    postgres.start()
    assert team.runner.wait(run_id).result == "last after first restarted"
    assert team.calls().count("first restarted") == 1


def test_a_frozen_workers_run_goes_on_elsewhere_and_it_cannot_write_when_it_wakes(team):
    run_id = held(team, "frozen")
    frozen = team.workers.owner_of(team.runner, run_id)
    frozen.send_signal(signal.SIGSTOP)
    successor = team.workers.add()
    team.open_gate("frozen")
    run = team.runner.wait(run_id)
    assert run.result == "last after first frozen"
    last = team.start("steps: [{id: a, tool: wait, args: 0.5}]")
    until(lambda: team.workers.owner_of(team.runner, last))
    successor.terminate()
    assert (successor.wait(60), team.runner.load(last).status) == (0, "done")  # it saw its run through
    frozen.send_signal(signal.SIGCONT)
    assert team.run("steps: [{id: a, tool: text, args: awake}]", queue=True).result == "awake"
    assert team.runner.load(run_id).seq == run.seq
    assert [team.calls().count(each) for each in ("first frozen", run.result)] == [1, 1]
    assert "Traceback" not in (team.workspace.root / "workers.log").read_text()


@pytest.mark.parametrize("arguments", [("worker",), ("run", "--queue", "plan.yaml")])
def test_with_no_shared_database_there_is_no_queue(workspace, arguments, monkeypatch):
    monkeypatch.chdir(workspace.root)
    (workspace.root / "plan.yaml").write_text("steps: [{id: a, tool: text, args: x}]")
    code, refusal = planboard_json(workspace, *arguments)
    assert (code, "PLANBOARD_DATABASE_URL" in refusal["error"]) == (2, True)


def test_a_malformed_url_is_refused_without_its_password(workspace):
    use_database(workspace, "postgres//me:hunter2@host")
    with pytest.raises(InputError, match="is not a URL") as refusal:
        Runner(workspace).runs()
    assert "hunter2" not in str(refusal.value)
