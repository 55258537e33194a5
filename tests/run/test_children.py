"""The steps of an inner plan are children in the outer run."""

import threading

import pytest

import planboard
from planboard import InputError
from planboard.plan import limits
from tests.run.support import Bench, statuses, until
from tests.servers import OpenAIServer, Reply, configure

INNER = """
inputs: {who: null}
steps:
  - {id: greet, tool: note, args: "hello #who"}
  - {id: sign, tool: note, args: "#greet!"}
"""
ONE = "steps: [{id: outer, tool: plan, args: {file: inner, who: Ann}}, {id: last, tool: note, args: '<#outer>'}]"
EACH = '{inputs: {all: [a, b]}, steps: [{id: each, tool: plan, for_each: "#all", args: {file: inner, who: "#item"}}]}'


def save(bench, text=INNER, name="inner"):
    (bench.workspace.plans / f"{name}.yaml").write_text(text)


def children(run):
    return {frame.key(record)[0]: record for frame, record in run.walk() if frame.prefix}


def test_children_are_entries_of_their_parent_in_one_run(bench):
    save(bench)
    (entry,) = bench.run(EACH).as_json()["steps"]
    assert [(each["item"], each["id"], each["output"]) for each in entry["steps"]] == [
        (0, "greet", "hello a"),
        (0, "sign", "hello a!"),
        (1, "greet", "hello b"),
        (1, "sign", "hello b!"),
    ]
    assert len(bench.runner.runs()) == 1 and len({key for _, key in bench.logged()}) == 4
    assert "item" not in bench.run(ONE).as_json()["steps"][0]["steps"][0]


def test_nested_items_take_no_thread_each(bench):
    save(bench, "{inputs: {n: null}, steps: [{id: nap, tool: wait, args: [0.3, '#n']}]}", "leaf")
    middle = "{inputs: {all: null}, steps: [{id: row, tool: plan, for_each: '#all', args: {file: leaf, n: '#item'}}]}"
    save(bench, middle, "middle")
    plan = (
        "{inputs: {rows: []}, steps: [{id: grid, tool: plan, for_each: '#rows', args: {file: middle, all: '#item'}}]}"
    )
    before, most, numbers = threading.active_count(), 0, list(range(12))
    run_id = bench.start(plan, {"rows": [numbers] * 12})
    while not bench.runner.settles(run_id, within=0.02):
        most = max(most, threading.active_count())
    assert bench.runner.load(run_id).result == [numbers] * 12 and most - before < 12


def test_each_lap_has_children_of_its_own(bench):
    save(bench)
    plan = "steps: [{id: a, tool: plan, args: {file: inner, who: x}, route: [{to: a, repeat: 1}, {to: END}]}]"
    run = bench.run(plan, pins={"a@2/greet": "bye"})
    assert {path: each["output"] for path, each in children(run).items()} == {
        "a/greet": "hello x",
        "a/sign": "hello x!",
        "a@2/greet": "bye",
        "a@2/sign": "bye!",
    }


def test_a_breakpoint_holds_a_child_whose_output_can_be_changed(bench):
    save(bench)
    run = bench.run(ONE, breakpoints=[{"step": "outer/greet", "at": "after"}])
    assert (run.status, statuses(run)["outer"], children(run)["outer/greet"]["hold"]) == ("paused", "waiting", "after")
    run = bench.send(bench.send(run, "set_output", step="outer/greet", output="hi"), "continue")
    assert (run.result, bench.calls()) == ("<hi!>", ["hello Ann", "hi!", "<hi!>"])


def test_a_name_stands_for_every_item_unless_it_gives_one(bench):
    save(bench)
    run = bench.run(EACH, pins={"each/greet": "all", "each.1/greet": "one"})
    assert run.result == ["all!", "one!"]
    run = bench.run(EACH, breakpoints=[{"step": "each/greet", "at": "before"}])
    with pytest.raises(InputError, match=r"could mean each\.0/greet or each\.1/greet"):
        bench.send(run, "set_output", step="each/greet", output="x")
    assert bench.send(bench.send(run, "set_output", step="each.1/greet", output="x"), "continue").result[1] == "x!"


def test_stepping_goes_into_a_parent(bench):
    save(bench)
    run = bench.send(bench.run(ONE, pausing=True), "step")
    assert (children(run)["outer/greet"]["hold"], bench.calls()) == ("before", [])
    run = bench.send(run, "run_to", step="outer/sign")
    assert (children(run)["outer/sign"]["hold"], bench.calls()) == ("before", ["hello Ann"])


def test_a_fork_keeps_the_children_that_nothing_changed_for(bench):
    save(bench)
    original = bench.run(ONE)
    bench.take_calls()
    same = bench.fork(original)
    assert (same.result, bench.calls(), children(same)["outer/sign"]["marks"]) == ("<hello Ann!>", [], ["reused"])
    save(bench, INNER.replace("#greet!", "#greet?"))
    assert (bench.fork(same).result, bench.take_calls()) == ("<hello Ann?>", ["hello Ann?", "<hello Ann?>"])
    save(bench)
    assert (bench.fork(original, outputs={"outer/greet": "hi"}).result, bench.take_calls()) == (
        "<hi!>",
        ["hi!", "<hi!>"],
    )
    bench.fork(original, rerun=["outer/sign"])
    assert bench.calls() == ["hello Ann!", "<hello Ann!>"]


