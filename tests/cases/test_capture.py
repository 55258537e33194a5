import pytest

from planboard import examples
from planboard.cases.capture import case_from_run, save_run_as_case
from planboard.cases.file import CaseFile
from planboard.formats.yaml.tree import load
from planboard.plan.errors import InputError
from tests.servers import OpenAIServer, configure

LOOP = """
inputs: {topic: tea}
steps:
  - {id: E1, tool: llm, args: "#topic", route: [{when: again, to: E1, repeat: 3}, {to: E2}]}
  - {id: E2, tool: http, args: "no address", on_error: END}
result: "#E1"
"""


def test_a_run_becomes_a_case_that_passes_with_no_model(workspace, runner, run_batch):
    with OpenAIServer() as model:
        configure(workspace.root, model)
        model.script("again", "See #E2 and #topic")
        run = runner.wait(runner.start(load(LOOP), {"topic": "007"}))
    workspace.settings_file.write_text("")

    assert save_run_as_case(runner, run.id, "loop") == "007"
    [case] = CaseFile(workspace, "loop").read().cases
    assert case["pins"] == {"E1@1": "again", "E1@2": "See #E2 and #topic"}
    assert list(case["failures"]) == ["E2"]
    assert [each.reasons for each in run_batch(LOOP, [case]).outcomes] == [[]]
    with pytest.raises(InputError, match="already the case"):
        save_run_as_case(runner, run.id, "loop")

    assert case_from_run(runner, run.id, name="Live", pin=False) == {
        "name": "Live",
        "inputs": {"topic": "007"},
        "expect": {"ran": ["E1", "E2"], "failed": ["E2"]},
    }


@pytest.mark.parametrize("approve", [True, False])
def test_a_case_keeps_what_the_person_answered(runner, run_batch, approve):
    plan = load(examples.EXAMPLES["refund-approval"].text)
    run = runner.wait(runner.start(plan))
    with pytest.raises(InputError, match="This one is waiting"):
        case_from_run(runner, run.id)
    runner.send(run.id, {"do": "answer", "wait": runner.waiting(run.id)[0].wait["id"], "approve": approve})
    runner.wait(run.id)
    case = case_from_run(runner, run.id)
    assert case["answers"] == {"E3": approve} and "pins" not in case
    assert run_batch(plan, [case]).tally.passed == 1


def test_a_failed_run_becomes_a_case_that_expects_the_failure(runner, run_batch):
    plan = {"inputs": {"by": 0}, "steps": [{"id": "E1", "tool": "calculator", "args": "1 / #by"}]}
    case = case_from_run(runner, runner.wait(runner.start(plan)).id)
    outcomes = run_batch(plan, [case, case | {"inputs": {"by": 1}}]).outcomes
    assert [each.status for each in outcomes] == ["passed", "failed"]
