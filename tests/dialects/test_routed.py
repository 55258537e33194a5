import json

import pytest

from planboard.formats import planfile
from planboard.plan.check import check

LETTER_CASE = {
    "plan_id": "demo",
    "context": {"original": "LangGraph"},
    "steps": [
        {"id": "T1", "tool": "detect_upper", "args": ["original"], "save_as": "meta", "route": {"*": "T1D"}},
        {"id": "T1D", "tool": "majority_check", "args": ["meta", "original"], "route": {"进入第二步": "T2"}},
        {"id": "T2", "tool": "compare_and_pick", "args": ["meta"], "route": {"*": "END"}},
    ],
}
AS_PYTHON = """\
import uuid

def helper(x):
    return {"x": x}

plan: dict = {
    'plan_id': f"plan-{uuid.uuid4().hex[:8]}",  # any, really
    "context": {"original": input("Text, please: "), "meta": None},
    "steps": [
        {
            "id": 1,
            "name": "Sort " "the letters",
            "dependes_on": [],
            "tool": detect_upper,
            "args": ("original",),
            "accept": lambda out: out.startswith("UP=") and len(out.split("|", 3)) // 2 == 2,
            "save_as": "meta",
        },
        {
            "id": 2,
            "dependes_on": [1],
            "tool": lambda meta, text: (  # a comment, inside
                text.lower() if 2 * int(meta.split("|")[2][3:]) < len(text) else "进入第二步"
            ),
            "args": ["meta", "original"],
            "accept": "lambda out: isinstance(out, str)",
            "route": {"进入第二步": 3, "*": END},
        },
        {"id": "3", "dependes_on": ["2"], "tool": tools.compare_and_pick, "args": [meta], "accept": is_short},
    ],
}
print(run(plan))
"""
FORMS = {
    "json": json.dumps(LETTER_CASE, indent=2),
    "commented": json.dumps(LETTER_CASE, indent=2)
    .replace('"demo",', '"demo", // c\n/* "d" */')
    .replace('"T2"\n', '"T2", // x\n'),
    "chat": f"Here is the plan: \n```json\n{json.dumps(LETTER_CASE, ensure_ascii=False)}\n```\nEnjoy {{it}}!",
    "in a string": f'plan = json.loads("""{json.dumps(LETTER_CASE)}""")',
    "wrapped": json.dumps({"plan": LETTER_CASE}),
    "python": AS_PYTHON,
}


def routed(*steps, **context):
    return json.dumps({"context": context, "steps": steps}, indent=1)


def text_step(step_id, value="x", **more):
    return {"id": step_id, "tool": "text", "args": {"value": value}, **more}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_letter_case_runs(text, run, opened):
    assert opened(text).problems == []
    words = {"LangGraph": "langgraph", "LANGgRAPH": "LANGRAPH", "AAaa": "aa", "AA11": "AA"}
    assert {word: run(text, original=word).result for word in words} == words


def test_code_is_parsed_and_never_run(opened, tmp_path):
    marker = tmp_path / "ran"
    code = f"open({str(marker)!r}, 'w')"
    plan = opened(f'{{"plan_id": {code}, "context": {{"a": [1, {code}], "b": -2.5}}, "steps": []}}')
    assert plan.document["inputs"] == {"a": None, "b": -2.5}
    assert not marker.exists()


@pytest.mark.parametrize(
    "start",
    [
        '{"plan_id": <an id>, "context": {"a": 1}, "steps": ',
        '{"plan_id": 2024-01-01T10:00 first try, "context": {"a": 1}, "steps": ',
        'known = {"a": 1}\nplan = {"plan_id": 1 if new else 2, "context": known, "steps": ',
        'Plan(context={"a": 1}, steps=',
    ],
)
def test_the_context_is_found(start, run):
    assert run(start + '[{"id": 1, "tool": "add", "args": ["a", "a"]}]}').result == 2


def test_an_argument_that_names_nothing_is_text_with_a_warning(opened, run):
    text = '{"context": {"town": "Oslo"},\n"steps": [{"id": 1, "tool": "weather", "args": [\n"twon", 2]}]}'
    [warning] = opened(text).problems
    assert (warning.severity, warning.step, warning.line) == ("warning", "T1", 3)
    assert 'Did you mean "town"?' in warning.message
    assert run(text).result == "twon: sun for 2"


