"""Groups as they run, pause and fork."""

import json

import pytest

from tests.run.support import Bench, document
from tests.servers import OpenAIServer, configure

LETTERS = """
inputs: {who: [a, b]}
steps:
  - {id: greet, tool: note, args: hi}
  - {id: sign, tool: note, args: bye}
  - id: each
    for_each: "#who"
    steps:
      - {id: top, tool: note, args: "#greet #item"}
      - {id: end, tool: note, args: "#sign #item"}
      - {id: all, tool: note, args: "#top, #end"}
  - {id: last, tool: note, args: "#each.0"}
"""


@pytest.fixture
def bench(workspace):
    return Bench(workspace)


def changed(old, new, plan=LETTERS):
    assert old in plan
    return document(plan.replace(old, new))


def test_steps_read_names_at_any_depth_and_each_item(bench):
    run = bench.run("""
inputs: {file: report, rows: [{cells: [1, 2]}, {cells: [3]}], n: 0}
steps:
  - id: outer
    for_each: "#rows"
    steps:
      - id: inner
        for_each: "#item.cells"
        steps: [{id: cell, tool: text, args: "#file.txt:#item:#n ##file"}]
    result: {cells: "#inner"}
  - {id: bump, tool: calculator, args: "#n + 5", save_as: n}
result: "#outer"
""")
    assert run.result == [{"cells": [f"report.txt:{n}:5 #file" for n in cells]} for cells in ((1, 2), (3,))]
    entry = next(each for each in run.as_json()["steps"] if each["id"] == "outer")
    assert [(each["id"], each["item"], len(each["steps"])) for each in entry["steps"]] == [
        ("inner", 0, 2),
        ("inner", 1, 1),
    ]


def test_a_part_of_a_steps_prose_fails_inside_as_outside(bench):
    run = bench.run('steps: [{id: a, tool: text, args: hm}, {id: g, steps: [{id: b, tool: text, args: "#a.x"}]}]')
    assert run.error.startswith('g failed: b failed: #a has no "x"')


def test_a_skipped_need_skips_the_group_unless_it_joins_any(bench):
    plan = """
steps:
  - {id: pick, tool: text, args: l, route: {l: left, "*": right}}
  - {id: left, tool: text, args: {v: L}}
  - {id: right, tool: text, args: {value: {v: R}}}
  - {id: both, join: any, steps: [{id: say, tool: text, args: "<#left.v#right.v>"}]}
  - {id: one, steps: [{id: say, tool: note, args: never, depends_on: right}]}
result: "#both"
""".replace("{v: L}", "{value: {v: L}}")
    run = bench.run(plan)
    assert (run.result, run.latest["one"]["status"], bench.calls()) == ("<L>", "skipped", [])


def test_laps_and_errors_reach_into_a_group(bench):
    run = bench.run("""
steps:
  - id: draft
    steps: [{id: write, tool: text, args: "d(#judge|#draft)"}]
  - {id: judge, tool: text, args: j, depends_on: draft, route: [{to: draft, repeat: 1}, {to: bad}]}
  - {id: bad, tool: needs_file, args: nothing, on_error: report}
  - id: report
    steps:
      - {id: deep, steps: [{id: say, tool: text, args: {value: ["#{draft@all}", "#error"]}}]}
""")
    assert run.result[0] == ["d(|)", "d(j|d(|))"] and "nothing is missing" in run.result[1]


def test_a_failed_item_can_be_left_out_and_a_retry_repeats_no_done_step(bench):
    bench.open_gate("a")
    run = bench.run("""
inputs: {names: [a, b]}
steps:
  - id: each
    for_each: "#names"
    item_errors: skip
    retries: 1
    steps: [{id: log, tool: note, args: "log #item"}, {id: open, tool: needs_file, args: "#item", depends_on: log}]
""")
    assert (run.result, sorted(bench.calls())) == (["a"], ["a", "b", "b", "log a", "log b"])


def test_a_reply_is_still_one_after_it_leaves_a_group_or_enters_one(bench):
    with OpenAIServer() as model:
        configure(bench.workspace.root, model)
        model.script("**Yes.**")
        run = bench.run("""
steps:
  - {id: g, steps: [{id: ask, tool: llm, args: Good?}], route: {"yes": h, "*": END}}
  - id: h
    steps:
      - {id: test, tool: text, args: x, route: [{when: {of: "#g", equals: "yes"}, to: good}, {to: END}]}
      - {id: good, tool: text, args: good}
""")
    assert run.result == "good"


def test_an_item_stores_only_the_fields_that_are_read_of_what_holds_its_list(bench):
    def stored(count):
        order = {"id": 7, "unit price": 2, "lines": [f"line {number:040}" for number in range(count)]}
        plan = """
inputs: {order: null}
steps: [{id: g, for_each: "#order.lines", steps: [{id: a, tool: text, args: "#order.id #order.unit price #item"}]}]
"""
        run = bench.run(plan, {"order": order})
        assert run.result[1] == f"7 2 line {1:040}"
        return len(json.dumps(bench.runner.events(run.id)))

    assert stored(200) < 2.2 * stored(100)


def test_one_item_is_paused_changed_and_approved(bench):
    plan = changed('args: "#top, #end"', 'args: "#top, #end", approve: true')
    run = bench.run(plan, breakpoints=[{"step": "each.1/top", "at": "after"}], pins={"each.0/end": "pinned"})
    run = bench.send(run, "set_output", step="each/top", output="typed")
    run = bench.send(run, "continue")
    for waiting in bench.runner.waiting(run.id):
        run = bench.answer(run, waiting.label, approve=True)
    assert run.latest["each"]["output"] == ["hi a, pinned", "typed, bye b"]


@pytest.mark.parametrize(
    ("old", "new", "calls"),
    [
        ("tool: note, args: hi", "name: Hello, tool: note, args: hi", []),
        ("{id: top,", "{id: top, name: First,", []),
        ('"#sign #item"', '"#item #sign"', ["a bye", "b bye", "hi a, a bye", "hi a, a bye", "hi b, b bye"]),
        ('"#top, #end"', '"#top, #end, #who.0"', ["hi a, bye a, a", "hi a, bye a, a", "hi b, bye b, a"]),
        ("args: hi", "args: yo", ["yo", "yo a", "yo a, bye a", "yo a, bye a", "yo b", "yo b, bye b"]),
        ("[a, b]", "[c, b, a]", ["bye c", "hi c", "hi c, bye c", "hi c, bye c"]),
    ],
    ids=["outer name", "inner name", "inner step", "a new outer read", "outer step", "list"],
)
def test_a_fork_runs_only_what_a_change_affects(bench, old, new, calls):
    run, plan = bench.run(LETTERS), changed(old, new)
    bench.take_calls()
    fork = bench.fork(run, document=plan)
    assert sorted(bench.take_calls()) == calls
    assert fork.latest["each"]["output"] == bench.run(plan).latest["each"]["output"]


@pytest.mark.parametrize("each", ["", '    for_each: "#who"\n'])
def test_an_outer_step_that_runs_again_renews_only_its_readers(bench, each):
    plan = LETTERS.replace('    for_each: "#who"\n', each).replace("[a, b]", "[a]").replace(" #item", " a")
    run = bench.run(plan.replace("#each.0", "x"))
    bench.take_calls()
    bench.fork(run, rerun=["sign"])
    assert bench.calls() == ["bye", "bye a", "hi a, bye a"]
