"""What an input takes, as it is typed, passed, checked and edited."""

import pytest

from planboard.formats import planfile
from planboard.plan.check import check
from planboard.plan.edits import apply_edit, copy_steps
from planboard.plan.errors import InputError
from planboard.run.host.runner import toolbox_of
from planboard.runtime.inputs import parse_inputs
from tests.run.support import document

NUMBER, LIST = {"type": "number"}, {"type": "list"}


def plan_with(field, default=None, args="#x", tool="text"):
    return {"inputs": {"x": default}, "form": {"x": field}, "steps": [{"id": "a", "tool": tool, "args": args}]}


@pytest.fixture
def catalog(workspace):
    return toolbox_of(workspace).catalog()


@pytest.mark.parametrize(
    ("field", "texts", "meant"),
    [
        (NUMBER, ["5", " +5 ", "５", "005"], 5),
        (NUMBER, ["1,200.50", "1.200,50", "1 200,5", "1\u202f200.5", "1'200.5", "1200,5"], 1200.5),
        (NUMBER, ["-1,200,000", "−1.200.000", "-1.2e6"], -1_200_000),
        (NUMBER, ["0,125", ".125"], 0.125),
        ({"type": "boolean"}, ["Yes", "TRUE", "on", "1", "是", "yes."], True),
        ({"type": "boolean"}, ["no", "False", "0", "否"], False),
        (LIST, ["Rome, Oslo", "Rome，Oslo", '["Rome", "Oslo"]', "Rome\r\n\r\n Oslo\n"], ["Rome", "Oslo"]),
        (LIST, ["Paris, Texas\n"], ["Paris, Texas"]),
        (LIST, ["1, 2.5"], [1, 2.5]),
        (LIST, ["007, 12"], ["007", "12"]),
        ({"type": "json"}, ['{"a": 1}', '```json\n{"a": 1}\n```'], {"a": 1}),
        ({"type": "text"}, ["007"], "007"),
        ({"choices": ["plain", "Formal"]}, [" formal", "Formal.", "ｆｏｒｍａｌ"], "Formal"),
        ({"choices": [1, 2]}, ["2", "2.0"], 2),
        ({"type": "list", "choices": ["a", "b"]}, ["B, a"], ["b", "a"]),
    ],
)
def test_typed_text_gives_what_was_meant(field, texts, meant):
    assert [parse_inputs(plan_with(field), {"x": text})["x"] for text in texts] == [meant] * len(texts)


@pytest.mark.parametrize(
    ("field", "text", "words"),
    [
        (NUMBER, "1,200", "write 1200 or 1.2"),
        (NUMBER, "15%", "with no unit"),
        (NUMBER, "5²", "must be a number"),
        (NUMBER, "1,20,000.5.1", "must be a number"),
        (NUMBER, "NaN", "must be a number"),
        (NUMBER, "1e9999", "must be a number"),
        (NUMBER, "", "is empty"),
        ({"type": "boolean"}, "maybe", "true or false"),
        (LIST, "['a', 'b']", "straight double quotes"),
        ({"type": "json"}, '{"a": 1', "line 1, column 8"),
        ({"choices": ["plain", "formal"]}, "rude", 'one of "plain", "formal"'),
        ({"choices": ["plain"]}, "", 'one of "plain"'),
        ({"type": "file"}, "/tmp/a.pdf", "must be a file"),
    ],
)
def test_unclear_text_is_refused_with_its_cause(field, text, words):
    with pytest.raises(InputError, match=words):
        parse_inputs(plan_with(field), {"x": text})


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (NUMBER, "5"),
        (NUMBER, True),
        ({"type": "text"}, 5),
        (LIST, "a"),
        ({"choices": [1]}, True),
        ({"type": "files"}, []),
    ],
)
def test_a_value_of_the_wrong_type_starts_no_run(bench, field, value):
    with pytest.raises(InputError, match='The input "x" must be'):
        bench.start(plan_with(field), {"x": value})
    assert bench.runner.runs() == []


def test_an_input_whose_default_is_empty_may_stay_so(bench):
    for field in (NUMBER, {"type": "file"}, {"choices": ["a"]}):
        plan = plan_with(field, "")
        assert bench.run(plan).result == bench.run(plan, parse_inputs(plan, {"x": ""})).result == ""


def test_an_inner_plan_reads_what_it_is_passed_by_its_form(bench):
    (bench.workspace.plans / "inner.yaml").write_text(planfile.write(plan_with(NUMBER)))
    outer = "inputs: {said: null}\nsteps: [{id: call, tool: plan, args: {file: inner, x: '#said'}}]"
    assert bench.run(outer, {"said": "1,200.5"}).result == 1200.5
    failed = bench.run(outer, {"said": "many"})
    assert 'The input "x" must be a number' in failed.error
    assert [record["id"] for _, record in failed.walk()] == ["call"]


@pytest.mark.parametrize(
    ("plan", "code", "is_mended"),
    [
        (plan_with({"type": "integer"}), "shape", False),
        (plan_with("file"), "shape", False),
        (plan_with({"choices": "a"}), "shape", False),
        (plan_with({}) | {"form": {"y": {}}}, "unknown-input", False),
        (plan_with({"lable": "X"}), "unknown-key", True),
        (plan_with(NUMBER, "5"), "form", True),
        (plan_with({"choices": ["plain"]}, "Plain"), "form", True),
        (plan_with({"type": "number", "choices": ["1"]}), "form", True),
        (plan_with({"type": "boolean", "choices": [True]}), "form", True),
        (plan_with({"type": "file"}, "../.env"), "form", False),
        (plan_with({"type": "files"}, [{"$file": "0" * 64, "name": "a", "type": "a/b", "size": 1}]), "form", False),
        (plan_with({"type": "file"}, args="#x.name says #x"), "file-in-text", True),
        (plan_with({"type": "file"}, tool="search"), "file-in-text", True),
    ],
)
def test_the_check_names_each_problem_and_its_fix_mends_it(catalog, plan, code, is_mended):
    (problem,) = check(plan, catalog)
    assert (problem.code, problem.fix is not None) == (code, is_mended)
    if problem.fix:
        assert check(apply_edit(plan, problem.fix.edit, catalog), catalog) == []


def test_the_form_follows_its_input_through_edits(catalog):
    def edited(plan, **edit):
        return apply_edit(plan, edit, catalog)

    plan = document('inputs: {x: "5"}\nsteps: [{id: a, tool: text, args: "#x"}]')
    plan = edited(plan, op="set_field", name="x", key="choices", value="5, 10")
    plan = edited(plan, op="set_field", name="x", key="type", value="number")
    plan = edited(plan, op="rename", name="x", to="count")
    plan = edited(plan, op="set_input", name="count", default="10")
    form = {"count": {"type": "number", "choices": [5, 10]}}
    assert (list(plan), plan["inputs"], plan["form"]) == (["inputs", "form", "steps"], {"count": 10}, form)
    assert edited({"steps": []}, op="paste", fragment=copy_steps(plan, ["a"]))["form"] == form
    as_file = edited(plan, op="set_field", name="count", key="type", value="file")
    assert (as_file["inputs"], as_file["form"]) == ({"count": None}, {"count": {"type": "file"}})
    assert list(edited(plan, op="delete_input", name="count")) == ["steps"]
