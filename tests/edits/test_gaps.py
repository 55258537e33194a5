"""What a deleted step or a change of tool leaves behind."""

import pytest

from planboard.plan.check import check
from planboard.plan.edits import apply_edit, gap_closers
from tests.edits.support import edited, plan, step, text


def chain(ids):
    steps = [text(each, f"Use #{before} now") for before, each in zip(["topic", *ids], ids, strict=False)]
    return plan(*steps, inputs={"topic": "tea"}, result=f"#{ids[-1]}")


@pytest.mark.parametrize("gone", range(4))
@pytest.mark.parametrize(
    "ids", ["step1 step2 step3 step4", "E1 E2 E3 E4", "步骤一 步骤二 步骤三 步骤四", "find sum draft send"]
)
def test_the_gap_is_closed_by_the_flow(ids, gone, catalog):
    ids = ids.split()
    deletion, whole = {"op": "delete_steps", "ids": [ids[gone]]}, chain(ids)
    before = ["topic", *ids][gone]
    broken = apply_edit(whole, deletion, catalog)
    [problem] = check(broken, catalog)
    assert problem.fix.label == f"Close the gap: read #{before}"
    assert gap_closers(whole, [ids[gone]], catalog) == [before]
    closed = chain(ids[:gone] + ids[gone + 1 :])
    assert apply_edit(whole, deletion | {"close_gap": True}, catalog) == closed
    mended = apply_edit(broken, problem.fix.edit, catalog)
    assert repr(mended).replace("{", "").replace("}", "") == repr(closed).replace("{", "").replace("}", "")


def test_the_other_side_of_a_choice_is_not_offered(catalog):
    desks = plan(text("E1", route={"a": "E2", "*": "E3"}), text("E2"), text("E3"), text("E4", "#E3"))
    assert check(edited(desks, {"op": "delete_steps", "ids": ["E3"]}), catalog)[0].fix is None


@pytest.mark.parametrize(
    ("written", "codes"),
    [
        ("总结#步骤3的内容", ["unknown-reference"]),
        ("＃步骤３", ["unknown-reference"]),
        ("总结 #摘要", ["plain-text"]),
        ("#步骤1的结果，##步骤3，#话题#", []),
    ],
)
def test_a_missing_chinese_id_is_reported(written, codes, catalog):
    assert [each.code for each in check(plan(text("步骤1"), text("步骤2", written)), catalog)] == codes


@pytest.mark.parametrize("tool", ["text", "llm", "python", "calculator", "http", "wait"])
@pytest.mark.parametrize(
    "first",
    [
        {"tool": "python", "args": {"code": "n * 2  # twice", "n": "#topic"}},
        {"tool": "llm", "args": {"prompt": "#topic", "system": "Be brief."}},
    ],
)
def test_a_change_of_tool_loses_nothing(first, tool, catalog):
    before = plan({"id": "E1", **first}, inputs={"topic": "tea"})
    there = apply_edit(before, {"op": "set_step", "step": "E1", "key": "tool", "value": tool}, catalog)
    assert list(step(there, "E1")["args"].values()) == list(first["args"].values())
    assert apply_edit(there, {"op": "set_step", "step": "E1", "key": "tool", "value": first["tool"]}, catalog) == before
