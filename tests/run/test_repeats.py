"""What a retry, a Stop or a changed clock may and may not do."""

import threading
import time

import pytest

from planboard import InputError
from planboard.run.inspect.compare import compare
from planboard.run.inspect.table import rows
from tests.run.support import until
from tests.servers import OpenAIServer, Reply, configure


def waits(bench, run):
    return [(each.label, each.wait["again"]) for each in bench.runner.waiting(run.id)]


@pytest.mark.parametrize("step", ["tool: needs_file, args: x", "tool: note, args: x, accept: {equals: y}"])
def test_each_attempt_at_an_approved_step_is_approved_by_itself(bench, step):
    run = bench.answer(bench.run(f"steps: [{{id: pay, {step}, approve: true, retries: 2}}]"), "pay", approve=True)
    assert (run.status, bench.calls(), waits(bench, run)) == ("waiting", ["x"], [("pay", True)])
    run = bench.answer(bench.answer(run, "pay", approve=True), "pay", approve=False)
    assert (run.error, bench.calls()) == ("pay failed: It was rejected.", ["x", "x"])


def test_a_retry_for_accept_calls_only_the_items_that_miss_it(bench):
    step = "tool: count, for_each: '#all', args: '#item', retries: 2"
    bench.run("steps: [{id: early, tool: count, args: a}]")
    run = bench.run(f"{{inputs: {{all: [a, b]}}, steps: [{{id: each, {step}, accept: {{not: {{contains: 1}}}}}}]}}")
    assert (run.result, sorted(bench.take_calls())) == ([2, 2], ["a", "a", "b", "b"])
    run = bench.run(f"{{inputs: {{all: [a, b]}}, steps: [{{id: each, {step}, accept: {{schema: {{maxItems: 1}}}}}}]}}")
    assert (run.status, sorted(bench.calls())) == ("failed", ["a", "b"])


def test_retry_on_a_for_each_step_calls_its_items_again(bench):
    plan = "{inputs: {all: [a]}, steps: [{id: each, tool: count, for_each: '#all', args: '#item'}]}"
    run = bench.send(bench.run(plan, breakpoints=[{"step": "each", "at": "after"}]), "retry", step="each")
    assert run.latest["each"]["output"] == [2]


def test_corrected_arguments_are_the_ones_on_record(bench):
    plan = "steps: [{id: pay, tool: note, args: 900, approve: true}]"
    as_proposed = bench.answer(bench.run(plan), "pay", approve=True)
    run = bench.answer(bench.run(plan), "pay", approve=True, args={"value": 90})
    assert (rows(run)[0].input, run.latest["pay"]["calls"][""]["proposed"]) == ("90", {"value": 900})
    assert "args" in compare(as_proposed, run).first_difference.differs


def test_a_fork_does_not_pay_a_corrected_item_again(bench):
    plan = "{inputs: {all: [900]}, steps: [{id: pay, tool: note, for_each: '#all', args: '#item', approve: true}]}"
    run = bench.answer(bench.run(plan), "pay.0", approve=True, args={"value": 90})
    fork = bench.answer(bench.fork(run, inputs={"all": [5, 900]}), "pay.0", approve=True)
    assert (fork.result, fork.latest["pay"]["args"][1], bench.calls()) == ([5, 90], {"value": 90}, [90, 5])


def test_an_empty_answer_is_refused(bench):
    with pytest.raises(InputError, match="is empty"):
        bench.answer(bench.run("steps: [{id: q, tool: ask, args: Why}]"), "q", answer=" \n")


@pytest.mark.parametrize("step", ["tool: llm, args: Hi", "tool: text, args: Hi, accept: It is polite"])
def test_a_request_that_stop_cut_off_makes_usage_unknown(bench, step):
    with OpenAIServer() as model:
        configure(bench.workspace.root, model)
        model.script(Reply("half of it", hold=(held := threading.Event())))
        run_id = bench.start(f"steps: [{{id: a, {step}}}]")
        until(lambda: model.requests)
        run = bench.send(bench.runner.load(run_id), "stop")
        held.set()
    unknown = {"input_tokens": None, "output_tokens": None, "cost": None}
    assert (run.status, run.usage, bench.runner.summary(run_id).usage) == ("cancelled", unknown, unknown)


def test_a_resume_that_follows_a_stop_at_once_is_carried_out(bench):
    run_id = bench.start("steps: [{id: a, tool: gate, args: [open, ok]}]")
    until(bench.calls)
    bench.runner.send(run_id, {"do": "stop"})
    run = until(lambda: (each := bench.runner.load(run_id)).status == "cancelled" and each)
    bench.open_gate("open")
    assert bench.send(run, "resume").result == "ok"


def test_setting_the_clock_back_does_not_stall_a_run(bench, monkeypatch):
    run_id = bench.start("steps: [{id: a, tool: gate, args: [open, ok], route: {ok: END}}]")
    until(bench.calls)
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() - 3600)
    bench.open_gate("open")
    assert bench.runner.settles(run_id, within=60) and bench.runner.load(run_id).seconds >= 0
