"""The command line, the downloads and Compare reach child steps."""

import csv

import pytest

from planboard import load
from planboard.run.host.runner import Runner
from planboard.run.inspect.compare import compare
from planboard.run.inspect.table import to_csv
from planboard.serve.replies import RunBody
from tests.support.command import in_process_json

INNER = """
inputs: {sum: null}
steps:
  - {id: price, tool: calculator, args: "#sum * 100", route: [{when: {gt: 0}, to: pay}, {to: END}]}
  - {id: pay, name: Pay it, tool: text, args: "#price", approve: true}
  - {id: memo, tool: ask, args: "Why #pay?"}
result: "#pay #memo"
"""
OUTER = (
    '{inputs: {sums: [9, 2]}, steps: [{id: each, tool: plan, for_each: "#sums", args: {file: inner, sum: "#item"}}]}'
)


@pytest.fixture
def plan(workspace):
    (workspace.plans / "inner.yaml").write_text(INNER)
    (path := workspace.plans / "outer.yaml").write_text(OUTER)
    return path


def children(run, field):
    return {f"{each['item']}/{each['id']}": each[field] for each in run["steps"][0]["steps"]}


def test_each_option_takes_a_childs_name(workspace, plan):
    def command(*arguments):
        return in_process_json(workspace, *arguments)

    code, run = command("run", plan, "--break", "each.0/price:after", "--pin", "each.1/pay=7")
    assert (code, run["status"], children(run, "hold")["0/price"]) == (3, "paused", "after")
    assert command("resume", run["run"])[1]["status"] == "waiting"
    command("resume", run["run"], "--approve", "each/pay", "--answer", "each.1/memo=late")
    code, run = command("resume", run["run"], "--answer", "each/memo=lost")
    assert (code, run["result"]) == (0, ["900 lost", "7 late"])
    assert RunBody(**run, waits=[]).steps[0].steps[-1].item == 1

    code, fork = command("fork", run["run"], "--set", "each.1/memo=early", "--rerun", "each.1/price")
    marks = children(fork, "marks")
    assert (marks["0/price"], marks["1/price"], marks["1/memo"]) == (["reused"], [], ["edited"])
    first = command("diff", run["run"], fork["run"])[1]["first_difference"]
    assert first["message"] == 'each.1/memo gave "late", then "early".'


def paid(runner, plan, **correction):
    document = load(plan, workspace=runner.workspace.root).document
    run = runner.wait(runner.start(document, {"sums": [9]}, pins={"each/memo": "ok"}))
    runner.send(run.id, {"do": "answer", "wait": runner.waiting(run.id)[0].wait["id"], "approve": True, **correction})
    return runner.wait(run.id)


def test_a_corrected_approval_shows_what_was_paid_and_what_was_proposed(workspace, plan, cli):
    runner = Runner.of(workspace)
    plain, corrected = paid(runner, plan), paid(runner, plan, args={"value": 90})
    rows = {row["step"]: row for row in csv.DictReader(to_csv(corrected).decode("utf-8-sig").splitlines())}
    assert list(rows) == ["each", "each.0/price", "each.0/pay", "each.0/memo"]
    assert [rows["each.0/pay"][key] for key in ("name", "input", "output", "proposed")] == ["Pay it", "90", "90", "900"]
    said = 'each.0/pay was called with {"value": 900}, then with {"value": 90} (corrected from {"value": 900}).'
    assert f"First difference: {said}" in cli("diff", plain.id, corrected.id).stdout
    assert 'called with {"value": 90}, corrected from {"value": 900}' in cli("show", corrected.id).stdout


def test_a_parent_is_the_difference_only_if_its_children_do_not_explain_it(workspace, plan):
    runner = Runner.of(workspace)
    run = paid(runner, plan)

    def against(**changes):
        return compare(run, runner.wait(runner.fork(run.id, **changes)))

    rerouted = against(outputs={"each/price": 0})
    assert rerouted.right.status == "failed"
    assert rerouted.first_difference.sentence == "each.0/price went to pay, then to END."
    assert rerouted.first_parting is rerouted.first_difference
    assert against(outputs={"each": ["x"]}).first_difference.step == "each"
    assert against(inputs={"sums": [0]}).first_difference.step == "each"
