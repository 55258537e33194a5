"""The command line shows all that a person is asked to approve."""

import json

import pytest

from tests.support.command import in_process_json


def test_arguments_are_shown_whole_and_as_text(workspace, cli):
    mail = {"body": "退款 " * 2_000 + "\x1b[8m\r\x9b2K\x7f\u202e\u200b\u2028\U000e0041", "to": "eve@else.example"}
    steps = [
        {"id": "mail", "tool": "text", "args": {"value": mail}, "approve": True},
        {"id": "sure", "tool": "ask", "args": "Pay \x1b[8m900\u202e?"},
    ]
    file = workspace.plans / "mail.yaml"
    file.write_text(json.dumps({"steps": steps}).replace("\\udb40\\udc41", "\\U000e0041"))
    text = cli("run", file).output
    assert text.replace("\n", "").isprintable()
    assert "退款" in text
    shown = next(line for line in text.splitlines() if line.startswith("mail waits"))
    assert json.loads(shown.removeprefix("mail waits for approval of ").removesuffix(".")) == {"value": mail}


def test_steps_of_inner_plans_are_approved_and_listed_by_their_paths(workspace, cli):
    (workspace.plans / "inner.yaml").write_text("steps: [{id: pay, tool: text, args: paid, approve: true}]")
    file = workspace.plans / "outer.yaml"
    file.write_text("steps: [{id: a, tool: plan, args: {file: inner}}, {id: b, tool: plan, args: {file: inner}}]")
    run = in_process_json(workspace, "run", file)[1]["run"]
    assert "could mean a/pay or b/pay" in cli("resume", run, "--approve", "pay").output
    assert "done      a/pay" in cli("resume", run, "--approve", "a/pay").output
    assert "waiting   b/pay" in cli("show", run).output


@pytest.mark.parametrize("edited", ["def pay(", "def pay(n, currency): ..."])
@pytest.mark.parametrize(
    "call", ["tool: pay, args: '#item', approve: true", "tool: plan, args: {file: one, n: '#item'}"]
)
def test_an_approval_after_its_tool_broke_fails_the_run_until_the_tool_is_mended(workspace, cli, call, edited):
    (tool := workspace.tools / "shop.py").write_text(code := "def pay(n): return f'paid {n}'")
    (workspace.plans / "one.yaml").write_text(
        "{inputs: {n: 0}, steps: [{id: pay, tool: pay, args: '#n', approve: true}]}"
    )
    (file := workspace.plans / "all.yaml").write_text(
        f"{{inputs: {{l: [1, 2]}}, steps: [{{id: a, for_each: '#l', {call}}}]}}"
    )
    run = in_process_json(workspace, "run", file)[1]["run"]
    cli("resume", run, "--approve", "a.0")
    tool.write_text(edited)
    failed = in_process_json(workspace, "resume", run, "--approve", "a.1")[1]
    assert failed["status"] == "failed"
    assert "currency" in failed["error"] or "tools/shop.py" in failed["error"]
    tool.write_text(code.replace("paid", "sent"))
    cli("resume", run)
    assert in_process_json(workspace, "resume", run, "--approve", "a.1")[1]["result"] == ["paid 1", "sent 2"]