def test_a_fork_finds_an_items_children_wherever_it_now_stands(bench):
    save(bench)
    original = bench.run(EACH)
    bench.take_calls()
    fork = bench.fork(original, inputs={"all": ["b", "c"]})
    assert (bench.take_calls(), children(fork)["each.0/greet"]["output"]) == (["hello c", "hello c!"], "hello b")
    save(bench, INNER.replace("#greet!", "#greet?"))
    assert (bench.fork(original, inputs={"all": ["b"]}).result, bench.calls()) == (["hello b?"], ["hello b?"])


def test_retry_on_a_parent_calls_its_children_again(bench):
    save(bench)
    run = bench.run(ONE, breakpoints=[{"step": "outer", "at": "after"}])
    save(bench, INNER.replace("#greet!", "#greet?"))
    run = bench.send(bench.send(run, "retry", step="outer"), "continue")
    assert bench.calls() == ["hello Ann", "hello Ann!", "hello Ann", "hello Ann?"]
    assert run.latest["outer"]["output"] == "hello Ann?"


def test_a_further_attempt_and_a_resume_repeat_no_done_child(bench):
    save(bench, "steps: [{id: a, tool: note, args: A}, {id: b, tool: needs_file, args: x, depends_on: a}]")
    run = bench.run("steps: [{id: outer, tool: plan, args: inner, retries: 1}]")
    assert run.error.startswith('outer failed: The plan "inner" failed. b failed:') and bench.calls() == ["A", "x", "x"]
    bench.open_gate("x")
    assert (bench.send(run, "resume").result, bench.calls()) == ("x", ["A", "x", "x", "x"])


def test_an_output_that_is_turned_down_runs_the_children_afresh(bench):
    save(bench, "steps: [{id: a, tool: count, args: n}]")
    assert bench.run("steps: [{id: outer, tool: plan, args: inner, accept: {ge: 3}, retries: 5}]").result == 3


def test_a_parents_own_time_out_stops_its_children_but_not_while_they_wait(bench):
    save(bench, "steps: [{id: nap, tool: wait, args: 60}]")
    run = bench.run("steps: [{id: outer, tool: plan, args: inner, timeout: 0.1}]")
    assert run.error == "outer failed: It gave no answer within 0.1 s."
    assert children(run)["outer/nap"]["status"] == "cancelled"
    save(bench, "steps: [{id: q, tool: ask, args: Why}]")
    run = bench.run("steps: [{id: outer, tool: plan, args: inner, timeout: 5}, {id: aside, tool: text, args: x}]")
    assert (run.status, bench.answer(run, "outer/q", answer="so").status) == ("waiting", "done")


def test_the_default_time_out_is_each_childs_and_not_the_parents(bench, monkeypatch):
    monkeypatch.setattr("planboard.tools.timeouts.DEFAULT_TIMEOUT", 1.5)
    save(bench, "steps: [{id: nap, tool: wait, args: [0.2, ok], route: [{to: nap, repeat: 8}, {to: END}]}]")
    assert bench.run("steps: [{id: outer, tool: plan, args: inner}]").result == "ok"


def test_a_failed_item_ends_the_waits_of_the_others(bench):
    save(bench, "{inputs: {who: null}, steps: [{id: q, tool: ask, args: '#who', accept: {equals: fine}}]}")
    run = bench.answer(bench.run(EACH), "each.0/q", answer="bad")
    assert (run.status, bench.runner.waiting(), children(run)["each.1/q"]["status"]) == ("failed", [], "cancelled")


def test_children_count_once_in_usage_and_stream_under_their_paths(bench):
    with OpenAIServer() as model:
        configure(bench.workspace.root, model)
        model.script(Reply("one two", hold=(held := threading.Event())), "three")
        save(bench, "steps: [{id: a, tool: llm, args: A}, {id: b, tool: llm, args: '#a'}]")
        run_id = bench.start("steps: [{id: outer, tool: plan, args: inner}]")
        until(lambda: "outer/a" in bench.runner.streams(run_id))
        held.set()
        run = bench.runner.wait(run_id)
    usages = [run.usage, run.latest["outer"]["usage"], children(run)["outer/a"]["usage"]]
    assert [each["input_tokens"] for each in usages] == [20, 20, 10]


def test_plans_that_multiply_without_end_are_stopped(bench, monkeypatch):
    monkeypatch.setattr(limits, "CHILD_STEPS", 300)
    plan = "{inputs: {all: [1, 2, 3, 4, 5, 6]}, steps: [{id: a, tool: plan, for_each: '#all', args: inner}]}"
    save(bench, plan)
    run = bench.run(plan)
    assert run.status == "failed" and len(children(run)) <= 300


@pytest.mark.parametrize(
    ("name", "said"),
    [("outer/gret", 'In outer: .*Did you mean "greet"'), ("last/x", "no steps of its own"), ("outer.0/greet", "item")],
)
def test_a_name_that_fits_no_child_is_refused(bench, name, said):
    save(bench)
    for options in ({"pins": {name: 1}}, {"breakpoints": [{"step": name, "at": "before"}]}):
        with pytest.raises(InputError, match=said):
            bench.start(ONE, **options)


@pytest.mark.parametrize(
    ("args", "said"),
    [("lien", "no such file"), ("{file: inner, whom: x}", 'Did you mean "who"'), ("inner", 'needs a value for "who"')],
)
def test_the_check_looks_into_the_plan_that_a_step_names(workspace, args, said):
    save(Bench(workspace))
    (problem,) = planboard.parse(f"steps: [{{id: a, tool: plan, args: {args}}}]", workspace=workspace.root).problems
    assert problem.code == "inner-plan" and said in problem.message
