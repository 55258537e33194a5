"""Grouping, ungrouping, and edits inside a group."""

import random
from collections import Counter

import pytest

from planboard.formats.planfile import read
from planboard.plan.check import check
from planboard.plan.edits import apply_edit
from planboard.plan.errors import InputError
from planboard.plan.problems import errors_in
from tests.edits.random_edits import CATALOG
from tests.edits.support import connect, edge, edited, plan, step, text
from tests.run.random_plans import random_plan
from tests.run.support import Bench

NESTED = plan(
    text("a", "#q"),
    {"id": "g", "steps": [text("x", "#a #q"), {"id": "h", "steps": [text("y", "#x #a", depends_on=["a"])]}]},
    text("z", "#g"),
    inputs={"q": "?"},
)
CHOICE = read("""
steps:
  - {id: a, tool: text, args: x}
  - {id: pick, tool: text, args: "#a", route: {x: left, "*": right}}
  - {id: left, tool: text, args: L, save_as: side, route: end}
  - {id: right, tool: text, args: R, save_as: side, route: end}
  - {id: end, tool: text, args: "#side"}
""").document


def group(*ids):
    return {"op": "group", "ids": list(ids)}


def ungroup(name="group"):
    return {"op": "ungroup", "step": name}


def test_several_outputs_become_fields_and_ungrouping_undoes_that():
    before = plan(text("a"), text("b", "#a"), text("c", "#a"), text("d", "#b.n and #c"))
    after = edited(before, group("b", "c"))
    assert step(after, "group")["result"] == {"b": "#b", "c": "#c"}
    assert step(after, "d")["args"] == "#group.b.n and #group.c"
    assert edited(after, ungroup()) == before


@pytest.mark.parametrize(
    ("ids", "route"), [(("a", "pick"), {"x": "left", "*": "right"}), (("pick", "left", "right"), "end")]
)
def test_the_group_takes_over_the_routes_that_leave_it(ids, route):
    after = edited(CHOICE, group(*ids))
    assert (step(after, "group")["route"], check(after, CATALOG)) == (route, [])
    assert not errors_in(check(edited(after, ungroup()), CATALOG))


@pytest.mark.parametrize(
    ("ids", "says"),
    [
        (("a", "left"), "pick lies between"),
        (("left", "right"), "different cases"),
        (("pick", "left"), "between|some cases"),
    ],
)
def test_a_grouping_that_would_change_a_run_says_why(ids, says):
    with pytest.raises(InputError, match=says):
        edited(CHOICE, group(*ids))


def test_ungrouping_renames_a_hidden_name_and_keeps_for_each():
    before = plan(text("a"), {"id": "g", "steps": [text("a", "in"), text("b", "#a")]}, text("c", "#a #g"))
    assert [each["args"] for each in edited(before, ungroup("g"))["steps"]] == ["x", "in", "#a_2", "#a #b"]
    with pytest.raises(InputError, match='Remove "for_each" first'):
        edited(before, {"op": "set_step", "step": "g", "key": "for_each", "value": "#a"}, ungroup("g"))


def test_an_outer_rename_reaches_every_depth_and_is_not_captured():
    x, h = step(edited(NESTED, {"op": "rename", "name": "a", "to": "b"}), "g")["steps"]
    assert (x["args"], h["steps"]) == ("#b #q", [text("y", "#x #b", depends_on=["b"])])
    with pytest.raises(InputError, match="step of its own named x"):
        edited(NESTED, {"op": "rename", "name": "a", "to": "x"})


def test_edits_name_their_frame():
    after = edited(
        NESTED,
        {"op": "inside", "group": "g/h", "edit": {"op": "add_step", "tool": "text"}},
        {"op": "rename", "name": "g/h/E1", "to": "w"},
        connect("q", "output", "g/h/w"),
        connect("g/h/y", "route", "g/h/w"),
        {"op": "move", "positions": {"g/h/w": [1, 2]}},
        {"op": "disconnect", "edge": edge("g/a", "g/x", "data")},
    )
    x, h = step(after, "g")["steps"]
    assert (x["args"], h["layout"]) == ("#q", {"w": [1, 2]})
    assert h["steps"] == [text("y", "#x #a", depends_on=["a"], route="w"), text("w", "#q")]
    assert step(after, "a") is step(NESTED, "a")


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (connect("g/x", "output", "z"), "Only the result of g leaves it"),
        (connect("a", "route", "g/x"), "group's own card"),
        ({"op": "delete_steps", "ids": ["a", "g/x"]}, "not in the same group"),
        ({"op": "disconnect", "edge": edge("a", "g", "data")}, "g/x reads #a"),
        ({"op": "inside", "group": "a", "edit": {"op": "tidy"}}, "a is no group"),
        ({"op": "rename", "name": "g/a", "to": "b"}, "outside the group"),
    ],
)
def test_an_edit_across_a_groups_edge_says_why(edit, says):
    with pytest.raises(InputError, match=says):
        edited(NESTED, edit)


def test_random_groupings_are_refused_or_keep_every_run(workspace):
    bench, seen = Bench(workspace), Counter()
    catalog = bench.runner.toolbox.catalog()

    def ending(document):
        run = bench.run(document)
        walked = (each for _, each in run.walk() if each["id"].startswith("s") and each["status"] == "done")
        outputs = Counter(repr([each["id"], each["output"]]) for each in walked)
        return (run.result, outputs) if run.status == "done" else run.status

    for seed in range(20, 44):
        rng, document = random.Random(seed), random_plan(seed, catalog)
        expected = ending(document)
        for turn in range(8):
            ids = sorted(each["id"] for each in document["steps"])
            at, groups = rng.randrange(len(ids)), [each for each in ids if each.startswith("group")]
            edit = ungroup(rng.choice(groups)) if groups and turn % 2 else group(*ids[at : at + rng.randint(1, 4)])
            try:
                before, document = document, apply_edit(document, edit, catalog)
            except InputError:
                continue
            assert not errors_in(check(document, catalog)), (seed, edit, before, document)
            assert ending(document) == expected, (seed, edit, before, document)
            seen[edit["op"], len(edit.get("ids", "")) > 1] += 1
    assert min(seen["group", True], seen["ungroup", False]) > 5, seen
