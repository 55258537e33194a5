"""Breakpoints, pins and forks, through the intentions that the browser sends."""

import pytest

from planboard.plan.errors import InputError
from planboard.studio.exchange import INTENTIONS, PARTS
from planboard.studio.state import Studio

PLAN = """
inputs: {word: tea}
steps:
  - {id: A, tool: text, args: "#word", route: {tea: B, "*": C}}
  - {id: B, tool: text, args: "hot #A"}
  - {id: C, tool: text, args: "cold #A"}
"""
LOOP = """
inputs: {n: 0}
steps:
  - {id: A, tool: calculator, args: "#n + 1", save_as: n, route: [{when: {lt: 4}, to: A, repeat: 9}, {to: END}]}
result: "#n"
"""


class Tab:
    def __init__(self, workspace, text=None, name="plan"):
        self.studio = Studio(workspace)
        if text:
            self.studio.store.create(name, text)
        self.studio.open_plan(name)

    def do(self, intention, **fields):
        self.studio.refresh()
        INTENTIONS[intention](self.studio, **fields)
        if self.studio.run:
            self.studio.runner.wait(self.studio.run.id)
            self.studio.follow_run()
        self.view = PARTS["debug"].value(self.studio)
        return self.studio.run

    def start(self, intention="run", **fields):
        return self.do(intention, **{"inputs": {}, "pace": 0, **fields})

    @property
    def marked(self):
        self.do("look")
        return [each["step"] for each in self.view["breakpoints"]], [each["key"] for each in self.view["pins"]]


def text(value):
    return {"text": value, "is_json": False}


def as_json(value):
    return {"text": value, "is_json": True}


@pytest.fixture
def tab(workspace):
    return Tab(workspace, PLAN)


@pytest.fixture
def marked(tab):
    tab.do("set_breakpoint", step="A", at="after", condition="")
    tab.do("pin", step="A", lap=None, value=text("milk"))
    return tab


def test_they_follow_a_step_that_is_renamed_by_form_undo_or_text(marked, workspace):
    other = Tab(workspace)
    assert other.marked == (["A"], ["A"])
    marked.do("edit", edit={"op": "rename", "name": "A", "to": "first"})
    assert marked.marked == other.marked == (["first"], ["first"])
    marked.do("undo")
    assert marked.marked == (["A"], ["A"])
    marked.studio.editing.set_text(PLAN.replace("A", "Z"))
    assert marked.marked == Tab(workspace).marked == (["Z"], ["Z"])


def test_they_follow_the_plan_but_not_a_copy(marked, workspace):
    marked.do("rename_plan", title="", name="other")
    store = marked.studio.store
    store.bring_back(store.delete("other").id)
    assert Tab(workspace, name="other").marked == (["A"], ["A"])
    assert Tab(workspace, name=store.duplicate("other").name).marked == ([], [])
    assert Tab(workspace, PLAN).marked == ([], [])


def test_a_pin_leaves_with_its_step_or_tool_and_comes_back_on_undo(marked):
    for edit in (
        {"op": "delete_steps", "ids": ["A"]},
        {"op": "set_step", "step": "A", "key": "tool", "value": "calculator"},
    ):
        marked.do("edit", edit=edit)
        assert marked.marked[1] == []
        marked.do("undo")
        assert marked.marked[1] == ["A"]


def test_pins_hold_only_in_the_studio_and_breakpoints_only_for_debug(marked):
    studio = marked.studio
    assert marked.start().result == "cold milk"
    assert marked.start("debug").latest["A"]["hold"] == "after"
    assert studio.runner.wait(studio.runner.start(studio.document, name="plan")).result == "hot tea"
    assert studio.store.read("plan").text == PLAN


def test_a_fork_takes_the_pins_of_now_and_keeps_typed_outputs(marked):
    marked.do("clear_breakpoints")
    marked.start()
    assert marked.start("fork", step="C", output=text("mine")).result == "mine"
    assert marked.start("fork").latest["C"]["marks"] == ["edited"]
    marked.do("unpin", keys=["A"])
    assert marked.start("fork").result == "hot tea"


def test_a_fork_takes_an_input_back_to_its_default(tab):
    assert tab.start(inputs={"word": "ice"}).result == "cold ice"
    assert tab.start("fork").result == "hot tea"


def test_a_pin_for_one_lap(workspace):
    tab = Tab(workspace, LOOP)
    tab.do("pin", step="A", lap=2, value=as_json("2.5"))
    assert [record["output"] for record in tab.start().steps] == [1, 2.5, 3.5, 4.5]


@pytest.mark.parametrize("typed", ["", "{'a': 1}", "NaN", "[" * 100_000, "9" * 5000], ids=range(5))
def test_a_value_that_is_no_json_is_refused(tab, typed):
    with pytest.raises(InputError, match="The pinned output"):
        tab.do("pin", step="A", lap=None, value=as_json(typed))
    assert tab.marked == ([], [])


def test_a_broken_condition_is_refused(tab):
    with pytest.raises(InputError, match="regular expression"):
        tab.do("set_breakpoint", step="A", at="after", condition="matches (")


def test_a_fix_leaves_a_rule_alone_that_has_changed_since(tab):
    with pytest.raises(InputError, match="has changed since this run"):
        tab.do("fix_rule", step="A", rule=0, was={"equals": "coffee"}, when={"contains": "coffee"})
    assert tab.studio.store.read("plan").text == PLAN


def test_a_run_of_the_api_is_never_given_breakpoints(workspace):
    tab = Tab(workspace, "steps: [{id: A, tool: text, args: x, approve: true}]")
    studio = tab.studio
    studio.show_run(studio.runner.start(studio.document, name="plan", origin="serve"))
    assert tab.do("set_breakpoint", step="A", at="after", condition="").state["breakpoints"] == []


def test_a_damaged_file_of_pins_does_not_keep_the_plan_from_running(marked):
    marked.studio.store.debug_path("plan").write_text('{"pins": [')
    assert marked.start().result == "hot tea"
