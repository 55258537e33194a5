import pytest

from planboard.formats import planfile, rewoo
from planboard.plan.check import check
from planboard.plan.edits import apply_edit

TWO_STEPS = [("E1", "search", "tallest tower"), ("E2", "llm", "How tall is #E1?")]
LAYOUTS = {
    "one line each": "Plan: Find it. #E1 = search[tallest tower]\nPlan: Ask. #E2 = llm[How tall is #E1?]",
    "all on a line": "Plan: Find it. #E1 = search[tallest tower] Plan: Ask. #E2 = llm[How tall is #E1?]",
    "no spaces": "Plan:Find it.#E1=search[tallest tower]\nPlan:Ask.#E2=llm[How tall is #E1?]",
    "headings": "Sure!\n\n### Plan 1\nFind it.\n\n#E1 = search[tallest tower]\n\n### Plan 2:\nAsk.\n\n"
    "#E2 = llm[How tall is #E1?]\n\nThat should do it.",
    "bold": "**Plan 1:** Find it.  \n**#E1** = **search**[tallest tower]\n\n**Plan 2**: Ask.\n"
    "**#E2 = llm[How tall is #E1?]**",
    "numbered": "1. Find it.\n   - `#E1 = search[tallest tower]`\n2. Ask.\n   - `#E2` = `llm[How tall is #E1?]`",
    "quoted": "> Step 1 - Find it.\n> #E1 = search[“tallest tower”]\n> Step 2 - Ask.\n> #E2 = llm['How tall is #E1?']",
    "one fence": "Here:\n```text\nPlan: Find it.\n#E1 = search[tallest tower]\nPlan: Ask.\n"
    "#E2 = llm[How tall is #E1?]\n```\nDone.",
    "a fence each": "Step 1: Find it.\n```\n#E1 = search[tallest tower]\n```\nStep 2: Ask.\n```python\n"
    "#E2 = llm[How tall is #E1?]\n```",
    "parentheses": 'Plan: Find it.\n#E1 = search("tallest tower")\nPlan: Ask.\n#E2 = llm (How tall is #E1?).',
    "full width": "计划：Find it.\n＃E1＝search【tallest tower】\n步骤二：Ask.\n＃E2 ＝ llm［How tall is ＃E1?］。",
    "ordinals": "第一步：Find it. #E1 = search（tallest tower）\n第2步，Ask. #E2 = llm[How tall is #E1?]",
    "escaped": "Plan: Find it.\n\\#E1 = search\\[tallest tower\\]\nPlan: Ask.\n\\#E2 = llm\\[How tall is \\#E1?\\]",
    "colons": "Plan: Find it.\n#E1: search[tallest tower]\nPlan: Ask.\n#E2 := llm[How tall is #e1?]",
    "no brackets": "Plan: Find it.\n#E1 = search: tallest tower\nPlan: Ask.\n#E2 = llm: How tall is #E1?",
    "no hash": "Plan: Find it.\nE1 = search[tallest tower]\nPlan: Ask.\nE2 = llm[How tall is {E1}?]",
    "numbers": "Plan: Find it.\n#1 = search[tallest tower]\nPlan: Ask.\n#2 = llm[How tall is #1?]",
    "id last": "Plan: Find it. search[tallest tower] -> #E1\nPlan: Ask. llm[How tall is #E1?] (#E2)",
    "use": "Plan: Find it.\n#E1 = Use search[tallest tower]\nPlan: Ask.\n#E2 =\nllm[\n  How tall is #E1?\n]",
    "fields": '## Step 1: Find it.\n- **Tool**: search\n- **Input**: "tallest tower"\n- **Output**: #E1\n\n'
    "## Step 2: Ask.\n* Evidence: #E2\n* Action: llm\n* Action Input: How tall is #E1?",
    "fields under an id": "Plan: Find it.\n#E1:\n- Tool: search\n- Input: tallest tower\n"
    "Plan: Ask.\n#E2 =\n- Tool: llm\n- Input: How tall is #E1?",
    "fields, no ids": "Plan: Find it.\nTool: search\nInput: tallest tower\n\nPlan: Ask.\nTool: llm\n"
    "Input: How tall is #E1?",
    "fields and calls": "Plan: Find it.\n- Tool: search\n- Input: search[tallest tower]\n#E1 = search[tallest tower]\n"
    "Plan: Ask.\n- 工具：llm\n- 输入：How tall is #E1?\n- 输出：#E2",
    "remarks": "#E1 = search[tallest tower]  # Find it.\n#E2 = llm[How tall is #E1?] - Ask.",
    "calls on their own lines": "Find it.\nsearch[tallest tower] -> #E1\nAsk.\nllm[How tall is #E1?] -> #E2",
    "after its prompt": "Tools:\nsearch[input]: finds\nllm[input]: asks\n\nPlan: Find it.\n"
    "#E1 = search[tallest tower]\nPlan: Ask.\n#E2 = llm[How tall is #E1?]",
    "table": "| Plan | Call |\n|---|---|\n| Find it. | #E1 = search[tallest tower] |\n"
    "| Ask. | #E2 = llm[How tall is #E1?] |",
    "results": "Plan: Find it.\n#E1 = search[tallest tower]\n#E1 = Burj Khalifa (Dubai)\nPlan: Ask.\n"
    "#E2 = llm[How tall is #E1?] = 828 m\n\n#E2 = 828\nSo #E2 = 828.",
    "recap": "Plan: Find it.\n#E1 = search[tallest tower]\nPlan: Ask.\n#E2 = llm[How tall is #E1?]\n\nIn short:\n"
    "#E1 = search[tallest tower]\n#E2 = llm[How tall is #E1?]",
    "thinking": "<think>Maybe #E1 = llm[guess]?</think>\nPlan: Find it. #E1 = search[tallest tower]\n"
    "Plan: Ask. #E2 = llm[How tall is #E1?]",
    "windows": "\ufeffPlan: Find it.\r\n#E1\u00a0=\u00a0search[tallest tower]\r\nPlan: Ask.\r\n"
    "#E2 = llm[How tall is #E1?]\r\n",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_plan(text, opened, calls):
    assert calls(text) == TWO_STEPS
    assert [step["description"] for step in opened(text).document["steps"]] == ["Find it.", "Ask."]
    assert opened(text).problems == []


@pytest.mark.parametrize(
    ("call", "args"),
    [
        ("llm[Sort [3, [1, 2]] and say why]", "Sort [3, [1, 2]] and say why"),
        ('search["a ] b"]', "a ] b"),
        ("llm[What is a] b?]", "What is a] b?"),
        ("llm[Is 1 in [0, 1) or not?]", "Is 1 in [0, 1) or not?"),
        ("llm[Is 1 in (0, 1]?]", "Is 1 in (0, 1]?"),
        ("llm[Who won?] (see [1])", "Who won?"),
        ('search["a" or "b"]', '"a" or "b"'),
        ('llm["Is "Up" a film?"]', 'Is "Up" a film?'),
        ("search['Arthur's Seat']", "Arthur's Seat"),
        (r'llm["Say \"hi\"\nthen go"]', 'Say "hi"\nthen go'),
        (r'llm["Is 2 \times 3 even?"]', r"Is 2 \times 3 even?"),
        ("llm[Do this:\nStep 1: read\n\nStep 2: write]", "Do this:\nStep 1: read\n\nStep 2: write"),
        ("llm[Check that #E1 = f(2), and #E1 = 4]", "Check that #E1 = f(2), and #E1 = 4"),
        ("WolframAlpha[Solve x + (2x − 10) = 20]", "Solve x + (2x − 10) = 20"),
        ("Wolfram Alpha[1 + 1]", "1 + 1"),
        ("calculator[4 - #E1] * 6", "(4 - #E1) * 6"),
        ("calculator[2 * 3] + calculator[4] = 10", "(2 * 3) + (4)"),
        ("calculator[E1 * 2E1]", "#E1 * 2E1"),
        ("calculator[x=5]", "x=5"),
        ('weather[{"city": "#E1", "days": 2}]', {"city": "#E1", "days": 2}),
        ("weather({'city': #E1,})", {"city": "#E1"}),
        ('weather{"city": "a}b"}', {"city": "a}b"}),
        ('weather("Oslo", days=2)', {"city": "Oslo", "days": 2}),
        ("weather[Paris, France]", "Paris, France"),
        ("add[#E1, 2]", ["#E1", 2]),
        ("today[]", None),
        ("today({})", None),
    ],
)
def test_inputs(call, args, calls, errors):
    text = f"#E1 = text[1]\n#E2 = {call}\n#E3 = text[end]"
    assert [step[2] for step in calls(text)] == ["1", args, "end"]
    assert errors(text) == []


@pytest.mark.parametrize(
    ("text", "code", "kept"),
    [
        ('#E2 = llm[Is "it', "cut-off", 'Is "it'),
        ("#E2 = llm[Give item [1]", "cut-off", "Give item [1]"),
        ("#E2 = today[", "cut-off", None),
        ("#E2 = python[1 + 1", "cut-off", "1 + 1"),
        ("#E2 = llm[Why?\nPlan: Go on.\n#E3 = text[x]", "cut-off", "Why?"),
        ("#E2 = ll", "cut-off", "ll"),
        ("#E2 =", "cut-off", None),
        ("#E2", "no-call", None),
        ("#E2 = Check if #E1 is odd (or not)", "no-call", "Check if #E1 is odd (or not)"),
        ("#E2 = #E1 + 2\n#E3 = text[x]", "no-call", "#E1 + 2"),
        ("#E2 = search[a] + search[b]", "no-call", "search[a] + search[b]"),
        ("Plan: Look it up. search[a]", "no-id", "a"),
        ("$X = search[a]\n#E3 = text[x]", "no-id", "a"),
        ('- Tool: llm\n- Input: "Is it', "cut-off", '"Is it'),
        ("Plan: Look it up, as #E2", "no-call", None),
    ],
)
def test_an_unfinished_step_is_kept_and_refused_even_after_saving(text, code, kept, opened, calls, errors, catalog):
    text = f"Plan: Start.\n#E1 = text[1]\n{text}"
    assert calls(text)[1] == ("E2", None, kept)
    assert errors(text) == [(code, "E2", 3)]
    saved = planfile.read(planfile.write(opened(text).document)).document
    assert [each.step for each in check(saved, catalog) if each.severity == "error"] == ["E2"]


@pytest.mark.parametrize("given", [" Sum up\n  in two lines", "\nSum up\nin two lines", ' "Sum up\nin two lines"'])
def test_an_input_field_may_take_several_lines(given, calls):
    assert calls(f"- Tool: llm\n- Input:{given}\n- Output: #E1") == [("E1", "llm", "Sum up\nin two lines")]


def test_the_fix_for_a_bare_sum_makes_it_run(opened, catalog, dialect_runner):
    plan = opened("#E1 = calculator[3]\n#E2 = #E1 * 4")
    mended = apply_edit(plan.document, plan.problems[0].fix.edit, catalog)
    assert dialect_runner.wait(dialect_runner.start(mended, {})).result == 12


@pytest.mark.parametrize("name", ["D1", "step_2", "E1a", "city", "结果1"])
def test_other_ids(name, run):
    assert run(f"#{name} = calculator[6 * 7]\n#last = text[It is #{name}.]").result == "It is 42."


def test_ids_that_a_plan_does_not_allow_are_renamed(run):
    assert run("#E1.1 = text[a]\n#E1.2 = text[b]\n#error = text[#E1.1#E1.2]\n#E2 = text[#error!]").result == "ab!"


def test_problems_of_the_check_have_their_lines(errors):
    text = "Intro\n\nPlan: a\n#D1 = text[1]\nPlan: b\n#D2 = text[#D7]\n#D3 = nosuch[x]\n#D1 = text[2]"
    assert [error[1:] for error in errors(text)] == [("D2", 6), ("D3", 7), ("D1", 8)]


def test_a_task_adds_an_input_and_a_solver(opened):
    text = "**Task:** Is #E9 a #tag?\nSay so.\n\nHere is the plan:\nPlan: a\n#E1 = llm[#task]\nPlan: Compare them."
    plan = opened(text)
    assert plan.document["inputs"] == {"task": "Is #E9 a #tag?\nSay so."}
    assert plan.document["steps"][1] == {
        "id": "solve",
        "description": "Compare them.",
        "tool": "solve",
        "args": "#task",
    }
    assert [(each.code, each.severity, each.line) for each in plan.problems] == [("no-step", "warning", 7)]
    assert opened(text, "Another").document["inputs"] == {"task": "Another"}


@pytest.mark.parametrize("first", ["E1", "D1"])
def test_a_second_task_is_left_out_with_a_warning(first, opened, calls):
    text = f"#E1 = text[1]\n\nTask: Something else\nPlan: b\n#{first} = text[2]"
    assert calls(text) == [("E1", "text", "1")]
    assert [(each.code, each.line) for each in opened(text).problems] == [("second-task", 3)]


def test_hash_signs_that_are_no_references_stay_text(opened, dialect_runner):
    said = "#tasks #solve #solver #{name} #1 C# ## x"
    plan = opened(f"#E1 = text[{said}]", "A task")
    assert plan.problems == []
    run = dialect_runner.wait(dialect_runner.start(plan.document, {}, pins={"solve": "pinned"}))
    assert run.latest["E1"]["output"] == said


def test_references_in_python_code_become_variables(run):
    text = "#E1 = calculator[6]\n#E2 = text[it's]\n#E3 = python[[#E1 * 2, \"#E2\", 'a #E1 b'] # why]"
    assert run(text).result == [12, "it's", "a 6 b"]


def test_the_word_problem_runs(run):
    text = (
        "Plan: Find x. #E1 = WolframAlpha[Solve x + (2x − 10) + ((2x − 10) − 8) = 157]\n"
        "Plan: Find Rebecca's hours. #E2 = Calculator[(2 ∗ #E1 − 10) − 8]"
    )
    assert run(text).result == 56


def test_written_text_reads_back(opened, catalog):
    text = (
        "Task: Why?\n\nPlan: Find it.\n#E1 = Google[a [b]]\n#E2 = today[]\n"
        '#E3 = weather[{"city": "#E1", "days": 2}]\n#E4 = llm[{"prompt": "\\"a\\""}]\nPlan: Sum up.\n'
    )
    assert rewoo.write(opened(text).document, catalog) == text


@pytest.mark.parametrize(
    "change",
    [
        {"inputs": {"other": 1}},
        {"inputs": {"task": None}},
        {"result": "#E1"},
        {"steps": [{"id": "E1", "tool": "text", "args": "a", "retries": 1}]},
        {"steps": [{"id": "E1", "tool": "text", "args": "a", "route": "END"}]},
        {"steps": [{"id": "E1"}]},
        {"steps": [3]},
    ],
)
def test_a_plan_that_does_not_fit_is_not_written(change, catalog):
    assert rewoo.write({"steps": [{"id": "E1", "tool": "text", "args": "a"}], **change}, catalog) is None
