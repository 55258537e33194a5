"""Breakpoints, pins and forks that name children, through the intentions that the browser sends."""

import pytest

from planboard.plan.errors import InputError
from planboard.studio.exchange import PARTS
from tests.studio.test_debugging import Tab, text

INNER = 'inputs: {w: null}\nsteps: [{id: A, tool: text, args: "#w"}, {id: B, tool: text, args: "<#A>"}]'
OUTER = """
inputs: {words: [x, y]}
steps: [{id: each, tool: plan, for_each: "#words", args: {file: inner, w: "#item"}}]
"""


@pytest.fixture
def inner(workspace):
    (file := workspace.plans / "inner.yaml").write_text(INNER)
    return file


def test_a_childs_marks_follow_its_parent_and_lapse_with_its_step(workspace, inner):
    tab = Tab(workspace, OUTER)
    tab.do("set_breakpoint", step="each/B", at="after", condition="")
    tab.do("pin", step="each.1/A", lap=None, value=text("z"))
    tab.do("rename", name="each", to="all")
    assert tab.marked == (["all/B"], ["all.1/A"])
    assert tab.start().result == ["<x>", "<z>"]

    inner.write_text("inputs: {w: null}\nsteps: [{id: A, tool: calculator, args: 1 + 1}]")
    assert tab.marked == ([], [])
    assert tab.start("debug", run_to="all/A").status == "paused"
    with pytest.raises(InputError, match='no step "B"'):
        tab.do("set_breakpoint", step="all/B", at="before", condition="")


def test_a_fork_from_a_child_takes_off_the_pin_of_its_parent(workspace, inner):
    tab = Tab(workspace, OUTER)
    tab.start()
    tab.do("pin", step="each", lap=None, value=text("whole"))
    assert tab.start("fork", step="each.0/A", output=text("q")).result == ["<q>", "<y>"]


def test_a_plan_that_is_missing_chosen_or_endless_is_still_drawn(workspace, inner):
    tab = Tab(
        workspace,
        """
inputs: {which: inner}
steps:
  - {id: gone, tool: plan, args: nowhere}
  - {id: chosen, tool: plan, args: {file: "#which", w: x}}
  - {id: again, tool: plan, args: twice}
""",
    )
    (workspace.plans / "twice.yaml").write_text(
        "steps: [{id: A, tool: plan, args: twice}, {id: B, tool: plan, args: twice}]"
    )
    view = PARTS["inner"].value(tab.studio)
    assert "no such file" in view["planned"]["gone"]["note"]
    assert view["planned"]["chosen"]["note"] == "Its plan is chosen as it runs."
    assert list(view["plans"]) == [view["planned"]["again/A/B"]["plan"]]
    tab.do("pin", step="chosen/A", lap=None, value=text("z"))
    assert tab.marked == ([], ["chosen/A"])
