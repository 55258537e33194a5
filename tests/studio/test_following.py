"""What belongs to a plan outlasts a rename, a reload and a new server."""

import time

import pytest

from planboard.cases.batches import Batches
from planboard.cases.file import CaseFile
from planboard.cases.model import read_cases
from planboard.studio.exchange import Mailbox
from planboard.studio.planning import is_writing, plan_task
from planboard.studio.state import Studio
from tests.servers import OpenAIServer, configure

PLAN = """\
inputs: {who: Ada}
steps:
  - {id: E1, tool: text, args: "#who"}
  - {id: E2, tool: text, args: two}
"""
CASES = """\
# Kept by hand.
- name: First  # the oldest
  inputs: {who: E1}
  pins: {E1: "#E1"}
  expect: {result: {of: "#E1", contains: E1}, ran: [E1, E2]}
"""


def opened(workspace, name="one"):
    studio = Studio(workspace)
    studio.open_plan(name)
    return studio


@pytest.fixture
def studio(workspace):
    (workspace.plans / "one.yaml").write_text(PLAN)
    CaseFile(workspace, "one").path.write_text(CASES)
    return opened(workspace)


def do(studio, intention, /, seen=None, **fields):
    intentions = [{"seq": 1, "do": intention, "with": fields, "seen": seen}]
    fixed = {"client": "tab", "tick": 1, "selected": [], "is_poll": False, "have": {}, "run": None}
    [reply] = Mailbox(studio).answer({"studio": studio.token, "intentions": intentions, **fixed})["replies"]
    assert "error" not in reply


def test_cases_follow_a_renamed_step_and_input_and_the_undo(studio, workspace):
    file = CaseFile(workspace, "one")
    do(studio, "rename", name="E1", to="greet")
    do(studio, "rename", name="who", to="person")
    assert file.read().cases == [
        {
            "name": "First",
            "inputs": {"person": "E1"},
            "pins": {"greet": "#E1"},
            "expect": {"result": {"of": "#greet", "contains": "E1"}, "ran": ["greet", "E2"]},
        }
    ]
    do(studio, "undo")
    do(studio, "undo")
    assert file.read().text == CASES


def test_batches_follow_a_plan_that_is_renamed_deleted_and_brought_back(studio):
    batch = Batches(studio.runner, "one").start(studio.document, read_cases([{}], studio.document, studio.catalog))
    assert batch.settles(within=120)
    do(studio, "rename_plan", title="", name="other")
    assert [each.tally.passed for each in Batches(studio.runner, "other").all()] == [1]
    assert Batches(studio.runner, "one").all() == []
    deleted = studio.store.delete("other")
    studio.store.create("other")
    assert Batches(studio.runner, "other").all() == []
    assert [each.id for each in Batches(studio.runner, studio.store.bring_back(deleted.id)).all()] == [batch.id]


@pytest.mark.parametrize(("step", "status"), [("E2", "conflict"), ("E1", "saved")])
def test_typing_from_before_a_restart_never_replaces_a_change_on_disk(workspace, step, status):
    (workspace.plans / "one.yaml").write_text(PLAN.replace("two", "pulled"))
    studio = opened(workspace)
    do(studio, "edit", edit={"op": "set_step", "step": step, "key": "args", "value": "typed"}, seen=PLAN)
    assert studio.editor.status == status
    assert "typed" in studio.editor.text
    assert "pulled" in studio.store.read("one").text


def test_the_first_run_counts_the_planner_after_a_reload(workspace):
    with OpenAIServer() as model:
        configure(workspace.root, model)
        model.script("Plan: Add.\n#E1 = calculator[1 + 2]", "3", "3")
        first = Studio(workspace)
        plan_task(first, "What is 1 + 2?")
        while is_writing(first):
            time.sleep(0.01)
            first.refresh()
        studio, counted = opened(workspace, first.editor.name), []
        for _ in range(2):
            do(studio, "run", inputs={}, pace=0)
            counted.append(len(studio.runner.wait(studio.run.id).setup["planning"]))
    assert counted == [1, 0]
