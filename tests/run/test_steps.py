"""Time-outs, retries, accept checks, for_each, variables and the solver."""

import pytest

from planboard import InputError
from tests.run.support import statuses, until


def test_a_step_starts_as_soon_as_it_can_while_another_branch_is_slow(bench):
    run_id = bench.start("""
steps:
  - {id: slow, tool: gate, args: [open, 1]}
  - {id: a, tool: text, args: a}
  - {id: b, tool: text, args: "#a b"}
  - {id: both, tool: text, args: "#b #slow"}
""")
    until(lambda: statuses(bench.runner.load(run_id))["b"] == "done")
    assert statuses(bench.runner.load(run_id)) == {"slow": "running", "a": "done", "b": "done", "both": "pending"}
    bench.open_gate("open")
    assert bench.runner.wait(run_id).result == "a b 1"


def test_each_attempt_is_kept_and_shares_one_idempotency_key(bench):
    run = bench.run("steps: [{id: a, tool: count, args: n, accept: {ge: 3}, retries: 5}]")
    attempts = run.latest["a"]["calls"][""]["attempts"]
    assert run.result == 3
    assert [each.get("output") for each in attempts] == [1, 2, None]
    assert "is at least 3" in attempts[0]["error"]
    assert len({key for _, key in bench.logged()}) == 1


def test_the_last_attempts_error_reaches_on_error(bench):
    run = bench.run("""
steps:
  - {id: a, tool: needs_file, args: x, retries: 2, on_error: b}
  - {id: b, tool: text, args: "Sorry: #error"}
""")
    assert bench.calls() == ["x"] * 3
    assert run.result.startswith("Sorry: ") and "x is missing" in run.result


def test_a_timed_out_function_is_ended_and_tried_again(bench):
    run = bench.run("steps: [{id: a, tool: gate, args: never, timeout: 0.5, retries: 1}]")
    assert run.error == "a failed: It gave no answer within 0.5 s."
    assert bench.calls() == ["never", "never"]


def test_a_timed_out_step_that_can_be_cancelled_is_tried_again(bench):
    run = bench.run("steps: [{id: a, tool: wait, args: [60, x], timeout: 0.05, retries: 1}]")
    assert len(run.latest["a"]["calls"][""]["attempts"]) == 2
    assert run.error == "a failed: It gave no answer within 0.05 s."


@pytest.mark.parametrize(
    ("condition", "value", "holds"),
    [
        ({"equals": "1.0"}, 1, True),
        ({"equals": "7"}, "007", False),
        ({"equals": "Yes"}, "yes", False),
        ({"equals": "true"}, True, True),
        ({"equals": 1}, True, False),
        ({"equals": {"a": 1, "b": 2}}, {"b": 2, "a": 1}, True),
        ({"equals": "12345678901234567891"}, "12345678901234567890", False),
        ({"contains": "REFUND"}, "a refund, please", True),
        ({"contains": "ab"}, ["abc"], False),
        ({"matches": r"^\w+$"}, "天气", True),
        ({"gt": 2, "le": "#limit"}, " 10\n", True),
        ({"of": "#limit", "lt": 5}, 1, False),
        ({"of": "#a.n", "equals": 3}, {"n": 3}, True),
        ({"schema": {"type": "object", "required": ["n"]}}, {"m": 1}, False),
        ({"python": "len(value) == 2  # not #limit"}, "ab", True),
        ("lambda v: v.isupper()", "ab", False),
        ({"tool": "is_even"}, 4, True),
        ({"not": {"any": ["a", "b"]}}, "c", True),
    ],
)
def test_conditions(bench, condition, value, holds):
    route = [{"when": condition, "to": "END"}, {"to": "END"}]
    run = bench.run(
        {"inputs": {"limit": 10}, "steps": [{"id": "a", "tool": "text", "args": {"value": value}, "route": route}]}
    )
    assert [each["held"] for each in run.latest["a"]["rules"]] == ([True, None] if holds else [False, True])


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"lt": 5}, "is not a number"),
        ({"schema": {"$ref": "#/nowhere"}}, "$ref"),
        ({"matches": "(a|aa)+$"}, "took over"),
    ],
)
def test_a_condition_that_cannot_be_tested_fails_the_step(bench, condition, message):
    route = [{"when": condition, "to": "END"}, {"to": "END"}]
    assert message in bench.run({"steps": [{"id": "a", "tool": "text", "args": "a" * 80 + "!", "route": route}]}).error


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        ("#a.list.1", 2),
        ("#{a.list.1}.txt", "2.txt"),
        ("#{a.list.0}0", "10"),
        ("#a.标题的 #a.list", "天气的 [1, 2]"),
        ("#a.none|#a.yes", "|true"),
        ("##a ## b #tag ##tag ##{a}", "#a ## b #tag ##tag #{a}"),
    ],
)
def test_references(bench, written, filled):
    value = {"list": [1.0, 2], "标题": "天气", "none": None, "yes": True}
    steps = [
        {"id": "a", "tool": "text", "args": {"value": value}},
        {"id": "b", "tool": "text", "args": written, "depends_on": "a"},
    ]
    assert bench.run({"steps": steps}).result == filled


