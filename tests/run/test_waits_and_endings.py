"""A reader waits for the writers of its variable, and a step with a handler can end a run. Exports do the same."""

import pytest

from planboard.plan.check import check
from planboard.plan.edits import apply_edit
from planboard.plan.structure import Structure
from tests.export.support import Exports
from tests.run.interpreter import Interpreter
from tests.run.random_plans import random_plan, with_delays
from tests.run.support import document, outcome, statuses

BRANCHES = """
inputs: {kind: slow}
steps:
  - {id: pick, tool: text, args: "#kind", route: {slow: slow, fast: fast, broken: broken, "*": END}}
  - {id: polish, tool: text, args: "Polish #notes"}
  - {id: slow, tool: wait, args: [0.05, S], save_as: notes}
  - {id: fast, tool: text, args: F, save_as: notes}
  - {id: broken, tool: calculator, args: 1/0, save_as: notes}
"""
OPTIONAL = """
inputs: {kind: en, body: hello}
steps:
  - {id: pick, tool: text, args: "#kind", route: {fr: translate, "*": END}}
  - {id: translate, tool: wait, args: [0.05, "(#body)"], save_as: body}
  - {id: publish, tool: text, args: "#body!"}
"""
FALLBACK = """
inputs: {kind: good}
steps:
  - {id: main, tool: text, args: "#kind", accept: {equals: good}, save_as: answer, on_error: spare}
  - {id: spare, tool: text, args: sorry, save_as: answer}
"""
LOOP = """
inputs: {kind: ""}
steps:
  - {id: pick, tool: text, args: "#kind+", save_as: kind, route: {+: first, "*": later}}
  - {id: first, tool: text, args: rough, save_as: draft}
  - {id: later, tool: text, args: smooth, save_as: draft}
  - {id: grade, tool: text, args: "#draft", route: [{when: rough, to: pick, repeat: 3}, {to: END}]}
result: "#grade #kind"
"""


@pytest.fixture
def exports(workspace):
    return Exports(workspace, BRANCHES)


def test_a_reader_gets_the_value_of_whichever_branch_ran(exports):
    runs = {kind: exports.same(BRANCHES, {"kind": kind}) for kind in ("slow", "fast", "broken", "none")}
    assert [run.result for run in runs.values()] == ["Polish S", "Polish F", None, "none"]
    assert [statuses(run)["polish"] for run in runs.values()] == ["done", "done", "blocked", "skipped"]
    assert "#notes" in runs["none"].latest["polish"]["why"]


@pytest.mark.parametrize(
    ("plan", "results"),
    [
        (OPTIONAL, {"en": "hello!", "fr": "(hello)!"}),
        (FALLBACK, {"good": "good", "bad": "sorry"}),
        (FALLBACK + '  - {id: send, tool: text, args: "<#answer>"}', {"good": "<good>", "bad": "<sorry>"}),
        (LOOP, {"": "smooth ++"}),
    ],
    ids=["an optional writer", "a last step with a handler", "a handler that writes", "a loop through a wait"],
)
def test_each_route_gives_what_was_meant(exports, plan, results):
    assert {kind: exports.same(plan, {"kind": kind}).result for kind in results} == results


def test_a_writer_that_never_runs_with_the_reader_is_not_waited_for(exports):
    run = exports.same("""
inputs: {v: old}
steps:
  - {id: broken, tool: calculator, args: 1/0}
  - {id: pick, tool: text, args: x, route: {x: reader, "*": writer}}
  - {id: writer, tool: text, args: "#broken", save_as: v}
  - {id: reader, tool: text, args: "#v"}
""")
    assert run.latest["reader"]["output"] == "old"


def test_a_wait_gives_way_to_an_edge_that_is_drawn_against_it(bench):
    catalog = bench.runner.toolbox.catalog()
    plan = document(
        '{inputs: {v: 0}, steps: [{id: w, tool: text, args: x, save_as: v}, {id: r, tool: text, args: "#v"}]}'
    )
    drawn = apply_edit(plan, {"op": "connect", "source": "r", "target": "w", "port": "route"}, catalog)
    assert check(drawn, catalog) == []
    assert (bench.run(plan).latest["r"]["output"], bench.run(drawn).latest["r"]["output"]) == ("x", 0)


def test_random_plans_with_waits_end_as_the_interpreter_says(exports):
    catalog, runner = exports.runner.toolbox.catalog(), exports.runner
    plans = [random_plan(seed, catalog) for seed in range(5000, 5080)]
    waiting = [plan for plan in plans if Structure.of(plan, catalog).waits]
    assert len(waiting) > 15 and sum("v" not in plan["inputs"] for plan in waiting) > 2
    for plan in waiting:
        expected = Interpreter(plan).run()
        assert outcome(runner.wait(runner.start(with_delays(plan, 0)))) == expected, plan
        assert outcome(exports.same(plan)) == expected, plan
