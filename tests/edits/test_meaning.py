"""A cut wire, a typed label and For each give what was meant, or a problem."""

import pytest

from planboard.plan.check import check
from planboard.plan.edits import apply_edit, label_of, parse_label, rules_of
from planboard.plan.errors import InputError
from tests.edits.support import connect, edge, plan, step, text
from tests.edits.test_labels import OVER, choice, labelled


def priced(tool, args, **keys):
    return plan(text("a", 100), text("b", 30), {"id": "E1", "tool": tool, "args": args, **keys})


def cut(document, source, catalog):
    return apply_edit(document, {"op": "disconnect", "edge": edge(source, "E1", "data")}, catalog)


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize(
    "whole",
    [
        priced("calculator", "#a - #b"),
        priced("calculator", "#a * #a + #b.rate"),
        priced("http", "https://shop.example/#a/items?n=#b"),
        priced("http", {"url": "https://shop.example", "method": "POST", "body": {"x": "#a", "y": ["#b"]}}),
        priced("text", '{"x": #a, "y": #b}'),
        priced("classify", ["#a", "#b"]),
        priced("python", {"code": "x - y", "x": "#a", "y": "#b"}),
        priced("calculator", "#item * #b", for_each="#a"),
    ],
)
def test_cut_wires_leave_holes_and_are_drawn_again_in_any_order(whole, order, catalog):
    document = cut(cut(whole, "a", catalog), "b", catalog)
    for source in order:
        assert "hole" in [each.code for each in check(document, catalog) if each.severity == "error"]
        document = apply_edit(document, connect(source, "output", "E1"), catalog)
    assert document == whole


def test_another_wire_fills_the_first_hole(catalog):
    document = cut(priced("calculator", "#a - #b") | {"inputs": {"c": 1}}, "a", catalog)
    assert step(document, "E1")["args"] == "#{?a} - #b"
    assert step(apply_edit(document, connect("c", "output", "E1"), catalog), "E1")["args"] == "#c - #b"


def test_a_plain_sum_loses_its_term(catalog):
    assert cut(priced("calculator", "#a + #b + 1"), "a", catalog) == priced("calculator", "#b + 1")


SPAN = {"ge": 100, "le": 200}
LEAST = {"ge": 100}
OTHER = {"not": {"equals": 5}}
READ = {
    **dict.fromkeys(["100 < amount", "100<#amount", "100 is less than amount", "amount bigger than 100"], OVER),
    **dict.fromkeys(["between 100 and 200", "100-200", "from 100 to 200", "100 <= value <= 200"], SPAN),
    **dict.fromkeys(["100+", "100 and up", "min 100", "100 <= value"], LEAST),
    **dict.fromkeys(["is not 5", "not 5", "anything but 5"], OTHER),
    "bigger than 100": {"gt": 100},
    "5 > amount > -1": {"of": "#amount", "lt": 5, "gt": -1},
    "amount is between 1 and #limit": {"of": "#amount", "ge": 1, "le": "#limit"},
    "not between 1 and 5": {"any": [{"lt": 1}, {"gt": 5}]},
    "starts with A": {"matches": "^A"},
    "does not end with .pdf": {"not": {"matches": r"\.pdf$"}},
    "is not empty": {"empty": False},
    **{each: {"equals": each} for each in ("not sure", "404 not found", "2024-01", "C++", "tier 2")},
}


@pytest.mark.parametrize(("label", "condition"), READ.items())
def test_a_label_is_read_as_meant(label, condition, catalog):
    assert rules_of(labelled(label, catalog)["steps"][0])[0]["when"] == condition
    for each in (condition, {"equals": label}):
        assert parse_label(label_of(each)) == each


@pytest.mark.parametrize("label", ["default", "Anything else", "the rest"])
def test_other_words_for_the_fallback(label):
    assert parse_label(label) is None


@pytest.mark.parametrize("label", ["children under 12", "100 euros < amount", "5 < 10", "biger than 100", "not 5 or 6"])
def test_a_comparison_that_cannot_be_read_is_refused(label, catalog):
    with pytest.raises(InputError, match="quotes"):
        labelled(label, catalog)
    assert labelled(f'"{label}"', catalog) != choice()


@pytest.mark.parametrize("key", ["default", "100+", "18-25", "not sure", "not 5", "children under 12", "5 over par"])
def test_a_key_that_may_be_a_value_is_valid_in_a_file(key, catalog):
    assert check(choice(key), catalog) == []


@pytest.mark.parametrize("key", ["between 100 and 200", "is not 5", "starts with A", "ends with .pdf"])
def test_a_key_that_can_only_be_a_test_is_an_error_with_a_fix(key, catalog):
    [problem] = check(choice(key), catalog)
    assert problem.code == "expression"
    assert check(apply_edit(choice(key), problem.fix.edit, catalog), catalog) == []


@pytest.mark.parametrize(
    ("args", "after"),
    [("Hi #a.names ! #a.day", "Hi #item ! #a.day"), ("#item of #a.names", "#item of #a.names"), ("Hi", "Hi")],
)
def test_for_each_makes_the_step_read_the_item(args, after, catalog):
    edit = {"op": "set_step", "step": "E1", "key": "for_each", "value": "#a.names"}
    document = apply_edit(priced("text", args), edit, catalog)
    assert step(document, "E1")["args"] == after
    assert check(document, catalog) == []


@pytest.mark.parametrize(("written", "count"), [("#E2f", 1), ("#E2xy", 1), ("#E2E2E2", 0), ("#E3f", 0), ("#{E2}f", 0)])
def test_a_stray_letter_after_an_id_is_a_warning(written, count, catalog):
    problems = check(plan(text("E2"), text("b", f"BIG {written}")), catalog)
    assert [(each.code, each.severity) for each in problems] == [("near-miss", "warning")] * count
