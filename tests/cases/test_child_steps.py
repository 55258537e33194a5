"""`outer/inner` names a child wherever a case names a step."""

import pytest

from planboard.cases.capture import case_from_run
from planboard.cases.columns import Columns
from planboard.cases.file import CaseFile
from planboard.cases.model import read_cases
from planboard.cases.renaming import follow_renames
from planboard.formats.yaml.tree import load
from planboard.plan.read import read_plan
from planboard.run.host.inner_plans import InnerPlans
from tests.run.support import Bench
from tests.servers import OpenAIServer, configure

INNER = """
inputs: {sum: null}
steps:
  - {id: look, tool: text, args: "#sum", on_error: END, route: [{when: {gt: 100}, to: pay}, {to: waive}]}
  - {id: pay, tool: text, args: "#look", approve: true}
  - {id: waive, tool: text, args: waived}
"""
OUTER = """
inputs: {sums: [5, 900], go: 1}
steps:
  - {id: gate, tool: text, args: "#go", route: [{when: 1, to: each}, {to: END}]}
  - {id: each, tool: plan, for_each: "#sums", args: {file: inner, sum: "#item"}}
"""


@pytest.fixture
def bench(workspace):
    (workspace.plans / "inner.yaml").write_text(INNER)
    return Bench(workspace)


def test_children_are_pinned_answered_and_expected(bench, run_batch):
    cases = """
    - {answers: {each/pay: true}, expect: {ran: [each/pay, each.0/waive], skipped: [each.0/pay]}}
    - {pins: {each.1/look: 7}, expect: {skipped: each/pay, result: {equals: [waived, waived]}}}
    - {failures: {each/look: down}, expect: {failed: each/look, error: {contains: no result}}}
    - {inputs: {go: 0}, expect: {skipped: each/pay}}
    - {answers: {pay: true}, expect: {ran: each.0/pay, skipped: each/pay, failed: each/waive}}
    - {pins: {each: []}, expect: {ran: each/pay}}
    """
    outcomes = run_batch(OUTER, cases).outcomes
    assert [each.reasons for each in outcomes] == [
        *([[]] * 4),
        [
            "each.0/pay should run, but was skipped.",
            "each/pay should be skipped, but ran.",
            "each/waive should fail, but was skipped.",
        ],
        ["each/pay should run, but was not reached."],
    ]
    assert outcomes[1].pinned == ["each/look"]


@pytest.mark.parametrize("case", ["pins: {%s: 1}", "failures: {%s: x}", "answers: {%s: true}", "expect: {skipped: %s}"])
def test_a_name_that_fits_no_child_is_an_error(bench, run_batch, case):
    names = ["each/payy", "gate/pay", "eachh/pay"]
    cases = [load(case % name) for name in names]
    toolbox = bench.runner.toolbox
    said = [
        each.obstacles[0] for each in read_cases(cases, load(OUTER), toolbox.catalog(), InnerPlans(toolbox).plan_of)
    ]
    assert said[0].endswith('names "each/payy". In each: The plan has no step "payy". Did you mean "pay"?')
    assert "gate has no steps of its own" in said[1] and 'Did you mean "each"?' in said[2]

    chosen_as_it_runs = OUTER.replace("file: inner", 'file: "#file"').replace("go: 1", "go: 1, file: inner")
    (reason,) = run_batch(chosen_as_it_runs, cases[:1]).outcomes[0].reasons
    assert reason.endswith('names "each/payy", but each has no step "payy". Did you mean "pay"?')


def test_a_case_keeps_what_was_pinned_typed_and_answered_in_children(bench, run_batch):
    run = bench.run(OUTER, {"sums": [5, 900, 300, 1]}, pins={"each.3/look": 2})
    run = bench.answer(bench.answer(run, "each.1/pay", approve=True, args={"value": 90}), "each.2/pay", approve=True)
    run = bench.fork(run, outputs={"each.0/waive": "typed"})
    assert run.result == ["typed", 90, 300, "waived"]
    case = case_from_run(bench.runner, run.id)
    assert case["pins"] == {"each.0/waive": "typed", "each.1/pay": 90, "each.3/look": 2}
    assert case["answers"] == {"each.2/pay": True}
    assert set(case["expect"]["ran"]) == {"gate", "each", "each/look", "each/pay", "each/waive"}
    assert run_batch(OUTER, [case]).outcomes[0].reasons == []


def test_what_a_model_gave_a_child_is_pinned_in_each_lap(bench, workspace, run_batch):
    inner = "steps: [{id: say, tool: llm, args: Hi}, {id: loud, tool: text, args: '#say!'}]"
    (workspace.plans / "talk.yaml").write_text(inner)
    plan = "steps: [{id: a, tool: plan, args: talk, route: [{to: a, repeat: 1}, {to: END}]}]"
    with OpenAIServer() as model:
        configure(workspace.root, model)
        model.script("one", "two")
        run = bench.run(plan)
    workspace.settings_file.write_text("")
    case = case_from_run(bench.runner, run.id)
    assert case["pins"] == {"a@1/say@1": "one", "a@2/say@1": "two"}
    assert run_batch(plan, [case]).outcomes[0].reasons == []
    assert "result" not in case_from_run(bench.runner, run.id, pin=False)["expect"]


def test_cases_follow_a_renamed_parent_and_a_renamed_child(bench, workspace):
    (workspace.plans / "outer.yaml").write_text(OUTER + "  - {id: other, tool: plan, args: elsewhere}\n")
    file, catalog = CaseFile(workspace, "outer"), bench.runner.toolbox.catalog()
    file.add(load("[{pins: {each@2.1/pay: 1, other/pay: 2}, answers: {each/pay: true}, expect: {ran: [each/pay@1]}}]"))
    follow_renames(workspace, catalog, "inner", {"pay": "send"}, ["sum", "look", "send", "waive"])
    follow_renames(workspace, catalog, "outer", {"each": "all"}, ["sums", "go", "gate", "all", "other"])
    assert file.read().cases == load(
        "[{pins: {all@2.1/send: 1, other/pay: 2}, answers: {all/send: true}, expect: {ran: [all/send@1]}}]"
    )


def test_a_table_has_columns_for_children(bench):
    columns = Columns(read_plan(load(OUTER))[0], InnerPlans(bench.runner.toolbox).plan_of)
    assert columns.put(columns.named("Approval of each/pay"), {}, "yes") == {"answers": {"each/pay": True}}
    assert columns.steps_in("gate, each.0/waive") == ["gate", "each.0/waive"]
    assert columns.step_named("each/payy") is None
