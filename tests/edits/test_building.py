"""What a person means by adding steps and drawing edges."""

import pytest

from planboard.plan.check import check
from planboard.plan.edits import label_of, parse_label
from planboard.plan.errors import InputError
from tests.edits.support import CATALOG, connect, edge, edited, plan, step, text


def added(tool, source, port):
    return {"op": "add_step", "tool": tool, "from": {"source": source, "port": port}}


def test_a_choice_and_its_join_take_no_settings_by_hand():
    document = edited(
        {"steps": []},
        {"op": "set_input", "name": "ticket", "default": "Refund me"},
        {"op": "add_step", "tool": "text"},
        added("text", "E1", "route"),
        added("text", "E1", "route"),
        {"op": "relabel", "edge": edge("E1", "E2", "route", 0), "label": "contains refund"},
        added("text", "E2", "output"),
        connect("E3", "output", "E4"),
    )
    assert document == {
        "inputs": {"ticket": "Refund me"},
        "steps": [
            text("E1", "#ticket", route=[{"when": {"contains": "refund"}, "to": "E2"}, {"to": "E3"}]),
            text("E2", "#ticket"),
            text("E3", "#ticket"),
            text("E4", "#E2#E3", join="any"),
        ],
    }
    assert list(document) == ["inputs", "steps"]
    assert check(document, CATALOG) == []


@pytest.mark.parametrize(
    ("tool", "keys"),
    [
        ("llm", {"args": "#E1"}),
        ("wait", {"args": {"value": "#E1"}}),
        ("python", {"args": {"code": "E1", "E1": "#E1"}}),
        ("now", {"depends_on": ["E1"]}),
        ("solve", {"depends_on": ["E1"]}),
    ],
)
def test_a_step_added_from_an_output_reads_it_where_it_fits(tool, keys):
    assert step(edited(plan(text("E1")), added(tool, "E1", "output")), "E2") == {"id": "E2", "tool": tool, **keys}


def test_a_failure_and_a_success_are_sides_of_a_choice():
    document = plan(text("E1", on_error="E3"), text("E2", "#E1"), text("E3", "#error"), text("E4", "#E2"))
    document = edited(document, connect("E3", "output", "E4"))
    assert step(document, "E4") == text("E4", "#E2#E3", join="any")
    assert check(document, CATALOG) == []


def test_more_data_joins_the_text_once():
    document = plan(text("E1"), text("E2", "Sum up:"))
    document = edited(document, connect("E1", "output", "E2"))
    assert step(document, "E2") == text("E2", "Sum up: #E1")
    assert edited(document, connect("E1", "output", "E2")) is document


def test_a_step_added_from_the_error_port_reads_the_error():
    document = edited(plan(text("E1")), added("text", "E1", "error"))
    assert document == plan(text("E1", on_error="E2"), text("E2", "#error"))


def test_new_ids_follow_the_plan_and_skip_one_that_is_still_mentioned():
    document = edited(plan(text("T1", "#{T2}")), {"op": "add_step", "tool": "text"})
    assert document["steps"][-1]["id"] == "T3"


def test_routes_grow_from_plain_to_a_choice_among_the_classifiers_labels():
    chooser = {"id": "E1", "tool": "classify", "args": {"text": "x", "labels": ["billing", "tech"]}}
    document = plan(chooser, text("E2"), text("E3"), text("E4"))
    routes = []
    for target in ("E2", "E3", "E4"):
        document = edited(document, connect("E1", "route", target))
        routes.append(list(route.items()) if isinstance(route := step(document, "E1")["route"], dict) else route)
    assert routes == ["E2", [("billing", "E2"), ("*", "E3")], [("billing", "E2"), ("tech", "E4"), ("*", "E3")]]


def test_a_route_written_at_length_keeps_its_form_and_others_shrink():
    relabel = {"op": "relabel", "edge": edge("E1", "E2", "route", 0), "label": "b"}
    long = plan(text("E1", route=[{"when": "a", "to": "E2"}, {"to": "END"}]), text("E2"))
    assert step(edited(long, relabel), "E1")["route"] == [{"when": {"equals": "b"}, "to": "E2"}, {"to": "END"}]
    needed = plan(text("E1", route=[{"when": {"gt": 1}, "to": "E2"}, {"to": "END"}]), text("E2"))
    assert step(edited(needed, relabel), "E1")["route"] == {"b": "E2", "*": "END"}


@pytest.mark.parametrize("port", ["route", "output"])
def test_an_edge_drawn_backwards_repeats_and_the_next_route_leaves_the_loop(port):
    document = edited(plan(text("E1"), text("E2", "#E1"), text("E3")), connect("E2", port, "E1"))
    assert step(document, "E2")["route"] == [{"to": "E1", "repeat": 3}, {"to": "END"}]
    document = edited(
        document,
        connect("E2", "route", "E3"),
        {"op": "relabel", "edge": edge("E2", "E1", "repeat", 0), "label": "< 5 ×7"},
    )
    assert step(document, "E2")["route"] == [{"when": {"lt": 5}, "to": "E1", "repeat": 7}, {"to": "E3"}]


def test_a_condition_on_the_way_out_of_a_loop_is_tested_on_every_lap():
    back = {"to": "E1", "repeat": 3}
    document = plan(text("E1"), text("E2", "#E1", route=[back, {"to": "E3"}]), text("E3"))
    document = edited(document, {"op": "relabel", "edge": edge("E2", "E3", "route", 1), "label": "good"})
    assert step(document, "E2")["route"] == [{"when": {"equals": "good"}, "to": "E3"}, back, {"to": "E3"}]


