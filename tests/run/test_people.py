"""Approvals and questions, also inside for_each, loops and inner plans."""

import pytest

from planboard import InputError
from tests.run.support import statuses, until

PAY = """
steps:
  - {id: pay, tool: note, args: 100, approve: true, retries: 2, on_error: decline}
  - {id: decline, tool: text, args: "#error"}
  - {id: aside, tool: text, args: x, route: END}
  - {id: out, tool: text, args: "#pay#decline", join: any}
"""


def labels(bench, run):
    return sorted(each.label for each in bench.runner.waiting(run.id))


def test_other_branches_go_on_and_arguments_can_be_corrected(bench):
    run = bench.run(PAY)
    assert (run.status, statuses(run)["aside"], bench.calls()) == ("waiting", "done", [])
    assert [each.wait["args"] for each in bench.runner.waiting()] == [{"value": 100}]
    run = bench.answer(run, "pay", approve=True, args={"value": 80})
    assert (run.result, bench.calls(), bench.runner.waiting()) == ("80", [80], [])


def test_a_rejection_fails_the_step_with_no_retry(bench):
    run = bench.answer(bench.run(PAY), "pay", approve=False)
    assert (run.result, bench.calls()) == ("It was rejected.", [])


def test_an_answer_arrives_while_another_step_runs(bench):
    run_id = bench.start("steps: [{id: slow, tool: gate, args: go}, {id: pay, tool: note, args: paid, approve: true}]")
    [waiting] = until(lambda: bench.runner.waiting(run_id))
    bench.runner.send(run_id, {"do": "answer", "wait": waiting.wait["id"], "approve": True})
    until(lambda: "paid" in bench.calls())
    bench.open_gate("go")
    assert bench.runner.wait(run_id).result == "paid"


def test_an_answer_counts_once_and_never_for_the_next_lap(bench):
    run = bench.run(
        "steps: [{id: q, tool: ask, args: [More, [y, n]], route: [{when: y, to: q, repeat: 5}, {to: END}]}]"
    )
    [first] = bench.runner.waiting(run.id)
    with pytest.raises(InputError, match="must be one of"):
        bench.answer(run, "q", answer="maybe")
    bench.answer(run, "q", answer="y")
    with pytest.raises(InputError, match="no longer waits"):
        bench.runner.send(run.id, {"do": "answer", "wait": first.wait["id"], "answer": "y"})
    assert [record["output"] for record in bench.answer(run, "q", answer="n").steps] == ["y", "n"]


def test_each_item_gets_its_own_answer(bench):
    run = bench.run('{inputs: {all: [a, b]}, steps: [{id: q, tool: ask, for_each: "#all", args: "#item?"}]}')
    assert labels(bench, run) == ["q.0", "q.1"]
    assert bench.answer(run, "q.1", answer="B").status == "waiting"
    assert bench.answer(run, "q.0", answer="A").result == ["A", "B"]


def test_an_answer_that_is_turned_down_is_asked_for_again(bench):
    run = bench.run("steps: [{id: q, tool: ask, args: Age, accept: {gt: 0}, retries: 1}]")
    assert bench.answer(run, "q", answer=-1).status == "waiting"
    assert bench.answer(run, "q", answer=30).result == 30


def test_answers_reach_their_own_inner_runs(bench):
    (bench.workspace.plans / "inner.yaml").write_text("""
inputs: {who: null}
steps:
  - {id: before, tool: note, args: "#who"}
  - {id: q, tool: ask, args: "#before?"}
""")
    run = bench.run(
        '{inputs: {all: [a, b]}, steps: [{id: each, tool: plan, for_each: "#all", args: {file: inner, who: "#item"}}]}'
    )
    assert (run.status, labels(bench, run)) == ("waiting", ["each.0/q", "each.1/q"])
    bench.answer(run, "each.1/q", answer="B")
    assert labels(bench, run) == ["each.0/q"]
    assert bench.answer(run, "each.0/q", answer="A").result == ["A", "B"]
    assert sorted(bench.calls()) == ["a", "b"]


def test_stop_withdraws_the_waits_of_inner_runs(bench):
    (bench.workspace.plans / "inner.yaml").write_text("steps: [{id: q, tool: ask, args: Why}]")
    run = bench.send(bench.run("steps: [{id: a, tool: plan, args: inner.yaml}]"), "stop")
    until(lambda: not bench.runner.waiting())
    assert run.status == "cancelled"
    assert bench.answer(bench.send(run, "resume"), "a/q", answer="so").result == "so"


@pytest.mark.parametrize(
    ("file", "message"), [("itself", "more than 8 deep"), ("../planboard.toml", "no such file in plans/")]
)
def test_an_inner_plan_is_in_plans_and_cannot_recurse_for_ever(bench, file, message):
    plan = f"steps: [{{id: a, tool: plan, args: {file}}}]"
    (bench.workspace.plans / "itself.yaml").write_text(plan)
    assert message in bench.run(plan).error


def test_a_run_with_nobody_to_ask_takes_given_answers_or_fails(bench):
    assert bench.run(PAY, answers={"pay": True}).result == "100"
    assert "waits for a person's approval" in bench.run(PAY, answers={}).result
    assert "asks a person" in bench.run("steps: [{id: q, tool: ask, args: Why}]", answers={}).error