def test_code_as_an_argument_is_refused(errors):
    assert [each[1] for each in errors('[{"id": 1, "tool": "text", "args": [read(path)]}]')] == ["T1"]


def test_a_step_with_no_tool_asks_the_model(opened):
    plan = opened(
        routed(
            {"id": 1, "name": "List facts on #topic", "output": "three facts"},
            {"id": 2, "name": "Sum up #{x}", "dependes_on": [1], "output": "one line", "accept": "It is one line"},
            topic="tea",
        )
    )
    assert plan.problems == []
    second = plan.document["steps"][1]
    assert (second["tool"], second["depends_on"]) == ("llm", ["T1"])
    assert second["args"] == "Sum up ##{x}\n\ntopic: #topic\n\nResult of T1: #T1\n\nReply with: one line"


def test_a_model_step_after_two_branches_reads_the_one_that_ran(opened, dialect_runner):
    text = routed(
        {"id": 4, "name": "Start", "route": {"x": 2, "*": 3}},
        {"id": 1, "name": "Sum up"},
        text_step(2, "two", route=1),
        text_step(3, "three", route=1),
    )
    run = dialect_runner.wait(dialect_runner.start(opened(text).document, {}, pins={"T4": "x", "T1": "done"}))
    assert run.result == "done"
    assert opened(text).document["steps"][1]["args"] == "Sum up\n\nResult of T2: #T2\nResult of T3: #T3"


def counting(route, stop):
    count = {"id": 1, "tool": "lambda n: n + 1", "args": ["n"], "save_as": "n", "route": {"*": 2}}
    decide = {"id": 2, "tool": f"lambda n: 'again' if n < {stop} else 'enough'", "args": ["n"], "route": route}
    return routed(count, decide, n=0)


@pytest.mark.parametrize("route", [{"again": 1}, {"again": 1, "*": "END"}, {"enough": "END", "*": 1}])
def test_a_route_back_repeats_25_times_and_then_fails(route, run):
    assert run(counting(route, 26)).result == "enough"
    failed = run(counting(route, 27))
    assert (failed.status, failed.latest["T2"]["status"], failed.latest["T2"]["lap"]) == ("failed", "failed", 26)


def test_a_route_to_a_step_listed_earlier_is_no_route_back(run):
    text = routed(text_step("a", route="c"), text_step("b", "last"), text_step("c", route={"x": "b", "y": "a"}))
    assert run(text).result == "last"


@pytest.mark.parametrize("key", ["True", '"True"', '"true"'])
def test_a_route_on_a_truth_value(key, run):
    text = f'[{{"id": 1, "tool": lambda: 2 > 1, "route": {{{key}: 2}}}}, {{"id": 2, "tool": lambda: "yes"}}]'
    assert run(text).result == "yes"


def test_a_step_that_no_route_reaches_is_refused_even_after_saving(opened, errors, catalog):
    text = "[\n" + ",\n".join(map(json.dumps, [text_step(1, route=3), text_step(2), text_step(3)])) + "]"
    assert errors(text) == [("unreached", "T2", 3)]
    saved = planfile.read(planfile.write(opened(text).document)).document
    assert [each.step for each in check(saved, catalog) if each.severity == "error"] == ["T2"]
    assert errors(text.replace('"id": 3', '"id": 3, "depends_on": [1]')) == []


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ('{"id": 2, "tool": "text", "args": ["ab', "cut off"),
        ('{"id": 2, "name": "Sum up"', "cut off"),
        ("", "cut off"),
        ('{"id": 2, "tool": "text"\n"args": [1]}]}', '","'),
        ('{"id": 2, “tool”: "text"}]}', "straight quotes"),
    ],
)
def test_a_fault_in_the_text_leaves_an_unfinished_step(ending, said, opened, calls):
    text = '{"plan_id": 1, "steps": [\n{"id": 1, "tool": "today"},\n' + ending
    assert [call[:2] for call in calls(text)] == [("T1", "today"), ("T2", None)]
    [problem] = opened(text).problems
    assert (problem.code, problem.step) == ("syntax", "T2")
    assert said in problem.message


def test_problems_have_their_lines(errors):
    text = '{"context": {},\n"steps": [{"id": 1,\n"tool": "nosuch",\n"dependes_on": [7],\n"rout": 2, "rout": 3}]}'
    assert [each[2] for each in errors(text)] == [3, 4, 5, 5]
