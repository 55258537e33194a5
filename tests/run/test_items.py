"""Items keep their calls, keys and children wherever an edit or a fork puts them."""

import pytest

from planboard.run.inspect.history import interruption
from planboard.run.model.pins import unused_pins
from tests.run.support import Bench, document, statuses, until
from tests.run.test_children import children, save

SEND = '''
def send(to, idempotency_key=None):
    """Log the call, and fail for a bad address."""
    note(to, idempotency_key)
    if to == "bad":
        raise ValueError("no such address")
    return to
'''
EACH = "{inputs: {all: null}, steps: [{id: each, tool: send, for_each: '#all', args: '#item'}]}"
PARENTS = EACH.replace("send", "plan").replace("'#item'", "{file: inner, who: '#item'}")
INNER = """
inputs: {who: null}
steps: [{id: a, tool: note, args: 'hi #who'}, {id: b, tool: send, args: '#who', depends_on: a}]
"""


@pytest.fixture
def bench(workspace):
    bench = Bench(workspace)
    with (workspace.tools / "traced.py").open("a") as tools:
        tools.write(SEND)
    return bench


def listed(*names):
    return [{"to": name} for name in names]


def test_an_edited_list_sends_no_item_twice_and_gives_no_key_to_another(bench):
    run = bench.run(EACH, {"all": ["bad", "a", 10.0]}, pause_on_failure=True)
    run = bench.send(run, "set_args", step="each", args=listed(10, "bad"))
    run = bench.send(run, "set_args", step="each", args=listed("new", "a", 10, "a", "bad"))
    run = bench.send(bench.send(run, "continue"), "set_args", step="each", args=listed("a", 10, "a", "new"))
    assert bench.send(run, "continue").result == ["a", 10, "a", "new"]
    assert sorted(map(str, bench.calls())) == ["10.0", "a", "a", "bad", "bad", "new"]
    assert len({key for _, key in bench.logged()}) == 5
    assert len({key for value, key in bench.logged() if value == "bad"}) == 1


def test_other_arguments_get_another_key(bench):
    run = bench.run("steps: [{id: a, tool: send, args: bad}]", pause_on_failure=True)
    bench.send(bench.send(run, "set_args", step="a", args={"to": "good"}), "continue")
    assert len({key for _, key in bench.logged()}) == 2


def test_children_move_with_their_item(bench):
    save(bench, INNER)
    run = bench.run(PARENTS, {"all": ["bad", "x", "y"]}, breakpoints=[{"step": "each", "at": "after"}])
    before = bench.logged()
    run = bench.send(
        run, "set_args", step="each", args=[{"file": "inner", "who": who} for who in ("y", "z", "x", "bad")]
    )
    run = bench.send(run, "continue")
    assert [children(run)[f"each.{at}/a"]["output"] for at in range(4)] == ["hi y", "hi z", "hi x", "hi bad"]
    later = bench.logged()[len(before) :]
    assert sorted(value for value, _ in later) == ["bad", "hi z", "z"]
    assert [value for value, key in later if key in {key for _, key in before}] == ["bad"]


def mailing(names, maker="note", to="each"):
    steps = {
        "each": {"tool": "send", "for_each": "#list", "args": "#item", "depends_on": "list"},
        "inner": {"tool": "plan", "args": {"file": "inner", "all": "#list"}},
    }
    return {"steps": [{"id": "list", "tool": maker, "args": [names]}, {"id": "each", **steps[to]}]}


@pytest.mark.parametrize("to", ["each", "inner"])
def test_mending_the_list_sends_only_new_items_even_after_a_fork_that_failed(bench, to):
    save(bench, EACH)
    run = bench.run(mailing(["a", "bad", "b"], to=to))
    slip = bench.fork(run, document=mailing("bad", "send", to))
    bench.take_calls()
    for old in (run, slip):
        assert bench.fork(old, document=mailing(["c", "a", "b"], to=to)).result == ["c", "a", "b"]
        assert bench.take_calls() == [["c", "a", "b"], "c"]


def test_items_run_again_when_what_they_point_to_may_have_changed(bench):
    run = bench.run(mailing(["a"]))
    bench.fork(run, rerun=["list"])
    assert bench.take_calls() == [["a"], "a"] * 2
    each = "{id: each, tool: note, for_each: '#all', args: '#dir #item'}"
    plan = f"{{inputs: {{all: [a]}}, steps: [{{id: dir, tool: note, args: d}}, {each}]}}"
    bench.fork(bench.run(plan), rerun=["dir"], inputs={"all": ["a", "b"]})
    assert sorted(bench.calls()) == ["d", "d", "d a", "d a", "d b"]


