"""Edits of plans that read earlier laps, or whose failures lead back."""

from planboard.export.diagram.mermaid import write_mermaid
from planboard.plan.check import check
from planboard.plan.edits.field_offers import offers_at
from planboard.plan.structure import Structure
from planboard.plan.view import view_plan
from tests.edits.random_edits import CATALOG
from tests.edits.support import connect, edge, edited, plan, step, text

BACK = [{"to": "a", "repeat": 3}, {"to": "END"}]
LOOP = plan(
    text("a", "Write #b.advice #error"),
    text("b", "#a of #{a@all}", route=BACK, on_error=[{"to": "a", "repeat": 2}, "c"]),
    text("c", "#a@all[0] #{b.score@all}"),
    result="#a",
)


def test_a_wire_to_an_earlier_step_reads_the_previous_lap_and_makes_the_loop_once():
    document = edited(plan(text("a"), text("m", "#a"), text("b", "#m"), result="#b"), connect("b", "output", "a"))
    assert (step(document, "a")["args"], step(document, "b")["route"]) == ("x #b", BACK)
    document = edited(document, connect("m", "output", "a"), connect("b", "output", "m"))
    assert [each["args"] for each in document["steps"]] == ["x #b #m", "#a #b", "#m"]
    assert (step(document, "b")["route"], check(document, CATALOG)) == (BACK, [])


def test_a_wire_back_keeps_the_order_of_steps_that_are_listed_the_other_way():
    document = plan(text("a"), text("y", "#a #x"), text("x", "#a"), text("b", "#x #y", route=BACK))
    document = edited(document, connect("y", "output", "x"))
    assert Structure.of(document, CATALOG).carried["x"] == ("y",)


def test_a_wire_from_beside_the_loop_takes_that_step_into_it():
    document = plan(text("a"), text("note", "#a"), text("b", "#a", route=BACK), result="#b")
    document = edited(document, connect("note", "output", "a"))
    assert (step(document, "b")["depends_on"], check(document, CATALOG)) == (["note"], [])


def test_cutting_that_wire_leaves_the_loop():
    document = edited(LOOP, {"op": "disconnect", "edge": edge("b", "a", "data") | {"back": True}})
    assert (step(document, "a")["args"], step(document, "b")) == ("Write #error", step(LOOP, "b"))


def test_renaming_follows_laps_and_failures():
    document = edited(LOOP, {"op": "rename", "name": "a", "to": "draft"}, {"op": "rename", "name": "b", "to": "j"})
    assert [each["args"] for each in document["steps"]] == [
        "Write #j.advice #error",
        "#draft of #{draft@all}",
        "#draft@all[0] #{j.score@all}",
    ]
    assert step(document, "j")["on_error"] == [{"to": "draft", "repeat": 2}, "c"]


def test_a_copy_of_a_loop_reads_its_own_laps():
    head, tail = edited(LOOP, {"op": "duplicate", "ids": ["a", "b"]})["steps"][3:]
    assert (head["args"], tail["args"]) == ("Write #b_2.advice #error", "#a_2 of #{a_2@all}")
    assert tail["on_error"] == [{"to": "a_2", "repeat": 2}, "c"]


def test_a_failure_keeps_its_other_way_when_one_goes():
    assert step(edited(LOOP, {"op": "delete_steps", "ids": ["a"]}), "b")["on_error"] == "c"
    cut = edited(LOOP, {"op": "disconnect", "edge": edge("b", "c", "error")})
    assert step(cut, "b")["on_error"] == {"to": "a", "repeat": 2}
    chosen = edited(LOOP, {"op": "set_step", "step": "b", "key": "on_error", "value": ["END", "b"]})
    assert step(chosen, "b")["on_error"] == [{"to": "b", "repeat": 2}, "END"]


def test_a_step_on_the_way_back_from_a_failure_takes_over_the_repeat():
    document = edited(LOOP, {"op": "insert_step", "tool": "text", "edge": edge("b", "a", "error")})
    assert (step(document, "b")["on_error"], step(document, "a")["args"]) == ("E1", "Write #b.advice #E1")
    assert step(document, "E1")["route"] == [{"to": "a", "repeat": 2}, {"to": "c"}]


def test_laps_are_offered_where_they_have_a_value():
    def offered(step_id):
        offers = offers_at(Structure.of(LOOP, CATALOG), step_id, {})
        return [each.name for each in offers if each.kind in ("previous", "all")]

    assert offered("a") == ["a", "b", "{a@all}", "{b@all}"]
    assert offered("c") == offered("") == ["{a@all}", "{b@all}"]


def test_a_diagram_names_the_edges_of_laps():
    lines = write_mermaid(view_plan(Structure.of(LOOP, CATALOG))).replace("    ", "").splitlines()
    drawn = {'s2 -.->|"previous lap"| s1', 's1 -.->|"all laps"| s2', 's2 -->|"on error, repeat ×2"| s1'}
    assert drawn | {'s2 -->|"on error"| s3'} <= set(lines)
