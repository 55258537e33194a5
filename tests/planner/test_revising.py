"""`planboard edit`: a model changes a plan as it is told, and nothing else happens."""

import json

import pytest
from click.testing import CliRunner

from planboard.cli import main
from planboard.formats import planfile
from planboard.run.host.runner import Runner
from tests.servers import OpenAIServer, Reply, configure

PLAN = """\
# Ask finance before you touch this
inputs: {amount: 60}
steps:
  - {id: sum, tool: calculator, args: "#amount"}  # in euros
  - {id: pay, name: Pay it, tool: pay, args: "#sum"}
layout: {sum: [0, 0], pay: [400, 0]}
"""
CASES = """\
- {name: Small, inputs: {amount: 20}, pins: {pay: paid}}
- {name: Large, inputs: {amount: 900}, pins: {pay: paid}}
- {name: For real, inputs: {amount: 30}}
"""
TOOL = """\
from pathlib import Path

def pay(amount: float) -> str:
    with Path(__file__).with_name("paid.txt").open("a") as log:
        log.write("x")
    return "paid"
"""
CHANGE = """\
Sure! Amounts over 500 now go to a **person**.

```yaml
steps:
  - id: sum
    route:
      - {when: {gt: 500}, to: review}
      - {to: pay}
  - {id: review, tool: ask, args: "Refund #sum?"}
```

Let me know if you want another limit.
"""


@pytest.fixture
def model(workspace):
    (workspace.plans / "refund.yaml").write_text(PLAN)
    (workspace.plans / "refund.cases.yaml").write_text(CASES)
    (workspace.tools / "pay.py").write_text(TOOL)
    with OpenAIServer() as server:
        configure(workspace.root, server)
        yield server


def command(workspace, name, *arguments):
    given = [name, str(workspace.plans / "refund.yaml"), *arguments, "--json", "-w", str(workspace.root)]
    result = CliRunner().invoke(main, given, catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout.splitlines()[-1])


def text(workspace):
    return (workspace.plans / "refund.yaml").read_text()


def test_a_proposal_names_the_cases_that_it_reroutes_and_calls_nothing(workspace, model):
    model.script(Reply(CHANGE))
    code, told = command(workspace, "edit", "Send refunds over 500 to a person")
    assert (code, told["changes"], told["saved"]) == (0, {"sum": "changed", "review": "added"}, False)
    assert told["cases"] == {
        "rerouted": [{"case": "Large", "gained": ["review"], "lost": ["pay"], "asks": ["review"]}],
        "same": 1,
        "unknown": ["For real"],
    }
    assert "+" in told["diff"] and "```" not in told["explanation"]
    assert (text(workspace), Runner.of(workspace).runs()) == (PLAN, [])
    assert not (workspace.tools / "paid.txt").exists()


def test_the_last_batch_answers_the_calls_that_would_be_the_same(workspace, model):
    command(workspace, "test")
    model.script(Reply(CHANGE))
    assert command(workspace, "edit", "Send refunds over 500 to a person")[1]["cases"]["unknown"] == []
    assert (workspace.tools / "paid.txt").read_text() == "x"


def test_problems_go_back_to_the_model_and_the_saved_plan_keeps_comments_and_layout(workspace, model):
    unquoted = "```yaml\nsteps:\n  - id: review\n    tool: ask\n    args: Refund #sum?\n```"
    model.script(Reply(unquoted), Reply(CHANGE.replace("to: review", "to: reviewer")), Reply(CHANGE))
    assert command(workspace, "edit", "Send refunds over 500 to a person", "--write")[1]["saved"]
    assert "reviewer" in model.requests[-1].json["messages"][-1]["content"]
    assert "# Ask finance" in text(workspace) and "# in euros" in text(workspace)
    document = planfile.read(text(workspace)).document
    assert [step["id"] for step in document["steps"]] == ["sum", "review", "pay"]
    assert document["layout"] == {"sum": [0, 0], "pay": [400, 0]}


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply("It pays whatever the amount is."), 0),
        (Reply(CHANGE.replace("to: pay", "to: nowhere")), 1),
        (Reply("```yaml\nremove: [sum]\n```"), 2),
        (Reply(CHANGE[:150], finish="length"), 2),
        (Reply(CHANGE + CHANGE.replace("500", "50")), 2),
    ],
    ids=["no change", "an error", "a reference is left", "cut off", "two changes"],
)
def test_nothing_is_saved_unless_the_change_is_sound(workspace, model, reply, code):
    model.script(reply, reply, reply)
    assert command(workspace, "edit", "What does it do?", "--write")[0] == code
    assert text(workspace) == PLAN


def test_the_model_sees_why_the_last_run_failed(workspace, model):
    command(workspace, "run", "-i", "amount=5", "--pin", "sum=five euros")
    model.script(Reply('It is no number.\n\nsteps:\n- {id: pay, tool: pay, args: "#amount"}\n'))
    code, told = command(workspace, "edit", "Why did it fail? Mend it.", "--write")
    assert "pay is failed" in (asked := model.requests[-1].json["messages"][-1]["content"]) and "five euros" in asked
    assert (code, told["explanation"]) == (0, "It is no number.")
    assert planfile.read(text(workspace)).document["steps"][1] == {
        "id": "pay",
        "name": "Pay it",
        "tool": "pay",
        "args": "#amount",
    }
