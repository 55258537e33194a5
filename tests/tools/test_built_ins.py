import pytest

from planboard.plan.read import read_plan
from planboard.tools.context import Suspended
from planboard.tools.loop import submit
from planboard.tools.services import sandbox


def test_each_built_in_describes_itself(toolbox):
    for tool in toolbox.catalog():
        assert tool.description
        assert all(parameter.description for parameter in tool.parameters)


def test_text_and_wait_keep_their_value(call, failure):
    assert call("text", value=None) is None
    assert call("wait", seconds="0", value={"a": [1]}) == {"a": [1]}
    assert "greater than or equal to 0" in failure("wait", seconds=-1)
    assert 'Did you mean "wait"?' in failure("wiat")


def test_ask_and_plan_go_through_the_run(toolbox, context, call, failure):
    assert "running plan" in failure("ask", question="Well?")

    async def run_plan(file, inputs):
        return [file, inputs]

    def suspend(*_):
        raise Suspended

    async def suspended():
        with pytest.raises(Suspended):
            await toolbox.call("ask", {"question": "Well?"}, context)

    context.run_plan, context.ask = run_plan, lambda question, choices: choices[1]
    assert call("plan", file="inner", context="x", inputs=1) == ["inner", {"context": "x", "inputs": 1}]
    assert call("ask", question="Well?", choices="yes, no") == "no"
    context.ask = suspend
    submit(suspended()).result()


def test_python_gives_its_last_expression(call, toolbox, capfd):
    assert call("python", code="import json\nprint(1)\n(json.loads(a), {b})", a="[1]", b=2) == [[1], [2]]
    assert call("python", code="lambda b, a: a - b", a=3, b=1) == 2
    assert submit(toolbox.test_python("lambda text: 'a' in text", "cat")).result() is True
    assert submit(toolbox.test_python(" len(value) > 3", "cat")).result() is False
    assert capfd.readouterr().out == ""


def test_the_sandbox_has_no_files_and_limited_time_and_memory(failure, call, workspace, monkeypatch):
    assert "raised" in failure("python", code="open(file).read()", file=str(workspace.settings_file))
    assert "256 MB" in failure("python", code="'a' * 10**9")
    assert "ZeroDivisionError on line 2" in failure("python", code="a = 0\n1 / a")
    with monkeypatch.context() as patch:
        patch.setattr(sandbox, "SECONDS", 0.2)
        assert "more than 0.2 s" in failure("python", code="while True: pass")
    assert call("python", code="1") == 1


def test_missing_setup_names_each_thing_once(toolbox, workspace):
    steps = [
        {"id": "a", "tool": "Google", "args": "x"},
        {"id": "b", "tool": "text", "args": "x", "accept": "It is kind"},
        {"id": "c", "tool": "llm", "args": {"prompt": "x", "model": "fast"}},
    ]
    plan, _ = read_plan({"steps": steps})
    search, model = toolbox.missing_setup(plan)
    assert "TAVILY_API_KEY" in search and "No model" in model
    workspace.settings_file.write_text('[models.fast]\nmodel = "m"\nbase_url = "http://127.0.0.1:1"')
    workspace.env_file.write_text("TAVILY_API_KEY=tvly-12345678")
    assert toolbox.missing_setup(plan) == []
