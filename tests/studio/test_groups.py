"""Groups through the intentions that the browser sends."""

import pytest

from planboard.cases.file import CaseFile
from planboard.studio.cases import following_renames
from planboard.studio.exchange import INTENTIONS, PARTS
from tests.studio.test_debugging import Tab, text

FLAT = """\
inputs: {words: [x, y]}
steps:
  - {id: sign, tool: text, args: "!"}
  # Says it.
  - id: say
    tool: text  # plainly
    args: "<#words>"
  - {id: shout, tool: text, args: "#say#sign"}
"""


def ask(tab, intention, **fields):
    with following_renames(tab.studio):
        reply = INTENTIONS[intention](tab.studio, **fields)
    tab.do("look")
    return reply


@pytest.fixture
def tab(workspace):
    tab = Tab(workspace, FLAT)
    tab.do("set_breakpoint", step="say", at="after", condition="")
    CaseFile(workspace, tab.studio.name).add([{"name": "one", "expect": {"ran": ["say", "sign"]}}])
    assert ask(tab, "edit", edit={"op": "group", "ids": ["say", "shout"]}) == {"added": ["group"], "notices": []}
    tab.do("edit", edit={"op": "set_step", "step": "group", "key": "for_each", "value": "#words"})
    return tab


def part(tab, name):
    return PARTS[name].value(tab.studio)


def test_comments_breakpoints_and_cases_follow_steps_into_a_group_and_through_renames(tab, workspace):
    assert ask(tab, "rename", name="group/say", to="tell") == "group/tell"
    ask(tab, "rename", name="group", to="each")
    assert "      # Says it.\n      - id: tell\n        tool: text  # plainly\n" in tab.studio.editor.text
    assert tab.marked == (["each/tell"], [])
    assert CaseFile(workspace, tab.studio.name).read().cases[0]["expect"] == {"ran": ["each/tell", "sign"]}
    assert tab.start().result == ["<x>!", "<y>!"]


def test_an_inner_step_is_inspected_with_the_names_around_it(tab):
    tab.studio.selected = ["group/shout"]
    inspected = part(tab, "inspected")
    assert inspected["step"]["id"] == "group/shout"
    assert {each.name for each in inspected["offers"]} == {"item", "words", "sign", "say"}


def test_steps_are_copied_out_of_a_group_and_pasted_into_it(tab):
    copied = ask(tab, "copy", ids=["group/say"])
    assert ask(tab, "paste", text=copied, under="group/")["added"] == ["group/say_2"]
    assert tab.studio.editor.text.count("# Says it.") == 2
    assert (tab.studio.problems, list(tab.studio.plan.inputs)) == ([], ["words"])


def test_only_the_inner_steps_that_a_change_affects_are_out_of_date(tab):
    tab.start()
    tab.do("edit", edit={"op": "move", "positions": {"group/say": [0, 0]}})
    assert not part(tab, "changes")["any"]
    tab.do("edit", edit={"op": "set_argument", "step": "sign", "name": "value", "value": "?"})
    assert part(tab, "changes")["steps"] == ["group", "sign", "group/shout"]
    assert part(tab, "changes")["by_input"]["words"][:3] == ["group", "group/say", "group/shout"]


def test_an_inner_step_is_pinned_and_tried_alone_in_one_item(tab):
    tab.do("pin", step="group.0/say", lap=None, value=text("p"))
    assert tab.start().result == ["p!", "<y>!"]
    tab.do("edit", edit={"op": "set_argument", "step": "group/shout", "name": "value", "value": "#say #words.0"})
    tab.do("try_step", step="group.1/shout", lap=None)
    assert tab.studio.trial.outcome.result()["output"] == "<y> x"