def test_a_missing_field_fails_the_reader(bench):
    run = bench.run('steps: [{id: a, tool: text, args: {value: {x: 1}}}, {id: b, tool: text, args: "#a.y"}]')
    assert run.error == 'b failed: #a has no "y": it is {"x": 1}.'


def test_for_each_runs_its_items_at_once_and_retries_only_the_one_that_failed(bench):
    run_id = bench.start(
        '{inputs: {names: [p, q]}, steps: [{id: a, tool: gate, for_each: "#names", args: ["#item", "#item"]}]}'
    )
    until(lambda: sorted(bench.calls()) == ["p", "q"])
    for name in "qp":
        bench.open_gate(name)
    assert bench.runner.wait(run_id).result == ["p", "q"]
    bench.take_calls()
    run = bench.run(
        '{inputs: {names: [p, r]}, steps: [{id: a, tool: needs_file, for_each: "#names", args: "#item", retries: 1}]}'
    )
    assert sorted(bench.calls()) == ["p", "r", "r"]
    assert run.error.startswith("a failed: Item 1: ")


def test_for_each_takes_an_empty_list_and_refuses_text(bench):
    plan = '{inputs: {all: []}, steps: [{id: a, tool: text, for_each: "#all", args: "#item"}]}'
    assert bench.run(plan).result == []
    assert 'needs a list, but #all is "a, b"' in bench.run(plan, {"all": "a, b"}).error


def test_the_inner_count_starts_anew_on_each_outer_lap(bench):
    run = bench.run("""
inputs: {trace: ""}
steps:
  - {id: outer, tool: text, args: "#{trace}O", save_as: trace, route: inner}
  - {id: inner, tool: text, args: "#{trace}i", save_as: trace, route: [{to: inner, repeat: 2}, {to: tail}]}
  - {id: tail, tool: text, args: "#trace", route: [{to: outer, repeat: 1}, {to: END}]}
result: "#trace"
""")
    assert run.result == "OiiiOiii"
    assert [record["lap"] for record in run.steps if record["id"] == "inner"] == [1, 2, 3, 4, 5, 6]


def test_a_long_loop_keeps_every_lap(bench):
    run = bench.run("steps: [{id: a, tool: text, args: x, route: [{to: a, repeat: 270}, {to: END}]}]")
    assert (run.result, len(run.steps)) == ("x", 271)


def test_two_latest_writers_fail_the_reader(bench):
    run = bench.run("""
steps:
  - {id: a, tool: text, args: 1, save_as: n}
  - {id: b, tool: text, args: 2, save_as: n}
  - {id: c, tool: text, args: "#n", depends_on: [a, b]}
""")
    assert "two latest values, from a and b" in run.error


def test_pace_slows_the_run_and_not_the_recorded_durations(bench):
    run_id = bench.start("steps: [{id: a, tool: text, args: x}]", pace=10)
    record = until(lambda: (each := bench.runner.load(run_id).latest["a"])["produced"] and each)
    assert record["status"] == "running"
    assert bench.send(bench.runner.load(run_id), "stop").latest["a"]["ended"] == record["ended"]


def test_values_that_databases_stumble_on_are_stored_whole(bench):
    value = [10**40, "nul\0", "😀", {"": None}]
    assert bench.run({"steps": [{"id": "a", "tool": "text", "args": {"value": value}}]}).result == value


@pytest.mark.parametrize(
    ("inputs", "message"),
    [({}, 'needs a value for "name"'), ({"nmae": "x"}, 'Did you mean "name"'), ({"name": {1, 2}}, "not a JSON value")],
)
def test_bad_inputs_are_refused_before_a_run_is_made(bench, inputs, message):
    with pytest.raises(InputError, match=message):
        bench.start('{inputs: {name: null}, steps: [{id: a, tool: text, args: "#name"}]}', inputs)
    assert bench.runner.runs() == []