@pytest.mark.parametrize("is_group", [False, True])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#rows.0", "#item"),
        ("Hi #{rows[0].name}s, #rows.0.age", "Hi #{item.name}s, #item.age"),
        ("#rows under #rows.0", "#item under #rows.0"),
        ("#rows.1", "#rows.1"),
    ],
)
def test_for_each_turns_a_step_built_for_the_first_item_to_each(is_group, before, after):
    own = {"id": "E1", "steps": [text("inner", before)]} if is_group else text("E1", before)
    document = plan(own, inputs={"rows": [{"name": "a", "age": 1}] * 2})
    own = step(edited(document, {"op": "set_step", "step": "E1", "key": "for_each", "value": "#rows"}), "E1")
    assert (own["steps"][0] if is_group else own)["args"] == after


def test_an_edge_out_of_a_solver_is_not_backwards():
    document = edited(plan({"id": "S", "tool": "solve", "args": "x"}, text("E2", "")), connect("S", "output", "E2"))
    assert step(document, "E2")["args"] == "#S"


def test_a_failure_that_leads_back_repeats():
    document = edited(plan(text("E1"), text("E2", "#E1")), connect("E2", "error", "E1"))
    assert step(document, "E2")["on_error"] == {"to": "E1", "repeat": 3}


@pytest.mark.parametrize(
    ("label", "condition"),
    [
        ("otherwise", None),
        ("billing", {"equals": "billing"}),
        ("not found", {"equals": "not found"}),
        ("进入第二步", {"equals": "进入第二步"}),
        ('"*"', {"equals": "*"}),
        ('"> 10"', {"equals": "> 10"}),
        ("> 10", {"gt": 10}),
        ("<= 0.5", {"le": 0.5}),
        ("!= no", {"not": {"equals": "no"}}),
        ("contains refund", {"contains": "refund"}),
        ("not contains a b", {"not": {"contains": "a b"}}),
        ("#E1.score >= #limit", {"of": "#E1.score", "ge": "#limit"}),
        ("judge: It is polite", {"judge": "It is polite"}),
        ("lambda v: v > 1", {"python": "lambda v: v > 1"}),
        ('{"gt": 1, "lt": 5}', {"gt": 1, "lt": 5}),
    ],
)
def test_a_label_and_its_condition_give_each_other(label, condition):
    assert parse_label(label) == condition
    assert label_of(condition) == label


def test_a_comparison_with_no_number_is_refused():
    with pytest.raises(InputError, match='"ten" is not a number'):
        parse_label("> ten")


CHOICE = plan(text("E1", route={"a": "E2", "*": "E3"}), text("E2"), text("E3"), text("E4"))
FIRST = edge("E1", "E2", "route", 0)


@pytest.mark.parametrize(
    ("edit", "route"),
    [
        ({"op": "relabel", "edge": FIRST, "label": "*"}, {"a": "E3", "*": "E2"}),
        ({"op": "reconnect", "edge": FIRST, "target": "E4"}, {"a": "E4", "*": "E3"}),
        ({"op": "reconnect", "edge": FIRST, "port": 1}, {"a": "END", "*": ["E3", "E2"]}),
        ({"op": "disconnect", "edge": FIRST}, {"a": "END", "*": "E3"}),
        ({"op": "insert_step", "edge": FIRST, "tool": "text"}, {"a": "E5", "*": "E3"}),
        (connect("E1", 0, "E4"), {"a": ["E2", "E4"], "*": "E3"}),
    ],
)
def test_changing_one_edge_of_a_choice(edit, route):
    assert step(edited(CHOICE, edit), "E1")["route"] == route


def test_a_rule_moved_to_another_step_takes_its_condition_along():
    document = edited(CHOICE, {"op": "reconnect", "edge": FIRST, "source": "E4"})
    assert step(document, "E4")["route"] == {"a": "E2"}


CHAIN = plan(text("E1", save_as="notes"), text("E2"), text("E3", "Use #notes and #E1.title well"))
DATA = edge("E1", "E3", "data")


@pytest.mark.parametrize(
    ("edit", "args"),
    [
        ({"op": "disconnect", "edge": DATA}, "Use and well"),
        ({"op": "reconnect", "edge": DATA, "source": "E2"}, "Use #E2 and #E2.title well"),
        ({"op": "insert_step", "edge": DATA, "tool": "llm"}, "Use #E4 and #E4.title well"),
    ],
)
def test_changing_a_data_edge_changes_its_references_in_place(edit, args):
    assert step(edited(CHAIN, edit), "E3")["args"] == args


def test_a_step_inserted_on_a_repeat_edge_closes_the_loop():
    rules = [{"when": {"lt": 3}, "to": "E1", "repeat": 2}, {"to": "E2"}]
    document = plan(text("E1", route=rules), text("E2"), result="#E2")
    document = edited(document, {"op": "insert_step", "tool": "now", "edge": edge("E1", "E1", "repeat", 0)})
    assert step(document, "E1")["route"] == [{"when": {"lt": 3}, "to": "E3"}, {"to": "E2"}]
    assert step(document, "E3")["route"] == [{"to": "E1", "repeat": 2}, {"to": "E2"}]


def test_rules_from_a_form_keep_the_spelling_of_those_that_did_not_change():
    document = plan(text("E1", route=[{"to": "E2", "when": "a"}]), text("E2"))
    rules = [{"when": {"equals": "a"}, "to": ["E2"], "repeat": None}, {"when": None, "to": ["E1"], "repeat": None}]
    route = step(edited(document, {"op": "set_rules", "step": "E1", "rules": rules}), "E1")["route"]
    assert route == [{"to": "E2", "when": "a"}, {"to": "E1", "repeat": 3}]
