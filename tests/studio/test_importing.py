import pytest

from planboard import InputError
from planboard.plan import limits
from planboard.run.host.runner import Runner
from planboard.store.plans import PlanStore
from planboard.studio.editor import Editor
from planboard.studio.importing import import_text

REWOO = "Plan: Multiply.\n#E1 = Calculator[6 * 7]\n"


def imported(workspace, text, **options):
    runner = Runner.of(workspace)
    result = import_text(runner, text, **options)
    return Editor(PlanStore(workspace), result.name, runner.toolbox.catalog), result.remarks


def test_a_plan_file_is_kept_as_typed_and_takes_no_other_plans_place(workspace):
    text = "# mine\nname: Greeting\nsteps:\n  - {id: E1, tool: text, args: hi}  # short\n"
    first, second = imported(workspace, text)[0], imported(workspace, text)[0]
    assert first.name.casefold() == "greeting" != second.name.casefold()
    assert first.text == second.text == text


def test_another_dialect_is_converted_and_kept_as_a_version(workspace):
    editor, remarks = imported(workspace, REWOO, task="What is six times seven?")
    assert [step["tool"].casefold() for step in editor.document["steps"]] == ["calculator", "solve"]
    assert remarks == editor.problems == []
    editor.apply({"op": "set_plan", "key": "name", "value": "Changed"})
    assert editor.versions()[-1].text == REWOO


@pytest.mark.parametrize(
    "text",
    ["steps:\n  - {id: E1, tool: text\n", '{"context": {}, "steps": [{"id": 1, "tool": ', "Just a remark."],
)
def test_a_text_that_cannot_be_read_opens_whole_with_its_problem(workspace, text):
    editor, _ = imported(workspace, text)
    assert editor.problems
    assert editor.versions()[-1].text == text


def test_what_only_the_reader_saw_is_remarked_on(workspace):
    editor, remarks = imported(workspace, REWOO + "Plan: Halve it.\n#E2 = Calculator[#E1 /")
    assert [(problem.code, problem.line) for problem in remarks] == [("cut-off", 4)]
    assert [problem.step for problem in editor.problems] == ["E2"]


@pytest.mark.parametrize(
    ("text", "says"), [(" \n", "empty"), ("x" * (limits.FILE_BYTES + 1), "limit")], ids=["empty", "huge"]
)
def test_a_refused_text_leaves_nothing_behind(workspace, text, says):
    with pytest.raises(InputError, match=says):
        imported(workspace, text)
    assert PlanStore(workspace).names() == []
