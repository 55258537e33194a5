"""Tools and models that misbehave in mid-run, and processes that die at the worst moment."""

import signal
import threading

import pytest

from planboard.plan.errors import StorageError
from planboard.run.host.runner import Runner
from planboard.store.journal import Journal
from planboard.store.leases import Leases
from tests.run.support import Bench, statuses, until
from tests.servers import OpenAIServer, Reply, configure
from tests.support.command import planboard_process

AROUND = """
steps:
  - {id: before, tool: note, args: kept}
  - {id: bad, tool: bad, depends_on: before, timeout: %s}
  - {id: after, tool: text, args: "#before #bad"}
"""
ASKS = """
steps:
  - {id: before, tool: note, args: kept}
  - {id: bad, tool: llm, args: "#before"}
  - {id: after, tool: text, args: "#before #bad"}
"""
GATED = "steps: [{id: a, tool: note, args: A}, {id: b, tool: gate, args: [open, '#a']}]"


def write_tool(bench, body):
    (bench.workspace.tools / "bad.py").write_text(f"import os, sys, threading\n\ndef bad():\n    {body}\n")


def resumes_whole(bench, run):
    assert statuses(run)["before"] == "done" and run.result is None
    assert (bench.send(run, "resume").result, bench.calls()) == ("kept mended", ["kept"])


def fail_once(monkeypatch, method, when=lambda *_: True):
    """The journal's next such write fails, as it would if the database were down for a moment."""
    real, failed = getattr(Journal, method), []

    def failing(self, *arguments, **options):
        if not failed and when(*arguments):
            failed.append(True)
            raise StorageError("The database is down.")
        return real(self, *arguments, **options)

    monkeypatch.setattr(Journal, method, failing)


@pytest.mark.parametrize(
    ("body", "timeout", "said"),
    [
        ("threading.Event().wait(600)", 0.2, "no answer within 0.2 s"),
        ("sys.exit(3)", 60, "sys.exit(3)"),
        ("return object()", 60, "cannot be kept as JSON"),
    ],
)
def test_a_tool_that_hangs_exits_or_gives_no_json_fails_its_step_alone(bench, body, timeout, said):
    write_tool(bench, body)
    run = bench.run(AROUND % timeout)
    assert (run.status, statuses(run)["after"]) == ("failed", "blocked") and said in run.error
    write_tool(bench, "return 'mended'")
    if timeout > 1:  # a loaded machine could miss the short one again
        resumes_whole(bench, run)


def test_a_tool_that_ends_the_process_fails_its_step(bench):
    write_tool(bench, "os._exit(9)")
    (file := bench.workspace.plans / "plan.yaml").write_text(AROUND % 60)
    with planboard_process(bench.workspace, "run", file) as process:
        assert process.wait(120) == 1
    run = bench.runner.load(bench.runner.runs()[0].run)
    assert (run.status, run.error) == ("failed", "bad failed: The tool called os._exit(9).")
    write_tool(bench, "return 'mended'")
    resumes_whole(bench, run)


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
def test_half_a_reply_from_a_stalled_model_is_never_evidence(workspace, ending):
    with OpenAIServer() as model:
        configure(workspace.root, model)
        patient = workspace.settings_file.read_text()
        if ending == "failed":
            workspace.settings_file.write_text(patient + "timeout = 1\nretries = 0\n")
        model.script(Reply("half of it", hold=(stall := threading.Event())), "mended")
        bench = Bench(workspace)
        run_id = bench.start(ASKS)
        if ending == "cancelled":
            until(lambda: bench.runner.streams(run_id).get("bad"))
            bench.runner.send(run_id, {"do": "stop"})
        run = bench.runner.wait(run_id)
        stall.set()
        assert (run.status, run.latest["bad"]["produced"], bench.runner.streams(run_id)) == (ending, False, {})
        workspace.settings_file.write_text(patient)
        resumes_whole(bench, run)


def test_sigterm_interrupts_a_run(bench):
    (file := bench.workspace.plans / "plan.yaml").write_text(GATED)
    with planboard_process(bench.workspace, "run", file) as process:
        until(lambda: "open" in bench.calls())
        process.send_signal(signal.SIGTERM)
        process.wait(60)
    assert bench.runner.runs()[0].status == "interrupted"
    bench.open_gate("open")


def test_an_outage_in_an_inner_run_is_no_failure_of_its_step(bench, monkeypatch):
    (bench.workspace.plans / "inner.yaml").write_text(
        "steps: [{id: a, tool: note, args: first}, {id: b, tool: note, args: inner, depends_on: a}]"
    )
    fail_once(monkeypatch, "append", lambda _lease, events, *_: '"a/a"' in (events or "") and '"done"' in events)
    run = bench.run(
        "steps: [{id: a, tool: plan, args: inner, on_error: b, route: [{to: END}]}, {id: b, tool: note, args: plan B}]",
        run_id="outer",
    )
    assert (run.status, run.error) == ("interrupted", "The database is down.")
    assert (bench.send(run, "resume").result, set(bench.calls())) == ("inner", {"first", "inner"})


def test_a_stop_holds_although_the_run_could_not_be_ended(bench, monkeypatch):
    run_id = bench.start(GATED)
    until(lambda: "open" in bench.calls())
    fail_once(monkeypatch, "release")
    assert bench.send(bench.runner.load(run_id), "stop").status == "cancelled"
    bench.open_gate("open")


def test_an_answer_whose_sender_died_is_kept_and_the_run_says_how_to_go_on(bench, monkeypatch):
    run = bench.run("steps: [{id: pay, tool: note, args: paid, approve: true}]")
    with monkeypatch.context() as patch:
        patch.setattr(Runner, "drive", lambda *_: None)  # as if it died between storing the answer and acting on it
        run = bench.answer(run, "pay", approve=True)
    assert (run.status, bench.calls()) == ("interrupted", [])
    assert bench.send(run, "resume").result == "paid"


def test_a_step_that_was_cut_short_is_past_its_breakpoint_and_takes_answers(bench, monkeypatch):
    plan = "{inputs: {all: [p, q]}, steps: [{id: a, tool: gate, for_each: '#all', args: ['#item', ok], approve: true}]}"
    bench.open_gate("q")
    run = bench.send(bench.run(plan, breakpoints=[{"step": "a", "at": "before"}]), "continue")
    monkeypatch.setattr(Leases, "renew_all", lambda *_: set())
    fail_once(monkeypatch, "beat")
    run = bench.answer(run, "a.0", approve=True)
    assert run.status == "interrupted"
    bench.open_gate("p")
    run = bench.answer(run, "a.1", approve=True)
    assert (run.status, [each.label for each in bench.runner.waiting(run.id)]) == ("waiting", ["a.0"])
    assert bench.answer(run, "a.0", approve=True).result == ["ok", "ok"]
