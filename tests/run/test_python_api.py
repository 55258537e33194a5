"""Steering runs through `import planboard`."""

import asyncio

import pytest

import planboard
from tests.run.support import Bench, until


@pytest.fixture
def bench(workspace):
    return Bench(workspace)


def parse(bench, text):
    return planboard.parse(text, workspace=bench.workspace.root)


def test_waits_are_answered_approved_and_rejected(bench):
    plan = parse(bench, "steps: [{id: q, tool: ask, args: How much}, {id: pay, tool: note, args: '#q', approve: true}]")
    run = planboard.load_run(plan.run().id, workspace=bench.workspace.root).answer("q", 900)
    assert [(each.label, each.wait["args"]) for each in run.waits] == [("pay", {"value": 900})]
    assert (run.approve("pay", {"value": 90}).result, bench.calls()) == (90, [90])
    assert plan.run().answer("q", 1).reject("pay").error == "pay failed: It was rejected."


def test_an_old_object_cannot_approve_a_later_call(bench):
    first = parse(bench, "steps: [{id: pay, tool: needs_file, args: x, approve: true, retries: 1}]").run()
    assert first.approve("pay").status == "waiting"
    with pytest.raises(planboard.InputError, match="no longer waits"):
        first.approve("pay")
    assert bench.calls() == ["x"]


def test_a_fork_keeps_an_input_that_only_equals_its_default(workspace):
    plan = planboard.parse(
        "{inputs: {x: [1]}, steps: [{id: E1, tool: text, args: 'x is #x'}]}", workspace=workspace.root
    )
    run = plan.run({"x": [True]})
    assert run.fork().result == run.result != plan.run().result


def test_a_run_is_resumed_and_forked(bench):
    run = parse(bench, "steps: [{id: a, tool: needs_file, args: x}, {id: b, tool: note, args: '#a!'}]").run()
    bench.open_gate("x")
    run = run.resume()
    assert (run.result, run.fork({"a": "y"}).result, bench.take_calls()) == ("x!", "y!", ["x", "x", "x!", "y!"])
    assert (run.fork(rerun=["b"]).result, bench.calls()) == ("x!", ["x!"])


def test_following_gives_each_step_as_it_ends(bench):
    (bench.workspace.plans / "inner.yaml").write_text("steps: [{id: slow, tool: gate, args: [open, 2]}]")
    run = parse(bench, "steps: [{id: a, tool: text, args: 1}, {id: b, tool: plan, args: inner, depends_on: a}]").start()
    ended = run.follow()
    assert next(ended)[0] == "a"
    bench.open_gate("open")
    assert [(path, record["output"]) for path, record in ended] == [("b/slow", 2), ("b", 2)]


def test_arun_leaves_the_loop_free_and_stops_the_run_when_it_is_cancelled(bench):
    plan = parse(bench, "{inputs: {name: null}, steps: [{id: a, tool: gate, args: ['#name', '#name']}]}")

    async def both():
        kept, dropped = (asyncio.create_task(plan.arun({"name": name})) for name in ("kept", "dropped"))
        await asyncio.to_thread(until, lambda: len(bench.calls()) == 2)
        dropped.cancel()
        await asyncio.wait([dropped])
        bench.open_gate("kept")
        return await kept

    assert asyncio.run(both()).result == "kept"
    assert sorted(each.status for each in bench.runner.runs()) == ["cancelled", "done"]


def test_arguments_of_the_wrong_kind_are_input_errors(workspace):
    with pytest.raises(planboard.InputError, match="takes text, not a dict"):
        planboard.parse({"steps": []}, workspace=workspace.root)
    with pytest.raises(planboard.InputError, match="inputs by name"):
        planboard.parse("steps: [{id: a, tool: text, args: x}]", workspace=workspace.root).run("Hello")
    with pytest.raises(planboard.InputError, match="no run"):
        planboard.load_run(None, workspace=workspace.root)


def test_an_unknown_run_is_an_input_error(bench):
    with pytest.raises(planboard.InputError, match="no run"):
        planboard.load_run("nothing", workspace=bench.workspace.root)
