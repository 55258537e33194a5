"""A node starts again after each pause, and each invocation of its subgraph goes on from its own place."""


def stepped_and_answered(bench, how):
    run = bench.run(bench.graph("graph", "fanning.py", args={"how": how, "n": 0}), pausing=True)
    while run.status in ("paused", "waiting"):
        if run.status == "paused":
            run = bench.send(run, "step")
        else:
            wait = bench.runner.waiting(run.id)[-1].wait
            run = bench.send(run, "answer", wait=wait["id"], answer=wait["question"])
    return run


def test_invocations_at_once_keep_their_results_and_repeat_nothing(bench):
    for how in ("gather", "task group", "in any order"):
        run = stepped_and_answered(bench, how)
        assert (run.error, run.result) == (None, {"how": how, "n": [0, 101, 202]})
        assert sorted(bench.take_calls()) == ["work 0", "work 1", "work 2"]


def test_results_that_would_be_mixed_up_stop_the_run(bench):
    assert "the results would be mixed up" in stepped_and_answered(bench, "with other inputs").error
