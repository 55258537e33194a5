"""Renaming, deleting and copying, which change the names that text refers to."""

import random

import pytest

from planboard.formats import planfile
from planboard.plan.check import check
from planboard.plan.edits import copy_steps, what_breaks
from planboard.plan.edits.field_offers import offers_at
from planboard.plan.errors import InputError
from planboard.plan.structure import Structure
from tests.edits.random_edits import random_edits
from tests.edits.support import CATALOG, edited, plan, step, text


def rename(name, to):
    return {"op": "rename", "name": name, "to": to}


def test_renaming_reaches_every_mention_but_python_code():
    def mentioning(name):
        rules = [{"when": {"any": [{"of": f"#{name}.n", "gt": 1}, {"python": "1 #A"}]}, "to": name, "repeat": 2}]
        return plan(
            text("start", route={"go": [name, "B"]}, on_error=name),
            text(name),
            text("B", {"value": [f"#{name}", {"deep": f"#{{{name}.x}}"}]}, depends_on=[name], for_each=f"#{name}"),
            {"id": "C", "tool": "python", "args": {"code": "x #A", "x": f"#{name}"}, "route": rules},
            text("D", accept={"not": f"#{name}"}, route={f"#{name}": "END"}),
            result=f"#{name}",
            layout={name: [0, 0], "B": [1, 1]},
        )

    assert repr(edited(mentioning("A"), rename("A", "first"))) == repr(mentioning("first"))


@pytest.mark.parametrize(
    ("name", "to", "before", "after"),
    [
        ("E1", "topic", "#E1, #E10 and #topic", "#topic, #E10 and ##topic"),
        ("E1", "topic", "#topics", "##topics"),
        ("ticket", "q", "##ticket is #ticket", "#ticket is #q"),
        ("问题", "q", "#问题abc #问题。", "#{q}abc #q。"),
        ("E1", "问", "#E1题 #问题", "#{问}题 #问题"),
        ("ticket", "q", "## Heading\n#ticket.a.0", "## Heading\n#q.a.0"),
    ],
)
def test_renaming_leaves_the_rest_of_the_text_meaning_the_same(name, to, before, after):
    others = {"问题": 1} if name != "问题" else {}
    document = plan(text("reader", before), inputs={name: 1, **others})
    assert step(edited(document, rename(name, to)), "reader")["args"] == after


@pytest.mark.parametrize(
    ("own", "later", "expected"),
    [
        ("x", "Use #context, not ##context", ["x", "Use #context, not ##context"]),
        ("Tag it #context", "y", ["Tag it ##context", "y"]),
    ],
)
def test_an_unread_step_that_gets_a_name_typed_later_on_is_read_there(own, later, expected):
    document = edited(plan(text("E1", own), text("E2", later)), rename("E1", "context"))
    assert [each["args"] for each in document["steps"]] == expected


@pytest.mark.parametrize(
    ("to", "message"), [("E2", "already in use"), ("a b", "cannot be a name"), ("END", "reserved")]
)
def test_a_bad_new_name_is_refused(to, message):
    with pytest.raises(InputError, match=message):
        edited(plan(text("E1"), text("E2")), rename("E1", to))


@pytest.mark.parametrize(("value", "args"), [("summary", "#summary"), (None, "#E1")])
def test_readers_follow_a_change_of_save_as(value, args):
    document = plan(text("E1", save_as="notes"), text("E2", "#notes"))
    document = edited(document, {"op": "set_step", "step": "E1", "key": "save_as", "value": value})
    assert step(document, "E2")["args"] == args


DOOMED = plan(
    text("E1", route={"a": "draft", "*": "E4"}, on_error="E4"),
    text("draft", route="E3"),
    text("E3", "Send #draft", depends_on=["draft"]),
    text("E4"),
    result="#E4",
    layout={"draft": [0, 0]},
)


def test_deleting_closes_routes_and_leaves_references_as_problems():
    document = edited(DOOMED, {"op": "delete_steps", "ids": ["draft", "E4"]})
    assert document == plan(text("E1", route={"a": "E3", "*": "END"}), text("E3", "Send #{draft}"), result="#E4")
    assert any(problem.step == "E3" and "draft" in problem.message for problem in check(document, CATALOG))


def test_what_a_deletion_breaks():
    assert what_breaks(DOOMED, ["draft", "E4"], CATALOG) == [
        "The route from E1 to draft will lead on to E3.",
        "The route from E1 to E4 will end there.",
        "A failure of E1 will no longer be handled.",
        "E3 refers to #draft, and cannot run until that is changed.",
        "The plan's result refers to #E4.",
    ]
    assert "E4 will lose its branch, and be switched off until it is connected again." in what_breaks(
        DOOMED, ["E1"], CATALOG
    )
    assert what_breaks(plan(text("E1"), text("E2", "#E1")), ["E2"], CATALOG) == []


def test_a_deleted_input_does_not_turn_into_plain_text():
    document = edited(plan(text("E1", "#topic"), inputs={"topic": 1}), {"op": "delete_input", "name": "topic"})
    assert document == plan(text("E1", "#{topic}"))


