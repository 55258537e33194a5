import json
import re
from pathlib import Path

import pytest

from planboard.plan.edits import apply_edit


def test_llmcompiler_runs_without_a_task(run):
    assert run('1. add(2, 3)\n2. math("$1 * ${1}", ["$1"])\nThought: Done.\n3. join()<END_OF_PLAN>').result == 25
    assert run("1. add(a=1, b=1)\n2. add($1, 1)\n3. today()\n4. join()").result == [3, "Monday"]


@pytest.mark.parametrize("copied", ["\x1b[1;32m{}\x1b[0m", "\u00a0\u00a0{}", "\u3000{}"])
@pytest.mark.parametrize("text", ["Task: Why?\nPlan: Ask.\n#E1 = llm[a]", 'Question: Why?\n1. llm("a")\n2. join()'])
def test_lines_copied_from_a_terminal_or_a_web_page_read_the_same(opened, text, copied):
    assert opened("\n".join(map(copied.format, text.split("\n")))).document == opened(text).document


def test_join_is_the_solver_when_there_is_a_task(opened, calls):
    text = "Question: Who is older?\nThought: Look.\n1. search(Ada Lovelace)\n2. search('Babbage (1791)')\n3. join()"
    assert calls(text) == [
        ("E1", "search", "Ada Lovelace"),
        ("E2", "search", "Babbage (1791)"),
        ("E3", "solve", ["#task"]),
    ]
    assert opened(text).document["inputs"] == {"task": "Who is older?"}
    assert opened(text).document["steps"][0]["description"] == "Look."
    assert opened(text).problems == []


def test_a_numbered_list_in_the_prose_is_no_step(run):
    assert run("I will:\n1. Add\n2. Answer\n\n1. add(1, 2)\n2. join()").result == 3


def test_money_is_no_reference(run):
    assert (
        run('1. text("a")\n2. text("$1x costs $1.50, $1,000 or $20: $1.")').result
        == "ax costs $1.50, $1,000 or $20: a."
    )


def test_a_result_that_does_not_exist_is_named(errors, opened):
    assert [each[1:] for each in errors('1. today()\n2. text("$7")')] == [("E2", 2)]
    assert [each.code for each in opened('1. math("$2 + 1")\n2. math("3")').problems] == ["not-a-reference"]


def test_unfinished_llmcompiler_steps(errors):
    text = '1. search("a"\n2. Compare them\n3. search("b'
    assert errors(text) == [("no-call", "E2", 2), ("cut-off", "E3", 3)]


def test_a_sum_in_words_can_be_handed_to_the_model(opened, catalog):
    plan = opened('1. search("Everest")\n2. math("half of its height?", ["$1"])')
    [problem] = plan.problems
    step = apply_edit(plan.document, problem.fix.edit, catalog)["steps"][1]
    assert (step["tool"], step["args"]) == ("llm", "half of its height?\n\n#E1\n\nReply with the number alone.")


def entry(number, tool, given):
    return {"plan": f"Step {number}", "evidence": {"placeholder": f"#E{number}", "tool": tool, "tool_input": given}}


LIST = [entry(1, "today", {}), entry(2, "weather", {"city": "#E1"}), entry(3, "text", "[#E2]")]


@pytest.mark.parametrize(
    "text",
    [json.dumps(LIST, indent=2), f"Plan:\n```json\n{json.dumps(LIST)}\n```", repr(LIST), json.dumps({"steps": LIST})],
)
def test_a_json_list_runs(text, run, calls):
    assert run(text).result == "[Monday: sun for 1]"
    assert calls(text, "Why?")[-1] == ("solve", "solve", "#task")


def test_unfinished_entries_of_a_json_list(errors):
    text = "[" + ",\n".join(map(json.dumps, [LIST[0], {"plan": "Think", "evidence": None}, LIST[2]]))[:-9]
    assert errors(text) == [("no-call", "E2", 2), ("syntax", "E3", 3)]


def test_the_manual_s_examples_pass_the_check(opened):
    manual = (Path(__file__).parents[2] / "docs/dialects.md").read_text("utf-8")
    plans = [opened(text) for text in re.findall(r"^```\w+\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)]
    assert [(plan.dialect, plan.problems) for plan in plans] == [
        (dialect, []) for dialect in ("rewoo", "routed", "llmcompiler", "json-list")
    ]
