"""Going on after a failure, a Stop or the death of the process."""

import signal

import pytest

from planboard import InputError
from planboard.store import leases
from tests.run.support import statuses, until
from tests.support.command import planboard_json, planboard_process

CHAIN = """
inputs: {all: [p, q]}
steps:
  - {id: first, tool: note, args: first}
  - {id: each, tool: gate, for_each: "#all", args: ["#item", "#first #item"]}
  - {id: last, tool: note, args: {value: "#each"}}
"""
RESULT = ["first p", "first q"]


def saved(bench, text):
    (bench.workspace.plans / "plan.yaml").write_text(text)
    return bench.workspace.plans / "plan.yaml"


def halfway(bench):
    """The id of the run of CHAIN, once item p is committed and q is in flight."""
    bench.open_gate("p")
    run_id = until(bench.runner.runs)[0].run
    until(lambda: bench.runner.load(run_id).latest["each"]["calls"].get("0", {}).get("done") and "q" in bench.calls())
    return run_id


def test_resume_after_a_failure_repeats_no_committed_step_or_item(bench):
    bench.open_gate("p")
    run = bench.run(
        CHAIN.replace("gate", "needs_file").replace('["#item", "#first #item"]', '"#item", depends_on: first')
    )
    assert statuses(run) == {"first": "done", "each": "failed", "last": "blocked"}
    bench.take_calls()
    bench.open_gate("q")
    assert bench.send(run, "resume").result == ["p", "q"]
    assert bench.calls() == ["q", ["p", "q"]]


def test_resume_after_a_failure_in_a_loop_gives_outside_steps_the_last_lap(bench):
    run = bench.run("""
steps:
  - {id: head, tool: count, args: n}
  - {id: tail, tool: needs_file, args: x, depends_on: head, route: [{to: head, repeat: 2}, {to: END}]}
  - {id: outside, tool: text, args: "#head"}
result: "#outside"
""")
    bench.open_gate("x")
    assert (run.status, bench.send(run, "resume").result) == ("failed", 3)


def test_a_killed_run_shows_as_interrupted_and_resumes(bench):
    with planboard_process(bench.workspace, "run", saved(bench, CHAIN)):
        run_id = halfway(bench)
        with pytest.raises(InputError, match="already running"):
            bench.runner.send(run_id, {"do": "resume"})
    assert bench.runner.runs()[0].status == "interrupted"
    bench.take_calls()
    bench.open_gate("q")
    code, run = planboard_json(bench.workspace, "resume", run_id)
    assert (code, run["result"], bench.calls()) == (0, RESULT, ["q", RESULT])


def test_reading_a_killed_run_writes_nothing_and_shows_the_events_that_a_resume_then_stores(bench):
    with planboard_process(bench.workspace, "run", saved(bench, CHAIN)):
        run_id = halfway(bench)
    runner = bench.runner
    before, seen = runner.journal.row(run_id), runner.events(run_id)
    assert [each.run for each in runner.runs(status="interrupted")] == [run_id] and not runner.runs(status="running")
    assert (runner.load(run_id).status, seen[-1]["status"], runner.is_active(run_id)) == (*["interrupted"] * 2, False)
    assert runner.journal.row(run_id) | {"time_left": 0} == before | {"time_left": 0}
    bench.open_gate("q")
    assert bench.send(runner.load(run_id), "resume").result == RESULT
    assert runner.events(run_id)[: len(seen)] == seen


def test_an_owner_that_comes_back_late_cannot_write(bench):
    with planboard_process(bench.workspace, "run", saved(bench, CHAIN)) as late:
        run_id = halfway(bench)
        with bench.runner.journal.database.transaction() as execute:  # frozen outside a write, and for too long
            late.send_signal(signal.SIGSTOP)
            execute("UPDATE runs SET expires = expires - ?", [2 * leases.LEASE_SECONDS])
        bench.open_gate("q")
        run = bench.send(bench.runner.load(run_id), "resume")
        late.send_signal(signal.SIGCONT)
        late.wait()
    assert (run.result, bench.runner.load(run_id).seq) == (RESULT, run.seq)
    assert bench.calls().count(RESULT) == 1


def test_ctrl_c_stops_the_run_although_a_tool_hangs(bench):
    with planboard_process(bench.workspace, "run", saved(bench, CHAIN)) as process:
        run_id = halfway(bench)
        process.send_signal(signal.SIGINT)
        assert process.wait(50) == 1
        assert f"planboard resume {run_id}" in process.stderr.read()
    run = bench.runner.load(run_id)
    assert (run.status, statuses(run)) == ("cancelled", {"first": "done", "each": "cancelled", "last": "cancelled"})
    bench.open_gate("q")
    assert bench.send(run, "resume").result == RESULT


def test_two_approvals_are_answered_one_at_a_time_by_different_processes(bench):
    run = bench.run("""
steps:
  - {id: a, tool: note, args: A, approve: true}
  - {id: b, tool: note, args: B, approve: true}
  - {id: both, tool: text, args: "#a#b"}
""")
    assert (planboard_json(bench.workspace, "resume", run.id, "--approve", "b")[0], bench.calls()) == (3, ["B"])
    code, ended = planboard_json(bench.workspace, "resume", run.id, "--approve", "a")
    assert (code, ended["result"], bench.calls()) == (0, "AB", ["B", "A"])


def test_an_approved_step_asks_before_it_repeats(bench):
    run = bench.run("steps: [{id: pay, tool: gate, args: [paid, ok], approve: true}]")
    with planboard_process(bench.workspace, "resume", run.id, "--approve", "pay"):
        until(bench.calls)
    run = bench.send(run, "resume")
    assert (run.status, bench.calls(), bench.runner.waiting()[0].wait["again"]) == ("waiting", ["paid"], True)
    bench.open_gate("paid")
    assert bench.answer(run, "pay", approve=True).result == "ok"


def test_a_deleted_run_leaves_nothing_and_a_running_one_is_kept(bench):
    run_id = bench.start(CHAIN)
    with pytest.raises(InputError, match="Stop it"):
        bench.runner.delete(halfway(bench))
    bench.open_gate("q")
    bench.runner.wait(run_id)
    bench.runner.delete(run_id)
    tables = ("runs", "run_setups", "run_events", "run_commands", "run_streams")
    assert [bench.runner.journal.database.query(f"SELECT 1 FROM {table}") for table in tables] == [[]] * len(tables)
