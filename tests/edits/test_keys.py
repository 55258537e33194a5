"""Setting keys and arguments, and what holds for every edit."""

import copy
import json
import random

import pytest

from planboard.plan.edits import OPERATIONS, apply_edit
from planboard.plan.edits.collisions import collide
from planboard.plan.errors import InputError
from planboard.plan.read import read_plan
from planboard.plan.structure import Structure
from tests.edits.random_edits import any_random_edit, random_edit, random_edits
from tests.edits.support import CATALOG, edited, plan, step, text


@pytest.mark.parametrize(
    ("before", "name", "value", "after"),
    [
        ("a", "prompt", "b", "b"),
        ("a", "system", "b", {"prompt": "a", "system": "b"}),
        ("a", "prompt", ["b"], {"prompt": ["b"]}),
        (["a"], "system", "b", ["a", "b"]),
        (["a", "b"], "prompt", None, {"system": "b"}),
        ({"system": "b"}, "prompt", "a", {"prompt": "a", "system": "b"}),
        ({"prompt": 1}, "prompt", True, {"prompt": True}),
        ({"prompt": "a"}, "prompt", None, None),
    ],
)
def test_arguments_keep_their_form_while_it_can_say_them(before, name, value, after):
    document = plan({"id": "E1", "tool": "llm", "args": before})
    document = edited(document, {"op": "set_argument", "step": "E1", "name": name, "value": value})
    assert repr(step(document, "E1").get("args")) == repr(after)


@pytest.mark.parametrize(("tool", "args"), [("llm", "#q"), ("python", {"value": "#q"}), ("wait", {"value": "#q"})])
def test_the_main_argument_survives_a_change_of_tool(tool, args):
    document = edited(plan(text("E1", "#q")), {"op": "set_step", "step": "E1", "key": "tool", "value": tool})
    assert step(document, "E1") == {"id": "E1", "tool": tool, "args": args}


def test_a_new_key_goes_in_its_usual_place_and_a_default_is_left_out():
    def setting(key, value):
        return {"op": "set_step", "step": "E1", "key": key, "value": value}

    document = plan(text("E1", route="END", retries=2))
    document = edited(document, setting("name", "First"), setting("join", "any"), setting("retries", 0))
    assert list(step(document, "E1")) == ["id", "name", "tool", "args", "join", "route"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("tidy", "is not an edit"),
        ({"op": "explode"}, '"explode" is not an edit'),
        ({"op": "connect", "source": "E1"}, 'malformed at "port"'),
        ({"op": "add_step", "tool": "nothing"}, 'no tool "nothing"'),
        ({"op": "delete_steps", "ids": ["E9"]}, 'no step "E9"'),
        ({"op": "set_step", "step": "E1", "key": "retries", "value": "many"}, "Write a whole number"),
        ({"op": "set_step", "step": "E1", "key": "timeout", "value": 0}, "seconds above 0"),
        ({"op": "set_step", "step": "E1", "key": "retrys", "value": 1}, 'Did you mean "retries"'),
        ({"op": "set_at", "path": ["steps", 4, "id"], "value": "x"}, "nothing at"),
        ({"op": "move", "positions": {"E1": [float("nan"), 0]}}, "off the canvas"),
        ({"op": "paste", "fragment": {"steps": [{"tool": "text"}]}}, "needs an id"),
    ],
)
def test_a_bad_edit_is_refused_in_a_sentence(edit, message):
    with pytest.raises(InputError, match=message):
        apply_edit(plan(text("E1")), edit, CATALOG)


@pytest.mark.long
def test_random_edits_are_pure_keep_the_plan_readable_and_share_what_they_leave():
    seen = set()
    for seed in range(40):
        before, snapshot = {}, {}
        for edit, after in random_edits(random.Random(seed), before, 40, make=any_random_edit):
            seen.add(edit["op"])
            assert before == snapshot, edit
            assert {problem.code for problem in read_plan(after)[1]} <= {"no-steps"}, edit
            unchanged = {json.dumps(each): each for each in before.get("steps", [])}
            assert all(unchanged.get(json.dumps(each), each) is each for each in after.get("steps", [])), edit
            before, snapshot = after, copy.deepcopy(after)
    assert seen == set(OPERATIONS)


@pytest.mark.parametrize(
    ("mine", "collides"),
    [
        ({"op": "set_argument", "step": "E1", "name": "value", "value": "mine"}, True),
        ({"op": "delete_steps", "ids": ["E1"]}, True),
        ({"op": "set_argument", "step": "E1", "name": "value", "value": "theirs"}, False),
        ({"op": "set_step", "step": "E1", "key": "name", "value": "Mine"}, False),
        ({"op": "add_step", "tool": "llm", "position": [0, 0]}, False),
    ],
)
def test_changes_collide_only_where_they_differ_on_one_thing(mine, collides):
    base, theirs = plan(text("E1")), plan(text("E1", "theirs"), text("E2"), layout={"E2": [5, 5]})
    assert collide(base, edited(base, mine), theirs) is collides


def filled_arguments(document, stands_for):
    structure = Structure.of(document, CATALOG)
    filled = []
    for each in structure.plan.steps:
        names, args = structure.names_at(each), CATALOG.fillable(each.tool, each.args)
        if all(reference.known for reference in names.references(args)):
            filled.append(names.fill(args, lambda name: f"<{stands_for.get(name, name)}>"))
        else:
            filled.append("broken")
    return filled


def test_renaming_in_random_plans_changes_no_filled_in_argument():
    for seed in range(60):
        rng = random.Random(seed)
        *_, (_, document) = random_edits(rng, plan(text("E1")), 25)
        names = Structure.of(document, CATALOG).names.all
        if not names:
            continue
        name, to = rng.choice(sorted(names)), next(new for new in ("topic", "Heading", "问") if new not in names)
        if f"#{name}" not in repr(document):  # a "#topic" that was typed would be taken as meant for it
            to = "fresh"
        renamed = edited(document, {"op": "rename", "name": name, "to": to})
        pairs = zip(filled_arguments(document, {}), filled_arguments(renamed, {to: name}), strict=True)
        assert all(before in (after, "broken") for before, after in pairs), seed


def test_edits_of_a_malformed_plan_are_made_or_refused():
    odd = [None, 3, "E1", [], ["E2", 4], {"a": None}, [{"to": {"x": 1}}, "E1"], [{"when": [], "repeat": "x"}], True]
    keys = ["tool", "args", "route", "depends_on", "on_error", "save_as", "accept", "for_each"]
    made = 0
    for seed in range(1500):
        rng = random.Random(seed)
        steps = [text(f"E{n}", "#E1") | {key: rng.choice(odd) for key in rng.sample(keys, 2)} for n in (1, 2, 3)]
        document = plan(*steps, rng.choice([None, "stray", {"id": 7}, text("E2")]))
        try:
            made += isinstance(apply_edit(document, random_edit(rng, document), CATALOG), dict)
        except InputError as error:
            assert str(error).endswith((".", "?"))
    assert made > 1000