SOURCE = plan(
    text("E1", "#topic"),
    text("E2", "#E1 #tag", save_as="notes", route="tidy"),
    text("tidy", "#notes on #topic", route="E4"),
    text("E4"),
    inputs={"topic": "cats", "unused": 1},
    layout={"E2": [10, 10], "tidy": [110, 30]},
)


def test_duplicates_are_wired_to_each_other_and_lead_where_their_originals_do():
    document = edited(SOURCE, {"op": "duplicate", "ids": ["tidy", "E2"]})
    assert document["steps"][4:] == [
        text("E5", "#E1 #tag", save_as="notes_2", route="tidy_2"),
        text("tidy_2", "#notes_2 on #topic", route="E4"),
    ]
    assert document["layout"]["E5"] != document["layout"]["E2"]


def test_pasting_into_another_plan_brings_inputs_and_keeps_text_plain():
    fragment = copy_steps(SOURCE, ["E2", "tidy"])
    document = edited(plan(text("tag")), {"op": "paste", "fragment": fragment, "position": [500, 0]})
    assert document["inputs"] == {"topic": "cats"}
    assert step(document, "E2")["args"] == "#E1 ##tag"
    assert document["layout"] == {"E2": [500, 0], "tidy": [600, 20]}


def test_a_pasted_step_does_not_read_a_stranger_that_has_its_sources_id():
    document = edited(plan(text("E1", "unrelated")), {"op": "paste", "fragment": copy_steps(SOURCE, ["E2"])})
    assert Structure.of(document, CATALOG).needs["E2"] == ()
    assert any(problem.step == "E2" for problem in check(document, CATALOG))


def test_a_pasted_step_does_not_route_to_a_stranger_or_to_nothing():
    source = plan(text("E1", route={"a": "E2", "*": "E3"}, on_error="E3"), text("E2"), text("E3"))
    document = edited(plan(text("E2", "unrelated")), {"op": "paste", "fragment": copy_steps(source, ["E1"])})
    assert step(document, "E1") == text("E1", route={"a": "END", "*": "END"})


def test_pasted_names_do_not_turn_the_plans_own_text_into_references():
    document = edited(plan(text("post", "Hot #topic")), {"op": "paste", "fragment": copy_steps(SOURCE, ["E1"])})
    assert step(document, "post")["args"] == "Hot ##topic"


def cut_and_pasted(document, ids, *between):
    clipboard = planfile.write(copy_steps(document, ids))
    paste = {"op": "paste", "fragment": planfile.read(clipboard).document}
    return edited(document, {"op": "delete_steps", "ids": ids}, *between, paste)


def test_what_is_cut_and_pasted_is_back_in_its_place():
    document = cut_and_pasted(DOOMED, ["draft", "E4"])
    assert document == edited(DOOMED, {"op": "set_argument", "step": "E3", "name": "value", "value": "Send #{draft}"})


def test_one_of_two_writers_goes_on_saving_the_variable_after_a_cut():
    document = plan(text("E1", save_as="reply"), text("E2", save_as="reply"), text("E3", "#reply"))
    assert cut_and_pasted(document, ["E1"]) == document


def test_a_paste_leaves_a_route_that_was_changed_after_the_cut():
    document = cut_and_pasted(DOOMED, ["draft"], {"op": "set_step", "step": "E1", "key": "route", "value": "E4"})
    assert [step(document, each)["route"] for each in ("E1", "draft")] == ["E4", "E3"]


def test_any_cut_and_paste_keeps_the_order_and_the_edges():
    def wiring(document):
        structure = Structure.of(document, CATALOG)
        routes = [(each.id, [rule.to for rule in each.rules], each.on_error) for each in structure.plan.steps]
        return routes, structure.needs

    rng = random.Random(5)
    for _ in range(10):
        for _, document in random_edits(rng, DOOMED, 10):
            if ids := [each["id"] for each in document["steps"] if rng.random() < 0.3]:
                assert wiring(cut_and_pasted(document, ids)) == wiring(document), (document, ids)


def test_the_other_side_of_a_choice_is_offered_only_where_the_sides_meet():
    document = plan(text("E1", route={"a": "E2", "*": "E3"}), text("E2"), text("E3"), text("E4", "#E2"))
    structure = Structure.of(document, CATALOG)
    assert [offer.name for offer in offers_at(structure, "E2", {})] == ["E1"]
    assert [offer.name for offer in offers_at(structure, "E4", {})] == ["E2", "E1", "E3"]


def test_only_references_that_make_no_cycle_are_offered():
    schema = {"properties": {"score": {}}}
    document = plan(
        text("aside"),
        {"id": "E1", "tool": "llm", "args": {"prompt": "x", "schema": schema}, "save_as": "grade", "on_error": "E2"},
        text("E2", for_each="#topic"),
        text("E3", "#E2"),
        inputs={"topic": None},
    )
    offers = [offer.name for offer in offers_at(Structure.of(document, CATALOG), "E2", {})]
    assert offers == ["item", "error", "topic", "E1", "E1.score", "grade", "grade.score", "aside"]
