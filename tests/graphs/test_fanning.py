"""A node starts again after each pause, and each invocation of its subgraph goes on from its own place."""

from planboard.cases.capture import case_from_run
from tests.graphs.support import nodes, outcome_of


def fanning(bench, how="", name="graph"):
    return bench.graph(name, "fanning.py", args={"how": how, "n": 0})


def stepped_and_answered(bench, plan, *, pausing=True):
    run = bench.run(plan, pausing=pausing)
    while run.status in ("paused", "waiting"):
        if run.status == "paused":
            run = bench.send(run, "step")
        else:
            wait = bench.runner.waiting(run.id)[-1].wait
            run = bench.send(run, "answer", wait=wait["id"], answer=wait["question"])
    return run


def lap_given(run, step, n):
    return next(each["lap"] for path, each in nodes(run).items() if path.startswith(step) and each["args"]["n"] == n)


def test_invocations_at_once_keep_their_results_and_repeat_nothing(bench):
    for how, name in (("task group", "graph"), ("in any order", "graph"), ("in threads", "batched")):
        run = stepped_and_answered(bench, fanning(bench, how, name))
        assert (run.error, run.result) == (None, {"how": how, "n": [0, 101, 202]})
        assert sorted(bench.take_calls()) == ["work 0", "work 1", "work 2"]


def test_results_that_would_be_mixed_up_stop_the_run(bench):
    assert "the results would be mixed up" in stepped_and_answered(bench, fanning(bench, "with other inputs")).error


def test_a_pause_is_no_failure_to_the_node_around_it(bench):
    run = stepped_and_answered(bench, fanning(bench, name="guarded"))
    assert (run.error, run.result["n"], bench.calls()) == (None, 404, ["work 1", "work 4"])


def test_a_fork_changes_the_invocation_that_was_named_and_repeats_no_other(bench):
    run = stepped_and_answered(bench, fanning(bench, "in any order"), pausing=False)
    bench.take_calls()
    for n, wanted in enumerate(([7, 101, 202], [0, 7, 202], [0, 101, 7])):
        fork = bench.fork(run, outputs={f"g/fan_out/ask@{lap_given(run, 'fan_out/ask', n)}": {"n": 7}})
        assert (fork.error, fork.result["n"], bench.calls()) == (None, wanted, [])


def test_a_fork_keeps_the_invocations_after_a_failure_that_was_caught(bench):
    run = bench.run(fanning(bench, name="forgiving"))
    bench.take_calls()
    fork = bench.fork(run, outputs={"g/claims/look_up@3": {"n": 4}})
    assert (fork.result["n"], bench.take_calls()) == ([20, 40], ["look up 1", "pay 4"])
    again = bench.fork(fork, rerun=["g/claims/pay@2"])
    assert (again.result["n"], bench.take_calls()) == ([20, 40], ["look up 1", "pay 4"])

    bench.open_gate("mended")
    fork = bench.fork(run, outputs={"g/claims/pay@2": {"n": 7}})
    assert (fork.result["n"], bench.calls()) == ([10, 20, 7], ["look up 1", "pay 1"])


def test_a_case_does_not_rest_on_the_order_of_laps(bench):
    plan = fanning(bench, "in any order")
    written = case_from_run(bench.runner, stepped_and_answered(bench, plan, pausing=False).id)
    assert [*written["pins"]] == ["g/fan_out"]
    assert outcome_of(bench, plan, written).status == "passed"
    assert "the order of the laps is chance" in bench.run(plan, pins={"g/fan_out/ask@2": {"n": 7}}).error
    assert bench.run(plan, pins={"g/fan_out/ask": {"n": 7}}).result["n"] == [7, 7, 7]


def test_the_laps_of_a_send_are_edited_stepped_and_run_again_one_by_one(bench):
    run = bench.run(bench.graph("mapped"), {"n": 3}, breakpoints=[{"step": "g/square", "at": "before"}])
    lap = lap_given(run, "square", 1)
    run = bench.send(run, "set_args", step=f"g/square@{lap}", args={"n": 2})
    run = bench.send(run, "step", step=f"g/square@{lap}")
    assert bench.take_calls() == ["square 2"]
    run = bench.send(run, "continue")
    assert run.result["trail"] == ["0", "4", "4", "gather"]
    bench.take_calls()
    bench.fork(run, rerun=[f"g/square@{lap_given(run, 'square', 0)}"], breakpoints=[])
    assert bench.calls() == ["square 0", "gather"]
