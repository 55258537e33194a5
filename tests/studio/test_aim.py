"""The debugger acts on the lap, the item and the value that are shown."""

import pytest

from planboard.plan.errors import InputError
from planboard.studio.exchange import PARTS
from tests.graphs.support import GraphBench
from tests.run.support import Bench
from tests.studio.test_debugging import LOOP, PLAN, Tab, as_json, text

LAPS = "steps: [{id: a, tool: count, args: n, route: [{to: a, repeat: 4}, {to: END}]}]"


@pytest.mark.parametrize("step", ["a", "p/a"])
def test_run_again_from_a_lap_keeps_the_laps_before_it(workspace, step):
    Bench(workspace)
    tab = Tab(workspace, LAPS, "inner")
    tab = Tab(workspace, "steps: [{id: p, tool: plan, args: inner}]") if "/" in step else tab
    tab.start()
    fork = tab.start("fork", step=step, lap=4)
    assert [each["output"] for _, each in fork.walk() if each["id"] == "a"] == [1, 2, 3, 6, 7]


def test_a_fork_stops_at_breakpoints(workspace):
    tab = Tab(workspace, PLAN)
    tab.start()
    tab.do("set_breakpoint", step="C", at="before", condition="")
    assert tab.start("fork", step="A", output=text("ice")).latest["C"]["hold"] == "before"


def test_the_latest_pin_holds_and_laps_are_changed_one_by_one(workspace):
    tab = Tab(workspace, LOOP)
    for lap in (1, 2):
        tab.do("pin", step="A", lap=lap, value=as_json("0"))
    tab.do("pin", step="A", lap=3, value=as_json("1"), replaces="A@2")
    assert tab.marked[1] == ["A@1", "A@3"]
    tab.do("pin", step="A", lap=None, value=as_json("9"))
    assert (tab.marked[1], tab.start().result) == (["A"], 9)


def test_one_lap_cannot_be_pinned_where_laps_come_in_any_order(workspace):
    GraphBench(workspace).graph("graph", "fanning.py")
    tab = Tab(workspace, "steps: [{id: g, tool: mine, args: {how: in any order, n: 0}}]")
    tab.start()
    with pytest.raises(InputError, match="another order next time"):
        tab.do("pin", step="g/fan_out/work", lap=2, value=as_json("{}"))
    tab.do("pin", step="g/fan_out/ask", lap=None, value=as_json('{"n": 7}'))
    assert tab.start().result["n"] == [7, 7, 7]


ROWS = """
inputs: {rows: [ann, bob, ann], unit: EUR}
steps: [{id: each, for_each: '#rows', steps: [{id: pay, tool: text, args: '#item #unit'}]}]
"""


def test_a_pin_follows_its_own_one_of_equal_items_whatever_else_changes(workspace):
    tab = Tab(workspace, ROWS)
    tab.start()
    tab.do("pin", step="each.2/pay", lap=None, value=text("none"))
    assert tab.start("fork", inputs={"unit": "USD"}).result == ["ann USD", "bob USD", "none"]
    moved = {"rows": '["cy", "ann", "bob", "ann"]'}
    assert tab.start(inputs=moved).result == ["cy EUR", "ann EUR", "bob EUR", "none"]
    assert [(each["step"], each["has_lapsed"]) for each in tab.view["pins"]] == [("each.3/pay", False)]

    tab.do("pin", step="each.2/pay", lap=None, value=text("other"))
    assert tab.start(inputs=moved).result == ["cy EUR", "ann EUR", "other", "none"]
    assert tab.start(inputs={"rows": '["bob", "ann"]'}).result == ["other", "ann EUR"]
    assert [each["has_lapsed"] for each in tab.view["pins"]] == [True, False]


@pytest.mark.parametrize(("name", "step", "lap"), [("sent", "g/pay", 2), ("sent_to_a_subgraph", "g/claim@2/pay", None)])
def test_a_pin_follows_the_input_of_a_sent_task(workspace, name, step, lap):
    GraphBench(workspace).graph(name, "fanning.py")
    tab = Tab(workspace, "{inputs: {all: [2, 3]}, steps: [{id: g, tool: mine, args: {all: '#all'}}]}")
    tab.start()
    tab.do("pin", step=step, lap=lap, value=as_json('{"paid": [0]}'))
    moved = {"all": "[3, 4, 2]"}
    assert tab.start(inputs=moved).result["paid"] == [0, 40, 20]
    tab.do("unpin", keys=tab.marked[1])
    assert tab.start("fork", inputs=moved).result["paid"] == [30, 40, 20]


def test_a_changed_pin_marks_what_it_affects(workspace):
    tab = Tab(workspace, PLAN)

    def stale_after(intention, **fields):
        tab.do(intention, **fields)
        return PARTS["changes"].value(tab.studio)["steps"]

    tab.start()
    assert stale_after("pin", step="B", lap=None, value=text("hot tea")) == []
    assert stale_after("pin", step="B", lap=None, value=text("warm")) == ["B"]
    assert stale_after("fork", inputs={}, pace=0) == []
    assert stale_after("unpin", keys=["B"]) == ["B"]


def test_a_typed_output_lasts_as_long_as_its_input(workspace):
    tab = Tab(workspace, PLAN)
    tab.start(inputs={"word": "ice"})
    tab.start("fork", inputs={"word": "ice"}, step="C", output=text("mine"))
    assert tab.start("fork", inputs={"word": "ice"}, step="A").result == "mine"
    assert tab.start("fork", inputs={"word": "milk"}).result == "cold milk"


def test_a_condition_on_a_name_that_the_plan_lacks_is_refused(workspace):
    with pytest.raises(InputError, match="has no #wrod"):
        Tab(workspace, PLAN).do("set_breakpoint", step="A", at="after", condition='{"of": "#wrod", "equals": "tea"}')


def test_an_approval_names_the_later_steps_that_read_the_old_value(workspace):
    inner = """
    inputs: {sum: 250}
    steps:
      - {id: early, tool: text, args: "#sum"}
      - {id: pay, tool: text, args: "#sum", approve: true, depends_on: early}
      - {id: memo, tool: text, args: "paid #sum", depends_on: pay}
    """
    Tab(workspace, inner, "inner")
    outer = "{inputs: {owed: 250}, steps: [{id: p, tool: plan, args: {file: inner, sum: '#owed'}}], result: '#p #owed'}"
    tab = Tab(workspace, outer)
    tab.start()
    (said,) = PARTS["waits"].value(tab.studio)["listed"][0]["cautions"].values()
    assert said.endswith("The old value of #sum and #owed is still read by #p/memo and the result.")
