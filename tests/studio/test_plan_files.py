"""What follows a plan that is renamed, and what is said before it is deleted."""

import pytest

from planboard.formats.opening import open_file
from planboard.run.host.runner import Runner
from planboard.store.plans import PlanStore
from planboard.studio.opening import open_address
from planboard.studio.plan_files import callers_notice, rename_plan
from planboard.studio.state import Studio

INNER = "steps:\n  - {id: E1, tool: text, args: paid}\n"
OUTER = """\
# Calls refund in each way.
inputs: {which: refund}
steps:
  - {id: a, tool: plan, args: refund}  # the refund
  - id: b
    tool: Plan
    args: {file: plans/refund.yaml}
  - {id: c, tool: plan, args: ["#which"]}
  - {id: d, tool: text, args: refund}
result: "#a #b #c #d"
"""
CASES = "# Ours\n- name: refund\n  inputs: {which: refund}  # the usual\n"
ASKING = (
    "steps:\n  - {id: a, tool: text, args: go, approve: true}\n  - {id: b, tool: plan, args: refund, depends_on: a}\n"
)


@pytest.fixture
def runner(workspace):
    return Runner.of(workspace)


@pytest.fixture
def store(workspace):
    store = PlanStore(workspace)
    store.create("refund", INNER)
    return store


def start(runner, store, name):
    return runner.start(open_file(store.path(name), runner.toolbox.catalog()).document, {}, name=name)


def test_callers_and_their_cases_change_in_that_name_only(runner, store):
    store.create("outer", OUTER)
    store.cases_path("outer").write_text(CASES)
    store.create("broken", "steps: [plan")
    assert rename_plan(runner, store, "refund", "pay back") == "pay back"
    expected = OUTER.replace("refund}  #", "pay back}  #").replace("plans/refund", "plans/pay back")
    assert store.read("outer").text == expected.replace("which: refund", "which: pay back")
    assert store.cases_path("outer").read_text() == CASES.replace("which: refund", "which: pay back")
    assert store.versions("outer")[-1].text == OUTER
    store.create("refund", INNER.replace("paid", "another"))
    assert runner.wait(start(runner, store, "outer")).result == "paid paid paid refund"


def test_a_name_that_looks_like_a_reference_stays_a_name(runner, store):
    store.create("outer", OUTER)
    rename_plan(runner, store, "refund", "no #d")
    rename_plan(runner, store, "no #d", "last")
    assert "no #" not in store.read("outer").text
    assert runner.wait(start(runner, store, "outer")).result == "paid paid paid refund"


def test_runs_waits_and_addresses_follow_and_a_waiting_caller_goes_on(workspace, runner, store):
    store.create("asking", ASKING)
    run = runner.wait(start(runner, store, "asking"))
    for old, new in (("asking", "checked"), ("refund", "pay"), ("pay", "pay back")):
        rename_plan(runner, store, old, new)
    [wait] = runner.waiting()
    assert (wait.plan, runner.runs(name="asking")) == ("checked", [])
    runner.send(run.id, {"do": "answer", "wait": wait.wait["id"], "approve": True})
    assert runner.wait(run.id).result == "paid"
    assert [(each.run, each.name) for each in runner.runs(search="checked")] == [(run.id, "checked")]
    open_address(studio := Studio(workspace), {"plan": "asking"})
    assert studio.name == "checked"


def test_a_run_under_way_ends_under_the_new_name(runner, store):
    store.create("slow", "steps:\n  - {id: a, tool: wait, args: 600}\n")
    run_id = start(runner, store, "slow")
    assert not runner.settles(run_id, 0.2)
    rename_plan(runner, store, "slow", "slower")
    runner.send(run_id, {"do": "stop"})
    runner.wait(run_id)
    assert runner.summary(run_id).name == "slower"


def test_a_former_name_does_not_stand_in_for_a_deleted_plan(runner, store):
    rename_plan(runner, store, "refund", "pay")
    store.delete(store.create("refund").name)
    assert store.inner_path("refund") is None


def test_deleting_names_the_callers(runner, store):
    catalog = runner.toolbox.catalog()
    assert callers_notice(store, catalog, "refund") is None
    store.create("outer", OUTER)
    store.create("asking", ASKING)
    assert 'is called by "asking", "outer"' in callers_notice(store, catalog, "refund")
