"""Plans as people write them, from the file to the result."""

import json
import unicodedata

import pytest


def routed(context, *steps):
    return json.dumps({"context": context, "steps": steps}, ensure_ascii=False)


def test_item_and_error_are_names_until_the_plan_gives_them_another_meaning(cli, file):
    plan = "inputs: {item: null, error: 404}\nsteps:\n  - {id: a, tool: text, args: '#item: #error', %s}\n"
    assert cli("run", file(plan % "on_error: END"), "-i", "item=pen").stdout == "pen: 404\n"
    for key, value in (("for_each", "'#error'"), ("on_error", "b}\n  - {id: b, tool: text, args: x")):
        [problem] = cli("check", file(plan % f"{key}: {value}"), "--json").json["problems"][:1]
        assert problem["code"] == "bad-name" and f"uses {key}" in problem["message"]
    assert cli("check", file("steps: [{id: item, tool: text, args: x}]")).exit_code == 2


def test_a_context_key_named_item_keeps_its_name(cli, file):
    plan = routed({"item": "pen"}, {"id": 1, "tool": "text", "args": ["item"]})
    assert cli("run", file(plan), "-i", "item=ink").stdout == "ink\n"


@pytest.mark.parametrize("when", ["{equals: José}", "{contains: SÉ}"])
def test_an_accent_routes_however_it_is_stored(cli, file, when):
    plan = f"""
inputs: {{name: null}}
steps:
  - {{id: a, tool: text, args: "#name", route: [{{when: {when}, to: b}}, {{to: END}}]}}
  - {{id: b, tool: text, args: known}}
"""
    assert cli("run", file(plan), "-i", unicodedata.normalize("NFD", "name=José")).stdout == "known\n"


@pytest.mark.parametrize(("retries", "code"), [(1.0, 0), (1.5, 2), (True, 2)])
def test_a_count_may_have_a_decimal_point(cli, file, retries, code):
    plan = {"steps": [{"id": "a", "tool": "text", "args": "x", "retries": retries}]}
    assert cli("run", file(json.dumps(plan))).exit_code == code


def test_a_lambda_uses_modules_without_an_import(cli, file):
    step = {
        "id": 1,
        "tool": "lambda s: json.loads(s)['code']",
        "args": ["reply"],
        "accept": r"lambda out: re.fullmatch(r'\d+', out)",
    }
    plan = file(routed({"reply": '{"code": "42"}'}, step))
    assert cli("run", plan).stdout == "42\n"
    assert "turned down" in cli("run", plan, "-i", 'reply={"code": "x"}', "--json").json["error"]
    assert cli("run", file("steps: [{id: a, tool: python, args: {code: json + 1, json: 2}}]")).stdout == "3\n"


@pytest.mark.parametrize("back", [{"again": 1}, {"again": 1, "once more": 1}])
def test_a_route_back_is_not_said_to_lack_the_fallback_that_it_has(cli, file, back):
    plan = routed({}, {"id": 1, "tool": "text", "args": "done", "route": {**back, "*": "END"}})
    assert [each["code"] for each in cli("check", file(plan), "--json").json["problems"]] == ["loop-without-result"]


def test_a_tool_in_a_broken_file_is_not_just_called_unknown(cli, file, workspace):
    (workspace.tools / "mine.py").write_text("import not_installed\n\ndef shout(text):\n    return text.upper()\n")
    refused = cli("run", file("steps: [{id: a, tool: shout, args: x}]"))
    assert refused.exit_code == 2
    assert "mine.py" in refused.stderr and "not_installed" in refused.stderr


def test_task_reaches_a_plan_file_or_is_said_to_be_unused(cli, file):
    plan = "inputs: {task: old}\nsteps: [{id: a, tool: text, args: '#task'}]"
    assert cli("run", file(plan), "--task", "new").stdout == "new\n"
    assert "--task is not used" in cli("run", file(plan.replace("task", "topic")), "--task", "new").stderr


def test_a_routed_loop_that_reads_before_it_saves_is_not_started_from_its_end(cli, file):
    steps = (
        {"id": 1, "tool": "lambda note: 'draft' + note", "args": ["note"], "save_as": "draft", "route": {"*": 2}},
        {"id": 2, "tool": "lambda d: d if '!' in d else '!'", "args": ["draft"], "save_as": "note", "route": {"!": 1}},
    )
    for context in ({}, {"note": None}):
        failed = cli("run", file(routed(context, *steps)), "--json")  # in the first lap, the previous one gives null
        run = json.loads(failed.stdout)
        assert failed.exit_code == 1 and "NoneType" in run["error"]
        assert [step["status"] for step in run["steps"]] == ["failed", "blocked"]
    assert cli("run", file(routed({"note": ""}, *steps))).stdout == "draft!\n"


def test_steps_with_no_tool_fill_empty_slots_side_by_side(cli, file):
    plan = routed(
        {"topic": "tea", "pros": "", "cons": []},
        {"id": 1, "name": "List the pros", "save_as": "pros"},
        {"id": 2, "name": "List the cons", "save_as": "cons"},
        {"id": 3, "name": "Weigh them", "depends_on": [1, 2]},
    )
    checked = cli("check", file(plan), "--json").json
    assert checked["problems"] == []
    assert ["#cons" in step["args"] for step in checked["plan"]["steps"]] == [False, True, True]