def test_retry_calls_the_tool_after_a_missed_check_and_despite_a_pin(bench):
    plan = (
        "{inputs: {all: [a]}, steps: [{id: each, tool: count, for_each: '#all', args: '#item', accept: {contains: 2}}]}"
    )
    assert bench.send(bench.run(plan, pause_on_failure=True), "retry", step="each").result == [2]
    run = bench.run("steps: [{id: a, tool: note, args: x}]", pins={"a": 1}, breakpoints=[{"step": "a", "at": "after"}])
    assert bench.send(run, "retry", step="a").latest["a"]["output"] == "x"


@pytest.mark.parametrize("given", ["typed", "pinned"])
def test_an_output_given_for_an_item_follows_it(bench, given):
    save(bench, INNER)
    run = bench.run(PARENTS, {"all": ["x", "y"]}, pins={"each.1/b": "mine"} if given == "pinned" else {})
    run = bench.fork(run, outputs={"each.1/b": "mine"}) if given == "typed" else run
    bench.take_calls()
    moved = bench.fork(run, inputs={"all": ["y", "x"]})
    assert (moved.result, bench.calls()) == (["mine", "x"], [])
    assert bench.fork(moved, inputs={"all": ["v", "w"]}).result == ["v", "w"]


def test_a_pin_that_met_no_step_is_known(bench):
    save(bench, INNER)
    assert unused_pins(bench.run(PARENTS, {"all": ["x"]}, pins={"each.1/b": 1, "each/a": 2})) == ["each.1/b"]


def test_a_parent_that_misses_its_check_keeps_its_children(bench):
    save(bench, INNER)
    plan = "steps: [{id: p, tool: plan, args: {file: inner, who: x}, accept: {equals: y}}]"
    run = bench.run(plan)
    assert (run.status, list(children(run))) == ("failed", ["p/a", "p/b"])
    assert bench.fork(run, document=document(plan.replace("y}", "x}"))).result == "x"
    assert (bench.send(run, "resume").status, bench.take_calls()) == ("failed", ["hi x", "x"])
    bench.send(bench.send(bench.run(plan, pause_on_failure=True), "retry", step="p"), "continue")
    assert bench.calls() == ["hi x", "x"] * 2


def test_a_rejected_child_is_not_retried_and_its_wait_is_no_work(bench):
    save(bench, "steps: [{id: pay, tool: note, args: 1, approve: true}]")
    run = bench.answer(bench.run("steps: [{id: p, tool: plan, args: inner, retries: 2}]"), "p/pay", approve=False)
    assert run.status == "failed"
    assert [record["ended"] - record["started"] for _, record in run.walk()] == [0, 0]


def test_a_parents_correction_stays_when_a_child_is_changed(bench):
    save(bench, INNER)
    run = bench.run("steps: [{id: p, tool: plan, args: {file: inner, who: x}, approve: true}]")
    run = bench.answer(run, "p", approve=True, args={"file": "inner", "who": "y"})
    assert bench.answer(bench.fork(run, outputs={"p/a": "other"}), "p", approve=True).result == "y"


@pytest.mark.parametrize("at", ["before", "after"])
def test_a_breakpoint_says_why_its_condition_cannot_be_tested(bench, at):
    save(bench, INNER)
    run = bench.run(PARENTS, {"all": ["x"]}, breakpoints=[{"step": "each/b", "at": at, "when": {"gt": 3}}])
    assert '"x" is not a number' in children(run)["each.0/b"]["untested"]
    assert children(bench.send(run, "continue"))["each.0/b"]["untested"] is None
    assert bench.run(PARENTS, {"all": [2]}, breakpoints=[{"step": "each/b", "at": at, "when": {"gt": 3}}]).result == [2]


def test_a_step_in_flight_reads_as_interrupted(bench):
    save(bench, "steps: [{id: a, tool: gate, args: go}]")
    run_id = bench.start("steps: [{id: p, tool: plan, args: inner}, {id: q, tool: text, args: '#p'}]")
    until(bench.calls)
    run = bench.runner.load(run_id)
    bench.open_gate("go")
    for event in interruption(run, "Killed."):
        run.apply(event)
    assert (statuses(run), children(run)["p/a"]["status"]) == ({"p": "interrupted", "q": "pending"}, "interrupted")
    bench.runner.wait(run_id)
